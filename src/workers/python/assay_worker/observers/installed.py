"""The packages that this interpreter runs, read from the names of the records that installers leave.

A module goes on running as it was imported, so a package that was replaced since then keeps its earlier version.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from .. import import_hooks

# A folder that changed this recently could change again without its time moving.
_MTIME_RESOLUTION_NS = 50_000_000


class _Distribution(NamedTuple):
    version: str
    # The path of its .dist-info or .egg-info.
    record: str


class _Running(NamedTuple):
    """A version that is no longer installed, and when each of its modules was imported."""

    version: str
    modules: dict[str, int]


class InstalledPackages:
    def __init__(self, before_import: Callable[[], None]) -> None:
        """`before_import` is to call `look`, since one cell may install a package, import it and replace it."""
        self._before_import = before_import
        self._times: list[tuple[str, int]] | None = None
        self._on_disk: dict[str, _Distribution] = {}
        self._conda: dict[str, str] = {}
        self._imported_ns: dict[str, int] = {}
        self._replaced: dict[str, _Running] = {}
        self._moved = True
        self._last: dict[str, dict[str, str]] | None = None
        import_hooks.listeners.append(self._on_import)

    def _on_import(self, name: str, at_ns: int) -> None:
        if "." not in name and name not in getattr(sys, "stdlib_module_names", ()):
            self._before_import()
        self._imported_ns[name] = at_ns

    def look(self, workspace: str) -> None:
        """Costs one `stat` for each folder while nothing changes."""
        folders = [folder for folder in sys.path if isinstance(folder, str) and folder not in ("", ".", workspace)]
        conda_folder = os.path.join(sys.prefix, "conda-meta")
        times = [(folder, _modified_ns(folder)) for folder in (*folders, conda_folder)]
        if times == self._times:
            return
        self._times = (
            times if all(abs(time.time_ns() - modified) > _MTIME_RESOLUTION_NS for _, modified in times) else None
        )
        earlier, self._on_disk, self._conda, self._moved = self._on_disk, {}, _conda_packages(conda_folder), True
        for folder in reversed(folders):
            self._on_disk.update(_distributions(folder))
        for name, old in earlier.items():
            new = self._on_disk.get(name)
            if name not in self._replaced and (new is None or new.version != old.version):
                modules = self._imported_before(name, old, new)
                if modules:
                    self._replaced[name] = _Running(old.version, modules)

    def changes(self, workspace: str) -> dict[str, dict[str, str]] | None:
        """None while nothing has changed since the last call."""
        for name, running in list(self._replaced.items()):
            if any(self._imported_ns.get(module, 0) != at_ns for module, at_ns in running.modules.items()):
                del self._replaced[name]
                self._moved = True
        self.look(workspace)
        if not self._moved:
            return None
        self._moved = False
        ran = {name: running.version for name, running in self._replaced.items()}
        conda = {name: ran.get(name, version) for name, version in self._conda.items()}
        packages = {**conda, **{name: installed.version for name, installed in self._on_disk.items()}, **ran}
        found = {"packages": dict(sorted(packages.items())), "condaPackages": conda}
        known, self._last = self._last, found
        return None if found == known else found

    def _imported_before(self, name: str, old: _Distribution, new: _Distribution | None) -> dict[str, int]:
        """The loaded modules of a package that came from the version that has just been replaced or removed."""
        names = {name.replace("-", "_"), *(_modules_of(new.record) if new else ())}
        replaced_ns = _changed_ns(new.record) if new else time.time_ns()
        found = {}
        for module in names & sys.modules.keys():
            at_ns = self._imported_ns.get(module, 0)
            # File times lag by a tick, so what the module says of itself counts for more.
            declared = getattr(sys.modules[module], "__dict__", {}).get("__version__")
            declared = declared if isinstance(declared, str) else ""
            if declared == old.version or (at_ns < replaced_ns and not (new and declared == new.version)):
                found[module] = at_ns
        return found


def _distributions(folder: str) -> dict[str, _Distribution]:
    found = {}
    for record in _names(folder):
        # pip leaves a record that starts with "~" when an upgrade is cut short.
        if record.endswith((".dist-info", ".egg-info")) and record[0] != "~":
            name, *rest = record.rpartition(".")[0].split("-")
            path = os.path.join(folder, record)
            version = rest[0] if rest else _declared_version(path)
            if version:
                found[name.lower().replace("_", "-").replace(".", "-")] = _Distribution(version, path)
    return found


def _modules_of(record: str) -> set[str]:
    """The modules that a distribution installs, of which `scikit-learn` has `sklearn`."""
    for listing in ("RECORD", "top_level.txt"):
        try:
            with open(os.path.join(record, listing), encoding="utf-8", errors="replace") as lines:
                return {line.partition(",")[0].partition("/")[0].partition(".")[0].strip() for line in lines}
        except OSError:
            continue
    return set()


def _declared_version(record: str) -> str | None:
    for path in (os.path.join(record, "METADATA"), os.path.join(record, "PKG-INFO"), record):
        try:
            with open(path, encoding="utf-8", errors="replace") as lines:
                return next((line[8:].strip() for line in lines if line.startswith("Version:")), None)
        except OSError:
            continue
    return None


def _conda_packages(folder: str) -> dict[str, str]:
    records = (name.rsplit("-", 2) for name in _names(folder) if name.endswith(".json"))
    return {record[0]: record[1] for record in sorted(records) if len(record) == 3}


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def _modified_ns(folder: str) -> int:
    try:
        return os.stat(folder).st_mtime_ns
    except (OSError, ValueError):
        return 0


def _changed_ns(path: str) -> int:
    """Unlike the time of modification, an installer cannot carry this over from an archive."""
    try:
        return os.stat(path).st_ctime_ns
    except (OSError, ValueError):
        return time.time_ns()
