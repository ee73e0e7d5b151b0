"""Watches imports, so that the worker can adapt a library without being the one to import it."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any

# When each module was looked for, in nanoseconds. Whoever follows the files of modules takes the entries out.
started: dict[str, int] = {}
# Each is told the same, as it happens.
listeners: list[Callable[[str, int], None]] = []
_adapters: dict[str, list[Callable[[Any], None]]] = {}


def watch(adapters: dict[str, Callable[[Any], None]]) -> None:
    """Calls each adapter with its module, before the importer gets it, or now if it is loaded."""
    if not _adapters:
        sys.meta_path.insert(0, _Finder)
    for name, adapter in adapters.items():
        _adapters.setdefault(name, []).append(adapter)
        if name in sys.modules:
            _adapt(name, sys.modules[name], adapter)


def _adapt(name: str, module: Any, adapter: Callable[[Any], None]) -> None:
    try:
        adapter(module)
    except Exception as error:  # A version of the library that the adapter does not know must still import.
        print(f"Assay could not adapt {name}: {error!r}", file=sys.stderr)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        now_ns = started[name] = time.time_ns()
        for listener in listeners:
            listener(name, now_ns)
        if name not in _adapters:
            return None
        others = sys.meta_path[sys.meta_path.index(_Finder) + 1 :]
        for finder in others:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


class _Loader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        spec = module.__spec__
        spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        for adapter in _adapters[spec.name]:
            _adapt(spec.name, module, adapter)
