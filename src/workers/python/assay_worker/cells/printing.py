"""Tells text that is being made for `print` from text that code will keep. Python asks for both in the same way."""

from __future__ import annotations

import ast
import functools
import linecache
from collections.abc import Iterator
from itertools import islice
from types import FrameType

from ..session import Session
from . import sources

_FORMATTERS = ("str", "repr", "format")
_JOINERS = (ast.JoinedStr, ast.FormattedValue, ast.BinOp, ast.Starred)


def is_printing(session: Session, frame: FrameType) -> bool:
    """Whether the frame is at a `print` without a file, or is formatting one of its arguments."""
    code, line = frame.f_code, frame.f_lineno
    if "print" not in code.co_names:
        return False
    if code.co_filename in session.sources:
        tree = _cell_tree(code.co_filename, session)
    else:
        tree = _module_tree("".join(linecache.getlines(code.co_filename)))
    printed = [part for node in ast.walk(tree) if _is_print(node) for part in _parts_of(node)]
    if hasattr(code, "co_positions"):
        _, end_line, _, end_column = next(islice(code.co_positions(), frame.f_lasti // 2, None))
        return any((part.end_lineno, part.end_col_offset) == (end_line, end_column) for part in printed)
    # Before Python 3.11 only the line is known, so it must do nothing but print.
    simple = (node for node in ast.walk(tree) if isinstance(node, ast.stmt) and not hasattr(node, "body"))
    here = [node for node in simple if node.lineno <= line <= (node.end_lineno or 0)]
    return bool(here) and all(isinstance(node, ast.Expr) and node.value in printed for node in here)


_cell_tree = functools.lru_cache(maxsize=4)(sources.parse)


@functools.lru_cache(maxsize=4)
def _module_tree(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):  # The file was edited after it was imported.
        return ast.Module([], [])


def _is_print(node: ast.AST) -> bool:
    is_call = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"
    return is_call and all(keyword.arg not in ("file", None) for keyword in getattr(node, "keywords", ()))


def _parts_of(node: ast.AST) -> Iterator[ast.expr]:
    """A call of `print`, and the expressions within it whose text goes nowhere else."""
    if isinstance(node, ast.Call):
        if not _is_print(node) and getattr(node.func, "id", getattr(node.func, "attr", "")) not in _FORMATTERS:
            return
    elif not isinstance(node, _JOINERS):
        return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _parts_of(child)
