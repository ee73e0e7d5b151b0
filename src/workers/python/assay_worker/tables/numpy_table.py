"""A NumPy array of one or two dimensions, or of records, as a table."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

from ..settings import LIMITS
from .table import COMPARISONS, Rows, bin_width, cell_text, operand, summary_of

_KINDS = {"i": "number", "u": "number", "f": "number", "b": "boolean", "M": "datetime", "U": "text", "T": "text"}


class NumpyTable:
    def __init__(self, array: Any) -> None:
        self._numpy: Any = sys.modules["numpy"]
        self._fields = array.dtype.names
        self._array = array if self._fields or array.ndim == 2 else array[:, None]
        self.height = len(array)
        self.width = len(self._fields) if self._fields else self._array.shape[1]

    def heading(self, column: int) -> dict[str, str]:
        values = self._column(column)
        kind = _KINDS.get(values.dtype.kind, "other") if values.ndim == 1 else "other"
        return {"name": self._fields[column] if self._fields else str(column), "type": str(values.dtype), "kind": kind}

    def labels(self, rows: Sequence[int]) -> list[str]:
        return [str(row) for row in rows]

    def cells(self, column: int, rows: Sequence[int]) -> list[str | None]:
        values = self._column(column)[list(rows)]
        return [None if missing else cell_text(value) for value, missing in zip(values, self._missing(values))]

    def matching(self, filters: list[dict[str, Any]]) -> Rows:
        keep = self._numpy.ones(self.height, bool)
        for condition in filters:
            keep &= self._passes(condition)
        return self._numpy.flatnonzero(keep)

    def ordered(self, rows: Rows, keys: list[dict[str, Any]]) -> Rows:
        numpy = self._numpy
        rows = numpy.arange(self.height) if rows is None else rows
        for key in reversed(keys):
            values = self._column(key["column"])[rows]
            missing = self._missing(values)
            present, values = rows[~missing], self._comparable(key["column"], values[~missing])
            if key["descending"]:
                present = present[::-1][values[::-1].argsort(kind="stable")][::-1]
            else:
                present = present[values.argsort(kind="stable")]
            rows = numpy.concatenate([present, rows[missing]])
        return rows

    def summary(self, column: int, rows: Rows) -> dict[str, Any]:
        values = self._column(column) if rows is None else self._column(column)[rows]
        present = self._comparable(column, values[~self._missing(values)])
        counts = len(values), len(values) - len(present)
        kind = self.heading(column)["kind"]
        if not len(present):
            return summary_of(*counts)
        if kind == "number":
            return number_summary(*counts, present)
        if kind == "datetime":
            return summary_of(*counts, statistics={"min": present.min(), "max": present.max()})
        distinct, times = self._numpy.unique(present, return_counts=True)
        top = (-times).argsort(kind="stable")[: LIMITS["topValues"]]
        return summary_of(*counts, distinct=len(distinct), top=list(zip(distinct[top], times[top])))

    def _column(self, column: int) -> Any:
        return self._array[self._fields[column]] if self._fields else self._array[:, column]

    def _missing(self, values: Any) -> Any:
        numpy = self._numpy
        if values.ndim > 1:
            return numpy.zeros(len(values), bool)
        data = numpy.asarray(values)
        if data.dtype.kind == "O":
            missing = numpy.array([item is None or (type(item) is float and item != item) for item in data], bool)
        else:
            missing = data != data
        return missing | getattr(values, "mask", False)

    def _comparable(self, column: int, values: Any) -> Any:
        if self.heading(column)["kind"] != "other" or values.dtype.kind == "m":
            return self._numpy.asarray(values)
        return self._numpy.array([cell_text(value) for value in values], object)

    def _passes(self, condition: dict[str, Any]) -> Any:
        numpy = self._numpy
        column, test = condition["column"], condition["operator"]
        values = self._column(column)
        missing = self._missing(values)
        if test in ("missing", "present"):
            return missing if test == "missing" else ~missing
        heading = self.heading(column)
        if test == "contains":
            wanted = condition["value"].lower()
            texts = numpy.asarray(values).tolist() if heading["kind"] == "text" else map(cell_text, values)
            return numpy.fromiter((wanted in str(text).lower() for text in texts), bool, len(values)) & ~missing
        if heading["kind"] == "other":
            values = numpy.array([cell_text(value) for value in values], object)
        return (
            COMPARISONS[test](numpy.asarray(values), operand(condition["value"], heading, numpy.datetime64)) & ~missing
        )


def number_summary(count: int, missing: int, present: Any) -> dict[str, Any]:
    numpy: Any = sys.modules["numpy"]
    floats = present.astype("f8", copy=False)
    finite = floats[numpy.isfinite(floats)]
    histogram = None
    with numpy.errstate(all="ignore"):
        statistics = {"min": present.min(), "median": numpy.median(floats), "max": present.max(), "mean": floats.mean()}
        statistics["std"] = floats.std(ddof=1) if len(floats) > 1 else None
    if len(finite):
        low, high = float(finite.min()), float(finite.max())
        if width := bin_width(low, high):
            bins = numpy.minimum(((finite - low) / width).astype("i8"), LIMITS["histogramBins"] - 1)
            histogram = {
                "low": low,
                "high": high,
                "counts": numpy.bincount(bins, minlength=LIMITS["histogramBins"]).tolist(),
            }
    return summary_of(count, missing, statistics=statistics, histogram=histogram)
