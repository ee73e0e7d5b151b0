"""Shows values in their richest forms."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .text import shorten
from .wide_tables import for_output

_ONLY_TEXT = frozenset({str, bytes, int, float, complex, bool, list, tuple, dict, set, frozenset, type(None)})

_send: Callable[[dict[str, Any]], None]
# Each is given every value that is shown.
listeners: list[Callable[[object], None]] = []


def connect(send: Callable[[dict[str, Any]], None]) -> None:
    global _send
    _send = send


def display(*values: object, raw: bool = False, **_options: object) -> None:
    """Show each value now, as a table, a picture or a chart where it has such a form.

    With `raw`, each value is a dict from MIME type to content. IPython's other options are accepted and ignored.
    """
    from .bundle import bundle_of, from_raw

    for value in values:
        _show(value, from_raw(value) if raw else for_output(bundle_of, value))


def show_value(value: object) -> tuple[str, bool]:
    """For a cell's trailing expression: its repr, and whether it was displayed in a richer form."""
    if type(value) in _ONLY_TEXT:
        return shorten(for_output(repr, value)), False
    from .bundle import bundle_of

    shown = for_output(bundle_of, value)
    is_rich = len(shown["data"]) > 1
    if is_rich:
        _show(value, shown)
    return shown["data"]["text/plain"], is_rich


def _show(value: object, bundle: dict[str, Any]) -> None:
    _send(bundle)
    for listener in listeners:
        listener(value)
