"""SQLite and DuckDB files, which a connection reads and writes with no audit event, for as long as it stays open."""

from __future__ import annotations

import contextlib
import os
import sys
import weakref
from typing import Any

from .accesses import Opened
from .reads import Reads, state_of

MAX_DATABASES = 50
LOGS = ("-wal", ".wal")

State = tuple["Opened | None", ...]


class Databases:
    def __init__(self) -> None:
        # By real path: the file and its logs as the running statement found them.
        self._found: dict[str, State] = {}
        self._changed: set[str] = set()
        self._duckdb: weakref.WeakSet[Any] = weakref.WeakSet()

    def open(self, name: str) -> str | None:
        """Takes what was given to `connect`, and returns the path if that is a file."""
        if name.startswith("file:"):
            from urllib.parse import urlsplit
            from urllib.request import url2pathname

            name = "" if "mode=memory" in name else url2pathname(urlsplit(name).path)
        if not name or name.startswith(":"):
            return None
        path = os.path.abspath(os.path.expanduser(name))
        self._found[path] = self._found.pop(path) if path in self._found else _state(path)
        if len(self._found) > MAX_DATABASES:
            del self._found[next(iter(self._found))]
        return path

    def add_duckdb_connection(self, connection: object) -> None:
        self._duckdb.add(connection)

    def begin_statement(self) -> None:
        for path in list(self._found):
            self._found[path] = _state(path)

    def end_statement(self, paths: set[str], reads: Reads) -> None:
        """Counts each database that the statement used as read, and as written if it or its log has changed."""
        for path in paths:
            label = reads.paths.label(path)
            if label is None:
                continue
            now = _state(path)
            before = self._found.get(path, now)
            untouched = path not in self._changed
            if now != before:
                reads.statement.writes.add(label)
                self._changed.add(path)
            if before[0] is None or before[0][0] == 0:
                continue
            reads.add(label, before[0], then_changed=untouched)
            for suffix, log in zip(LOGS, before[1:]):
                if log is None:
                    reads.statement.absent.add(label + suffix)
                elif untouched and now == before:
                    reads.add(label + suffix, log)

    def checkpoint(self) -> None:
        """Moves what the cell committed from each log into its database, so that the file alone holds it."""
        changed, self._changed = self._changed, set()
        for path in changed:
            # It fails while a transaction is open. The log is then recorded as a file of its own.
            with contextlib.suppress(Exception):
                if _log_state(path + "-wal"):
                    _checkpoint_sqlite(path)
                if _log_state(path + ".wal"):
                    self._checkpoint_duckdb(path)

    def _checkpoint_duckdb(self, path: str) -> None:
        duckdb = sys.modules["duckdb"]
        for connection in [*self._duckdb, None]:
            # On a cursor of its own, so that a result which the user has yet to fetch stays.
            with contextlib.suppress(duckdb.Error), (connection or duckdb).cursor() as cursor:
                for name, file in cursor.execute("select database_name, path from duckdb_databases()").fetchall():
                    if file and os.path.realpath(file) == os.path.realpath(path):
                        cursor.execute('checkpoint "{}"'.format(name.replace('"', '""')))
                        return


def _checkpoint_sqlite(path: str) -> None:
    with contextlib.closing(sys.modules["sqlite3"].connect(path, timeout=0)) as connection:
        connection.execute("pragma wal_checkpoint(truncate)")


def _state(path: str) -> State:
    return (_file_state(path), *(_log_state(path + suffix) for suffix in LOGS))


def _file_state(path: str) -> Opened | None:
    """Without the ctime, since SQLite sets the owner of a log as it opens one."""
    state = state_of(path)
    return state and (state[0], state[1], None)


def _log_state(path: str) -> Opened | None:
    state = _file_state(path)
    return state if state and state[0] > 0 else None
