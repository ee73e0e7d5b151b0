"""A polars DataFrame or Series as a table."""

from __future__ import annotations

import datetime
import sys
from collections.abc import Sequence
from typing import Any

from ..settings import LIMITS
from .table import COMPARISONS, Rows, bin_width, cell_text, operand, summary_of


class PolarsTable:
    def __init__(self, frame: Any) -> None:
        self._polars: Any = sys.modules["polars"]
        self._frame = frame if len(frame.shape) == 2 else frame.to_frame()
        self.height, self.width = self._frame.shape

    def heading(self, column: int) -> dict[str, str]:
        values = self._frame.to_series(column)
        return {"name": values.name or "value", "type": str(values.dtype), "kind": self._kind(values.dtype)}

    def labels(self, rows: Sequence[int]) -> list[str]:
        return [str(row) for row in rows]

    def cells(self, column: int, rows: Sequence[int]) -> list[str | None]:
        values = self._frame.to_series(column)
        items = (values[row] for row in rows)
        return [None if item is None else cell_text(item) for item in items]

    def matching(self, filters: list[dict[str, Any]]) -> Rows:
        keep = self._passes(filters[0])
        for condition in filters[1:]:
            keep &= self._passes(condition)
        return keep.arg_true()

    def ordered(self, rows: Rows, keys: list[dict[str, Any]]) -> Rows:
        columns = {f"key{index}": self._column(key["column"], rows) for index, key in enumerate(keys)}
        columns = {
            name: self._texts(keys) if keys.dtype == self._polars.Object else keys for name, keys in columns.items()
        }
        positions = self._polars.int_range(self.height, eager=True) if rows is None else rows
        descending = [key["descending"] for key in keys]
        frame = self._polars.DataFrame({**columns, "row": positions})
        return frame.sort(list(columns), descending=descending, nulls_last=True, maintain_order=True)["row"]

    def summary(self, column: int, rows: Rows) -> dict[str, Any]:
        values = self._column(column, rows)
        present = values.drop_nulls()
        counts = len(values), len(values) - len(present)
        kind = self._kind(values.dtype)
        if not len(present):
            return summary_of(*counts)
        if kind == "number":
            floats = present.cast(self._polars.Float64)
            statistics = {"min": present.min(), "median": floats.median(), "max": present.max()}
            statistics.update(mean=floats.mean(), std=floats.std())
            return summary_of(*counts, statistics=statistics, histogram=self._histogram(floats))
        if kind == "datetime":
            return summary_of(*counts, statistics={"min": present.min(), "max": present.max()})
        times = (self._texts(present) if kind == "other" else present).alias("value").value_counts(sort=True)
        return summary_of(*counts, distinct=len(times), top=times.head(LIMITS["topValues"]).rows())

    def _column(self, column: int, rows: Rows = None) -> Any:
        """NaN counts as missing, as it does in the other libraries."""
        values = self._frame.to_series(column)
        values = values if rows is None else values.gather(rows)
        return values.fill_nan(None) if values.dtype.is_float() else values

    def _kind(self, dtype: Any) -> str:
        polars = self._polars
        if dtype.is_numeric():
            return "number"
        if dtype in (polars.Utf8, polars.Categorical, polars.Enum):
            return "text"
        if dtype in (polars.Date, polars.Datetime):
            return "datetime"
        return "boolean" if dtype == polars.Boolean else "other"

    def _texts(self, values: Any) -> Any:
        if self._kind(values.dtype) != "other":
            return values.cast(self._polars.Utf8)
        texts = [None if item is None else cell_text(item) for item in values.to_list()]
        return self._polars.Series(texts, dtype=self._polars.Utf8)

    def _passes(self, condition: dict[str, Any]) -> Any:
        values, test = self._column(condition["column"]), condition["operator"]
        if test in ("missing", "present"):
            return values.is_null() if test == "missing" else values.is_not_null()
        if test == "contains":
            return self._texts(values).str.to_lowercase().str.contains(condition["value"].lower(), literal=True)
        heading = self.heading(condition["column"])
        wanted = operand(condition["value"], heading, datetime.datetime.fromisoformat)
        if heading["kind"] == "datetime":
            values = values.cast(self._polars.Datetime) if values.dtype == self._polars.Date else values
            if wanted.tzinfo and values.dtype.time_zone:
                values, wanted = values.dt.convert_time_zone("UTC"), wanted.astimezone(datetime.timezone.utc)
            values, wanted = values.dt.replace_time_zone(None), wanted.replace(tzinfo=None)
        elif heading["kind"] in ("text", "other"):
            values = self._texts(values)
        # An expression, unlike a Series, widens the column to fit the value: 1.5 against integers, 300 against bytes.
        column = self._polars.col("value")
        return values.to_frame("value").select(COMPARISONS[test](column, wanted)).to_series()

    def _histogram(self, floats: Any) -> dict[str, Any] | None:
        finite = floats.filter(floats.is_finite())
        width = bin_width(finite.min(), finite.max()) if len(finite) else None
        if width is None:
            return None
        bins = ((finite - finite.min()) / width).cast(self._polars.Int64).clip(0, LIMITS["histogramBins"] - 1)
        times = dict(bins.alias("bin").value_counts().rows())
        counts = [times.get(index, 0) for index in range(LIMITS["histogramBins"])]
        return {"low": finite.min(), "high": finite.max(), "counts": counts}
