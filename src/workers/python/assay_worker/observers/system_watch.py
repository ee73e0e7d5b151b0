"""Has the supervisor watch the workspace while a statement runs code whose reads no audit event shows."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from ..session import Session
from . import libraries
from .accesses import Accesses
from .callers import USER, owner_of
from .doubts import POOLS
from .file_access import FileAccess
from .native_files import reachable

_MAX_VALUES = 5000
_PLAIN_PACKAGES = (libraries.SEEN_PACKAGES | {"builtins"}) - POOLS - libraries.BLIND_PACKAGES - {"joblib"}


class SystemWatch:
    def __init__(self, session: Session, files: FileAccess, code: dict[str, set[ast.AST]]) -> None:
        """`code` has the definitions of the functions that cells have made."""
        self._session = session
        self._files = files
        self._code = code
        self._statement: ast.stmt | None = None
        self._commands: list[str] = []
        self._watching = False
        # Compiled code that is not known has been loaded, so any statement may call it.
        self._has_foreign_code = False
        # The statement may have run unseen code before the watch began, or is known to have.
        self._late = self._missed = False

    def begin(self, statement: ast.stmt) -> None:
        if sys.platform != "linux" or isinstance(statement, (ast.Import, ast.ImportFrom, ast.FunctionDef)):
            return
        self._statement, self._commands = statement, []
        self._late = self._has_foreign_code or self._files.has_workers
        if self._late and self._may_run_unseen(self._nodes()):
            self._late = False
            self._start()

    def on_spawn(self, command: str) -> None:
        if command and len(self._commands) < _MAX_VALUES:
            self._commands.append(command)
        self._start()

    def on_compiled_code(self, package: str) -> None:
        """The package is loading some."""
        if package not in libraries.SEEN_PACKAGES and (package == USER or not package.startswith(("<", "_polars"))):
            self._has_foreign_code = True
            self._start()

    def on_import(self, file: str) -> None:
        self.on_compiled_code(owner_of(file))

    def end(self, accesses: Accesses, *, by_code: bool, uses_pool: bool) -> None:
        """`by_code`: the statement's code raised a doubt, and not only the start of a process."""
        if self._watching:
            self._watching = False
            foreseen = not self._late and (self._has_foreign_code or self._files.has_workers)
            settles = (
                accesses.unseen_files and not (accesses.unseen_source or self._missed) and (foreseen or not by_code)
            )
            told = self._describe(accesses, uses_pool=uses_pool) if settles else {}
            accesses.watched = self._session.ask_supervisor("watch.stop", told)
        self._statement = None

    def _start(self) -> None:
        if self._statement and not self._watching:
            self._watching, self._missed = True, bool(self._files.reads.statement.unseen_files)
            where = {"workspace": self._session.workspace, "spawned": self._files.ever_spawned}
            self._session.ask_supervisor("watch.start", where)

    def _nodes(self) -> list[ast.AST]:
        return reachable(ast.Module([self._statement] if self._statement else [], []), self._code)

    def _values(self, nodes: list[ast.AST]) -> dict[str, object]:
        namespace = self._session.namespace
        return {node.id: namespace[node.id] for node in nodes if isinstance(node, ast.Name) and node.id in namespace}

    def _may_run_unseen(self, nodes: list[ast.AST]) -> bool:
        """A wrong no only leaves the statement in doubt."""
        if any(isinstance(node, (ast.Import, ast.ImportFrom)) for node in nodes):
            return True
        values = (value for name, value in self._values(nodes).items() if name not in self._code)
        items = (item for value in values for item in islice(_items_of(value), 10))
        return any(libraries.kind_of(item)[1] not in _PLAIN_PACKAGES for item in items)

    def _describe(self, accesses: Accesses, *, uses_pool: bool) -> dict[str, object]:
        nodes = self._nodes()
        values = self._values(nodes)
        definitions = [definition for name in values for definition in self._code.get(name, ())]
        items = (item for value in values.values() for item in islice(_items_of(value), _MAX_VALUES))
        texts = (str(item) for item in items if type(item) is str or isinstance(item, PurePath))
        # To look at them would count as the statement's use of them all.
        used = set(accesses.variables)
        variables = {name: value if value[:1] == "/" else "" for name, value in dict(os.environ).items()}
        accesses.variables = used
        return {
            "cwd": os.getcwd(),
            "code": [ast.unparse(node) for node in (self._statement, *definitions) if node],
            "commands": self._commands,
            "values": [text for text in islice(texts, _MAX_VALUES) if len(text) < 1000 and "\0" not in text],
            "scripts": [label for label in (*accesses.reads, *accesses.suspects) if label.endswith(".py")],
            "variables": variables,
            "private": [],
            "imports": True,
            "spawned": self._files.ever_spawned,
            "usesPool": uses_pool,
        }


def _items_of(value: object, depth: int = 3) -> Iterator[object]:
    """The value, and what plain containers hold."""
    yield value
    if depth > 0 and isinstance(value, (list, tuple, set, dict)) and type(value).__module__ == "builtins":
        for item in list(islice(value.values() if isinstance(value, dict) else value, _MAX_VALUES)):
            yield from _items_of(item, depth - 1)
