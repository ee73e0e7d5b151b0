"""The findings and row steps of one cell."""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from ..settings import LIMITS

# A loop that reads more files than this has the rest as one step.
_MAX_PATHS_OF_READ = 20
_MAX_SOURCES = 50
_MAX_NUMBERED_TABLES = 10_000

Item = dict[str, Any]


class Report:
    def __init__(self) -> None:
        # How often each place in the code has made a watched call.
        self.calls: Counter[Hashable] = Counter()
        self._findings: dict[Hashable, Item] = {}
        self._steps: dict[Hashable, Item] = {}
        self._overflow: Item | None = None
        # By `id`. Weakly, since pandas warns by counts of references, and `del` must free memory.
        self._tables: dict[int, tuple[weakref.ref[Any], int]] = {}
        self._last_number = 0

    def add_finding(self, finding: Item) -> None:
        if len(self._findings) < LIMITS["findingsPerCell"]:
            self._findings.setdefault((finding["statementLine"], finding["key"]), finding)

    def add_step(self, site: Hashable, step: Item, sources: Iterable[object], result: object) -> None:
        """The turns of a loop have the same `site`, and become one step."""
        if step["operation"] == "read" and self.calls[site] > _MAX_PATHS_OF_READ:
            step.pop("path", None)
        key = (site, step["operation"], step.get("path"))
        if earlier := self._steps.get(key):
            earlier["times"] = earlier.get("times", 1) + 1
            for count in ("before", "after"):
                earlier[count] = None if None in (earlier[count], step[count]) else earlier[count] + step[count]
            step = earlier
        elif len(self._steps) < LIMITS["rowStepsPerCell"] - 1:
            self._steps[key] = step
        else:
            place = {name: step[name] for name in ("operation", "line", "statementLine")}
            self._overflow = self._overflow or {**place, "unseen": True, "detail": "more steps than can be listed"}
            return
        for source in sources:
            numbers = step.setdefault("from", [])
            if len(numbers) < _MAX_SOURCES and (number := self._number_of(source)) not in numbers:
                numbers.append(number)
        if result is not None:
            self._remember(result, step.get("to") or step.setdefault("to", self._new_number()))

    def pass_on(self, source: object, result: object) -> None:
        """For a result that has the rows of its source, such as a choice of columns."""
        self._remember(result, self._number_of(source))

    def to_json(self) -> dict[str, object]:
        """From copies, since a thread of the user's may still be at work."""
        steps = [dict(step) for step in (*list(self._steps.values()), self._overflow) if step]
        lists = {"findings": list(self._findings.values()), "rows": steps}
        return {name: items for name, items in lists.items() if items}

    def _number_of(self, table: object) -> int:
        known = self._tables.get(id(table))
        return known[1] if known and known[0]() is table else self._remember(table, self._new_number())

    def _new_number(self) -> int:
        self._last_number += 1
        return self._last_number

    def _remember(self, table: object, number: int) -> int:
        if len(self._tables) > _MAX_NUMBERED_TABLES:
            self._tables = {key: known for key, known in self._tables.items() if known[0]() is not None}
        if type(table).__weakrefoffset__:
            self._tables[id(table)] = weakref.ref(table), number
        return number
