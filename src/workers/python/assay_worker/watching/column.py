"""What the rules need of a column, whichever library holds it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import Any, Literal, Protocol

# Of a wider table, only the first are checked.
MAX_COLUMNS = 300

Kind = Literal["integer", "float", "text", "date", "category", "other"]


class Column(Protocol):
    name: str
    kind: Kind

    def __len__(self) -> int: ...

    def head(self, count: int) -> list[Any]:
        """The first values, with None for a missing one."""

    def sample(self, count: int) -> list[Any]:
        """About that many values, evenly spaced, without the missing ones."""

    def stretches(self, starts: Iterable[int], length: int) -> Column:
        """The rows from each of those places on, as one column."""

    def extremes(self, without: Collection[float] = ()) -> tuple[float, float] | None:
        """The least and the greatest number."""

    def count(self, value: float) -> int: ...

    def count_missing(self) -> int: ...

    def lost_in(self, converted: Any) -> Column:
        """The values that are missing in another column of the same library and length, but not in this."""

    def latest_day(self) -> int:
        """Of a column of dates, the greatest day of the month."""


def words_of(name: str) -> set[str]:
    """`countyFIPS_2020` has `county` and `fips`."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
