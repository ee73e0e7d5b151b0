"""pandas' joins, and its lookups with `map`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy
import pandas

from . import joins
from .calls import Call
from .pandas_column import PandasColumn, is_table, key_columns


def on_merge(call: Call) -> None:
    given = call.given
    left, right = given.get("left", call.subject), given["right"]
    on = given.get("on")
    sides = [None if given.get(f"{side}_index") else _first(given.get(f"{side}_on"), on) for side in ("left", "right")]
    if sides[0] is None and sides[1] is None and not given.get("left_index"):
        shared = [name for name in _names(left) if name in _names(right)]
        sides = [shared, shared]
    _on_join(call, left, right, given.get("how", "inner"), *sides)


def on_join(call: Call) -> None:
    other, how = call.given["other"], call.given.get("how", "left")
    if is_table(other):
        _on_join(call, call.subject, other, how, call.given.get("on"), None)
    else:
        others = other if isinstance(other, (list, tuple)) else []
        call.step("join", len(call.subject), len(call.result), [call.subject, *others], detail=f"{how} join")


def on_ordered_merge(call: Call) -> None:
    left, right = call.given["left"], call.given["right"]
    call.step("join", len(left), len(call.result), [left, right], detail=call.name)


def check_lookup(call: Call, mapping: Any) -> None:
    column, mapped = PandasColumn(call.subject), PandasColumn(call.result)
    if not mapped.count_missing():
        return
    known = list(mapping.keys())
    lost = column.lost_in(mapped).series
    lost = lost[~lost.isin(known)]
    if len(lost):
        absent = lost.drop_duplicates().iloc[: joins.MAX_EXAMPLES].tolist()
        joins.check_lookup(call, column.name, len(column), len(lost), absent, known[: joins.MAX_EXAMPLES])


def _on_join(call: Call, left: Any, right: Any, how: str, left_on: object, right_on: object) -> None:
    """A side whose keys are None is joined by its index."""
    left_keys, right_keys = ([], []) if how == "cross" else (_keys(left, left_on), _keys(right, right_on))
    if len(left_keys) != len(right_keys):
        # Indexes of unlike depth are joined on the levels that both have.
        shared = {key.name for key in left_keys} & {key.name for key in right_keys}
        left_keys, right_keys = (_levels(keys, shared) for keys in (left_keys, right_keys))
    names = [one.name or other.name or "the index" for one, other in zip(left_keys, right_keys)]
    call.step("join", len(left), len(call.result), [left, right], detail=joins.describe(how, names))
    if not names or how not in ("inner", "left", "right", "outer"):
        return
    join = joins.Join(
        how,
        names,
        len(left),
        len(right),
        len(call.result),
        expects_repeats=left is right or call.given.get("validate") is not None,
        expects_gaps=bool(call.given.get("indicator")),
        only_filters=right_on is not None and len(_names(right)) <= len(names),
    )
    joins.check(
        call, join, lambda: _compare(left_keys, right_keys), lambda: _may_have_gaps(call.result, left, right, how)
    )


def _first(*values: object) -> object:
    return next((value for value in values if value is not None), None)


def _names(table: Any) -> Any:
    return table.columns if table.ndim == 2 else [table.name]


def _keys(table: Any, on: object) -> list[PandasColumn]:
    if on is None:
        return [PandasColumn(table.index.get_level_values(level)) for level in range(table.index.nlevels)]
    columns = key_columns(table, list(on) if isinstance(on, (tuple, pandas.Index)) and len(on) < len(table) else on)
    return [] if None in columns else [column for column in columns if column is not None]


def _levels(keys: list[PandasColumn], names: set[str]) -> list[PandasColumn]:
    return sorted((key for key in keys if key.name in names), key=lambda key: key.name)


def _may_have_gaps(result: Any, left: Any, right: Any, how: str) -> bool:
    """A row with no match is empty in all the columns that came from one side."""
    sides = {"left": [(right, left)], "right": [(left, right)]}.get(how, [(left, right), (right, left)])
    for side, other in sides:
        own = (name for name in _names(side) if name not in _names(other) and name in result.columns)
        if all(PandasColumn(result[name]).count_missing() for name in own):
            return True
    return False


def _compare(left: list[PandasColumn], right: list[PandasColumn]) -> joins.Comparison:
    """In pandas a missing key matches a missing key."""
    both = [pandas.concat([one.series, other.series], ignore_index=True) for one, other in zip(left, right)]
    codes: Any = None
    for column in both:
        own, values = pandas.factorize(column)
        codes = own + 1 if codes is None else pandas.factorize(codes * (len(values) + 1) + own + 1)[0]
    size, split = int(codes.max()) + 1, len(left[0])
    lefts, rights = numpy.bincount(codes[:split], minlength=size), numpy.bincount(codes[split:], minlength=size)
    row_of = numpy.zeros(size, int)
    row_of[codes] = numpy.arange(len(codes))

    def keys(chosen: Any) -> list[joins.Key]:
        return list(zip(*(PandasColumn(column.array.take(row_of[chosen])).head(len(chosen)) for column in both)))

    def some(mask: Any) -> Callable[[], list[joins.Key]]:
        return lambda: keys(numpy.flatnonzero(mask)[: joins.MAX_EXAMPLES])

    shapes = pandas.factorize(lefts * (int(rights.max()) + 1) + rights)[0]
    counts = numpy.bincount(shapes)
    # Shapes are numbered as they appear, so each is first met where the greatest number so far goes up.
    firsts = numpy.searchsorted(numpy.maximum.accumulate(shapes), numpy.arange(len(counts)))
    groups = list(map(joins.Group, lefts[firsts].tolist(), rights[firsts].tolist(), counts.tolist(), keys(firsts)))
    on_left, on_right = lefts > 0, rights > 0
    return joins.Comparison(groups, some(on_left & ~on_right), some(on_right & ~on_left), some(on_left & on_right))
