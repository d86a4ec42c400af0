"""The arms of a signalling study: its grid, its controls and its extra arms."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from plurality.graphs.settings import Centrality, Topology, structure_of
from plurality.settings import Json
from plurality.study.model import REWIRED, Design, SignallingStudy
from plurality.study.nested import flatten, merge, nest
from plurality.study.validation import validate


@dataclass(frozen=True)
class Arm:
    name: str
    """The topology's, or the control's."""
    design: Design
    """With the population's real size."""
    topology: Topology | None = None
    centrality: Centrality | None = None
    rewired: bool = False
    extra: str | None = None


def count_grid_arms(study: SignallingStudy) -> int:
    """A lower bound, found without building them."""
    per_design = max(1, len(study.topologies) * len(study.centralities))
    return per_design * math.prod(map(len, study.sweep.values()))


def list_arms(study: SignallingStudy) -> list[Arm]:
    arms: list[Arm] = []
    for values in product(*study.sweep.values()):
        design = _changed(study, dict(zip(study.sweep, values, strict=True)), "signalling.sweep")
        arms += _grid(study, design)
    first_values = {name: values[0] for name, values in study.sweep.items()}
    for extra in study.extra_arms:
        design = _changed(study, first_values | extra.changes, f"the extra arm {extra.name}")
        name = extra.topology.name if extra.topology else str(extra.control)
        arms.append(
            Arm(name, _sized(design, extra.topology), extra.topology, extra.centrality, extra=extra.name)
        )
    # Two values can give one arm: 1 and 1.0, or any two of `agents` on a file's graph.
    return list(dict.fromkeys(arms))


def varied_settings(study: SignallingStudy, arms: list[Arm]) -> list[str]:
    """The dotted names of the settings that tell arms apart."""
    swept = (flatten({name: value}) for name, values in study.sweep.items() for value in values)
    changes = [*swept, *(extra.changes for extra in study.extra_arms)]
    names = [name for change in changes for name, value in change.items() if value != {}]
    if len({arm.design.agents for arm in arms}) > 1:
        names.append("agents")
    return list(dict.fromkeys(names))


def value_of(settings: Json, dotted: str) -> Any:
    """None where the setting takes its other form, as `pairings` does beside `pairings.per_agent`."""
    value: Any = settings
    for name in dotted.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return None if isinstance(value, dict) else value


def _grid(study: SignallingStudy, design: Design) -> Iterator[Arm]:
    sized = {topology: _sized(design, topology) for topology in study.topologies}
    for topology, centrality in product(study.topologies, study.centralities):
        yield Arm(topology.name, sized[topology], topology, centrality)
    for control in study.controls:
        if control == REWIRED:
            for topology, centrality in product(study.topologies, study.centralities):
                yield Arm(f"{topology.name}-{REWIRED}", sized[topology], topology, centrality, rewired=True)
        else:
            yield from (Arm(control, each_size) for each_size in dict.fromkeys(sized.values() or [design]))


def _changed(study: SignallingStudy, changes: Json, origin: str) -> Design:
    base = study.model_dump(include=set(Design.model_fields))
    return validate(Design, merge(base, nest(changes)), {"": origin})


def _sized(design: Design, topology: Topology | None) -> Design:
    return design.model_copy(update={"agents": structure_of(topology, design).agents}) if topology else design
