"""Tells Assay what each cell did to files and to variables, statement by statement. Assay does the hashing."""

from __future__ import annotations

import ast
import time

from .. import display
from ..lines import first_line
from ..session import Session
from .effects import Effects
from .file_access import FileAccess
from .installed import InstalledPackages
from .native_files import predict_writes, reachable
from .paths import Paths
from .statements import Statements

# A cell that lasts this long may be waiting for a process that an earlier cell started.
WAITING_NS = 50_000_000

# When the last cell began and ended, in nanoseconds, for `services.provenance`.
last_cell_ns = [0, 0]


class Observer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._files = FileAccess(session.workspace, session.scratch)
        self._workspace = session.workspace
        self._installed = InstalledPackages(self._look_at_packages)
        self._statements = Statements(session, self._files)
        self._had_spawned = False
        self._tree: ast.Module | None = None
        display.listeners.append(self._statements.on_display)

    def before_cell(self, cell_id: str, tree: ast.Module | None) -> None:
        self._tree = None if tree is None or all(map(_is_literal, tree.body)) else tree
        if self._session.workspace != self._workspace:
            self._workspace = self._session.workspace
            self._files.reads.paths = Paths(self._workspace, self._session.scratch)
        self._had_spawned = self._files.ever_spawned
        last_cell_ns[0] = time.time_ns()
        self._files.start(cell_id)
        self._statements.start()
        if self._tree:
            try:
                predict_writes(reachable(self._tree, self._statements.flow.code), self._session.namespace, self._files)
            except Exception:  # It looks at the user's objects. Without it, only a copy for Undo is lost.
                return

    def before_statement(self, index: int) -> None:
        if self._tree:
            with self._files.paused():
                self._statements.begin(self._tree.body[index])

    def after_statements(self, completed: bool) -> None:
        with self._files.paused():
            self._statements.end(completed=completed, last=True)
            self._files.begin_statement()
            self._files.databases.checkpoint()

    def after_cell(self) -> dict[str, object]:
        self._statements.add_figures()
        entries = self._statements.entries
        report = self._files.stop(set().union(*(entry.accesses.reads for entry in entries)))
        tree, self._tree = self._tree, None
        last_cell_ns[1] = time.time_ns()
        effects = Effects()
        for entry in entries:
            effects.follow_with(entry.effects)
        waited = self._files.ever_spawned and last_cell_ns[1] - last_cell_ns[0] > WAITING_NS
        if waited and self._had_spawned:
            report["strays"] = True
        if waited or effects.native or any(entry.accesses.native for entry in entries):
            report["native"] = True
        report["effects"] = {**effects.to_json(), "lines": list(map(first_line, tree.body))} if tree else {}
        if entries:
            report["statements"] = [entry.to_json() for entry in entries]
        report.update(self._statements.draws.to_json())
        if self._statements.named:
            report["named"] = sorted(self._statements.named)
        if "native" in report or "writes" in report or any(e.effects.called or e.accesses.displays for e in entries):
            self._add_installed(report)
        return report

    def _look_at_packages(self) -> None:
        self._files.handle(self._installed.look, (self._workspace,), settle=False)

    def _add_installed(self, report: dict[str, object]) -> None:
        changes = self._installed.changes(self._workspace)
        if changes:
            report["installed"] = changes


def _is_literal(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Expr):
        return isinstance(statement, ast.Pass)
    value = statement.value
    parts = (value.left, value.right) if isinstance(value, ast.BinOp) else (value,)
    return all(isinstance(part, ast.Constant) for part in parts)
