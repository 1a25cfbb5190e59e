"""From a config's `_target_` entries to worlds, models and probes."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from types import GenericAlias
from typing import Any, TypeVar, get_type_hints

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from pydantic import ConfigDict, TypeAdapter, ValidationError

from cogmaps.config import catalogue
from cogmaps.config.settings import RunConfig, explain
from cogmaps.errors import UserError, suggest
from cogmaps.files import world_files
from cogmaps.modeling import Model, SettingError
from cogmaps.runtime import Stream, generator, torch_stream
from envs.arenas.world import ArenaWorld
from envs.base import World
from envs.conditioning.world import N_PARTS, Conditioning
from envs.stream import Schedule
from envs.world import GraphWorld

T = TypeVar("T")
USUAL_LENGTH = 64  # of a chunk, where neither the recipe nor the world gives one
LENIENT = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False, coerce_numbers_to_str=True)


def build(key: str, node: Mapping[str, Any], base: type[T], *args: Any) -> T:
    """`_target_(*args, **settings)`, with the settings checked against its signature.

    Hydra sees the class name alone. Settings stay plain data, so a stored config cannot run
    anything through a nested target or an interpolation.
    """
    cls = _class_of(key, node, base)
    settings = {name: value for name, value in node.items() if name != "_target_"}
    parameters = dict(list(inspect.signature(cls).parameters.items())[len(args) :])
    hints = get_type_hints(cls.__init__, include_extras=True)
    for name, value in settings.items():
        if name not in parameters:
            known = [f"{key}.{parameter}" for parameter in parameters]
            raise UserError(f"unknown setting {key}.{name}. {suggest(f'{key}.{name}', known)}")
        try:
            # In a tuple, because pydantic takes no config for a bare section of settings.
            hint: Any = GenericAlias(tuple, hints.get(name, Any))
            (settings[name],) = TypeAdapter(hint, config=LENIENT).validate_python((value,))
        except ValidationError as error:
            raise explain(error, f"{key}.{name}") from None
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in settings:
            raise UserError(f"{key}.{name} is not set. Add +{key}.{name}=VALUE")
    try:
        return cls(*args, **settings)
    except SettingError as error:
        raise UserError(f"bad {key} settings: {error}") from None


def _class_of(key: str, node: Mapping[str, Any], base: type[T]) -> type[T]:
    target = node.get("_target_")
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
    return cls


def build_world(config: RunConfig, folder: Path = Path()) -> World:
    """The relative name of a file that the world reads starts at `folder`."""
    node = config.world | {key: str(folder / f) for key, f in world_files(config.world).items()}
    world = build("world", node, World)  # type: ignore[type-abstract]
    if isinstance(world, ArenaWorld) and not world.trial_length:
        world.trial_length = build_schedule(config, world).longest_walk
    world.set_group_size(config.data.batch_size)
    return world


def build_schedule(config: RunConfig, world: World) -> Schedule:
    if isinstance(world, Conditioning):
        return Schedule(world.spec.n_subjects, world.trial_length, (N_PARTS, N_PARTS))
    length = config.data.chunk_length or world.trial_length or USUAL_LENGTH
    return Schedule(**config.data.model_dump(exclude={"chunk_length"}), chunk_length=length)


def build_model(config: RunConfig, world: World) -> Model:
    """The untrained model. Its weights depend on the seed alone."""
    cls = _class_of("model", config.model, Model)  # type: ignore[type-abstract]
    if world.kind not in cls.world_kinds:
        fitting = [
            name
            for name, entry in catalogue.options("world").items()
            if _class_of("world", entry.content, World).kind in cls.world_kinds  # type: ignore[type-abstract]
        ]
        raise UserError(
            f"{cls.__name__} takes {' or '.join(cls.world_kinds)} worlds, and this is "
            f"{world.kind_in_words()}. Worlds that fit: {', '.join(fitting) or 'none that ship'}"
        )
    if world.vectors is not None and not cls.sees_vectors:
        raise UserError(f"{cls.__name__} cannot see vectors. Leave out world.vectors, or use TEM-t")
    with torch_stream(config.seed, Stream.WEIGHTS):
        return build("model", config.model, cls, world.spec)


def build_pair(config: RunConfig, folder: Path = Path()) -> tuple[World, Model]:
    """The world and the untrained model. A model of one world gets the same symbols every walk."""
    world = build_world(config, folder)
    if isinstance(world, GraphWorld) and _class_of("model", config.model, Model).sees_nodes:  # type: ignore[type-abstract]
        world = world.revealed()
    model = build_model(config, world)
    if isinstance(world, ArenaWorld) and model.sees_floor:
        world = world.with_floor()
    if model.learns == "one_world":
        world = world.single(generator(config.seed, Stream.SYMBOLS))
    return world, model
