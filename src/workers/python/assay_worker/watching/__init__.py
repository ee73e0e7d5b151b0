"""Watches the user's calls to table libraries, for findings and counts of rows. docs/protocol.md has the contract.

This module is all that a kernel loads until a cell imports one of the libraries. Each `LIBRARY_calls` module then hooks
that library's functions with `calls.hook`, and hands what it sees to the rules, which know no library: `joins`,
`misreads`, `conversions` and `sentinels`.
"""

from __future__ import annotations

import ast
import importlib
from collections.abc import Callable
from typing import Any

from .. import import_hooks

# How the file name of a hook's frame ends.
WRAPPER_FILE = "<watched by Assay>"

# By the module whose import calls for it.
_HOOKS = {
    "pandas": "pandas_calls",
    "polars": "polars_calls",
    "statsmodels.base.model": "statsmodels_calls",
    "duckdb": "duckdb_calls",
}


class RunningCell:
    def __init__(self) -> None:
        # None between cells, when nothing is watched.
        self.tree: ast.Module | None = None
        self.filename = self.workspace = ""
        # The index of the top-level statement.
        self.statement = 0
        # A `report.Report`, from the first watched call on.
        self.report: Any = None

    def begin(self, filename: str, tree: ast.Module, workspace: str) -> None:
        self.filename, self.workspace, self.statement, self.report = filename, workspace, 0, None
        self.tree = tree if tree.body else None

    def end(self) -> dict[str, object]:
        """The fields to add to the result of `execute`."""
        report, self.tree, self.report = self.report, None, None
        return report.to_json() if report else {}


running = RunningCell()
# The latest faults of the watching itself. They must not trouble a cell, so this is the only place that shows them.
faults: list[str] = []


def install() -> None:
    import_hooks.watch({library: _installer(module) for library, module in _HOOKS.items()})


def note_fault(where: str, error: BaseException) -> None:
    faults[:] = [*faults[-19:], f"{where}: {type(error).__name__}: {error}"]


def _installer(module: str) -> Callable[[Any], None]:
    def install_hooks(_: object) -> None:
        try:
            importlib.import_module(f"{__name__}.{module}").install()
        except Exception as error:
            note_fault(module, error)

    return install_hooks
