"""One short line for any value, in time that does not grow with the value."""

from __future__ import annotations

import collections
import types
from collections.abc import Iterable
from typing import Any

from ..settings import LIMITS
from .contents import Field, container_class, contents, count_contents, public_fields
from .kinds import is_of, library_class, library_of, name_of, own_fields, plain_frame

_FIELDS = 20
_DEPTH = 3
_LONGEST_INTEGER_BITS = 1024
_BRACKETS: dict[Any, tuple[str, str]] = {list: ("[", "]"), tuple: ("(", ")"), collections.deque: ("[", "]")}
# Their values are small, and print without calling anything of the user's.
_PRINTABLE_LIBRARIES = ("datetime", "decimal", "fractions", "pathlib", "uuid", "zoneinfo", "ipaddress")


def preview(value: Any, limit: int | None = None, depth: int = _DEPTH) -> str:
    limit = limit or LIMITS["previewCharacters"]
    try:
        text = _text(value, limit, depth)
    except Exception:  # A half-built object, or a container that a thread is changing.
        text = f"<{name_of(type(value))}>"
    return shorten(text, limit)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def label(key: Any) -> str:
    return shorten(str(key), LIMITS["previewCharacters"]) if type(key) is Field else preview(key)


def _text(value: Any, limit: int, depth: int) -> str:
    kind = name_of(type(value))
    if library_class(value, "enum", "Enum"):
        return f"{kind}.{own_fields(value)['_name_']}"
    scalar = _scalar(value, limit)
    if scalar is not None:
        return scalar
    if is_of(value, type):
        return f"class {name_of(value)}"
    if is_of(value, types.ModuleType):
        return f"module {own_fields(value)['__name__']}"
    if is_of(value, types.FunctionType):
        code = value.__code__
        return f"{value.__name__}({', '.join(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])})"
    if depth == 0:
        return f"<{kind}>"

    frame = plain_frame(value)
    cls = container_class(value)
    if frame is not None and library_of(frame) != "numpy" and len(frame.shape) == 2:
        names = (name if type(name) is str else preview(name) for name in frame.columns[: LIMITS["previewItems"]])
        return _join(names, frame.shape[1], limit) or "no columns"
    if frame is not None and not frame.shape:
        return preview(frame[()], limit, depth - 1)
    # The first few of very many fields, such as those of a figure, say nothing.
    if frame is None and not cls and not 0 < len(public_fields(value)) <= _FIELDS:
        return f"<{kind}>"

    keyed = cls in (dict, collections.OrderedDict)
    items = (_item(key, item, keyed, limit, depth - 1) for key, item in contents(value, 0, LIMITS["previewItems"]))
    inside = _join(items, count_contents(value), limit) if cls or frame is None else _values(frame, limit, depth)
    if frame is not None:
        return f"[{inside}]"
    if not cls or (cls is tuple and type(value) is not tuple) or (cls in (set, frozenset) and not inside):
        return f"{kind}({inside})"
    opening, closing = _BRACKETS.get(cls, ("{", "}"))
    return f"{opening}{inside}{',' if cls is tuple and len(value) == 1 else ''}{closing}"


def _scalar(value: Any, limit: int) -> str | None:
    if value is None or type(value) is bool or type(value) is range:
        return repr(value)
    if is_of(value, int):
        bits = int.bit_length(value)
        return int.__repr__(value) if bits <= _LONGEST_INTEGER_BITS else f"<an integer of {bits:,} bits>"
    for cls in (str, bytes, bytearray):
        if is_of(value, cls):
            return repr(cls.__getitem__(value, slice(limit)))
    if is_of(value, float):
        return float.__repr__(value)
    library = library_of(value)
    if library == "numpy" and library_class(value, "numpy", "void") and value.dtype.hasobject:
        return None
    printable = (
        type(value) is complex
        or library in _PRINTABLE_LIBRARIES
        or (library == "numpy" and library_class(value, "numpy", "generic", "dtype"))
        or (library == "numpy" and name_of(type(value)) == "MaskedConstant")
        or (library == "pandas" and library_class(value, "pandas", "Timestamp", "Timedelta", "Period", "Interval"))
        or (library == "pandas" and name_of(type(value)) in ("NAType", "NaTType"))
    )
    return str(value) if printable else None


def _item(key: Any, item: Any, keyed: bool, limit: int, depth: int) -> str:
    text = preview(item, limit, depth)
    if keyed:
        return f"{preview(key, limit, depth)}: {text}"
    return f"{key}={text}" if type(key) is Field else text


def _values(frame: Any, limit: int, depth: int) -> str:
    return _join(
        (preview(item, limit, depth - 1) for _, item in contents(frame, 0, LIMITS["previewItems"])), len(frame), limit
    )


def _join(texts: Iterable[str], total: int, limit: int) -> str:
    shown: list[str] = []
    for text in texts:
        shown.append(text)
        if sum(map(len, shown)) > limit:
            break
    return ", ".join(shown if len(shown) == total else [*shown, "…"])
