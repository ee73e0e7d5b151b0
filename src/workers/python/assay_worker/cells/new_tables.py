"""A line for the model about each table that a cell made or reshaped."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from ..session import Session
from ..settings import LIMITS
from ..values.kinds import library_of, plain_frame


class _Seen(NamedTuple):
    identity: int
    shape: tuple[int, int]
    # The name and the type of each of the first columns.
    columns: list[tuple[str, str]]


class NewTables:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._seen: dict[str, _Seen] = {}

    def after_cell(self, code: str) -> list[str]:
        classes = tuple(filter(None, (getattr(sys.modules.get(name), "DataFrame", None) for name in _LIBRARIES)))
        if not classes:
            return []
        before, self._seen = self._seen, {}
        changed = []
        for name, value in self._session.variables().items():
            try:
                if name.startswith("_") or not issubclass(type(value), classes):
                    continue
                frame, old = plain_frame(value), before.get(name)
                if frame is None:
                    continue
                untouched = old and (old.identity, old.shape) == (id(value), frame.shape) and name not in code
                new = self._seen[name] = old if old and untouched else _Seen(id(value), frame.shape, _columns(frame))
                if old is None or (old.shape, old.columns) != (new.shape, new.columns):
                    changed.append((name, frame, old, new))
            except Exception:  # A half-built table must not fail the cell.
                continue
        limit = LIMITS["tablesPerCell"]
        lines = [_describe(*table) for table in changed[-limit:]]
        return [*lines, f"lines are left out for {len(changed) - limit:,} more"] if len(changed) > limit else lines


_LIBRARIES = ("pandas", "polars")


def _columns(frame: Any) -> list[tuple[str, str]]:
    limit = LIMITS["tableLineColumns"]
    return [(_brief(name), _brief(kind)) for name, kind in zip(frame.columns[:limit], list(frame.dtypes)[:limit])]


def _describe(name: str, frame: Any, old: _Seen | None, new: _Seen) -> str:
    rows, width = new.shape
    size = f"{_brief(name)}: {rows:,} rows x {width:,} columns"
    if old and old.shape != new.shape:
        size += f" (was {old.shape[0]:,} x {old.shape[1]:,})"
    if old and old.columns == new.columns:
        return size
    missing = _count_missing(frame, len(new.columns))
    parts = [
        f"{column!r} {kind}" + (f" ({count:,} missing)" if count else "")
        for (column, kind), count in zip(new.columns, missing or [0] * width)
    ]
    if width > len(parts):
        parts.append(f"and {width - len(parts):,} more")
    levels = [] if library_of(frame) == "polars" else [_brief(n) for n in frame.index.names if n is not None]
    index = f"; indexed by {', '.join(levels[:5])}" if levels else ""
    return f"{size}: {', '.join(parts)}{index}" + ("; missing values not counted" if missing is None else "")


def _count_missing(frame: Any, columns: int) -> list[int] | None:
    try:
        if library_of(frame) == "polars":
            return [frame.to_series(at).null_count() for at in range(columns)]
        if len(frame) * columns <= LIMITS["tableLineValues"]:
            return [int(count) for count in frame.iloc[:, :columns].isna().sum()]
    except Exception:  # An extension type that cannot tell.
        pass
    return None


def _brief(value: object) -> str:
    text = str(value)
    return text if len(text) <= 60 else f"{text[:59]}…"
