"""Bringing the config of a run that an earlier release stored up to today's format."""

from typing import Any, NamedTuple

FORMAT_VERSION = 2


class Change(NamedTuple):
    added: dict[str, Any]  # new settings, at the values that give the stored behaviour
    removed: tuple[str, ...] = ()  # settings that acted only in training


SYMBOLS = Change({"vectors": None})
ROOM = Change({"heading_share": 0.0, "vectors": None})
ARENA = Change({"floor": {"tile_size": None, "n_symbols": 45}, "vectors": None})

# From format 1, by the class of the model or the world. Applying a change twice is harmless.
CHANGES = {
    "tem.transformer.TEMt": Change(
        {
            "n_modules": 2,
            "module_size": 48,
            "beta": 16.0,
            "first_module_weight": 3.0,
            "equal_step_weight": 8.0,
            "read_gain": 1.0,
            "objective": "revisits",
            "spread_weight": 0.0,
            "noise": 0.0,
        }
    ),
    "tem.hebbian.model.TEM": Change({"learn_stay": True}),
    "tem.hebbian.modular.ModularTEM": Change({}, removed=("return_weight", "return_start")),
    **dict.fromkeys(("envs.lattices.Square", "envs.lattices.Hexagonal"), ROOM),
    **{f"envs.lattices.{name}": SYMBOLS for name in ("Torus", "Ring", "Line")},
    **dict.fromkeys(("envs.family_tree.FamilyTree", "envs.files.FileWorld"), SYMBOLS),
    **{f"cogmaps.recordings.tracked.{name}": ARENA for name in ("Tracked", "Rat")},
    "envs.arena_world.OpenField": ARENA,
}


def migrate(config: dict[str, Any], version: int) -> dict[str, Any]:
    if version == FORMAT_VERSION:
        return config
    sections = [key for key in ("model", "world") if isinstance(config.get(key), dict)]
    return config | {key: _changed(config[key]) for key in sections}


def _changed(node: dict[str, Any]) -> dict[str, Any]:
    added, removed = CHANGES.get(str(node.get("_target_")), Change({}))
    kept = {name: value for name, value in node.items() if name not in removed}
    return kept | {name: value for name, value in added.items() if name not in kept}


def change_to_training(config: dict[str, Any]) -> str | None:
    """What is different if a run with this config, as stored, is trained further."""
    model = config["model"]
    if model.get("_target_") == "tem.hebbian.modular.ModularTEM" and model.get("return_weight"):
        return "it was trained with the return penalty, which read true nodes and is gone"
    return None
