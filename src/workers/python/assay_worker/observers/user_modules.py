"""The user's own modules, as they were when they were loaded.

An edited module is reloaded, so its file is an input of each statement that uses it, and not of the import.
"""

from __future__ import annotations

import ast
import itertools
import sys
import time
import warnings
from collections.abc import Iterable, Iterator

from .. import import_hooks
from ..session import Session
from . import libraries
from .accesses import Accesses
from .callers import USER, file_of, owner_of
from .module_source import ModuleSource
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

    @property
    def namespace(self) -> dict[str, object]:
        return vars(sys.modules[self.name]) if self.name in sys.modules else {}

    @property
    def has_state(self) -> bool:
        values = [value for name, value in self.namespace.copy().items() if not name.startswith("__")]
        return self.source.rebinds_globals or any(libraries.kind_of(v)[0] not in ("value", "library") for v in values)


class UserModules:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.loaded: dict[str, LoadedModule] = {}
        self._sought: dict[str, int] = {}
        self._loads = itertools.count(1)
        import_hooks.listeners.append(self._sought.__setitem__)

    def record_loads(self, reads: Reads, accesses: Accesses) -> list[LoadedModule]:
        """Notes the modules that were loaded since the last call, while `accesses` were made."""
        new: list[LoadedModule] = []
        while self._sought:
            name, sought_ns = self._sought.popitem()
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

    def with_settings(self) -> list[str]:
        return [name for name, module in self.loaded.items() if module.source.changes_settings]

    def _load(self, name: str, file: str, sought_ns: int, reads: Reads) -> LoadedModule | None:
        label, state = reads.paths.label_of_code(file), state_of(file)
        if label is None or state is None:
            return None
        package = str(vars(sys.modules[name]).get("__package__") or "")
        source, state_name = _read_source(file, package), f"{STATE_PREFIX}{name}:{next(self._loads)}"
        module = LoadedModule(name, source or ModuleSource(ast.Module([], []), package), state_name)
        if source is None:
            module.inputs.doubt_source(f"What {label} imports could not be worked out.")
        size, modified_ms, changed_ms = state
        edited_since = sought_ns / 1e6 < (changed_ms or modified_ms) <= time.time() * 1000
        # No file has that size, so Assay finds that it has changed.
        module.inputs.reads[label] = (-1 if edited_since else size, modified_ms, None)
        return module


def _read_source(file: str, package: str) -> ModuleSource | None:
    try:
        # The import has given the module's warnings already.
        with open(file, "rb") as source, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ModuleSource(ast.parse(source.read()), package)
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None


def _copied_from(module: LoadedModule) -> Iterator[str]:
    """The modules of which it keeps something that their reload would not renew: a constant, or a result."""
    yield from module.source.used_at_load
    for name, imported in module.source.names_imported:
        if name == "*" or libraries.kind_of(module.namespace.get(name))[0] != "library":
            yield imported
