"""What one cell did to the kernel's state."""

from __future__ import annotations

import ast


class Effects:
    def __init__(self) -> None:
        # Names whose earlier value the cell may have read.
        self.uses: set[str] = set()
        # Names that, if the cell ran to its end, no longer depend on their earlier value.
        self.defines: set[str] = set()
        self.changes: set[str] = set()
        # Names bound by an import: they bring none of the cell's data with them.
        self.imports: set[str] = set()
        # The cell reached variables by a route that cannot be followed, such as `globals()`.
        self.opaque = False
        self.calls = False
        self.seeds = False
        self.visits = 0
        # The cell ran code that can reach files without an audit event.
        self.native = False
        self.file_arguments: list[ast.expr] = []
        # Where each top-level statement starts.
        self.lines: list[int] = []

    def to_json(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "uses": sorted(self.uses),
            "defines": sorted(self.defines),
            "changes": sorted(self.changes),
            "imports": sorted(self.imports),
            "opaque": self.opaque,
            "lines": self.lines,
        }
        return {key: value for key, value in fields.items() if value}
