import numpy as np
import pytest

from somlab import SOM
from somlab.som import Grid, read_cod, write_cod

FILE = "\r\n".join(
    [
        "2 hexa 3 2 bubble",
        "# made up",
        "#n width height",
        "0 0 ant bee",
        "1 0",
        "2e0 0 7",
        "",
        "0.5 1",
        "1.5 1",
        "2.5 1 ",
    ]
)


def test_reading(tmp_path):
    (tmp_path / "map.cod").write_bytes(FILE.encode())
    som, labels, names = read_cod(tmp_path / "map.cod")
    assert (som.grid_, som.neighborhood, names) == (Grid((2, 3)), "bubble", ["width", "height"])
    assert labels == [["ant", "bee"], [], ["7"], [], [], []]
    np.testing.assert_array_equal(som.prototypes_[:, 0], som.grid_.positions[:, 0])
    assert som.predict([[1.4, 0.9]]) == 4


@pytest.mark.parametrize("cell_shape", ["hexagonal", "rectangular"])
def test_a_written_map_reads_back_exactly(cell_shape, tmp_path):
    som = SOM((1, 4), cell_shape=cell_shape).fit(np.random.default_rng(0).normal(size=(30, 2)))
    write_cod(som, tmp_path / "map.cod", ["big\nspenders", ["a", "é"], "", []], ["net spend", "age"])
    other, labels, names = read_cod(tmp_path / "map.cod")
    np.testing.assert_array_equal(other.prototypes_, som.prototypes_)
    assert (other.grid_, labels, names) == (som.grid_, [["big_spenders"], ["a", "é"], [], []], ["net_spend", "age"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a SOM_PAK map"),
        ("2\n1 2\n", "not a SOM_PAK map"),
        (FILE.replace("3 2", "3 3"), "6 cells, but its header says 9"),
        (FILE.replace("1.5 1", "1.5 x"), "Line 9 "),
        (FILE.replace("1.5 1", "1.5 nan"), "Line 9 "),
        (FILE.replace("1.5 1", "1.5"), "Line 9 "),
        (FILE.replace(" height", ""), "names 1 feature"),
        (FILE.replace("ant", "é"), "encoding"),
    ],
)
def test_broken_files(text, message, tmp_path):
    (tmp_path / "map.cod").write_bytes(text.encode("latin-1"))
    with pytest.raises(ValueError, match=message):
        read_cod(tmp_path / "map.cod")


@pytest.mark.parametrize("params", [{"toroidal": True}, {"metric": "cosine"}])
def test_maps_that_the_format_cannot_hold(params, tmp_path):
    with pytest.raises(ValueError, match=r"toroidal|cosine"):
        write_cod(SOM((2, 2), **params).fit(np.eye(3)), tmp_path / "map.cod")
    assert not list(tmp_path.iterdir())


def test_training_options_are_no_labels_either_way(tmp_path):
    path = tmp_path / "map.cod"
    path.write_text("1 rect 2 1 gaussian\n0 ant weight=2\n1 fixed=0,1 size=3\n")
    som, labels, _ = read_cod(path)
    assert labels == [["ant"], ["size=3"]]
    write_cod(som, path, ["weight=heavy", "fixed=no"])
    assert read_cod(path).labels == [["weight:heavy"], ["fixed:no"]]
