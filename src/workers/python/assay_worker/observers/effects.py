"""What one statement, or one cell, did to the kernel's state."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .user_modules import LoadedModule


class Effects:
    def __init__(self) -> None:
        # Names whose earlier value it may have read.
        self.uses: set[str] = set()
        # Names that no longer depend on their earlier value.
        self.defines: set[str] = set()
        self.changes: set[str] = set()
        # Names bound by an import: they bring none of the cell's data with them.
        self.imports: set[str] = set()
        # It reached variables by a route that cannot be followed, such as `globals()`.
        self.opaque = False

        # The rest is for the observer, and is not reported.
        self.visits = 0
        # The names of the functions and methods that it calls, and the packages and modules of all that it uses.
        self.called: set[str] = set()
        self.packages: set[str] = set()
        self.modules: set[str] = set()
        # The modules that its own `import` statements name.
        self.imported: set[str] = set()
        # The paths of the scripts that it ran.
        self.scripts: list[str] = []
        # What its variables keep hold of: figures, databases, modules and threads.
        self.carried: set[str] = set()
        # It ran code that can reach files without an audit event.
        self.native = False
        # It failed, or has a branch or a loop, so that on other data it may do what it was not seen to do.
        self.branches = False
        # It computes with the size or the time of a file.
        self.file_facts = False
        # It sets an option of a library, as against a seed or a process variable.
        self.configures = False
        self.file_arguments: list[ast.expr] = []
        self.sql_arguments: list[ast.expr] = []
        # The functions of the user's modules that it calls.
        self.module_calls: list[tuple[LoadedModule, ast.FunctionDef]] = []
        self.table_writers: list[ast.Call] = []

    @property
    def is_plain(self) -> bool:
        """Whether it called nothing, and worked only with built-in values that hold on to nothing."""
        return not (self.called or self.carried or self.opaque) and self.packages <= {"builtins"}

    def carried_as(self, prefix: str) -> set[str]:
        return {held.removeprefix(prefix) for held in self.carried if held.startswith(prefix)}

    def follow_with(self, later: Effects) -> None:
        self.uses |= later.uses - self.defines
        self.defines |= later.defines
        self.changes |= later.changes
        self.imports = (self.imports - later.defines - later.changes) | later.imports
        self.opaque |= later.opaque
        self.native |= later.native

    def to_json(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "uses": sorted(self.uses),
            "defines": sorted(self.defines),
            "changes": sorted(self.changes),
            "imports": sorted(self.imports),
            "opaque": self.opaque,
        }
        return {key: value for key, value in fields.items() if value}
