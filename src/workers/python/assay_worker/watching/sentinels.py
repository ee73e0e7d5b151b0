"""Finds a code for "missing", such as -999, among measurements."""

from __future__ import annotations

from collections.abc import Iterable

from .calls import Call
from .column import Column, words_of
from .wording import named, share, shown, words

_WHOLE_ROWS = 200_000
_STRETCHES, _STRETCH_ROWS = 10, 4000
_NINES = [10**digits - 1 for digits in range(2, 10)]
_MAGNITUDES = {
    *(nines - less for nines in _NINES for less in (0, 1, 2)),
    *(float(f"{nines}.{decimals}") for nines in _NINES[:4] for decimals in ("9", "99", "999")),
    *(777, 888, 7777, 8888, 77777, 88888, 1e20, 1e30, 9.969209968386869e36),
}
_CODES = frozenset((*_MAGNITUDES, *(-code for code in _MAGNITUDES), -9, -66, -77, -88, -666, -32767, -32768, 32767))
# In these, 999 is one label among others.
_LABELS = frozenset(words("id code key zip fips iso pid index"))


def check(call: Call, columns: Iterable[Column], *, just_read: bool = False) -> None:
    """A table that was just read is no finding if the cell goes on to name the code, as in `replace(-999, nan)`."""
    for column in columns:
        if column.kind not in ("integer", "float"):
            continue
        for extreme in (_thinned(column) if just_read else column).extremes() or ():
            # A code in single precision is a little off.
            code = round(extreme, 3) if abs(extreme) < 1e4 else extreme
            if code in _CODES and not (just_read and call.goes_on_to(code, -code)):
                _check_code(call, column, code, extreme)


def _thinned(column: Column) -> Column:
    """A read has many columns to look through, and each is looked at whole when it is summarised."""
    if len(column) <= _WHOLE_ROWS:
        return column
    last = len(column) - _STRETCH_ROWS
    return column.stretches((last * at // (_STRETCHES - 1) for at in range(_STRETCHES)), _STRETCH_ROWS)


def _check_code(call: Call, column: Column, code: float, stored: float) -> None:
    some = [value for value in column.sample(100) if value not in _CODES and value != stored]
    if words_of(column.name) & _LABELS or _is_price(code, some):
        return
    # What does not stand apart from some of the values cannot from all, and this saves a pass over a long column.
    if some and not _stands_apart(code, len(column), min(some), max(some)):
        return
    others, count = column.extremes(without={*_CODES, stored}), column.count(stored)
    if others and _stands_apart(code, count, *others):
        low, high = (shown(float(f"{value:.6g}")) for value in others)
        call.find(
            "sentinel",
            f"{column.name}:{shown(code)}",
            f"{named(column.name) or 'A column'} is {shown(code)} in {share(count, len(column))}, which looks like a "
            f"code for a missing value, since the rest run from {low} to {high}",
        )


def _stands_apart(code: float, count: int, low: float, high: float) -> bool:
    gap, spread = max(low - code, code - high), high - low
    if code < 0 <= low:
        # Nothing else is negative. Even so, a small number that is rare may be a true loss among gains.
        return code <= -999 or count > 2 or (gap > spread * 0.25 and (code <= -99 or count > 1))
    if abs(code) < 100:
        # Such a number is often a true outlier.
        return code != -9 and spread > 0 and gap > spread * (1 if count > 1 else 5)
    return gap > spread * (0.25 if count > 2 else 1)


def _is_price(code: float, values: list[float]) -> bool:
    """999 is at home among 199 and 499."""
    others = set(map(shown, values))
    return code > 0 and sum(text.endswith(("9", ".95")) for text in others) > max(1, len(others) * 0.6)
