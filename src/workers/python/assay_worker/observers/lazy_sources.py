"""Files that a value reads when it is used, and not when it is made: a scan, a view, an open file, a mapped array."""

from __future__ import annotations

import contextlib
import itertools
import os
import time
from typing import Any

from ..settings import LIMITS
from . import libraries
from .accesses import Accesses, Opened
from .effects import Effects
from .files import MAX_HELD, still_open
from .reads import Reads, state_of
from .variables import VariableFlow

_PREFIX = "@source:"
# A figure or a fitted model has read all that it ever will.
_EAGER_PACKAGES = frozenset(("altair", "matplotlib", "plotly", "scipy", "seaborn", "sklearn", "statsmodels"))

_Files = dict[str, "Opened | None"]


class LazySources:
    """While a source is as it was, the statement that named it stands for those that go on to read it."""

    def __init__(self, flow: VariableFlow, reads: Reads) -> None:
        self._flow = flow
        self._reads = reads
        self._numbers = itertools.count(1)
        # By name: a path or a pattern, and its files as they were.
        self._sources: dict[str, tuple[str, _Files]] = {}
        # Those of many files that have been looked at since the cell began or last wrote anything.
        self.checked: set[str] = set()

    def follow(self, effects: Effects, accesses: Accesses) -> None:
        self._follow_mapped_writes(effects, accesses)
        held = effects.carried & self._sources.keys()
        for name in held - self.checked:
            path, files = self._sources[name]
            if _files_of(path) != files:
                self._reads.on_source(path)
                self._reads.settle()
            elif len(files) > MAX_HELD:
                self.checked.add(name)
        if accesses.writes or accesses.native:
            self.checked.clear()
        if not (held or accesses.reads or accesses.lazy):
            return
        holders = [name for name in effects.defines | effects.changes if self._may_hold(name)]
        new = accesses.lazy | self._left_open(accesses) if holders else set()
        if new:
            live = held | self._flow.all_carried()
            self._sources = {name: source for name, source in self._sources.items() if name in live}
        for path in new:
            held.add(name := f"{_PREFIX}{next(self._numbers)}")
            self._sources[name] = (path, _files_of(path))
        self._flow.carry(holders, held)

    def _follow_mapped_writes(self, effects: Effects, accesses: Accesses) -> None:
        """A write through a map may leave the file's time as it was, so that nothing could tell that it has changed."""
        for name in effects.changes if "numpy" in effects.packages else ():
            array: Any = self._flow.namespace.get(name)
            writes = type(array).__name__ == "memmap" and array.mode in ("r+", "w+") and array.filename
            if writes and (label := self._reads.paths.label(str(array.filename))):
                with contextlib.suppress(OSError):
                    os.utime(array.filename, ns=(time.time_ns(),) * 2)
                accesses.writes.add(label)

    def _may_hold(self, name: str) -> bool:
        if name[0] == "@":
            return name == "@duckdb"
        value = self._flow.namespace.get(name)
        if type(value).__module__ == "_io" and getattr(value, "closed", False):
            return False
        return libraries.holds_objects(value) and self._flow.kind(name)[1] not in _EAGER_PACKAGES

    def _left_open(self, accesses: Accesses) -> set[str]:
        labels = accesses.reads.keys() - accesses.writes
        return set(still_open({label: self._reads.paths.path_of(label) for label in labels}).values())


def _files_of(source: str) -> _Files:
    import glob

    if os.path.isdir(source):
        source = os.path.join(glob.escape(source), "**")
    paths = [source] if os.path.lexists(source) else glob.iglob(source, recursive=True)
    return {os.path.abspath(path): state_of(path) for path in itertools.islice(paths, LIMITS["filesPerCell"])}
