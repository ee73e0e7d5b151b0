"""Pickles a module as the imports that bring it back."""

from __future__ import annotations

import importlib
import re
import sys
import types
from collections.abc import Iterable

from .definitions import Reduction

_restored_submodules: set[str] = set()


def reduce_module(module: types.ModuleType, sources: Iterable[str]) -> Reduction:
    name = module.__name__
    if sys.modules.get(name) is not module:
        raise TypeError(f"the module {name} cannot be imported by its name")
    # `import xml.dom` binds only `xml`, and importing that alone would leave `xml.dom` out.
    dotted = re.compile(rf"\b{re.escape(name)}(?:\.\w+)+")
    written = {match for source in sources if f"{name}." in source for match in dotted.findall(source)}
    written.update(known for known in _restored_submodules if known.startswith(f"{name}."))
    return _import, (name, sorted(written & sys.modules.keys()))


def _import(name: str, submodules: list[str]) -> types.ModuleType:
    module = importlib.import_module(name)
    for submodule in submodules:
        importlib.import_module(submodule)
    _restored_submodules.update(submodules)
    return module
