"""Lets `multiprocessing` use what cells have defined where it spawns its processes, as on Windows and macOS.

A spawned process rebuilds `__main__` by running the main script, and cells are in none. So their functions and classes
travel with its start-up data, with the modules and variables that they name.
"""

from __future__ import annotations

import ast
import marshal
import pickle
import types
from collections.abc import Iterator
from typing import Any

from ..session import Session
from .sources import parse

MAX_VARIABLE_BYTES = 64 * 1024 * 1024

# Runs in the new process, which cannot import this package. A step can need a later one, so failures are tried again
# for as long as others succeed; what never does is missing only for the task that uses it.
_REBUILD = """
import importlib, marshal, pickle, sys
main = vars(sys.modules["__main__"])
while steps:
    failed = []
    for kind, name, data in steps:
        try:
            if kind == "definition":
                exec(marshal.loads(data), main)
            else:
                main[name] = importlib.import_module(data) if kind == "module" else pickle.loads(data)
        except Exception:
            failed.append((kind, name, data))
    steps = failed if len(failed) < len(steps) else []
"""


class Definitions:
    """Unpickling it fills `__main__`."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __reduce__(self) -> tuple[Any, ...]:
        return exec, (_REBUILD, {"steps": list(self._steps())})

    def _steps(self) -> Iterator[tuple[str, str, object]]:
        namespace = self._session.namespace
        definitions = self._definitions()
        nodes = (node for _, definition in definitions.values() for node in ast.walk(definition))
        for name in {node.id for node in nodes if isinstance(node, ast.Name)} & namespace.keys() - definitions.keys():
            if isinstance(value := namespace[name], types.ModuleType):
                yield "module", name, value.__name__
            elif name not in self._session.reserved and (data := _pickled(value)):
                yield "value", name, data
        for name, (filename, definition) in definitions.items():
            code = compile(ast.Module([definition], []), filename, "exec")
            yield "definition", name, marshal.dumps(code)

    def _definitions(self) -> dict[str, tuple[str, ast.stmt]]:
        """The latest of each name that is still in use. Annotations are left unevaluated, by this module's flags."""
        found: dict[str, tuple[str, ast.stmt]] = {}
        for filename, code in list(self._session.sources.items()):
            if "def " in code or "class " in code:
                found.update({name: (filename, node) for name, node in _top_level(parse(filename, self._session))})
        return {name: found[name] for name in found if callable(self._session.namespace.get(name))}


def _top_level(node: ast.AST) -> Iterator[tuple[str, ast.stmt]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield child.name, child
        elif not isinstance(child, ast.expr):
            yield from _top_level(child)


def _pickled(value: object) -> bytes | None:
    try:
        data = pickle.dumps(value)
    except Exception:
        return None
    return data if len(data) <= MAX_VARIABLE_BYTES else None
