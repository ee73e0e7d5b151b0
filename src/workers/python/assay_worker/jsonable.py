"""Turns what analysts compute into what JSON can hold."""

from __future__ import annotations

import dataclasses
import datetime
import decimal
import enum
import math
import os
import uuid
from collections.abc import Collection, Mapping
from typing import Any

MAX_DEPTH = 100


def jsonable(value: Any, depth: int = 0) -> Any:
    """A missing or infinite number becomes None, a table a list of rows, and a date its ISO form."""
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, (float, decimal.Decimal)):
        return float(value) if math.isfinite(value) else None
    if depth > MAX_DEPTH:
        raise RuntimeError(f"A value sent to Assay cannot contain itself, or be nested more than {MAX_DEPTH} deep.")
    if isinstance(value, Mapping):
        return {_key(key): jsonable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [jsonable(item, depth + 1) for item in value]
    return jsonable(_simpler(value), depth + 1)


def _key(key: object) -> object:
    simple = key if isinstance(key, tuple) else jsonable(key)
    return simple if simple is None or isinstance(simple, (str, int, float)) else str(key)


def _simpler(value: Any) -> Any:
    kind = type(value)
    library, name = kind.__module__.partition(".")[0], kind.__name__
    if library == "pandas" and name in ("NAType", "NaTType"):
        return None
    if library == "pandas" and name in ("DataFrame", "Series"):
        return _from_pandas(value)
    if library == "polars" and name == "DataFrame":
        return value.to_dicts()
    if library == "numpy" and getattr(getattr(value, "dtype", None), "kind", "") in ("M", "m"):
        return value.astype(str).tolist()
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, (datetime.timedelta, uuid.UUID)) or (library == "pandas" and name in ("Period", "Interval")):
        return str(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, enum.Enum):
        return value.value
    if dataclasses.is_dataclass(kind):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(kind)}
    for method in ("tolist", "to_list", "model_dump"):
        if hasattr(kind, method):
            return getattr(value, method)()
    if isinstance(value, Collection) and not isinstance(value, (bytes, bytearray)):
        return list(value)
    raise RuntimeError(f"A value of type {name} cannot be sent to Assay. Use text, numbers, lists and dicts.")


def _from_pandas(table: Any) -> Any:
    """The index is kept where it says more than the position, as after `groupby`."""
    labelled = any(table.index.names) or table.index.dtype.kind not in "iu"
    if table.ndim == 1:
        return table.to_dict() if labelled and table.index.is_unique else table.tolist()
    repeated = any(name in table.columns for name in table.index.names)
    return (table.reset_index() if labelled and not repeated else table).to_dict("records")
