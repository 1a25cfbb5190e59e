"""A conditioning protocol as data: its phases, its trials, and the effects that it tests for."""

import difflib
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from typing_extensions import Self

from envs.errors import WorldError

NO_OUTCOME = ("none", "null", "~", "")
NULL = ("null", "Null", "NULL", "~", "")
Measure = Literal[
    "trials_to_criterion", "response", "accuracy", "distance", "overlap", "hippocampal_error"
]
Layer = Literal["hippocampus", "entorhinal", "dentate", "cerebellum"]


def _without_slash(name: str) -> str:
    if "/" in name:
        raise ValueError("a name cannot hold /, which divides the parts of a metric's name")
    return name


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value in (None, "") else [value]


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{twice[0]!r} is given twice")
    return names


def _as_odds(value: Any) -> Any:
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if isinstance(value, list):
        raise ValueError("one outcome follows a trial. Name it, or give odds: {a: 0.5, b: 0.5}")
    if isinstance(value, dict):
        return value
    return {} if value is None or str(value).lower() in NO_OUTCOME else {value: 1.0}


Name = Annotated[str, Field(min_length=1, max_length=60), AfterValidator(_without_slash)]
Names = Annotated[
    tuple[Name, ...], Field(max_length=50), BeforeValidator(_listed), AfterValidator(_distinct)
]
Count = Annotated[int, Field(ge=0, le=1_000)]
Odds = Annotated[dict[Name, Annotated[float, Field(ge=0, le=1)]], BeforeValidator(_as_odds)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any, info: ValidationInfo) -> Any:
        """An optional key that is null takes its default."""
        if not isinstance(given, dict):
            return given
        for key in given:
            _check(str(key), list(cls.model_fields), "key")
        return {
            key: value
            for key, value in given.items()
            if cls.model_fields[key].is_required() or value not in (info.context or ())
        }


class Trial(Part):
    cues: Names = ()
    outcome: Odds = {}  # at most one follows a trial
    context: Name | None = None  # the phase's
    times: Count = 1  # in each block
    groups: Names = ()  # all

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if sum(self.outcome.values()) > 1 + 1e-9:
            raise ValueError("the outcomes' probabilities add up to more than 1")
        return self


class Phase(Part):
    name: Name
    blocks: Annotated[int, Field(ge=1, le=10_000)]
    trials: Annotated[tuple[Trial, ...], Field(max_length=200), BeforeValidator(_listed)] = ()
    context: Name | None = None  # the first
    blank_trials: Count = 4  # of the context alone, in each block

    def trials_of(self, group: str) -> list[Trial]:
        return [trial for trial in self.trials if group in (trial.groups or [group])]


class Reading(Part):
    """One number from each subject of a group."""

    measure: Measure | None = None
    group: Name | None = None
    phase: Name | None = None  # the last
    at: Literal["start", "end"] = "end"
    cues: Names = ()
    other_cues: Names = ()  # of the second stimulus, for a distance or an overlap
    context: Name | None = None  # the phase's
    outcome: Name | None = None
    layer: Layer = "hippocampus"


class Effect(Reading):
    """The claim that one reading is higher than another. Both start from its own fields."""

    higher: Reading
    lower: Reading


