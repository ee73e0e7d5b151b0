"""What the data viewer needs of a table."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ..settings import LIMITS
from ..values.kinds import is_of
from ..values.preview import preview, shorten

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

# Positions of rows, in the library's own array; None stands for all rows as they are.
Rows = Any


class Table(Protocol):
    height: int
    width: int

    def heading(self, column: int) -> dict[str, str]:
        """`name`, `type`, and a `kind` of number, text, boolean, datetime or other."""

    def labels(self, rows: Sequence[int]) -> list[str]: ...

    def cells(self, column: int, rows: Sequence[int]) -> list[str | None]: ...

    def matching(self, filters: list[dict[str, Any]]) -> Rows: ...

    def ordered(self, rows: Rows, keys: list[dict[str, Any]]) -> Rows:
        """Stable, with missing values last in either direction."""

    def summary(self, column: int, rows: Rows) -> dict[str, Any]: ...


def cell_text(value: Any) -> str:
    if is_of(value, str):
        return shorten(str.__getitem__(value, slice(LIMITS["tableCellCharacters"] + 1)), LIMITS["tableCellCharacters"])
    return preview(value, LIMITS["tableCellCharacters"])


def operand(text: str, heading: dict[str, str], parse_time: Callable[[str], Any]) -> Any:
    """What the user typed into a filter, as a value that compares with the column. It is never evaluated."""
    kind = heading["kind"]
    try:
        if kind == "number":
            return int(text) if text.strip().lstrip("+-").isdigit() else float(text)
        if kind == "boolean":
            return {"true": True, "false": False, "1": True, "0": False}[text.strip().lower()]
        return parse_time(text.strip()) if kind == "datetime" else text
    except (ValueError, KeyError):
        wanted = {"number": "a number", "boolean": "true or false"}.get(kind, "a date such as 2024-01-31")
        raise ValueError(f'The filter on {heading["name"]} needs {wanted}, not "{text}".') from None


def summary_of(
    count: int,
    missing: int,
    *,
    distinct: int | None = None,
    statistics: dict[str, Any] | None = None,
    histogram: dict[str, Any] | None = None,
    top: Sequence[tuple[Any, int]] = (),
) -> dict[str, Any]:
    known = {name: value for name, value in (statistics or {}).items() if value is not None and value == value}
    return {
        "count": int(count),
        "missing": int(missing),
        "distinct": None if distinct is None else int(distinct),
        "statistics": [{"name": name, "value": cell_text(value)} for name, value in known.items()],
        "histogram": histogram,
        "top": [{"value": cell_text(value), "count": int(times)} for value, times in top],
    }


def bin_width(low: float, high: float) -> float | None:
    """None when the range is too narrow or too wide to divide."""
    width = (high - low) / LIMITS["histogramBins"]
    return width if math.isfinite(width) and width > 0 else None
