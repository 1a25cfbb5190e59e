"""What is seen: feature vectors from a file, and the floor of an arena."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from envs.arenas.floor import Floor, tile_symbols
from envs.arenas.world import OpenField
from envs.batch import ArenaInputs
from envs.errors import WorldError
from envs.io.files import FileWorld
from envs.io.vectors import read_vectors
from envs.lattices import Square

VECTORS = np.array([[0, 0, 1, 2], [1.25, 0, 3, 1], [4, 4, -2e-3, 0], [7, 1, 1, 5]])
TABLE = pd.DataFrame(VECTORS)
NAMED = pd.DataFrame(VECTORS, ["cat", "dog", "#7.png", "NA"], list("abcd"))
WRITERS = {
    "v.npy": lambda f: np.save(f, VECTORS),
    "plain.txt": lambda f: np.savetxt(f, VECTORS, header="a b c d"),
    "plain.csv": lambda f: np.savetxt(f, VECTORS, delimiter=","),
    "counted.csv": TABLE.to_csv,
    "header.csv": lambda f: TABLE.to_csv(f, index=False),
    "index.tsv": lambda f: TABLE.to_csv(f, header=False, sep="\t"),
    "named.csv": lambda f: NAMED.to_csv(f, index_label="image"),
    "labels last.csv": lambda f: NAMED.assign(kind="animal").to_csv(f, index=False),
    "commas.csv": lambda f: NAMED.to_csv(f, sep=";", decimal=","),
    "excel.CSV": lambda f: NAMED.to_csv(f, sep=";", encoding="utf-8-sig", lineterminator="\r\n"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_vectors_are_read_as_people_save_them(name):
    WRITERS[name](name)
    np.testing.assert_allclose(read_vectors(name), VECTORS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("0.5,2\n", "2 to 5,000 rows"),
        ("0.5,2\n3,\n", "line 2 has no column 2"),
        ("0.5,2\n3,4,5\n", "line 2 has more cells"),
        ("a,0.5,1\nb,2,3\nTotal,2.5,4\n", "line 3 looks like"),
        ("0.5,2\n3,inf\n", "vector 2 is not finite"),
        ("0.5,0\n3,4\n0.5,-0.0\n", "vectors 1 and 3 are the same"),
        ("0,1,2\n1,5,3\n2,0,1\n", "could be a header"),
        ("id,a\n1017,0.5\n2045,0.25\n", "could number the rows"),
        (np.zeros((3, 2, 2)), r"shape is \(3, 2, 2\)"),
        (np.array([["a"], ["b"]]), "no array of numbers"),
        (np.array([[{}], [{}]]), "no array of numbers"),
    ],
)
def test_a_bad_file_of_vectors_is_refused_with_its_cause(content, message):
    name = "v.csv" if isinstance(content, str) else "v.npy"
    Path(name).write_text(content) if isinstance(content, str) else np.save(name, content)
    with pytest.raises(WorldError, match=message):
        read_vectors(name)


def test_a_world_draws_from_every_row_and_named_symbols_take_the_first():
    np.save("v.npy", VECTORS)
    seen = Square([3], vectors="v.npy").sample(20, 20, np.random.default_rng(0)).inputs.observations
    assert seen.unique().tolist() == [0, 1, 2, 3]
    Path("maze.txt").write_text("a..")
    walks = FileWorld("maze.txt", vectors="v.npy").sample(20, 20, np.random.default_rng(0))
    assert torch.equal(walks.inputs.observations == 0, walks.truth.nodes == 0)
    Path("maze.txt").write_text("abcd.")
    with pytest.raises(WorldError, match="has 4 rows"):
        FileWorld("maze.txt", vectors="v.npy")


def test_tiles_have_their_size_no_favoured_direction_and_one_symbol_each():
    """A needle of length d < 1 crosses a line of a unit grid with chance (4d - d²) / π."""
    ends = np.array([[0, 0], [0.1, 0], [0.1 / 2**0.5] * 2, [0, 0]])
    seen = tile_symbols(np.tile(ends, (4000, 1, 1)), 0.2, 5000, np.random.default_rng(0))
    crossed = (seen[:, 1:] != seen[:, :1]).mean(axis=0)
    assert crossed == pytest.approx([1.75 / np.pi, 1.75 / np.pi, 0], abs=0.025)
    assert len(set(seen[:, 0])) > 2000  # each walk has its own floor


def test_showing_the_floor_changes_no_path():
    world = OpenField(size=(1, 1), floor=Floor(n_symbols=3))
    bare, tiled = (w.sample(4, 50, np.random.default_rng(0)) for w in (world, world.with_floor()))
    assert isinstance(bare.inputs, ArenaInputs)
    assert torch.equal(bare.truth.positions, tiled.truth.positions)
    assert tiled.inputs.observations.unique().tolist() == [0, 1, 2]
