"""The state that cells, services and observers share."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import chance


class Session:
    def __init__(self, workspace: str, scratch: str) -> None:
        self.workspace = workspace
        # A private folder, removed with the kernel.
        self.scratch = scratch
        # Assay's own names, with the values that they get back after each cell.
        self.reserved: dict[str, Any] = {}
        # By file name, the code of each cell, oldest first. Past a limit the oldest are forgotten.
        self.sources: dict[str, str] = {}
        # The user's modules whose files changed, and which could not be reloaded.
        self.outdated_modules: set[str] = set()
        # Without a supervisor, there is no answer.
        self.ask_supervisor: Callable[[str, object], Any] = lambda _method, _params: None
        self.cell_count = 0
        # Of the last cell that started.
        self.cell_id: str | None = None
        self.chance = chance.install(scratch)

        # pickle, dataclasses and multiprocessing find a cell's definitions through `sys.modules["__main__"]`.
        self._launcher = sys.modules["__main__"]
        module = sys.modules["__main__"] = ModuleType("__main__")
        self.namespace: dict[str, Any] = vars(module)
        self.namespace["__builtins__"] = builtins

    def variables(self) -> dict[str, Any]:
        """The user's own. From a copy, since a thread of theirs may be assigning."""
        return {
            name: value
            for name, value in self.namespace.copy().items()
            if type(name) is str and name not in self.reserved and not _is_special(name)
        }

    def reserve(self, name: str, value: object) -> None:
        self.reserved[name] = self.namespace[name] = value

    def restore_reserved(self) -> list[str]:
        """Returns the names that had been rebound or deleted."""
        changed = [name for name, value in self.reserved.items() if self.namespace.get(name, self) is not value]
        self.namespace.update(self.reserved)
        self.namespace.setdefault("__name__", "__main__")
        return changed


def _is_special(name: str) -> bool:
    return name == "_" or (name.startswith("__") and name.endswith("__"))
