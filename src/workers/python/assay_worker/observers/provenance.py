"""Tells the host what each cell did to files and to variables. The host does the hashing."""

from __future__ import annotations

import ast
import time

from ..session import Session
from .file_access import FileAccess
from .installed import InstalledPackages
from .native_files import named_files, predict_writes, reachable
from .paths import Paths
from .string_values import StringValues
from .variables import VariableFlow

# A cell that lasts this long may be waiting for a process that an earlier cell started.
WAITING_NS = 50_000_000

# When the last cell began and ended, in nanoseconds, for `services.provenance`.
last_cell_ns = [0, 0]


class Observer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._files = FileAccess(session.workspace, session.scratch)
        self._workspace = session.workspace
        self._installed = InstalledPackages()
        self._flow = VariableFlow(session.namespace)
        self._tree: ast.Module | None = None
        self._nodes: list[ast.AST] = []

    def before_cell(self, cell_id: str, tree: ast.Module | None) -> None:
        self._tree = None if tree is None or all(map(_is_literal, tree.body)) else tree
        if self._session.workspace != self._workspace:
            self._workspace = self._session.workspace
            self._files.paths = Paths(self._workspace, self._session.scratch)
        if self._tree:
            self._installed.look(self._workspace)
        last_cell_ns[0] = time.time_ns()
        self._files.start(cell_id)
        if self._tree:
            self._nodes = reachable(self._tree, self._flow.code)
            try:
                predict_writes(self._nodes, self._session.namespace, self._files)
            except Exception:  # It looks at the user's objects. Without it, only a copy for Undo is lost.
                return

    def before_statement(self, index: int) -> None:
        """The statement before it has ended well."""

    def after_statements(self, completed: bool) -> None:
        """The last statement that began has ended."""

    def after_cell(self) -> dict[str, object]:
        report = self._files.stop()
        tree, self._tree = self._tree, None
        last_cell_ns[1] = time.time_ns()
        if self._files.ever_spawned and last_cell_ns[1] - last_cell_ns[0] > WAITING_NS:
            report["native"] = True
        if tree is None:
            report["effects"] = {}
        else:
            try:
                self._analyse(tree, report)
            except Exception:  # It looks at the user's objects. With no effects, the host assumes every effect.
                report["native"] = True
        if tree is not None or "native" in report or "writes" in report:
            self._add_installed(report)
        return report

    def _add_installed(self, report: dict[str, object]) -> None:
        changes = self._installed.changes(self._workspace)
        if changes:
            report["installed"] = changes

    def _analyse(self, tree: ast.Module, report: dict[str, object]) -> None:
        effects = self._flow.follow(tree)
        report["effects"] = effects.to_json()
        if effects.native:
            report["native"] = True
        if effects.native and effects.file_arguments:
            strings = StringValues(self._nodes, self._session.namespace)
            seen = self._files.reads
            groups = map(self._files.paths.label_all, named_files(effects.file_arguments, strings))
            # Where a pattern fits a file that Python opened, the reader is one whose reads are all seen.
            report["named"] = [label for labels in groups if seen.isdisjoint(labels) for label in labels]


def _is_literal(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Expr):
        return isinstance(statement, ast.Pass)
    value = statement.value
    parts = (value.left, value.right) if isinstance(value, ast.BinOp) else (value,)
    return all(isinstance(part, ast.Constant) for part in parts)
