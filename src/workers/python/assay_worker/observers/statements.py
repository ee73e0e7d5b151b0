"""Puts together what each top-level statement of a cell did: what was seen as it ran, and what its code says."""

from __future__ import annotations

import ast
import sys

from ..lines import first_line
from ..session import Session
from . import libraries
from .accesses import Accesses
from .connections import Connections
from .doubts import Doubts
from .draws import CellDraws
from .effects import Effects
from .figures import Figures
from .file_access import FileAccess
from .lazy_sources import LazySources
from .module_uses import ModuleUses
from .native_files import named_files, reachable
from .sinks import Sinks
from .string_values import StringValues
from .system_watch import SystemWatch
from .user_modules import UserModules
from .variables import VariableFlow
from .watched_calls import WatchedCalls

_DATABASE = "@database:"
_CONFIGURED = "@configured"
_THREADS = "@threads:"
_THREAD_PACKAGES = frozenset(("threading", "concurrent", "multiprocessing", "asyncio"))
_CONNECTORS = frozenset(("connect", "cursor", "create_engine"))
_DATA_SET_WRITERS = frozenset(("to_parquet", "to_hdf", "write_dataset", "write_to_dataset", "write_delta"))
_CONVERTERS = frozenset(("to_datetime", "to_numeric", "to_numpy", "to_dict", "to_list", "to_frame", "to_string"))
_WRITER_PREFIXES = ("to_", "write", "save", "sink", "dump", "export", "execute", "sql", "imwrite", "mmwrite")


class Entry:
    """One item of the report's `statements`. An import, a connection and a shown figure add one each."""

    def __init__(self, line: int, effects: Effects, accesses: Accesses) -> None:
        self.line = line
        self.effects = effects
        self.accesses = accesses

    def to_json(self) -> dict[str, object]:
        return {"line": self.line, "effects": self.effects.to_json(), **self.accesses.to_json()}


