"""A pandas DataFrame or Series as a table. Rows and columns go by position, since labels may repeat."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

from ..settings import LIMITS
from .numpy_table import number_summary
from .table import COMPARISONS, Rows, cell_text, operand, summary_of

_KINDS = {"i": "number", "u": "number", "f": "number", "b": "boolean", "M": "datetime", "U": "text"}
_OBJECT_KINDS = {"string": "text", "date": "datetime", "datetime": "datetime", "boolean": "boolean"}
_OBJECT_KINDS.update(dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), "number"))
_SAMPLE_ROWS = 1000


class PandasTable:
    def __init__(self, frame: Any) -> None:
        self._pandas: Any = sys.modules["pandas"]
        self._numpy: Any = sys.modules["numpy"]
        self._frame = frame
        self.height = len(frame)
        self.width = 1 if frame.ndim == 1 else frame.shape[1]

    def heading(self, column: int) -> dict[str, str]:
        values = self._column(column)
        name = "value" if values.name is None else cell_text(values.name)
        return {"name": name, "type": str(values.dtype), "kind": self._kind(values)}

    def labels(self, rows: Sequence[int]) -> list[str]:
        return [cell_text(label) for label in self._frame.index.take(list(rows))]

    def cells(self, column: int, rows: Sequence[int]) -> list[str | None]:
        # Arrow joins all of a column's chunks to take from it, so each row is read by itself.
        values = self._column(column).array
        items = (values[row] for row in rows)
        return [None if self._pandas.isna(item) is True else cell_text(item) for item in items]

    def matching(self, filters: list[dict[str, Any]]) -> Rows:
        keep = self._numpy.ones(self.height, bool)
        for condition in filters:
            keep &= self._passes(condition).to_numpy(bool, na_value=False)
        return self._numpy.flatnonzero(keep)

    def ordered(self, rows: Rows, keys: list[dict[str, Any]]) -> Rows:
        for key in reversed(keys):
            values = self._unlabelled(key["column"], rows)
            options = {"ascending": not key["descending"], "kind": "stable", "na_position": "last"}
            try:
                order = values.sort_values(**options).index.to_numpy()
            except (TypeError, ValueError, NotImplementedError):  # Values of mixed types go by their text.
                order = self._texts(values).sort_values(**options).index.to_numpy()
            rows = order if rows is None else rows[order]
        return rows

    def summary(self, column: int, rows: Rows) -> dict[str, Any]:
        values = self._unlabelled(column, rows)
        kind = self._kind(self._column(column))
        present = self._comparable(values, kind).dropna()
        missing = int(values.isna().sum())
        if not len(present):
            return summary_of(len(values), missing)
        if kind == "number":
            return number_summary(len(values), missing, self._numpy.asarray(present.to_numpy()))
        if kind == "datetime":
            return summary_of(len(values), missing, statistics={"min": present.min(), "max": present.max()})
        times = present.value_counts()
        times = times[times > 0]
        return summary_of(
            len(values), missing, distinct=len(times), top=list(times.iloc[: LIMITS["topValues"]].items())
        )

    def _column(self, column: int) -> Any:
        return self._frame if self._frame.ndim == 1 else self._frame.iloc[:, column]

    def _unlabelled(self, column: int, rows: Rows) -> Any:
        values = self._column(column)
        array = values.array if rows is None else values.array.take(rows)
        return self._pandas.Series(array, dtype=values.dtype, copy=False)

    def _kind(self, values: Any) -> str:
        if isinstance(values.dtype, self._pandas.StringDtype):
            return "text"
        if isinstance(values.dtype, self._pandas.CategoricalDtype):
            return "text"
        if values.dtype == object:
            sample = values.iloc[:: len(values) // _SAMPLE_ROWS + 1]
            return _OBJECT_KINDS.get(self._pandas.api.types.infer_dtype(sample, skipna=True), "other")
        return _KINDS.get(values.dtype.kind, "other")

    def _texts(self, values: Any) -> Any:
        if isinstance(values.dtype, self._pandas.StringDtype):
            return values
        if values.dtype == object and self._pandas.api.types.infer_dtype(values, skipna=True) == "string":
            return values
        return values.map(cell_text, na_action="ignore").astype("string")

    def _comparable(self, values: Any, kind: str) -> Any:
        if kind in ("text", "other"):
            return self._texts(values)
        if values.dtype != object or kind == "boolean":
            return values
        return (self._pandas.to_numeric if kind == "number" else self._pandas.to_datetime)(values, errors="coerce")

    def _passes(self, condition: dict[str, Any]) -> Any:
        column, test = condition["column"], condition["operator"]
        values = self._unlabelled(column, None)
        if test in ("missing", "present"):
            return values.isna() if test == "missing" else values.notna()
        if test == "contains":
            return self._texts(values).str.contains(condition["value"], case=False, regex=False, na=False)
        heading = self.heading(column)
        values = self._comparable(values, heading["kind"])
        wanted = operand(condition["value"], heading, lambda text: self._moment(text, values))
        return COMPARISONS[test](values, wanted) & values.notna()

    def _moment(self, text: str, values: Any) -> Any:
        """A time without a zone is meant in the column's."""
        moment = self._pandas.Timestamp(text)
        if moment is self._pandas.NaT:
            raise ValueError(text)
        zone = getattr(values.dt, "tz", None)
        return moment.tz_localize(zone) if moment.tzinfo is None else moment.tz_convert(zone)
