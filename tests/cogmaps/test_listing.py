import pytest
from hydra.utils import get_class

from cogmaps.cli import main
from cogmaps.cli.listing import GROUPS
from cogmaps.config import catalogue, fitting
from cogmaps.config.overrides import compose_config


def listed(capsys, *words):
    """(family, group, name) -> its line, and the text below the families."""
    assert main(["list", *words]) == 0
    above, _, below = capsys.readouterr().out.partition("The worlds of each kind")
    lines, place = {}, ["", "", ""]
    for line in filter(None, above.splitlines()):
        depth = (len(line) - len(line.lstrip())) // 2
        place[depth] = line.split()[0]
        if depth == 2:
            lines[tuple(place)] = line
    return lines, below


def test_every_option_is_listed_under_its_family(capsys):
    assert "probe" in GROUPS
    assert listed(capsys)[0].keys() == {
        (entry.family or "shared", f"{group}s", name)
        for group in GROUPS
        for name, entry in catalogue.options(group).items()
    }


def test_one_family_with_the_worlds_that_its_models_fit(capsys):
    lines, worlds = listed(capsys, "rnn_pathint")
    assert {family for family, _, _ in lines} == {"rnn_pathint"}
    assert lines["rnn_pathint", "models", "rnn_distance"].endswith("Fits arena worlds.")
    assert "box_bouncing" in worlds
    assert "hex" not in worlds


def test_a_mistyped_family_gets_a_suggestion(refused):
    assert "Did you mean cscg?" in refused("list", "csgc")


@pytest.mark.parametrize("family", catalogue.families())
def test_kinds_read_from_the_source_are_those_of_the_classes(family):
    def real(group, name):
        content = catalogue.options(group)[name].content
        node = content.get(group, content)
        if "_target_" not in node:
            node = compose_config([f"{group}={name}", "~experiment"])[group]
        return get_class(node["_target_"])

    models, worlds = (
        [name for name, entry in catalogue.options(group).items() if entry.family == family]
        for group in ("model", "world")
    )
    assert models or worlds
    assert [fitting.kinds_fitting(x) for x in models] == [
        real("model", x).world_kinds for x in models
    ]
    assert [fitting.kind_of(x) for x in worlds] == [real("world", x).kind for x in worlds]
