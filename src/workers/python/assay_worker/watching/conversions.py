"""Finds what a conversion did unasked: values that became missing, and dates whose order was guessed."""

from __future__ import annotations

import re

from .calls import Call
from .column import Column
from .wording import counted, examples, named, share, shown, words

_SAMPLE = 2000
# To lose only these is to lose nothing.
_MEANS_MISSING = frozenset(
    ("", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "missing", "-", "--", ".", "?")
)
_SHORT_DATE = re.compile(r"\s*(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_MONTHS = words("January February March April May June July August September October November December")
_TARGETS = {"integer": "numbers", "float": "numbers", "date": "dates", "category": "categories"}


def check_losses(call: Call, before: Column, after: Column, target: str = "") -> None:
    if len(before) != len(after) or not after.count_missing():
        return
    lost = before.lost_in(after)
    values = [value for value in lost.sample(_SAMPLE) if str(value).strip().lower() not in _MEANS_MISSING]
    if values:
        target = target or _TARGETS.get(after.kind, "another type")
        call.find(
            "values-coerced",
            before.name,
            f"Converting {named(before.name) or 'a column'} to {target} made "
            f"{share(len(lost), len(before), 'value')} missing, such as {examples(values)}",
        )


def check_date_order(call: Call, texts: Column, dates: Column) -> None:
    """For dates that were parsed with no word on their order. `texts` may be a sample that begins like `dates`."""
    if texts.kind != "text" or dates.kind != "date":
        return
    matches = (_SHORT_DATE.match(text) for text in texts.sample(_SAMPLE) if isinstance(text, str))
    fields = [(int(match[1]), int(match[3]), match[4]) for match in matches if match]
    example = _first_ambiguous(texts, dates)
    if not fields or example is None:
        return
    text, day, month, day_first = example
    read = [(one, two, year) if day_first else (two, one, year) for one, two, year in fields]
    name, reading = named(texts.name) or "a column", f"{shown(text)} was read as {day} {_MONTHS[month - 1]}"
    order, other = ("day", "month") if day_first else ("month", "day")
    total = counted(len(dates) - dates.count_missing(), "date")
    if any(month > 12 for _, month, _ in read):
        sentence = f"Of the {total} in {name}, some can only be {other} first, yet {reading}"
    elif dates.latest_day() <= 12 and not _is_monthly(read):
        sentence = f"The {total} in {name} could be {other} first, but were taken as {order} first: {reading}"
    else:
        return
    call.find("misread", f"dates:{texts.name}", sentence)


def _first_ambiguous(texts: Column, dates: Column) -> tuple[str, int, int, bool] | None:
    """A text that can be read in two ways, the day and month that it got, and whether its day came first."""
    for text, date in zip(texts.head(_SAMPLE // 4), dates.head(_SAMPLE // 4)):
        match = _SHORT_DATE.match(text) if isinstance(text, str) else None
        fields = {int(match[1]), int(match[3])} if match else set()
        if match and date is not None and date.month != date.day <= 12 and fields == {date.day, date.month}:
            return text, date.day, date.month, int(match[1]) == date.day
    return None


def _is_monthly(dates: list[tuple[int, int, str]]) -> bool:
    """The first of each month for years is likelier than the first twelve days of each January."""
    days, months, years = map(set, zip(*dates))
    return len(days) == 1 and len(months) > 1 and len(years) > 1
