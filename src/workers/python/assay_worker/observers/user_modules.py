"""The user's own modules, as they were when they were loaded.

An edited module is reloaded, so its file is an input of each statement that uses it, and not of the import.
"""

from __future__ import annotations

import ast
import itertools
import sys
import time
from collections.abc import Iterable, Iterator

from .. import import_hooks
from ..session import Session
from . import libraries
from .accesses import Accesses
from .callers import USER, file_of, owner_of
from .module_settings import UNKNOWN, Setting
from .module_source import ModuleSource, parse_file
from .reads import Reads, state_of

STATE_PREFIX = "@module:"


class LoadedModule:
    def __init__(self, name: str, source: ModuleSource, state: str) -> None:
        self.name = name
        self.source = source
        # The name that stands for its global variables. A reload begins them anew.
        self.state = state
        # Its file, and what its code read as it loaded.
        self.inputs = Accesses()
        # What earlier versions of it set. A reload does not take that back.
        self.dropped_settings: set[Setting] = set()

    @property
    def namespace(self) -> dict[str, object]:
        return vars(sys.modules[self.name]) if self.name in sys.modules else {}

    @property
    def objects(self) -> list[object]:
        """Those of its global variables that can change."""
        values = [value for name, value in self.namespace.copy().items() if not name.startswith("__")]
        return [value for value in values if libraries.kind_of(value)[0] not in ("value", "library")]

    @property
    def has_state(self) -> bool:
        return self.source.rebinds_globals or bool(self.objects)


class UserModules:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.loaded: dict[str, LoadedModule] = {}
        self._sought: dict[str, int] = {}
        # The modules that were looked for in vain.
        self.missing: set[str] = set()
        self._loads = itertools.count(1)
        import_hooks.listeners.append(self._sought.__setitem__)

    def record_loads(self, reads: Reads, accesses: Accesses) -> list[LoadedModule]:
        """Notes the modules that were loaded since the last call, while `accesses` were made."""
        new: list[LoadedModule] = []
        while self._sought:
            name, sought_ns = self._sought.popitem()
            if name not in sys.modules:
                self.missing.add(name)
            file = file_of(sys.modules.get(name))
            if file.endswith(".py") and owner_of(file) == USER and name not in self._session.outdated_modules:
                new += filter(None, [self._load(name, file, sought_ns, reads)])
        self.loaded.update((module.name, module) for module in new)
        sources = {label for module in new for label in module.inputs.reads}
        data = Accesses()
        if new:
            data.add_inputs(accesses)
            data.reads = {label: opened for label, opened in data.reads.items() if label not in sources}
        for module in new:
            if module.source.runs_code:
                module.inputs.add_inputs(data)
        for module in new:
            for other in self.reached_from(_copied_from(module)):
                module.inputs.add_inputs(other.inputs)
        return new

    def reached_from(self, names: Iterable[str]) -> list[LoadedModule]:
        """The named modules, their packages, and all that they import in turn."""
        found: dict[str, LoadedModule] = {}
        waiting = list(names) if self.loaded else []
        for name in waiting:
            for part in itertools.accumulate(name.split("."), "{}.{}".format):
                if part in self.loaded and part not in found:
                    found[part] = self.loaded[part]
                    waiting += found[part].source.imports
        return list(found.values())

    def _load(self, name: str, file: str, sought_ns: int, reads: Reads) -> LoadedModule | None:
        label, state = reads.paths.label_of_code(file), state_of(file)
        if label is None or state is None:
            return None
        package = str(vars(sys.modules[name]).get("__package__") or "")
        tree, state_name = parse_file(file), f"{STATE_PREFIX}{name}:{next(self._loads)}"
        module = LoadedModule(name, ModuleSource(tree or ast.Module([], []), package), state_name)
        if tree is None:
            module.inputs.doubt_source(f"What {label} imports could not be worked out.")
        if old := self.loaded.get(name):
            dropped = (old.source.settings | old.dropped_settings) - module.source.settings
            module.dropped_settings = {setting for setting in dropped if setting.scope != UNKNOWN}
        size, modified_ms, changed_ms = state
        edited_since = sought_ns / 1e6 < (changed_ms or modified_ms) <= time.time() * 1000
        # No file has that size, so Assay finds that it has changed.
        module.inputs.reads[label] = (-1 if edited_since else size, modified_ms, None)
        return module


def _copied_from(module: LoadedModule) -> Iterator[str]:
    """The modules of which it keeps something that their reload would not renew: a constant, or a result."""
    yield from module.source.used_at_load
    for name, imported in module.source.names_imported:
        if name == "*" or libraries.kind_of(module.namespace.get(name))[0] != "library":
            yield imported
