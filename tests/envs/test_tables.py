"""The one rule for tables, and what it means for the files that make a world."""

from pathlib import Path

import numpy as np
import pytest

from envs.conditioning.world import ProtocolFile
from envs.errors import WorldError
from envs.io.files import FileWorld
from envs.io.table import Table
from envs.io.text import UnreadableError

CLEAN = "unit,time\n007,0.5\n7,1.25\né,2\n"


def header(change):
    return lambda text: change(text.split("\n", 1)[0]) + "\n" + text.split("\n", 1)[1]


def read(text):
    table = Table(text, ["unit", "time"], ["unit"])
    table.drop_empty_rows()
    units, times = table.labels(table.find("unit")), table.numbers(table.find("time"))
    return list(units), list(times), list(table.stray_lines)


AS_SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "spaces": lambda text: text.replace(",", "  "),
    "padded": lambda text: text.replace(",", " , "),
    "quoted": lambda text: '"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "header case": header(str.upper),
    "a unit in the header": header(lambda line: line.replace("time", "Time (s)")),
    "numpy's header": header(lambda line: f"# {line}"),
    "title": lambda text: f"Rat 7, day 2, open field, time of day 14:00\n\n{text}",
    "blank rows and columns": lambda text: text.replace("\n", ",\n\n,\n"),
    "closing separators": lambda text: text.replace("5\n", "5,,,\n"),
    "a row of NA": lambda text: text + "NA,NA\n",
    "whole numbers as floats": lambda text: text.replace("\n7,", "\n7.0,"),
    "decomposed accents": lambda text: text.replace("é", "e\N{COMBINING ACUTE ACCENT}"),
    "markdown": lambda text: header(lambda line: f"{line}\n|:--|--:|")(
        "".join(f"| {line.replace(',', ' | ')} |\n" for line in text.splitlines())
    ),
    "R's row numbers": lambda _: "unit\ttime\n1\t007\t0.5\n2\t7\t1.25\n3\té\t2\n",
    "R's row names": lambda _: '"unit" "time"\n"4" "007" 0.5\n"9" "7" 1.25\n"b" "é" 2\n',
    "a note of two lines": lambda _: 'unit,time,note\n007,0.5,"a\nb"\n7,1.25,\né,2,\n',
}


@pytest.mark.parametrize("change", AS_SAVED)
def test_a_table_as_people_save_it_gives_the_clean_result(change):
    assert read(AS_SAVED[change](CLEAN)) == (["007", "7", "é"], [0.5, 1.25, 2], [])


@pytest.mark.parametrize(
    "row",
    [
        "Total,3",
        "7 Total,1",
        '"Mean","1.2"',
        "# day 2",
        "#end",
        "```",
        "Exported by Plexon,",
        "unit,time",
    ],
)
def test_a_stray_row_is_skipped_and_its_line_is_kept(row):
    assert read(f"{CLEAN}\n{row}\nb,3") == (["007", "7", "é", "b"], [0.5, 1.25, 2, 3], [6])


def test_a_last_row_of_sums_is_stray_and_a_unit_called_mean_is_not():
    rows = "unit,time\n" + "".join(f"mean,{i}\n" for i in range(20))
    assert read(rows + ",190") == (["mean"] * 20, list(range(20)), [22])


