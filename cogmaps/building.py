"""From a config's `_target_` entries to worlds, models and probes."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from pydantic import ConfigDict, TypeAdapter, ValidationError

from cogmaps import catalogue
from cogmaps.errors import UserError, suggest
from cogmaps.modeling import Model, SettingError
from cogmaps.runtime import Stream, generator, torch_stream
from cogmaps.settings import RunConfig, explain
from envs.world import GraphWorld

T = TypeVar("T")
LENIENT = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False, coerce_numbers_to_str=True)


def build(key: str, node: Mapping[str, Any], base: type[T], *args: Any) -> T:
    """`_target_(*args, **settings)`, with the settings checked against its signature.

    Hydra sees the class name alone. Settings stay plain data, so a stored config cannot run
    anything through a nested target or an interpolation.
    """
    settings = dict(node)
    target = settings.pop("_target_", None)
    try:
        cls = instantiate({"_target_": target, "_partial_": True}).func
    except InstantiationException as error:
        cause = error.__cause__.__cause__ if error.__cause__ else None
        raise UserError(
            f"{key}._target_={target} cannot be imported ({cause or 'no such class'}). "
            "Check the name, and that its folder is on PYTHONPATH"
        ) from None
    if not (isinstance(cls, type) and issubclass(cls, base)):
        raise UserError(f"{key}._target_={target} must name a subclass of {base.__name__}")

    parameters = dict(list(inspect.signature(cls).parameters.items())[len(args) :])
    hints = get_type_hints(cls.__init__, include_extras=True)
    for name, value in settings.items():
        if name not in parameters:
            known = [f"{key}.{parameter}" for parameter in parameters]
            raise UserError(f"unknown setting {key}.{name}. {suggest(f'{key}.{name}', known)}")
        try:
            hint = hints.get(name, Any)
            settings[name] = TypeAdapter(hint, config=LENIENT).validate_python(value)
        except ValidationError as error:
            raise explain(error, f"{key}.{name}") from None
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in settings:
            raise UserError(f"{key}.{name} is not set. Add +{key}.{name}=VALUE")
    try:
        return cls(*args, **settings)
    except SettingError as error:
        raise UserError(f"bad {key} settings: {error}") from None


def build_world(node: Mapping[str, Any], folder: Path = Path()) -> GraphWorld:
    """A world's `path` is a file that it reads; a relative one starts at `folder`."""
    if "path" in node:
        node = {**node, "path": str(folder / Path(str(node["path"])).expanduser())}
    return build("world", node, GraphWorld)


def build_model(config: RunConfig, world: GraphWorld) -> Model:
    """The untrained model. Its weights depend on the seed alone."""
    with torch_stream(config.seed, Stream.WEIGHTS):
        model = build("model", config.model, Model, world.spec)  # type: ignore[type-abstract]
    if world.spec.kind not in model.world_kinds:
        fitting = [
            name
            for name, entry in catalogue.options("world").items()
            if "_target_" in entry.content
            and instantiate({"_target_": entry.content["_target_"], "_partial_": True}).func.kind
            in model.world_kinds
        ]
        raise UserError(
            f"{type(model).__name__} takes {' or '.join(model.world_kinds)} worlds, and this is a "
            f"{world.spec.kind} world. Worlds that fit: {', '.join(fitting) or 'none that ship'}"
        )
    return model


def build_pair(config: RunConfig, folder: Path = Path()) -> tuple[GraphWorld, Model]:
    """The world and the untrained model. A model of one world gets the same symbols every walk."""
    world = build_world(config.world, folder)
    model = build_model(config, world)
    if model.learns == "one_world":
        world = world.single(generator(config.seed, Stream.SYMBOLS))
    return world, model
