"""Brings a checkpoint up to date by writing only the parts that may have changed."""

from __future__ import annotations

import types
import warnings
from typing import Any

from ..session import Session
from .changes import Saved
from .dry_run import Measurement, groups_of, measure, too_large, uses_of
from .parts import write_part
from .pickler import ATOMS

_SCALAR_BYTES = 1 << 10


def write_changed(
    session: Session, folder: str, changed: dict[str, Any], *, limit_bytes: int, used_bytes: int
) -> tuple[list[dict[str, Any]], dict[str, Saved]]:
    """Returns the new parts, and what to remember of each variable."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        measurements = measure(session, changed, limit_bytes)
        parts = []
        # The smallest go first, so that one large value cannot crowd out many small ones.
        groups = _with_scalars_joined(groups_of(measurements), measurements, changed)
        for group in sorted(groups, key=lambda names: max(measurements[name].size for name in names)):
            names = _fitting(group, measurements, changed, limit_bytes - used_bytes)
            for name in set(group) - set(names):
                measurements[name].reason = too_large(limit_bytes)
            if names:
                parts.append(write_part(session, folder, names, changed, uses_of(names, measurements)))
                used_bytes += parts[-1]["bytes"]
    return parts, _remember(changed, measurements)


def _with_scalars_joined(
    groups: list[list[str]], measurements: dict[str, Measurement], variables: dict[str, Any]
) -> list[list[str]]:
    """Numbers and short texts always load, so they need not have a file each."""

    def is_scalar(group: list[str]) -> bool:
        return all(type(variables[name]) in ATOMS and measurements[name].size <= _SCALAR_BYTES for name in group)

    scalars = [name for group in groups if is_scalar(group) for name in group]
    return [group for group in groups if not is_scalar(group)] + ([scalars] if scalars else [])


def _remember(variables: dict[str, Any], measurements: dict[str, Measurement]) -> dict[str, Saved]:
    saved = {
        name: Saved(id(variables[name]), set(measurement.uses), measurement.reason)
        for name, measurement in measurements.items()
    }
    for name, measurement in measurements.items():
        for other in measurement.shares_with:
            saved[name].reaches.add(other)
            saved[other].reaches.add(name)
    return saved


def _fitting(
    group: list[str], measurements: dict[str, Measurement], variables: dict[str, Any], room_bytes: int
) -> list[str]:
    names = []
    counted = set()
    for name in sorted(group, key=lambda name: measurements[name].size):
        size = 0 if id(variables[name]) in counted else measurements[name].size
        if size <= room_bytes:
            room_bytes -= size
            counted.add(id(variables[name]))
            names.append(name)
    # Definitions go first: they can still be loaded if one of their instances cannot.
    return sorted(names, key=lambda name: not issubclass(type(variables[name]), (type, types.FunctionType)))