class Statements:
    def __init__(self, session: Session, files: FileAccess) -> None:
        self._namespace = session.namespace
        self._files = files
        self._modules = UserModules(session)
        self._figures = Figures()
        self._doubts = Doubts()
        self._calls = WatchedCalls(files)
        self._assigned_variables: set[str] = set()
        self._hidden_files: set[str] = set()
        self._backgrounds: dict[str, Accesses] = {}
        self._running: ast.stmt | None = None
        self._shown: list[tuple[int, str]] = []
        self._display_count = 0
        self.flow = VariableFlow(session.namespace, self._modules.loaded)
        self._module_uses = ModuleUses(self._modules, self.flow, files.reads)
        self._connections = Connections(self.flow)
        self._lazy = LazySources(self.flow, files.reads)
        self._sinks = Sinks(self.flow)
        self.entries: list[Entry] = []
        self.draws = CellDraws(session)
        # Files that the code seems to hand to compiled code that is not known.
        self.named: set[str] = set()
        self._watch = SystemWatch(session, files, self.flow.code)
        files.on_foreign_library = self._on_foreign_library
        files.on_extension = self._watch.on_import
        files.on_spawn = self._watch.on_spawn

    def start(self) -> None:
        self.draws.start()
        self.entries, self.named, self._shown, self._display_count = [], set(), [], 0
        self._lazy.checked.clear()

    def on_display(self, value: object) -> None:
        if figure := self._figures.name_of(value):
            self._shown.append((self._display_count, figure))
        else:
            self._files.reads.statement.displays.append(self._display_count)
        self._display_count += 1

    def begin(self, statement: ast.stmt) -> None:
        self.end(completed=True)
        self._files.begin_statement()
        self._figures.begin_statement()
        self.flow.begin(statement)
        self._running = statement
        self._watch.begin(statement)

    def end(self, *, completed: bool, last: bool = False) -> None:
        statement, self._running = self._running, None
        self._files.end_statement()
        accesses = self._files.reads.statement
        if statement is None:
            # What was read before the first statement was read by modules, as they were restored or reloaded.
            self._modules.record_loads(self._files.reads, accesses)
            return
        entry = Entry(first_line(statement), Effects(), accesses)
        used_files = bool(accesses.reads or accesses.absent)
        try:
            sql = self._connections.with_views(accesses.sql)
            entry.effects = self.flow.follow(statement, sql, completed=completed, used_files=used_files)
        except Exception:  # It looks at the user's objects, and gives up on too much code.
            entry.effects.opaque = entry.effects.native = True
        entry.effects.branches |= not completed
        self.draws.add_to(entry.effects)
        if last and isinstance(statement, ast.Expr):
            entry.effects.changes.add("_")
        try:
            self._complete(statement, entry, completed=completed)
        except Exception as error:
            accesses.doubt_source(f"What it read could not be worked out ({type(error).__name__}).")
        self._watch.end(accesses, by_code=self._doubts.raised_for_files, uses_pool=self._doubts.raised_for_pool)
        self.entries.append(entry)
        if entry.effects.configures and _prepares(entry.effects):
            self._add_setting(entry)
        self.add_figures()

    def add_figures(self) -> None:
        """A figure that is shown depends on what drew it, whichever statement shows it."""
        shown, self._shown = self._shown, []
        for position, figure in shown if self.entries else ():
            entry = Entry(self.entries[-1].line, Effects(), Accesses())
            entry.effects.uses.add(figure)
            entry.accesses.displays.append(position)
            self.entries.append(entry)

    def _on_foreign_library(self, package: str) -> None:
        self._doubts.note_foreign_library(package)
        self._watch.on_compiled_code(package)

    def _complete(self, statement: ast.stmt, entry: Entry, *, completed: bool) -> None:
        effects, accesses, reads = entry.effects, entry.accesses, self._files.reads
        loaded = self._modules.record_loads(reads, accesses)
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            self._split_import(entry)
            return
        self._sinks.follow(effects)
        if effects.is_plain and accesses.is_empty and not self._modules.loaded:
            return
        effects.modules.update(module.name for module in loaded)
        if accesses.listings and effects.modules.isdisjoint(self._modules.loaded):
            from .listing_filters import narrow_listing

            narrow_listing(self._nodes(statement), accesses)
        self._follow_loaders(effects, accesses)
        held = self._figures.end_statement(effects, self._namespace)
        effects.changes |= {name for name in self.flow.carriers(held) if self.flow.kind(name)[1] == "matplotlib"}
        effects.changes -= effects.defines
        held |= self._module_uses.follow(effects, draws=bool(held or accesses.writes or accesses.displays))
        held |= self._follow_threads(effects)
        held |= self._follow_databases(statement, effects, accesses)
        held |= self._connections.follow(statement, effects, accesses, completed=completed)
        self._lazy.follow(effects, accesses)
        self._follow_variables(effects, accesses)
        self._follow_hidden_files(effects, accesses)
        self.flow.carry(effects.defines | (effects.changes - held - {"@settings", *self.draws.streams}), held)
        files = self._files
        self._doubts.raise_for(effects, accesses, has_workers=files.has_workers, has_children=files.ever_spawned)
        if accesses.unseen_files and effects.file_arguments:
            self._guess_files(statement, effects, accesses)
        if effects.native and not accesses.writes:
            accesses.native |= any(name.startswith(_WRITER_PREFIXES) for name in effects.called - _CONVERTERS)
        accesses.native |= not effects.called.isdisjoint(_DATA_SET_WRITERS)
        if effects.called and (effects.branches or accesses.databases):
            from .skipped_writes import skipped_by

            paths = skipped_by(effects, accesses, lambda: self._nodes(statement), self._namespace)
            if effects.branches and self._sinks.may_reach_file(effects):
                paths += self._files.writes.left_open()
            accesses.skipped = set(reads.paths.label_all(paths)) - accesses.writes

    def _add_setting(self, entry: Entry) -> None:
        """Beside an import or a seed, a change of the settings is taken to carry no data. This one does."""
        entry.effects.defines.add(_CONFIGURED)
        setting = Entry(entry.line, Effects(), Accesses())
        setting.effects.uses, setting.effects.changes = {_CONFIGURED}, {"@settings"}
        self.entries.append(setting)

    def _follow_loaders(self, effects: Effects, accesses: Accesses) -> None:
        """An object whose code is not followed may keep what it reads, even when only an attribute was asked for."""
        for name in effects.uses - effects.defines if accesses.reads else ():
            kind, package = self.flow.kind(name)
            if kind == "object" and package not in libraries.SEEN_PACKAGES and package != "__main__":
                effects.changes.add(name)

    def _split_import(self, entry: Entry) -> None:
        accesses, entry.accesses = entry.accesses, Accesses()
        loading = self._module_uses.split_import(entry.effects, accesses)
        if loading.defines or loading.changes or accesses.reads or accesses.writes or accesses.native:
            self.entries.append(Entry(entry.line, loading, accesses))

    def _follow_threads(self, effects: Effects) -> set[str]:
        """A thread that outlives its statement reads on behalf of the variables that the statement touched."""
        reads = self._files.reads
        held = {name for name in effects.carried if name.startswith(_THREADS)}
        current = f"{_THREADS}{id(reads.background)}"
        if reads.statement.wrote_in_background and current in self._backgrounds:
            # The file was written while this statement ran, by code that another one started.
            effects.uses.add(current)
            reads.add_all(reads.background)
        for name in held:
            reads.add_all(self._backgrounds[name])
        threading = sys.modules.get("threading")
        if not threading or threading.active_count() == 1:
            if reads.background.reads or current in self._backgrounds:
                reads.background = Accesses()
        elif not effects.packages.isdisjoint(_THREAD_PACKAGES):
            self._backgrounds[current] = reads.background
            effects.changes.add(current)
            held.add(current)
        return held

    def _follow_databases(self, statement: ast.stmt, effects: Effects, accesses: Accesses) -> set[str]:
        if effects.sql_arguments and not accesses.sql and not effects.packages.isdisjoint(("sqlite3", "polars")):
            # These take SQL where it cannot be watched.
            strings = self._strings(statement)
            for argument in effects.sql_arguments:
                for text in strings.of(argument) or [""]:
                    self._calls.on_sql(text, [])
            self._files.reads.settle()
        accesses.databases |= effects.carried_as(_DATABASE)
        effects.native |= bool(accesses.databases)
        reads = self._files.reads
        if accesses.databases and effects.called <= _CONNECTORS and isinstance(statement, ast.Assign):
            # A connection holds none of the data, so the file is an input of an entry that defines nothing.
            reads.statement = Accesses()
            self.entries.append(Entry(first_line(statement), Effects(), reads.statement))
        self._files.databases.end_statement(accesses.databases, reads)
        accesses.writes |= reads.statement.writes
        reads.statement = accesses
        return {_DATABASE + path for path in accesses.databases}

    def _follow_variables(self, effects: Effects, accesses: Accesses) -> None:
        """A process variable that code has set depends on that code, and no longer on `.env`."""
        own = accesses.variables & self._assigned_variables
        accesses.variables -= own
        effects.uses.update(f"@environ:{name}" for name in own)
        effects.defines.update(f"@environ:{name}" for name in accesses.assigned_variables)
        self._assigned_variables |= accesses.assigned_variables
        if "*" in accesses.variables:
            effects.uses.update(f"@environ:{name}" for name in self._assigned_variables)

    def _follow_hidden_files(self, effects: Effects, accesses: Accesses) -> None:
        """Such a file has no versions, so it is followed as a variable is."""
        self._hidden_files |= accesses.hidden_writes
        effects.changes.update(f"@file:{path}" for path in accesses.hidden_writes)
        effects.uses.update(f"@file:{path}" for path in self._hidden_files if path in accesses.reads)

    def _guess_files(self, statement: ast.stmt, effects: Effects, accesses: Accesses) -> None:
        for paths in named_files(effects.file_arguments, self._strings(statement)):
            labels = self._files.reads.paths.label_all(paths)
            # Where a pattern fits a file that Python opened, the reader is one whose reads are all seen.
            if accesses.reads.keys().isdisjoint(labels):
                accesses.suspects.update(labels)
                self.named.update(labels)

    def _strings(self, statement: ast.stmt) -> StringValues:
        return StringValues(self._nodes(statement), self._namespace)

    def _nodes(self, statement: ast.stmt) -> list[ast.AST]:
        return reachable(ast.Module([statement], []), self.flow.code)


def _prepares(effects: Effects) -> bool:
    names = effects.changes | effects.defines
    return bool(effects.imports) or any(name.startswith("@environ:") or name.endswith("random") for name in names)
