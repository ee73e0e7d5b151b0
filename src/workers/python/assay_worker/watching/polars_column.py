"""A polars column, as the rules see it. Nothing here may need numpy, which polars does without."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import polars

from .column import MAX_COLUMNS, Column, Kind


class PolarsColumn:
    def __init__(self, series: Any) -> None:
        self.series = series
        self.name: str = series.name
        self.kind = _kind_of(series.dtype)

    def __len__(self) -> int:
        return len(self.series)

    def head(self, count: int) -> list[Any]:
        return list(self.series.head(count).to_list())

    def sample(self, count: int) -> list[Any]:
        # Rows one by one are quicker than a gather, which may first join the chunks of a table that was just read.
        step = len(self) // count
        values = (
            [self.series[at] for at in range(0, len(self), step)] if step > 10 else self.head(len(self))[:: step or 1]
        )
        return [value for value in values if value is not None and value == value]

    def stretches(self, starts: Iterable[int], length: int) -> PolarsColumn:
        return PolarsColumn(polars.concat([self.series.slice(start, length) for start in starts], rechunk=False))

    def extremes(self, without: Collection[float] = ()) -> tuple[float, float] | None:
        numbers = self.series
        if without:
            numbers = numbers.cast(polars.Float64)
            numbers = numbers.filter(~numbers.is_in([float(value) for value in without]))
        low, high = numbers.min(), numbers.max()
        return (float(low), float(high)) if low is not None and low <= high else None

    def count(self, value: float) -> int:
        return int((self.series.cast(polars.Float64) == value).sum())

    def count_missing(self) -> int:
        return int(self.series.null_count())

    def lost_in(self, converted: PolarsColumn) -> PolarsColumn:
        return PolarsColumn(self.series.filter(converted.series.is_null() & self.series.is_not_null()))

    def latest_day(self) -> int:
        return int(self.series.dt.day().max())


def columns_of(table: Any, only: Collection[str] | None = None) -> list[Column]:
    columns = [table] if isinstance(table, polars.Series) else table.get_columns()[:MAX_COLUMNS]
    return [PolarsColumn(series) for series in columns if only is None or series.name in only]


def _kind_of(dtype: Any) -> Kind:
    if dtype.is_integer():
        return "integer"
    if dtype.is_float():
        return "float"
    if dtype in (polars.Enum, polars.Categorical):
        return "category"
    return "text" if dtype == polars.String else "date" if dtype in (polars.Date, polars.Datetime) else "other"
