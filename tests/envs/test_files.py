import numpy as np
import pytest

from envs.errors import WorldError
from envs.io.files import FileWorld

MAZE = "#####\n#a..#\n#.#é#\n#####\n"
TABLE = """\
source,action,target,probability,symbol,reward,x,y
007,go,na,0.25,,0,0,0
007,wait,007,0.75,,0,0,0
na,go,巣,1,,0,1.5,0
巣,go,007,1,é,2.5,1.5,1.5
"""


@pytest.fixture
def read(tmp_path):
    def read(content, name="world.txt", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return FileWorld(str(tmp_path / name), **settings).largest

    return read


def describe(graph):
    nodes = zip(graph.symbols, graph.rewards.tolist(), graph.positions.tolist(), strict=True)
    edges = zip(graph.source, graph.action, graph.target, graph.probability, strict=True)
    return (
        dict(zip(graph.names, nodes, strict=True)),
        {(graph.names[s], graph.actions[a], graph.names[t]): p for s, a, t, p in edges},
    )


def test_a_text_map_is_read_with_north_up(read):
    nodes, edges = describe(read(MAZE))
    assert nodes == {
        "r2c2": ("a", 0, [1, 2]),
        "r2c3": (None, 0, [2, 2]),
        "r2c4": (None, 0, [3, 2]),
        "r3c2": (None, 0, [1, 1]),
        "r3c4": ("é", 0, [3, 1]),
    }
    assert len(edges) == 8
    assert (edges["r3c4", "north", "r2c4"], edges["r2c2", "east", "r2c3"]) == (1, 0.5)


def test_an_edge_table_keeps_names_as_text(read):
    graph = read(TABLE)
    nodes, edges = describe(graph)
    assert nodes == {
        "007": (None, 0, [0, 0]),
        "na": (None, 0, [1.5, 0]),
        "巣": ("é", 2.5, [1.5, 1.5]),
    }
    assert edges == {
        ("007", "go", "na"): 0.25,
        ("007", "wait", "007"): 0.75,
        ("na", "go", "巣"): 1,
        ("巣", "go", "007"): 1,
    }
    assert (graph.planar, graph.equal_moves, graph.step) == (True, False, 1.5)


ANY_FILE = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no last newline": str.rstrip,
    "blank lines around": lambda text: f"\n \n{text}\n\n",
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "indented": lambda text: "  " + text.replace("\n", "\n  "),
    "decomposed accents": lambda text: text.replace("é", "e\N{COMBINING ACUTE ACCENT}"),
}
TABLES = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "header case": lambda text: text.replace("source,action,target", "Source,ACTION, Target "),
    "title": lambda text: f"My maze, take 2\n\n{text}",
    "empty rows and columns": lambda text: text.replace("\n", ",,\n,,,,\n"),
    "quoted": lambda text: '"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "fractions": lambda text: text.replace("0.25", "1/4").replace("0.75", "75%"),
    "reordered": lambda text: "\n".join([text.splitlines()[0], *text.splitlines()[:0:-1]]),
}


@pytest.mark.parametrize("change", [*ANY_FILE, "ragged"])
def test_maps_as_people_save_them(read, change):
    saved = ANY_FILE.get(change, lambda text: text.replace(".#\n", ".\n"))(MAZE)
    assert describe(read(saved)) == describe(read(MAZE))


@pytest.mark.parametrize("change", ANY_FILE | TABLES)
@pytest.mark.parametrize("name", ["world.csv", "world.txt"])
def test_tables_as_people_save_them(read, change, name):
    assert describe(read((ANY_FILE | TABLES)[change](TABLE), name)) == describe(read(TABLE))


def test_a_character_is_what_a_reader_sees(read):
    assert read("कि❤️👩‍🔬.").symbols == ("कि", "❤️", "👩‍🔬", None)


def test_another_encoding_can_be_named(read):
    assert read(MAZE.encode("cp1252"), encoding="windows-1252").symbols[-1] == "é"


def test_probabilities_may_be_given_within_each_action(read):
    table = "source,action,target,probability\na,x,a,0.2\na,x,b,0.8\na,y,b,1\nb,x,a,1"
    np.testing.assert_allclose(read(table).probability, [0.1, 0.4, 0.5, 1])


def test_an_unknown_column_is_named(read):
    with pytest.warns(UserWarning, match="'notes'"):
        read("source,action,target,notes\na,x,a,hello")


HEADER = "source,action,target"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no nodes"),
        ("###\n###", "no nodes"),
        (HEADER, "no nodes"),
        ("..#.", "'r1c4' is a dead end"),
        ("My maze\n#######\n#.....#\n#.....#", "r1c1 is cut off"),
        ("# . . #\n# . . #", "spaces between"),
        ("████\n█..█", "Type walls as #"),
        ("from,to\na,b\nb,a", "no header"),
        (f"{HEADER},probability\na,x,a,1\na,y,a,", "partly blank"),
        ("..\n\n..", "line 2 is blank"),
        (" .\n..", "line 1 has a tab or a leading space"),
        ("from,via,to\na,x,b\nb,x,a", "no header"),
        (MAZE.encode("cp1252"), "world.encoding"),
        (b"PK\x03\x04\x00\x00", "binary"),
        (f"{HEADER}\na,x,b", "'b' is a dead end"),
        ("source,target\na,a", "no action column"),
        (f"{HEADER}\na,x,a\na,,a", "line 3 has no action"),
        (f"{HEADER}\na,x,a\na,x,a", "line 3 repeats"),
        (f'{HEADER},symbol\na,x,a,"p\na,y,a,', "line 2 has an open quote"),
        (f"{HEADER},probability\na,x,a,0,5", "line 2 has more cells"),
        (f"{HEADER},probability\na,x,a,0.5\na,y,a,0.2", "'a' add up to 0.7"),
        (f"{HEADER},probability\na,x,a,0.5\na,y,a,", "partly blank"),
        (f"{HEADER},probability\na,x,a,-1", "from 0 to 1"),
        (f"{HEADER},probability\na,x,a,inf", "Write a number"),
        (f"{HEADER},probabilty\na,x,a,1", "Rename it to probability"),
        (f"{HEADER},symbol\na,x,a,p\na,y,a,q", "second symbol"),
        (f"{HEADER},x,y\na,x,b,0,0\nb,x,a,1,", "'b' lacks x or y"),
        (f'{HEADER},x,y\na,x,a,"1,234",0', "a thousand or a decimal"),
        pytest.param(("." * 101 + "\n") * 100, "10,000 nodes", id="large map"),
        pytest.param(
            "\n".join([HEADER, *(f"{i},x,{i}" for i in range(11000))]),
            "10,000 nodes",
            id="large table",
        ),
        pytest.param(b"#" * 17_000_000, "16 MB", id="large file"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_cause(read, content, message):
    with pytest.raises(WorldError, match=message) as caught:
        read(content)
    assert "world.txt" in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_missing_file_and_an_unknown_start_are_named(read, tmp_path):
    with pytest.raises(WorldError, match="No such file"):
        FileWorld(str(tmp_path / "absent.txt"))
    with pytest.raises(WorldError, match="no node is called 'r9c9'"):
        read(MAZE, start="r9c9")
    assert read(MAZE, start="r2c3").starts.tolist() == [1]


def test_aligned_columns_and_autocorrected_dots(read):
    assert read("source  action  target\na       go      b \nb       go      a").names == ("a", "b")
    assert describe(read("#…a")) == describe(read("#...a"))
