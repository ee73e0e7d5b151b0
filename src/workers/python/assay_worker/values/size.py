"""How much memory a value takes. Where counting would be slow, a sample stands for the whole."""

from __future__ import annotations

import collections
import types
from itertools import islice
from typing import Any

from .contents import container_class
from .kinds import is_of, library_of, own_fields, plain_frame

_SAMPLES_BY_DEPTH = (32, 8, 4, 2)
_COLUMN_SAMPLES = 64
_SELF_MEASURING: tuple[Any, ...] = (str, bytes, bytearray, int)


def size_of(value: Any) -> int | None:
    if is_of(value, type, types.ModuleType, types.FunctionType):
        return None
    return int(_size(value, 0, {}))


def _size(value: Any, depth: int, seen: dict[int, Any]) -> float:
    """`seen` has what is counted already, and keeps it so that its id lasts."""
    if id(value) in seen:
        return 0
    seen[id(value)] = value
    frame = plain_frame(value)
    if frame is not None:
        return _frame_size(frame, depth, seen)
    cls = container_class(value)
    own: int = (cls or next((c for c in _SELF_MEASURING if is_of(value, c)), object)).__sizeof__(value)
    if depth >= len(_SAMPLES_BY_DEPTH) or is_of(value, float, type, types.ModuleType, *_SELF_MEASURING):
        return own
    samples = _SAMPLES_BY_DEPTH[depth]
    if cls is None:
        fields = list(own_fields(value).values())
        # Fields are not alike, so a sample of them does not stand for the rest.
        return own + sum(_size(field, depth + 1, seen) for field in fields[: 4 * samples])
    count = cls.__len__(value)
    if cls in (list, tuple):
        return own + _scaled(cls.__getitem__(value, slice(None, None, count // samples + 1)), count, depth, seen)
    keys = _scaled(list(islice(cls.__iter__(value), samples)), count, depth, seen)
    if cls in (dict, collections.OrderedDict):
        return own + keys + _scaled(list(islice(cls.values(value), samples)), count, depth, seen)
    return own + keys


def _scaled(sample: Any, count: int, depth: int, seen: dict[int, Any]) -> float:
    return sum(_size(item, depth + 1, seen) for item in sample) * count / len(sample) if len(sample) else 0


def _frame_size(frame: Any, depth: int, seen: dict[int, Any]) -> float:
    library = library_of(frame)
    if library == "polars":
        return float(frame.estimated_size())
    if library == "numpy":
        objects = frame.dtype.kind == "O" and depth < len(_SAMPLES_BY_DEPTH)
        sample = frame.flat[:: frame.size // _SAMPLES_BY_DEPTH[depth] + 1] if objects else []
        return float(frame.nbytes + _scaled(sample, frame.size, depth, seen))
    if frame.ndim == 1:
        return float(frame.index.nbytes) + _column_size(frame, depth, seen)
    width = frame.shape[1]
    sampled = range(0, width, width // (_COLUMN_SAMPLES if depth == 0 else 4) + 1)
    columns = sum(_column_size(frame.iloc[:, position], depth, seen) for position in sampled)
    return float(frame.index.nbytes + (columns * width / len(sampled) if width else 0))


def _column_size(column: Any, depth: int, seen: dict[int, Any]) -> float:
    if library_of(column.dtype) == "numpy" or getattr(column.dtype, "storage", None) == "python":
        return _frame_size(column.array.__array__(), depth, seen) if column.dtype.kind == "O" else float(column.nbytes)
    return float(column.nbytes)
