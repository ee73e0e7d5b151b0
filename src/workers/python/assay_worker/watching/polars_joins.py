"""polars' joins."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import polars

from . import joins
from .calls import Call


def on_join(call: Call) -> None:
    given, left, result = call.given, call.subject, call.result
    right, how = given["other"], {"full": "outer"}.get(given.get("how", ""), given.get("how", "inner"))
    left_on, right_on = (_as_list(given.get(side, given.get("on"))) for side in ("left_on", "right_on"))
    names = [key if isinstance(key, str) else key.meta.output_name() for key in left_on]
    call.step("join", len(left), len(result), [left, right], detail=joins.describe(how, names))
    # Any other expression might run the user's code.
    plain = all(isinstance(key, str) or key.meta.is_column() for key in (*left_on, *right_on))
    if not names or not plain or how not in ("inner", "left", "right", "outer"):
        return
    join = joins.Join(
        how,
        names,
        len(left),
        len(right),
        len(result),
        expects_repeats=left is right or "validate" in given,
        expects_gaps=False,
        only_filters=right.width <= len(names),
    )
    nulls_match = bool(given.get("nulls_equal", given.get("join_nulls")))
    joins.check(
        call,
        join,
        lambda: _compare(left.select(_numbered(left_on)), right.select(_numbered(right_on)), nulls_match=nulls_match),
        lambda: _may_have_gaps(result, left, right, how),
    )


def on_other_join(call: Call) -> None:
    call.step("join", len(call.subject), len(call.result), [call.subject, call.given["other"]], detail=call.name)


def _as_list(keys: Any) -> list[Any]:
    return [] if keys is None else list(keys) if isinstance(keys, (list, tuple)) else [keys]


def _numbered(keys: list[Any]) -> list[Any]:
    return [(polars.col(key) if isinstance(key, str) else key).alias(f"key{at}") for at, key in enumerate(keys)]


def _may_have_gaps(result: Any, left: Any, right: Any, how: str) -> bool:
    """A row with no match is empty in all the columns that came from one side."""
    sides = {"left": [(right, left)], "right": [(left, right)]}.get(how, [(left, right), (right, left)])
    own = (set(side.columns) & set(result.columns) - set(other.columns) for side, other in sides)
    return any(all(result.get_column(name).null_count() for name in names) for names in own)


def _compare(left: Any, right: Any, *, nulls_match: bool) -> joins.Comparison:
    keys, col = left.columns, polars.col
    rows = polars.concat([left, right], how="vertical_relaxed").with_row_index("first")
    sides = rows.with_columns(left=col("first") < len(left), right=col("first") >= len(left))
    # Where missing keys match nothing, those of each side are kept apart.
    has_nulls = any(column.null_count() for column in right.get_columns())
    apart = [polars.any_horizontal(col(keys).is_null()).and_(col("right")).alias("apart")]
    grouped = sides.group_by(*keys, *(apart if has_nulls and not nulls_match else ()))
    counts = grouped.agg(col("left", "right").sum(), col("first").min())
    shapes = counts.group_by("left", "right").agg(polars.len(), col("first").min()).sort("first")

    def keys_at(chosen: Any) -> list[joins.Key]:
        return list(rows[chosen.get_column("first")].select(keys).rows())

    def some(condition: Any) -> Callable[[], list[joins.Key]]:
        return lambda: keys_at(counts.filter(condition).select(col("first").bottom_k(joins.MAX_EXAMPLES).sort()))

    groups = [joins.Group(row[0], row[1], row[2], key) for row, key in zip(shapes.rows(), keys_at(shapes))]
    shared = (col("left") > 0) & (col("right") > 0)
    return joins.Comparison(groups, some(col("right") == 0), some(col("left") == 0), some(shared))
