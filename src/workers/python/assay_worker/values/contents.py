"""What is inside a value: its items or its fields, by position."""

from __future__ import annotations

import collections
import types
from collections.abc import Iterable
from itertools import islice
from typing import Any

from .kinds import class_fields, is_of, library_of, own_fields, plain_frame

_CONTAINERS: tuple[Any, ...] = (collections.OrderedDict, dict, list, tuple, set, frozenset, collections.deque)
_OPAQUE = (type, types.ModuleType, types.FunctionType, types.GeneratorType)
_SCALAR_LIBRARIES = ("pandas", "polars", "numpy", "pathlib", "fractions", "uuid", "datetime", "decimal")


class Field(str):
    """The name of an attribute or a column, as opposed to a key, which is shown in quotes."""


def container_class(value: Any) -> Any:
    """The built-in container that `value` is, whose methods pass by any overrides; else None."""
    return next((cls for cls in _CONTAINERS if is_of(value, cls)), None)


def count_contents(value: Any) -> int:
    if cls := container_class(value):
        return int(cls.__len__(value))
    frame = plain_frame(value)
    if frame is None:
        return len(public_fields(value))
    if library_of(frame) == "numpy":
        return len(frame) if frame.ndim else 0
    return int(frame.shape[-1])


def contents(value: Any, start: int, count: int) -> list[tuple[Any, Any]]:
    """Pairs of a key and a value."""
    stop = min(start + count, count_contents(value))
    positions = range(start, stop)
    cls = container_class(value)
    frame = plain_frame(value)
    pairs: Iterable[tuple[Any, Any]]
    if cls in (dict, collections.OrderedDict):
        pairs = islice(cls.items(value), start, stop)
    elif cls in (list, tuple):
        pairs = zip(_sequence_keys(value, positions), cls.__getitem__(value, slice(start, stop)))
    elif cls:
        pairs = zip(positions, islice(cls.__iter__(value), start, stop))
    elif frame is not None:
        pairs = (_frame_item(frame, position) for position in positions)
    else:
        pairs = ((Field(name), field) for name, field in islice(public_fields(value).items(), start, stop))
    return list(pairs)


def public_fields(value: Any) -> dict[str, Any]:
    if is_of(value, *_OPAQUE) or library_of(value) in _SCALAR_LIBRARIES:
        return {}
    return {name: field for name, field in own_fields(value).items() if not name.startswith("_")}


def value_at(namespace: dict[str, Any], path: list[Any]) -> Any:
    """`path` is a variable's name, then a position for each step inside it."""
    if path[0] not in namespace:
        raise LookupError(f"There is no variable named {path[0]}.")
    value = namespace[path[0]]
    for position in path[1:]:
        found = contents(value, position, 1)
        if not found:
            raise LookupError(f"{path[0]} has changed, and no longer holds that item.")
        value = found[0][1]
    return value


def _sequence_keys(value: Any, positions: range) -> Iterable[Any]:
    names = class_fields(type(value)).get("_fields")
    if type(names) is tuple and len(names) >= positions.stop and all(type(name) is str for name in names):
        return [Field(names[position]) for position in positions]
    return positions


def _frame_item(frame: Any, position: int) -> tuple[Any, Any]:
    library = library_of(frame)
    if library == "numpy" or (library == "polars" and len(frame.shape) == 1):
        return position, frame[position]
    if library == "polars":
        column = frame.to_series(position)
        return Field(column.name), column
    label = frame.axes[-1][position]
    item = frame.iloc[position] if frame.ndim == 1 else frame.iloc[:, position]
    return (Field(label) if type(label) is str else label), item
