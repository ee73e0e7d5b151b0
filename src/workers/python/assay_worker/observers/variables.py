"""Which variables each cell uses, defines and changes. It errs on the side of too many.

Names that start with `@` stand for state outside the namespace: `@settings`, `@random`, or that of one package.
"""

from __future__ import annotations

import ast
import sys

from . import libraries
from .calls import CallReader
from .effects import Effects

_CERTAIN = (ast.Assign, ast.AnnAssign, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ImportFrom, ast.Import)


class VariableFlow:
    """Remembers, from cell to cell, which names may share an object and which carry code that a cell defined."""

    def __init__(self, namespace: dict[str, object]) -> None:
        self.namespace = namespace
        self.code: dict[str, set[ast.AST]] = {}
        self._aliases: dict[str, set[str]] = {}
        self._earlier_kinds: dict[str, tuple[str, str]] = {}
        self._kinds: dict[str, tuple[str, str]] = {}
        self._bound: set[str] = set()
        self._random: dict[str, object] = {}

    def follow(self, tree: ast.Module) -> Effects:
        """Runs after the cell, when the namespace shows what kind of thing each name holds."""
        effects = Effects()
        self._kinds = {}
        bound = self._bound = set()
        for statement in tree.body:
            reader = CallReader(self, effects)
            reader.visit(statement)
            self._apply(statement, reader, effects)
            bound |= reader.bound
        self._record_kinds(bound)
        self._follow_hidden_state(effects)
        if isinstance(tree.body[-1], ast.Expr):
            effects.changes.add("_")
        effects.lines = [_first_line(statement) for statement in tree.body]
        return effects

    def kind(self, name: str) -> tuple[str, str]:
        """A name that changed kind in this cell is of no known kind."""
        if name not in self._kinds:
            earlier = self._earlier_kinds.get(name)
            now = libraries.kind_of(self.namespace[name]) if name in self.namespace else earlier
            agree = now is not None and (earlier is None or earlier[0] in (now[0], "value"))
            self._kinds[name] = now if now and agree else ("object", now[1] if now else "builtins")
        return self._kinds[name]

    def was_loaded(self, name: str) -> bool:
        """Whether a variable was restored or shared, so that the code which it carries has not been read."""
        return name in self.namespace and name not in self._earlier_kinds and name not in self._bound

    def _apply(self, statement: ast.stmt, reader: CallReader, effects: Effects) -> None:
        effects.uses |= reader.used - effects.defines
        certain = reader.bound - reader.uncertain if isinstance(statement, _CERTAIN) else set()
        # Aliases are looked up before and after, since a statement can change an object and then rebind its name.
        changed = self._with_aliases(reader.changed)
        links = [(name, self._with_aliases(sources)) for name, sources in reader.links]
        definitions = {node for name in reader.used for node in self.code.get(name, ())} | reader.definitions
        for name in certain:
            self._forget(name)
        for name, sources in links:
            self._link({name, *sources})
        if not certain:
            changed |= self._with_aliases(reader.changed)
        for name in reader.bound | reader.changed if definitions else ():
            if self.kind(name)[0] not in ("value", "table", "library"):
                self.code.setdefault(name, set()).update(definitions)
        effects.changes |= changed | (reader.bound - certain)
        effects.defines |= certain
        effects.imports -= reader.bound
        effects.imports |= reader.imported

    def _with_aliases(self, names: set[str]) -> set[str]:
        result = set(names)
        for name in names:
            result |= self._aliases.get(name, set())
            if name in self.namespace and self.kind(name)[0] not in ("value", "library"):
                value = self.namespace[name]
                # Restored variables may be one object without any cell of this kernel having said so.
                if name not in self._earlier_kinds:
                    result.update(other for other, held in list(self.namespace.items()) if held is value)
        return result

    def _link(self, names: set[str]) -> None:
        group = {name for name in names if self.kind(name)[0] != "library"}
        for name in list(group):
            group |= self._aliases.get(name, set())
        if len(group) > 1:
            self._aliases.update(dict.fromkeys(group, group))

    def _forget(self, name: str) -> None:
        self._aliases.pop(name, set()).discard(name)
        self.code.pop(name, None)

    def _record_kinds(self, bound: set[str]) -> None:
        for name in bound:
            if name in self.namespace:
                self._earlier_kinds[name] = libraries.kind_of(self.namespace[name])
            else:
                self._earlier_kinds.pop(name, None)
            if self._earlier_kinds.get(name, ("value",))[0] == "value":
                self._forget(name)
        # A figure and its axes, say, which pyplot hands out one by one.
        self._link({name for name in bound if self._earlier_kinds.get(name) == ("object", "matplotlib")})

    def _follow_hidden_state(self, effects: Effects) -> None:
        for name, state in _random_states() if effects.calls or effects.imports else ():
            # A generator that has just been imported is seeded by the system, unless this cell seeded it.
            if state != self._random.get(name, None if effects.seeds else state):
                effects.uses.add(name)
                effects.changes.add(name)
            self._random[name] = state
        open_figures = getattr(sys.modules.get("matplotlib.pyplot"), "get_fignums", None)
        if open_figures and effects.native and open_figures():
            effects.uses.add("@matplotlib")
            effects.changes.add("@matplotlib")


def _random_states() -> list[tuple[str, object]]:
    """Asking the generators is exact, where reading the code would miss a draw inside a library."""
    states: list[tuple[str, object]] = []
    if python := getattr(sys.modules.get("random"), "getstate", None):
        states.append(("@random", python()))
    if numpy := getattr(sys.modules.get("numpy.random"), "get_state", None):
        states.append(("@numpy.random", [part.tobytes() if hasattr(part, "tobytes") else part for part in numpy()]))
    return states


def _first_line(statement: ast.stmt) -> int:
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    return decorators[0].lineno if decorators else statement.lineno
