"""A model's map as a SOM_PAK codebook."""

import json
from pathlib import Path

from somlab.errors import InputError
from somlab.model.model import Model
from somlab.som.interchange import read_cod, write_cod
from somlab.table.encodings import CategoryEncoding
from somlab.table.preparation import Preparation

# Prototypes are on the prepared scale. This comment, which other programs skip, lets raw rows be placed on them again.
_PREPARATION = "# somlab preparation: "


def read(path: Path) -> Model:
    if not path.is_file():
        raise InputError(f"There is no map file {path}.")
    som, labels, names = read_cod(path)
    texts = tuple(" ".join(own) for own in labels) if any(labels) else None
    _, found, stored = path.read_text(encoding="utf-8-sig").partition(f"\n{_PREPARATION}")
    if not found:
        return Model(som, conventions={"features": names} if names else {}, cell_texts=texts)
    try:
        state = json.loads(stored.partition("\n")[0])
        return Model(som, Preparation.from_dict(state), conventions=state["conventions"], cell_texts=texts)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"The comment on the preparation in {path} is damaged ({error}).") from error


def write(model: Model, path: Path) -> None:
    preparation, labels = model.preparation, model.cell_texts and [text.split() for text in model.cell_texts]
    if preparation is None:
        return write_cod(model.som, path, labels, model.conventions.get("features"))
    names = []
    for name in preparation.features:
        encoding = preparation.encodings[name]
        names += [f"{name}={level}" for level in encoding.levels] if isinstance(encoding, CategoryEncoding) else [name]
    write_cod(model.som, path, labels, names)
    with path.open("a", encoding="utf-8") as file:
        print(_PREPARATION + json.dumps(preparation.to_dict() | {"conventions": model.conventions}), file=file)
