"""rich squeezes a table into 80 characters, and cuts its numbers short. A cell's output scrolls instead."""

from __future__ import annotations

import contextlib
import functools
import importlib
import sys
from collections.abc import Iterator
from typing import Any

from .wide_tables import TABLE_CHARACTERS


def widen_rich(module: Any) -> None:
    """For a table that is printed or displayed. Rules, panels and a console that writes a file keep their width."""
    console_class = importlib.import_module("rich.console").Console
    print_objects, forms_of = console_class.print, module.Table._repr_mimebundle_

    @functools.wraps(print_objects)
    def print_wide(console: Any, *objects: Any, **options: Any) -> Any:
        with _room_for(console, [each for each in objects if isinstance(each, module.Table)]):
            return print_objects(console, *objects, **options)

    def wide_forms_of(table: Any, *arguments: Any, **options: Any) -> Any:
        with _room_for(sys.modules["rich"].get_console(), [table]):
            return forms_of(table, *arguments, **options)

    console_class.print, module.Table._repr_mimebundle_ = print_wide, wide_forms_of


@contextlib.contextmanager
def _room_for(console: Any, tables: list[Any]) -> Iterator[None]:
    if not tables or console.record or console.file not in (sys.stdout, sys.stderr):
        yield
        return
    width, roomy = console.width, console.options.update(max_width=TABLE_CHARACTERS)
    console.width = max(width, *(console.measure(table, options=roomy).maximum for table in tables))
    try:
        yield
    finally:
        console.width = width
