"""Splits a cell into its statements and its trailing expression, and compiles both."""

from __future__ import annotations
import __future__

import ast
from contextlib import AbstractContextManager
from types import CodeType
from typing import Any

from ..session import Session

# The only such import that still changes anything.
_FUTURE_ANNOTATIONS = __future__.annotations.compiler_flag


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
    def __init__(self, session: Session) -> None:
        self._session = session
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

    def compile(self, code: str, filename: str) -> CompiledCell:
        try:
            return self._compile(code, filename)
        except SyntaxError:
            from ..magics.translation import translate
        # Code with no magics comes back as it was, and fails again.
        translated, wrapper = translate(code, filename, self._session)
        cell = self._compile(translated, filename)
        cell.wrapper = wrapper
        return cell

    def _compile(self, code: str, filename: str) -> CompiledCell:
        tree: ast.Module = compile(code, filename, "exec", self._flags | ast.PyCF_ONLY_AST, dont_inherit=True)
        statements = tree.body
        body = expression = trailing = None
        if statements and isinstance(last := statements[-1], ast.Expr) and not _ends_in_semicolon(code, last):
            statements, trailing = statements[:-1], ast.Expression(last.value)
        if statements:
            body = compile(ast.Module(statements, []), filename, "exec", self._flags, dont_inherit=True)
            self._flags |= body.co_flags & _FUTURE_ANNOTATIONS
        if trailing:
            expression = compile(trailing, filename, "eval", self._flags, dont_inherit=True)
        return CompiledCell(tree, body, expression)


def _ends_in_semicolon(code: str, last: ast.stmt) -> bool:
    if ";" not in code:
        return False
    line = code.encode().splitlines()[(last.end_lineno or 1) - 1]
    return line[last.end_col_offset :].lstrip().startswith(b";")
