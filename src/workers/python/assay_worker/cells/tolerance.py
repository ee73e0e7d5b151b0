"""Lets a replay go on after the statements that its result does not rest on."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator

MAX_ERROR_CHARACTERS = 300


class Tolerance:
    def __init__(self, lines: Iterable[int]) -> None:
        # Where the statements begin that may fail.
        self.lines = set(lines)
        self.passed_over: list[dict[str, object]] = []

    @contextlib.contextmanager
    def around(self, line: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.passed_over.append({"line": line, "error": f"{type(error).__name__}: {error}"[:MAX_ERROR_CHARACTERS]})
