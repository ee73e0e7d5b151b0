"""A value as one row of the Variables view."""

from __future__ import annotations

from typing import Any

from .contents import container_class, count_contents
from .kinds import is_of, library_of, name_of, plain_frame
from .preview import preview
from .size import size_of

_TEXTS: tuple[Any, ...] = (str, bytes, bytearray)


def describe_value(name: str, value: Any) -> dict[str, Any]:
    row: dict[str, Any] = {"name": name, "type": name_of(type(value)), "preview": preview(value)}
    try:
        details = {"shape": _shape(value), "bytes": size_of(value), "children": count_contents(value)}
        return {**row, **details, "tabular": is_tabular(value)}
    except Exception:  # One half-built object must not hide the other variables.
        return {**row, "shape": None, "bytes": None, "children": 0, "tabular": False}


def is_tabular(value: Any) -> bool:
    frame = plain_frame(value)
    if frame is None:
        return False
    return library_of(frame) != "numpy" or frame.ndim == 1 or (frame.ndim == 2 and not frame.dtype.names)


def _shape(value: Any) -> list[int] | None:
    frame = plain_frame(value)
    if frame is not None:
        return [int(length) for length in frame.shape]
    cls = container_class(value) or next((cls for cls in _TEXTS if is_of(value, cls)), None)
    return [cls.__len__(value)] if cls else None
