"""Judges a join by how often each of its keys occurs on each side."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from datetime import date
from numbers import Real
from typing import Any, NamedTuple

from .calls import Call
from .column import words_of
from .wording import clipped, counted, examples, listed, named, share, shown, words

# Up to this many rows, keys are always compared. Above it, only when the counts of rows leave room for a fault.
SMALL = 20_000
MAX_EXAMPLES = 2000
_TIMES = frozenset(words("year quarter month week day date time period wave visit"))

Key = tuple[Any, ...]


class Group(NamedTuple):
    """All the keys that occur `left` times on the left and `right` times on the right."""

    left: int
    right: int
    keys: int
    example: Key


class Comparison(NamedTuple):
    groups: list[Group]
    # Some of the keys that only one side has, and some that both have. A missing value is None.
    left_only: Callable[[], list[Key]]
    right_only: Callable[[], list[Key]]
    shared: Callable[[], list[Key]]

    def swapped(self) -> Comparison:
        groups = [group._replace(left=group.right, right=group.left) for group in self.groups]
        return Comparison(groups, self.right_only, self.left_only, self.shared)


class Join(NamedTuple):
    # `inner`, `left`, `right` or `outer`.
    how: str
    on: list[str]
    left_rows: int
    right_rows: int
    rows: int
    # The user has said that keys may repeat, or has asked to see which rows matched.
    expects_repeats: bool
    expects_gaps: bool
    # The other table has only keys, and so can only be there to choose rows.
    only_filters: bool


def describe(how: str, on: Iterable[str], style: Callable[[str], str] = clipped) -> str:
    keys = listed(map(style, on))
    return f"{how} join on {keys}" if keys else f"{how} join"


def check(call: Call, join: Join, compare: Callable[[], Comparison], may_have_gaps: Callable[[], bool]) -> None:
    """`may_have_gaps` is a quick look at the result of an outer join, for rows that were left empty."""
    if not call.checks or not join.left_rows or not join.right_rows:
        return
    if join.how == "right":
        join = join._replace(left_rows=join.right_rows, right_rows=join.left_rows)
    # Each row has found one partner, or each row of a much longer table has.
    is_even = join.rows == join.left_rows or join.rows == join.right_rows > join.left_rows * 1.5
    if join.left_rows + join.right_rows > SMALL and is_even and (join.how == "inner" or not may_have_gaps()):
        return
    comparison = compare().swapped() if join.how == "right" else compare()
    if not join.expects_repeats:
        _check_repeats(call, join, comparison.groups)
    if not join.expects_gaps:
        _check_gaps(call, join, comparison)


def check_lookup(call: Call, name: str, rows: int, lost: int, absent: list[Any], known: list[Any]) -> None:
    """For a column that was mapped through a dictionary."""
    hint = _hint([(key,) for key in absent], [(key,) for key in known])
    if hint or not _is_handled(call):
        call.find(
            "join-unmatched",
            f"map:{name}",
            f"The lookup of {named(name) or 'a column'} left {share(lost, rows)} empty, having no entry for keys "
            f"such as {examples(absent)}{hint}",
        )


def _check_repeats(call: Call, join: Join, groups: list[Group]) -> None:
    repeated = [group for group in groups if group.left and group.right > 1]
    on_both = [group for group in repeated if group.left > 1]
    is_lookup = _is_lookup(groups)
    culprits = repeated if is_lookup else on_both
    # A key that is the same in every row is the old way to write a cross join.
    if not culprits or sum(group.keys for group in groups if group.left or group.right) == 1:
        return
    count, worst = sum(group.keys for group in culprits), max(culprits, key=lambda group: group.left * group.right)
    verb = "repeats" if count == 1 else "repeat"
    key = shown(worst.example)
    if is_lookup:
        right_keys = sum(group.keys for group in groups if group.right)
        cause = f"{count:,} of the other table's {right_keys:,} keys {verb}: {key} has {worst.right:,} rows there"
    else:
        cause = f"{counted(count, 'key')} {verb} on both sides: {key} has {worst.left:,} rows on one "
        cause += f"and {worst.right:,} on the other"
    # An inner join may lose more rows than it adds.
    rows = join.left_rows if join.rows > join.left_rows else sum(each.left * each.keys for each in groups if each.right)
    before = counted(rows, "row" if rows == join.left_rows else "matching row")
    sentence = f"The {describe(join.how, join.on, named)} turned {before} into {join.rows:,}, because {cause}"
    call.find("join-multiplied", (call.line, join.on), sentence)


def _check_gaps(call: Call, join: Join, comparison: Comparison) -> None:
    matched = [group for group in comparison.groups if group.left and group.right]
    # An inner join is about the table whose keys repeat. That the other has keys to spare is no loss.
    is_unique = all(group.left <= 1 for group in comparison.groups)
    is_reversed = join.how == "inner" and is_unique and not _is_lookup(comparison.groups)
    rows = join.right_rows if is_reversed else join.left_rows
    comparison = comparison.swapped() if is_reversed else comparison
    lost = sum(group.left * group.keys for group in comparison.groups if not group.right)
    if not lost:
        return
    absent, spare = comparison.left_only(), comparison.right_only()
    hint = _hint(absent, spare + comparison.shared())
    if matched and not hint:
        if _is_lag(join, absent, spare):
            return
        chooses_rows = join.only_filters or (not spare and lost * 2 > rows)
        if join.how == "outer" or (chooses_rows if join.how == "inner" else _is_handled(call)):
            return
    part = share(lost, rows) + (" of the right table" if is_reversed else "")
    outcome = f"dropped {part} for want of a match" if join.how == "inner" else f"found no match for {part}"
    present = [key for key in absent if any(value is not None for value in key)]
    which = f"with keys such as {examples(present)}" if present else "as their key is missing"
    sentence = f"The {describe(join.how, join.on, named)} {outcome}, {which}{hint}"
    call.find("join-unmatched", (call.line, join.on), sentence)


def _is_lookup(groups: list[Group]) -> bool:
    """Whether the right table seems meant to have one row for each key."""
    keys = sum(group.keys for group in groups if group.right)
    repeated = sum(group.keys for group in groups if group.right > 1)
    spare_rows = sum(group.keys * (group.right - 1) for group in groups if group.right)
    return repeated * 10 <= keys or (spare_rows == 1 and keys >= 4)


def _is_lag(join: Join, absent: list[Key], spare: list[Key]) -> bool:
    """A table that meets itself, shifted in time, lacks at one end what it has to spare at the other."""
    if join.left_rows != join.right_rows or len(absent) != len(spare):
        return False
    for at, name in enumerate(join.on):
        lacked, spared = ([key[at] for key in keys] for keys in (absent, spare))
        is_time = bool(words_of(name) & _TIMES) and all(isinstance(time, (Real, date)) for time in lacked + spared)
        if is_time and (max(lacked) < min(spared) or min(lacked) > max(spared)):
            return True
    return False


def _is_handled(call: Call) -> bool:
    return call.statement_has("fillna", "fill_null", "isna", "isnull", "is_null", "combine_first")


def _without_zeros(text: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", text)


def _as_text(value: object) -> str:
    return re.sub(r"^(-?\d+)\.0$| 00:00:00$", r"\1", str(value))


_DIFFERENCES: dict[str, Callable[[str], str]] = {
    "type": str,
    "case": str.casefold,
    "spaces": lambda text: "".join(text.split()),
    "leading zeros": _without_zeros,
    "case and spaces": lambda text: "".join(text.casefold().split()),
}


def _hint(absent: list[Key], others: list[Key]) -> str:
    texts = {key: tuple(map(_as_text, key)) for key in (*absent, *others) if None not in key}
    for difference, normalise in _DIFFERENCES.items():
        known = {tuple(map(normalise, texts[key])): key for key in others if key in texts}
        for key in absent:
            if key in texts and (twin := known.get(tuple(map(normalise, texts[key])))):
                return f"; {shown(key)} and {shown(twin)} differ only by {difference}"
    return ""
