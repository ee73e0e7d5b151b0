"""Table libraries assume a narrow terminal, and drop the columns that do not fit in it.

A table is widened only on its way to the cell's output. Text that code keeps, or writes to a file, is plain Python's.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from types import FrameType
from typing import Any

SHOWN_COLUMNS = 60
TABLE_CHARACTERS = 1000
# These variables are where `polars.Config` keeps its settings.
_POLARS_SETTINGS = {"POLARS_FMT_MAX_COLS": SHOWN_COLUMNS, "POLARS_TABLE_WIDTH": TABLE_CHARACTERS}

_showing = 0


def for_output(render: Callable[[Any], Any], value: object) -> Any:
    """Calls `render` with every table in the value widened."""
    global _showing
    _showing += 1
    try:
        return render(value)
    finally:
        _showing -= 1


def widen_pandas(pandas: Any, is_printing: Callable[[FrameType], bool]) -> None:
    def room() -> AbstractContextManager[object]:
        if pandas.get_option("display.max_columns") != 0:
            return contextlib.nullcontext()
        return pandas.option_context("display.max_columns", SHOWN_COLUMNS)  # type: ignore[no-any-return]

    for name in ("__repr__", "_repr_html_") if hasattr(pandas, "DataFrame") else ():
        _widen(pandas.DataFrame, name, room, is_printing)


def widen_polars(polars: Any, is_printing: Callable[[FrameType], bool]) -> None:
    for name in ("__repr__", "__str__") if hasattr(polars, "DataFrame") else ():
        _widen(polars.DataFrame, name, _room_in_polars, is_printing)


@contextlib.contextmanager
def _room_in_polars() -> Iterator[None]:
    """Past `os.environ`, where a change would count as the cell's own."""
    names = _POLARS_SETTINGS.keys() - set(os.environ)
    for name in names:
        os.putenv(name, str(_POLARS_SETTINGS[name]))
    try:
        yield
    finally:
        for name in names:
            os.unsetenv(name)


def _widen(
    owner: type, name: str, room: Callable[[], AbstractContextManager[object]], is_printing: Callable[[FrameType], bool]
) -> None:
    render = getattr(owner, name)

    @functools.wraps(render)
    def widened(table: object, *arguments: object, **options: object) -> Any:
        caller = sys._getframe().f_back
        is_shown = _showing or (sys.stdout is sys.__stdout__ and caller and is_printing(caller))
        with room() if is_shown else contextlib.nullcontext():
            return render(table, *arguments, **options)

    setattr(owner, name, widened)
