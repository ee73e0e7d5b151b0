"""What polars' expressions do to a table: their conversions, and the columns that they summarise.

An expression has no data when it is made. So a conversion is noted then, and is tried again on the table to which an
expression that holds it is applied.
"""

from __future__ import annotations

import re
from collections import deque
from typing import Any, NamedTuple

import polars

from . import conversions, sentinels
from .calls import Call
from .column import Column
from .polars_column import columns_of

_FUNCTION = re.compile(r"([\w.]+)\(")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
# Only these are evaluated again. Another might run the user's code, or draw random numbers.
_REPEATABLE = re.compile(
    r"cols?|cs\.\w+|\.(str\.\w+|list\.(get|first|last)|(strict_)?cast|alias|round|replace|fill_null)|[A-Z]\w+"
)
# With these, the user has provided for the values that fail.
_GUARDS = re.compile(r"when\(|coalesce\(|\.is_null\(|\.is_not_null\(|\.null_count\(")
_SUMMARISED = re.compile(r'col\("([^"]+)"\)\.(?:mean|sum|std|var|median|quantile)\(')


class _Conversion(NamedTuple):
    text: str
    source: Any
    converted: Any
    guesses_order: bool


_noted: deque[_Conversion] = deque(maxlen=200)


def is_lenient(_: object, keywords: dict[str, Any]) -> bool:
    return keywords.get("strict") is False


def guesses_order(call: Call) -> bool:
    return call.name in ("to_date", "to_datetime", "strptime") and call.given.get("format") is None


def on_conversion(call: Call) -> None:
    if not is_lenient((), call.keywords) and not guesses_order(call):
        return
    # The `str` of an expression has no public way back to it.
    source = call.subject if isinstance(call.subject, polars.Expr) else polars.Expr._from_pyexpr(call.subject._pyexpr)
    text = str(call.result)
    if all(map(_REPEATABLE.fullmatch, _FUNCTION.findall(_QUOTED.sub("", text)))) and "Series" not in text:
        _noted.append(_Conversion(text, source, call.result, guesses_order(call)))


def check(call: Call, table: Any) -> None:
    """For a call that applied its arguments to that table."""
    given = [*call.arguments[1:], *call.keywords.values()]
    flat = [item for value in given for item in (value if isinstance(value, (list, tuple)) else [value])]
    expressions = [(str(item), item) for item in flat if isinstance(item, polars.Expr)]
    if summarised := {name for text, _ in expressions for name in _SUMMARISED.findall(text)}:
        sentinels.check(call, columns_of(table, summarised))
    for text, expression in expressions:
        for conversion in () if _GUARDS.search(text) else _conversions_in(text, expression):
            befores, afters = (columns_of(table.select(each)) for each in (conversion.source, conversion.converted))
            check_converted(call, befores, afters, guessed_order=conversion.guesses_order)


def _conversions_in(text: str, expression: Any) -> list[_Conversion]:
    """The text only narrows the search, since it does not show the format of a date."""
    candidates = [conversion for conversion in list(_noted) if conversion.text in text]
    parts, found = [expression] if candidates else [], []
    while parts:
        part = parts.pop()
        if match := next((each for each in candidates if part.meta.eq(each.converted)), None):
            found.append(match)
        else:
            parts += part.meta.pop()
    return found


def check_converted(call: Call, befores: list[Column], afters: list[Column], *, guessed_order: bool) -> None:
    for before, after in zip(befores, afters):
        conversions.check_losses(call, before, after)
        if guessed_order:
            conversions.check_date_order(call, before, after)
