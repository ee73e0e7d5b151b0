"""Splits a cell into its statements and its trailing expression, and compiles both."""

from __future__ import annotations
import __future__

import ast
from collections.abc import Callable
from contextlib import AbstractContextManager
from types import CodeType
from typing import Any

from ..lines import first_line
from ..session import Session
from .tolerance import Tolerance

# The only such import that still changes anything.
_FUTURE_ANNOTATIONS = __future__.annotations.compiler_flag
# Holds the place of the function to call between statements, since only literals can be compiled as constants.
_BOUNDARY = "\0boundary"
# The same, for the function that gives a statement leave to fail.
_TOLERATE = "\0tolerate"


class CompiledCell:
    def __init__(self, tree: ast.Module, body: CodeType | None, expression: CodeType | None) -> None:
        self.tree = tree
        self.body = body
        self.expression = expression
        # What a cell magic such as `%%time` puts around the cell.
        self.wrapper: AbstractContextManager[object] | None = None
        parts = [code for code in (body, expression) if code]
        self.names = {name for code in parts for name in code.co_names}
        # Whether its source can be asked for after it has ended.
        self.defines = any(isinstance(constant, CodeType) for code in parts for constant in code.co_consts)


class Bindings:
    """What the names were before a cell. It holds no value, so that `del` frees memory at once."""

    def __init__(self, namespace: dict[str, Any], cell: CompiledCell | None) -> None:
        values = namespace.copy()
        self.identities = dict(zip(values, map(id, values.values())))
        named = values.keys() & cell.names if cell else ()
        self.lengths = {name: len(values[name]) for name in named if type(values[name]) in (list, dict, set)}


class Compiler:
    def __init__(self, session: Session, on_boundary: Callable[[int], None]) -> None:
        """The body of a cell calls `on_boundary` between its statements, with the index of the next."""
        self._session = session
        self._on_boundary = on_boundary
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

    def compile(self, code: str, filename: str, tolerance: Tolerance) -> CompiledCell:
        try:
            return self._compile(code, filename, tolerance)
        except SyntaxError:
            from ..magics.translation import translate
        # Code with no magics comes back as it was, and fails again.
        translated, wrapper = translate(code, filename, self._session)
        cell = self._compile(translated, filename, tolerance)
        cell.wrapper = wrapper
        return cell

    def _compile(self, code: str, filename: str, tolerance: Tolerance) -> CompiledCell:
        tree: ast.Module = compile(code, filename, "exec", self._flags | ast.PyCF_ONLY_AST, dont_inherit=True)
        statements = tree.body
        body = expression = trailing = None
        last = statements[-1] if statements else None
        if isinstance(last, ast.Expr) and not _ends_in_semicolon(code, last) and last.lineno not in tolerance.lines:
            statements, trailing = statements[:-1], ast.Expression(last.value)
        if statements:
            body = compile(
                _with_boundaries(statements, tolerance.lines), filename, "exec", self._flags, dont_inherit=True
            )
            functions = {_BOUNDARY: self._on_boundary, _TOLERATE: tolerance.around}
            constants = (functions.get(value, value) if type(value) is str else value for value in body.co_consts)
            body = body.replace(co_consts=tuple(constants))
            self._flags |= body.co_flags & _FUTURE_ANNOTATIONS
        if trailing:
            expression = compile(trailing, filename, "eval", self._flags, dont_inherit=True)
        return CompiledCell(tree, body, expression)


def _with_boundaries(statements: list[ast.stmt], may_fail: set[int]) -> ast.Module:
    """The cell stays one piece of code, so that docstrings, annotations and `await` mean what they would without."""
    body: list[ast.stmt] = []
    for index, statement in enumerate(statements):
        # Nothing may come before such an import.
        if index > 0 and getattr(statement, "module", None) != "__future__":
            body.append(_placed_at(statement, ast.Expr(_call_of(_BOUNDARY, index))))
        if (line := first_line(statement)) in may_fail:
            body.append(_placed_at(statement, ast.With([ast.withitem(_call_of(_TOLERATE, line))], [statement])))
        else:
            body.append(statement)
    return ast.Module(body, [])


def _call_of(placeholder: str, argument: int) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Constant(placeholder), "__call__", ast.Load()), [ast.Constant(argument)], [])


def _placed_at(statement: ast.stmt, node: ast.stmt) -> ast.stmt:
    return ast.fix_missing_locations(ast.copy_location(node, statement))


def _ends_in_semicolon(code: str, last: ast.stmt) -> bool:
    if ";" not in code:
        return False
    line = code.encode().splitlines()[(last.end_lineno or 1) - 1]
    return line[last.end_col_offset :].lstrip().startswith(b";")
