"""Whether a statement may have read something unseen, by what its code uses."""

from __future__ import annotations

import sys
from importlib.machinery import EXTENSION_SUFFIXES

from . import libraries
from .accesses import Accesses
from .callers import USER, file_of, is_standard, owner_of
from .effects import Effects

WORKERS = "It gave work to other processes, whose reads cannot be seen."
_EXTENSIONS = tuple(EXTENSION_SUFFIXES)
POOLS = frozenset(("multiprocessing", "concurrent", "dask", "distributed", "loky", "pathos", "multiprocess"))
_SQL_READERS = ("read_sql", "read_database", "read_gbq")


class Doubts:
    def __init__(self) -> None:
        self._compiled: set[str] = set()
        self._module_count = 0
        # Of the last statement: whether its code may have read files unseen, and whether through a pool.
        self.raised_for_files = self.raised_for_pool = False

    def note_foreign_library(self, package: str) -> None:
        """The package has loaded a library through ctypes."""
        if package not in libraries.SEEN_PACKAGES and not package.startswith("<"):
            self._compiled.add(package)

    def raise_for(self, effects: Effects, accesses: Accesses, *, has_workers: bool, has_children: bool) -> None:
        self.raised_for_pool = self.raised_for_files = False
        packages, called = effects.packages, effects.called
        pooled = not packages.isdisjoint(POOLS) and "ThreadPoolExecutor" not in called
        if has_workers and (pooled or not called.isdisjoint(("Parallel", "delayed"))):
            accesses.doubt_files(WORKERS)
            self.raised_for_pool = self.raised_for_files = True
        if has_children and "subprocess" in packages and not called.isdisjoint(("communicate", "wait", "readline")):
            accesses.doubt_files("It waited for a subprocess, whose reads cannot be seen.")
        if culprit := self._unknown_compiled_code(effects):
            accesses.doubt_files(f"It ran compiled code ({culprit}), whose reads cannot be seen.")
            self.raised_for_files = True
        if effects.file_facts:
            accesses.doubt_source("It used the size or the time of a file, which is not recorded.")
        if "read_clipboard" in called:
            accesses.doubt_source("It read the clipboard, which is not recorded.")
        if self._queries_server(effects, accesses):
            accesses.doubt_source("It queried a database server, whose data may have changed since.")

    def _queries_server(self, effects: Effects, accesses: Accesses) -> bool:
        """A driver in Python opens a socket, which is seen. One in compiled code does not."""
        packages, called = effects.packages, effects.called
        if not packages.isdisjoint(libraries.DATABASE_CLIENTS):
            return bool(called)
        if accesses.databases or not packages.isdisjoint(("sqlite3", "duckdb")):
            return False
        queries = any(name.startswith(_SQL_READERS) for name in called) or ("sqlalchemy" in packages and bool(called))
        return queries and bool(libraries.DATABASE_CLIENTS & sys.modules.keys() or self._loaded_compiled_packages())

    def _unknown_compiled_code(self, effects: Effects) -> str | None:
        """A package that is not known may call any compiled code that is loaded, its own or another's."""
        if blind := effects.packages & libraries.BLIND_PACKAGES:
            return min(blind)
        if "pyarrow" in effects.packages and (blind := effects.called & libraries.BLIND_CALLS):
            return f"pyarrow's {min(blind)}"
        unknown = {package for package in effects.packages - libraries.SEEN_PACKAGES if _is_installed(package)}
        if not unknown and not effects.opaque:
            return None
        compiled = self._loaded_compiled_packages()
        return min(unknown & compiled or unknown or compiled) if compiled else None

    def _loaded_compiled_packages(self) -> set[str]:
        if len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            for name, module in sys.modules.copy().items():
                file = file_of(module)
                if file.endswith(_EXTENSIONS) and not is_standard(module):
                    self._compiled.add(
                        (name.partition(".")[0] if owner_of(file) == USER else owner_of(file)).lstrip("_")
                    )
        return {name for name in self._compiled - libraries.SEEN_PACKAGES if not name.startswith("polars_runtime")}


def _is_installed(package: str) -> bool:
    """As against the standard library, and the user's own source."""
    module = sys.modules.get(package)
    if module is None or package == "__main__" or is_standard(module):
        return False
    file = file_of(module)
    return not file.endswith(".py") or owner_of(file) != USER
