"""Describes a cell's exception, and how far the cell got."""

from __future__ import annotations

import ast
import sys
import traceback
import types
from collections.abc import Iterator
from typing import Any

from .. import FOLDER
from ..display.text import shorten
from ..session import Session
from ..watching import WRAPPER_FILE
from .compiler import Bindings, CompiledCell

MAX_MESSAGE_CHARACTERS = 10_000
MAX_TRACEBACK_CHARACTERS = 30_000
MAX_NAMES = 200
_SIZED_LIBRARIES = frozenset({"builtins", "collections", "numpy", "pandas", "polars", "pyarrow"})
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)


def describe_failure(
    error: BaseException, filename: str, cell: CompiledCell | None, before: Bindings, session: Session
) -> dict[str, Any]:
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == filename]
    line = lines[0] if lines else None
    if cell is None and isinstance(error, SyntaxError):
        line = error.lineno
    name, message = type(error).__name__, shorten(_message_of(error), MAX_MESSAGE_CHARACTERS)
    try:
        text = shorten(_format(error), MAX_TRACEBACK_CHARACTERS)
    except Exception:  # Formatting calls methods of the exception, which are the user's.
        text = f"{name}: {message}\n"
    return {
        "status": "interrupted" if isinstance(error, KeyboardInterrupt) else "error",
        "error": {"name": name, "message": message, "traceback": text},
        "progress": {"line": line, "assigned": _assigned(session, cell, before, line) if cell else []},
    }


def _message_of(error: BaseException) -> str:
    try:
        return str(error)
    except BaseException:
        return "<the exception's __str__ failed>"


def _format(error: BaseException) -> str:
    summary = traceback.TracebackException.from_exception(error)
    pending = [summary]
    while pending:
        part = pending.pop()
        part.stack[:] = _users_frames(part.stack)
        pending += filter(None, (part.__cause__, part.__context__, *(getattr(part, "exceptions", None) or ())))
    return "".join(summary.format())


def _users_frames(stack: list[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    """Without the worker's frames, and without what it went through to reach the cell, such as asyncio."""
    first = next((at for at, frame in enumerate(stack) if frame.filename.startswith("<cell ")), 0)
    return [
        frame
        for frame in stack[first:]
        if not frame.filename.startswith((FOLDER, "<frozen importlib")) and not frame.filename.endswith(WRAPPER_FILE)
    ]


def _assigned(session: Session, cell: CompiledCell, before: Bindings, line: int | None) -> list[dict[str, Any]]:
    # A name that got the same object again looks untouched, so the statements that finished are read as well.
    finished = [statement for statement in cell.tree.body if line and (statement.end_lineno or line) < line]
    stored = {name for statement in finished if not hasattr(statement, "body") for name in _stored_names(statement)}
    assigned = []
    for name, value in session.namespace.copy().items():
        if type(name) is not str or name == "_" or name.startswith("__") or name in session.reserved:
            continue
        length = _length_of(value)
        if name in stored or before.identities.get(name) != id(value) or before.lengths.get(name, length) != length:
            assigned.append({"name": name, "type": type(value).__name__, "length": length})
    assigned.sort(key=lambda entry: entry["type"] == types.ModuleType.__name__)
    return assigned[:MAX_NAMES]


def _stored_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _stored_names(child)


def _length_of(value: Any) -> int | None:
    """Only where `len` is known to be quick and to run none of the user's code."""
    if str(type(value).__module__).partition(".")[0] not in _SIZED_LIBRARIES:
        return None
    try:
        return min(len(value), sys.maxsize >> 10)
    except Exception:
        return None
