"""A pandas column, as the rules see it."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import numpy
import pandas

from .column import MAX_COLUMNS, Column, Kind

_KINDS: dict[str, Kind] = {"i": "integer", "u": "integer", "f": "float", "M": "date", "O": "text", "U": "text"}


class PandasColumn:
    def __init__(self, values: Any, name: object = None) -> None:
        self.series = values if isinstance(values, pandas.Series) else pandas.Series(values, copy=False)
        name = self.series.name if name is None else name
        self.name = "" if name is None else str(name)
        dtype = self.series.dtype
        self.kind: Kind = "category" if isinstance(dtype, pandas.CategoricalDtype) else _KINDS.get(dtype.kind, "other")

    def __len__(self) -> int:
        return len(self.series)

    def head(self, count: int) -> list[Any]:
        part = self.series.array[:count]
        return [None if missing else value for value, missing in zip(part.tolist(), part.isna().tolist())]

    def sample(self, count: int) -> list[Any]:
        part = self.series.array.take(numpy.arange(0, len(self), max(1, len(self) // count)))
        return list(part[~part.isna()].tolist())

    def stretches(self, starts: Iterable[int], length: int) -> PandasColumn:
        rows = numpy.add.outer(list(starts), numpy.arange(length)).ravel()
        return PandasColumn(self.series.array.take(rows), self.name)

    def extremes(self, without: Collection[float] = ()) -> tuple[float, float] | None:
        numbers = self._numbers()
        if without:
            numbers = numbers[~numpy.isin(numbers, list(without))]
        if not len(numbers):
            return None
        low, high = float(numpy.fmin.reduce(numbers)), float(numpy.fmax.reduce(numbers))
        return (low, high) if low <= high else None

    def count(self, value: float) -> int:
        return int((self._numbers() == value).sum())

    def count_missing(self) -> int:
        return 0 if self._is_plain() and self.kind == "integer" else int(numpy.count_nonzero(self.series.array.isna()))

    def lost_in(self, converted: PandasColumn) -> PandasColumn:
        values = self.series.array
        return PandasColumn(values[converted.series.array.isna() & ~values.isna()], self.name)

    def latest_day(self) -> int:
        return int(self.series.dt.day.max())

    def _is_plain(self) -> bool:
        return isinstance(self.series.dtype, numpy.dtype)

    def _numbers(self) -> Any:
        return self.series.to_numpy() if self._is_plain() else self.series.to_numpy(float, na_value=numpy.nan)


def is_table(value: object) -> bool:
    return isinstance(value, (pandas.DataFrame, pandas.Series))


def columns_of(table: Any, only: Collection[object] | None = None) -> list[Column]:
    if isinstance(table, pandas.Series):
        return [PandasColumn(table)]
    places = [at for at, name in enumerate(table.columns[:MAX_COLUMNS]) if only is None or name in only]
    return [PandasColumn(table.iloc[:, at]) for at in places]


def key_columns(table: Any, keys: object) -> list[PandasColumn | None]:
    """What `on` or `by` names: columns, levels of the index or arrays. None for a function or a `Grouper`."""
    columns: list[PandasColumn | None] = []
    for key in keys if isinstance(keys, list) else [keys]:
        if isinstance(key, (pandas.Series, pandas.Index, pandas.Categorical, numpy.ndarray)):
            columns.append(PandasColumn(key))
        elif not pandas.api.types.is_hashable(key):
            columns.append(None)
        elif table.ndim == 2 and key in table.columns:
            columns.append(PandasColumn(table[key]))
        elif table.ndim == 1 and key == table.name:
            columns.append(PandasColumn(table))
        else:
            columns.append(PandasColumn(table.index.get_level_values(key)) if key in table.index.names else None)
    return columns
