"""A model's map as a SOM_PAK codebook."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from somlab.errors import InputError
from somlab.model.contents import Contents
from somlab.model.recipe import Recipe
from somlab.table.preparation import Preparation

if TYPE_CHECKING:
    from somlab.som import SOM

# Prototypes are on the prepared scale. These comments, which other programs skip, let raw rows be placed on them again.
_PREPARATION = "# somlab preparation: "
_COMMENT_LENGTH = 4_000  # SOM_PAK refuses a line of more than 50,000 characters


def bare_map(som: "SOM", names: Iterable[str] | None) -> dict[str, Any]:
    """The fields of a model that is a map alone."""
    if not hasattr(som, "prototypes_"):
        raise InputError("This map has not been trained. Call its fit method first.")
    conventions = {} if names is None else {"features": list(map(str, names))}
    return {"map": som, "conventions": conventions, "recipe": Recipe.of(som=som, shape=som.grid_.shape)}


def read(content: bytes, name: str) -> dict[str, Any]:
    """The fields of the model in a .cod file."""
    from somlab.som.interchange import read_cod

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, Path(name).name)).write_bytes(content)
        som, labels, names = read_cod(path)
    fields = bare_map(som, names) | {"cell_texts": tuple(" ".join(own) for own in labels) if any(labels) else None}
    lines = content.decode("utf-8-sig").replace("\r", "").split("\n")
    if not (stored := "".join(line.removeprefix(_PREPARATION) for line in lines if line.startswith(_PREPARATION))):
        return fields
    try:
        state = json.loads(stored)
        preparation = Preparation.from_dict(state)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"The comment on the preparation in {name} is damaged ({error}).") from error
    return fields | {"preparation": preparation, "conventions": state.get("conventions", {})}


def write(model: Contents, path: Path) -> None:
    from somlab.som.interchange import write_cod

    preparation, labels = model.preparation, model.cell_texts and [text.split() for text in model.cell_texts]
    if preparation is None:
        return write_cod(model.som, path, labels, model.conventions.get("features"))
    write_cod(model.som, path, labels, preparation.column_names)
    stored = json.dumps(preparation.to_dict() | {"conventions": model.conventions})
    with path.open("a", encoding="utf-8") as file:
        for start in range(0, len(stored), _COMMENT_LENGTH):
            print(_PREPARATION + stored[start : start + _COMMENT_LENGTH], file=file)