@pytest.mark.parametrize("missing", ["", "NA", "N/A", "#N/A", "NaN", "null", "None", " NA "])
def test_labels_and_numbers_are_missing_alike(missing):
    units, times, _ = read(f"unit,time\n{missing},1\nnone,{missing}\n")
    assert units == ["", "none"]
    np.testing.assert_array_equal(times, [1, np.nan])


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("0.5 1\nNaN NaN\n2 3\n", "1 2", 3),
        ("My rat\n0.5,1,2,\n2,3,4,\n", "1 2 3", 2),
        ("Rat 7, day 2\nt,a,b\n0.5,1,2\n", "t a b", 1),
        ("My rat,,\n0.5,1,2\n", "1 2 3", 1),
        (",0,1\n0,0.5,1\n", "0 1", 1),
        ("t,3,12\n0,0.5,1\n", "t 3 12", 1),
        ("3,12,15,40\n0,0.5,1,1\n", "3 12 15 40", 1),
        ("# made by numpy\n# a b\n1 0.5\n", "a b", 1),
    ],
)
def test_a_header_is_told_from_data_without_known_names(text, names, n_rows):
    table = Table(text)
    assert (table.names, len(table.cells)) == (names.split(), n_rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("unit,time\n\n1,0,5\n2,0,7\n", "line 3 has more cells"),
        ("unit,time\n1,0\n# note\n1,0,5,5\n", "line 4 has more cells"),
        ('unit,time\n1,0\n"1,2\n', "line 3 has an open quote"),
        ('unit,time,note\n1,0,"\n1,1,\n1,2,"\n', "line 2 has an open quote"),
        ("unit,time\n# note\n1,soon\n", "line 3 has time 'soon'"),
        ('unit,time\n1,"1,234"\n', "a thousand or a decimal"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_line(text, message):
    with pytest.raises(UnreadableError, match=message):
        read(text)


def test_a_long_table_is_checked_to_its_end():
    rows = "unit,time\n" + "a,1.5\n" * 300_000
    assert len(read(rows)[0]) == 300_000
    with pytest.raises(UnreadableError, match="line 300002 has more cells"):
        read(rows + "a,1,5\n")


def world(text, **settings):
    Path("world.txt").write_text(text, encoding="utf-8")
    return FileWorld("world.txt", **settings).largest


def test_edges_from_r_and_markdown():
    graph = world('"","source","action","target","place"\n"1",a,go,b,NA\n"2",b,go,a,NA\n')
    assert graph.places.tolist() == [0, 1]
    graph = world("|source|action|target|symbol|\n|---|---|---|---|\n|1|go|2.0|NA|\n|2|go|1|c|")
    assert (graph.names, graph.symbols) == (("1", "2"), (None, "c"))


EDGES = "source,action,target\n"


@pytest.mark.parametrize(
    ("text", "message", "n_nodes"),
    [
        (f"{EDGES}a,left,b\nb,Left,a", "line 3 has the action 'Left'", 2),
        (f"{EDGES}home,go,Home\nHome,go,home", "the node", 2),
        (f"{EDGES}NA,go,NA", "line 2 has no source", 1),
        (f"{EDGES}a,go,total\ntotal,go,a", "line 3 looks like", 2),
        ("11111\n10001\n11111", "walls with 1", 15),
        ("0010\n0010\n0000", "walls with 1", 12),
        ("..X.\n..X.\n....", "walls with X", 12),
        ("ooo\no.o\nooo", "walls with o", 9),
        ("o--o\n|  |\no--o", r"walls with - and \|", 12),
        ("#,#,#\n#,.,a", "',' between", 6),
        ("maze\n....\n.a..", "'maze' looks like a title", 12),
    ],
)
def test_a_likely_slip_in_a_world_is_refused_unless_it_is_meant(text, message, n_nodes):
    with pytest.raises(WorldError, match=f"{message}.*world.exact_labels=true"):
        world(text)
    assert world(text, exact_labels=True).n_nodes == n_nodes


@pytest.mark.parametrize(
    "text", ["abbbc\ndeeef\nghhhi", "12303111\n11323231\n11201210", "X...\n...X", "abc\ndef"]
)
def test_a_room_of_fixed_symbols_needs_no_setting(text):
    assert world(text).n_nodes == len(text.replace("\n", ""))


def protocol(text):
    Path("mine.yaml").write_text(text, encoding="utf-8")
    return ProtocolFile("mine.yaml").protocol


def test_a_protocol_may_use_merge_keys_null_and_decomposed_accents():
    start = "cues: [é, no]\noutcomes: [puff]\nphases:\n- name: a\n  blocks: 2\n"
    plain = "  trials: [{cues: é, outcome: puff}, {cues: no, outcome: puff}]"
    merged = "  context: null\n  blank_trials: ~\n"
    merged += (
        "  trials: [&t {cues: e\N{COMBINING ACUTE ACCENT}, outcome: puff}, {<<: *t, cues: no}]"
    )
    assert protocol(start + merged).model_dump() == protocol(start + plain).model_dump()
    named = protocol(f"contexts: [box, null]\n{start}  context: null\n{plain}")
    assert named.phases[0].context == "null"
