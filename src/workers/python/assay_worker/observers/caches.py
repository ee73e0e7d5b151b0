"""Functions under `functools.cache` or `lru_cache`. A call gives what an earlier one read, and the very same object.

Each result that a call with plain arguments stores has a name, `@cache:N`. One more name stands for all the others.
"""

from __future__ import annotations

import itertools
import weakref
from types import FunctionType
from typing import Any

_MAX_KEYS = 200


class Caches:
    def __init__(self) -> None:
        self._names: weakref.WeakKeyDictionary[Any, dict[object, str]] = weakref.WeakKeyDictionary()
        self._numbers = itertools.count(1)

    def entry(self, function: object, key: object) -> tuple[str, set[str]]:
        """The name that a call may store to, and all from which it may be answered. None is a key that is not known."""
        names = self._names.setdefault(function, {})
        if key not in names and len(names) >= _MAX_KEYS:
            key = None
        if key not in names:
            names[key] = f"@cache:{next(self._numbers)}"
        return names[key], set(names.values()) if key is None else {names[key], names.get(None, names[key])}

    def entries(self, value: object) -> set[str]:
        """All that a function can give when it is handed on. Empty for anything else."""
        return self.entry(value, None)[1] if is_cached(value) else set()


def keeps_only_results(function: object, name: str) -> bool:
    """Whether it is cached, and has no closure in which it could keep anything more."""
    inner = getattr(function, "__wrapped__", None) if is_cached(function) else None
    return type(inner) is FunctionType and inner.__qualname__ == name and not inner.__closure__


def is_cached(value: object) -> bool:
    return type(value).__module__ == "functools" and hasattr(type(value), "cache_clear")