class Protocol(Part):
    cues: Annotated[Names, Field(min_length=1)]
    outcomes: Annotated[Names, Field(min_length=1)]
    contexts: Annotated[Names, Field(min_length=1)] = ("box",)
    groups: Annotated[Names, Field(min_length=1)] = ("all",)
    phases: Annotated[tuple[Phase, ...], Field(min_length=1, max_length=50)]
    effects: Annotated[
        dict[Name, Effect], Field(max_length=20), BeforeValidator(lambda x: x or {})
    ] = {}

    @model_validator(mode="after")
    def _declared(self) -> Self:
        _distinct(tuple(phase.name for phase in self.phases))
        if reserved := [name for name in self.outcomes if name.lower() in NO_OUTCOME]:
            raise ValueError(f"{reserved[0]!r} means no outcome. Leave it out of outcomes")
        for phase in self.phases:
            self._check_names(f"phase {phase.name}", context=[phase.context])
            for k, trial in enumerate(phase.trials, 1):
                self._check_names(
                    f"phase {phase.name}, trial {k}",
                    cue=trial.cues,
                    outcome=list(trial.outcome),
                    context=[trial.context],
                    group=trial.groups,
                )
            if not phase.blank_trials and not any(trial.times for trial in phase.trials):
                raise ValueError(f"phase {phase.name} has no trials")
        for name in self.effects:
            higher, lower = self.readings(name)
            if higher == lower:
                raise ValueError(f"effect {name}: higher and lower are the same reading")
            if higher.measure != lower.measure:
                raise ValueError(f"effect {name}: higher and lower must have one measure")
        return self

    def _check_names(self, where: str, **used: Sequence[str | None]) -> None:
        for kind, names in used.items():
            known = [getattr(item, "name", item) for item in getattr(self, f"{kind}s")]
            for name in filter(None, names):
                _check(name, known, kind, f"{where}: ")

    def readings(self, name: str) -> tuple[Reading, Reading]:
        """An effect's higher and lower reading, with their defaults filled in."""
        effect = self.effects[name]
        shared = effect.model_dump(exclude={"higher", "lower"}, exclude_unset=True)
        higher, lower = (
            self._completed(Reading(**shared | side.model_dump(exclude_unset=True)), name)
            for side in (effect.higher, effect.lower)
        )
        return higher, lower

    def _completed(self, reading: Reading, effect: str) -> Reading:
        where, given = f"effect {effect}", reading.model_fields_set
        self._check_names(
            where,
            cue=[*reading.cues, *reading.other_cues],
            outcome=[reading.outcome],
            context=[reading.context],
            group=[reading.group],
            phase=[reading.phase],
        )
        if reading.measure is None:
            raise ValueError(f"{where} needs a measure")
        codes = {"at", "cues", "other_cues", "context", "layer"}
        used = {
            "trials_to_criterion": set(),
            "response": {"at", "cues", "context", "outcome"},
            "distance": codes,
            "overlap": codes,
        }.get(reading.measure, {"at"})
        if unused := sorted(given - used - {"measure", "group", "phase"}):
            raise ValueError(f"{where}: {reading.measure} takes no {unused[0]}")
        for key, names in (("group", self.groups), ("outcome", self.outcomes)):
            if len(names) > 1 and key in used | {"group"} and not getattr(reading, key):
                raise ValueError(f"{where} must name its {key}, one of: {', '.join(names)}")
        phase = self.phase(reading.phase or self.phases[-1].name)
        defaults = {"group": self.groups[0], "outcome": self.outcomes[0], "phase": phase.name}
        defaults["context"] = self.context_of(phase, reading.group or self.groups[0])
        filled: dict[str, Any] = {k: getattr(reading, k) or x for k, x in defaults.items()}
        return Reading(**reading.model_dump() | filled)

    def phase(self, name: str | None) -> Phase:
        return next(phase for phase in self.phases if phase.name == name)

    def context_of(self, phase: Phase, group: str) -> str:
        """The phase's. If it names none, the one that all the group's trials name, or the first."""
        named = {trial.context for trial in phase.trials_of(group)}
        return phase.context or (named.pop() if len(named) == 1 else None) or self.contexts[0]


def _check(name: str, known: Sequence[str], kind: str, where: str = "") -> None:
    if name not in known:
        near = difflib.get_close_matches(name, known, n=1)
        hint = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(known)}"
        raise ValueError(f"{where}there is no {kind} called {name!r}. {hint}")


def checked_protocol(content: Any) -> Protocol:
    """The first mistake is named with its place, counting from 1."""
    if not isinstance(content, dict):
        raise WorldError("a protocol needs the keys cues, outcomes and phases")
    # A group, say, may be called null. That word is then a name throughout.
    declared = (_listed(content.get(key)) for key in ("cues", "contexts", "groups", "phases"))
    names = [x.get("name") if isinstance(x, dict) else x for items in declared for x in items]
    nulls = [word for word in NULL if word not in names or word in content.values()]
    try:
        return Protocol.model_validate(content, context=nulls)
    except ValidationError as error:
        first = error.errors()[0]
        place = " > ".join(str(p + 1 if isinstance(p, int) else p) for p in first["loc"])
        message = first["msg"].removeprefix("Value error, ")
        if first["type"] != "value_error" and isinstance(first["input"], str | int | float):
            message += f", not {str(first['input'])[:60]!r}"
        raise WorldError(f"{place}: {message}" if place else message) from None
