"""Which variables each statement uses, defines and changes. It errs on the side of too many.

Names that start with `@` stand for state outside the namespace: `@settings`, `@random`, or that of one package.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import Any

from . import libraries
from .caches import Caches
from .calls import CallReader
from .effects import Effects
from .evaluated import use_evaluated_names
from .trees import walk
from .user_modules import LoadedModule

_CERTAIN = (ast.Assign, ast.AnnAssign, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ImportFrom, ast.Import)


class VariableFlow:
    """Remembers, from cell to cell, which names may share an object and which carry code that a cell defined."""

    def __init__(self, namespace: dict[str, object], modules: dict[str, LoadedModule]) -> None:
        self.namespace = namespace
        self.modules = modules
        self.code: dict[str, set[ast.AST]] = {}
        # By the name of an attribute, the code that a cell added to a library, as a method or an accessor.
        self.patches: dict[str, set[ast.AST]] = {}
        self.caches = Caches()
        self.depth = 0
        self._aliases: dict[str, set[str]] = {}
        # For a table: the names of what looks at it without ever changing it, such as a `groupby`.
        self._watchers: dict[str, set[str]] = {}
        self._carried: dict[str, set[str]] = {}
        self._earlier_kinds: dict[str, tuple[str, str]] = {}
        self._kinds: dict[str, tuple[str, str]] = {}
        self._identities: dict[str, int] = {}

    def begin(self, statement: ast.stmt) -> None:
        """Whether a loop or a branch binds a name is known only from what the name holds before and after."""
        nodes: Iterable[ast.AST] = ()
        if isinstance(statement, ast.Assign):
            nodes = (node for target in statement.targets for node in getattr(target, "elts", [target]))
        elif hasattr(statement, "body") and not isinstance(statement, _CERTAIN):
            nodes = walk(statement)
        stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        self._identities = {name: id(self.namespace.get(name, self)) for name in stored}

    def follow(self, statement: ast.stmt, sql: Iterable[str], *, completed: bool, used_files: bool) -> Effects:
        """Runs after the statement, when the namespace shows what kind of thing each name holds."""
        effects = Effects()
        self._kinds = {}
        reader = CallReader(self, effects)
        # One that failed over a file would give its variable another value once that file is there, or is mended.
        reader.visit(statement if completed or used_files else self._part_that_ran(statement))
        use_evaluated_names(reader, sql)
        effects.carried |= {held for name in reader.used for held in self._carried.get(name, ())}
        certain = reader.bound - reader.uncertain if completed and isinstance(statement, _CERTAIN) else set()
        certain |= reader.certain if completed else set()
        rebound = {name for name, was in self._identities.items() if id(self.namespace.get(name, self)) != was}
        compound = hasattr(statement, "body") or bool(reader.certain)
        self._apply(reader, certain, rebound & reader.bound, compound=compound)
        self._record_kinds(reader.bound)
        return effects

    def carry(self, names: Iterable[str], held: set[str]) -> None:
        """Notes that these names, if they can hold an object at all, may hold those things."""
        for name in names if held else ():
            if name.startswith("@") or libraries.holds_objects(self.namespace.get(name)):
                self._carried.setdefault(name, set()).update(held)

    def share(self, name: str, states: set[str]) -> None:
        """Notes that a change to this variable is one to those modules, and the reverse."""
        if states and libraries.kind_of(self.namespace.get(name))[0] != "value":
            self._carried.setdefault(name, set()).update(states)

    def all_carried(self) -> set[str]:
        return set().union(*self._carried.values())

    def carriers(self, held: set[str]) -> set[str]:
        return {name for name, own in self._carried.items() if not own.isdisjoint(held)} if held else set()

    def kind(self, name: str) -> tuple[str, str]:
        """A name that changed kind in this statement is of no known kind."""
        if name not in self._kinds:
            earlier = self._earlier_kinds.get(name)
            now = libraries.kind_of(self.namespace[name]) if name in self.namespace else earlier
            agree = now is not None and (earlier is None or earlier[0] in (now[0], "value"))
            self._kinds[name] = now if now and agree else ("object", now[1] if now else "builtins")
        return self._kinds[name]

    def earlier_package(self, name: str) -> str:
        return self._earlier_kinds.get(name, ("", "builtins"))[1]

    def was_loaded(self, name: str) -> bool:
        """Whether a variable was restored or shared, so that the code which it carries has not been read."""
        return name in self.namespace and name not in self._earlier_kinds and self._identities.get(name) != id(self)

    def is_rebound(self, name: str) -> bool:
        """Whether the running statement may assign to it."""
        return name in self._identities

    def inside(self, module: LoadedModule, arguments: dict[str, object]) -> VariableFlow:
        return _ModuleFlow(self, module, arguments)

    def _part_that_ran(self, failed: ast.stmt) -> ast.AST:
        """Only the value of an assignment whose targets show that it stored nothing."""
        if isinstance(failed, ast.Assign) and all(map(self._is_unassigned, failed.targets)):
            return failed.value
        return failed

    def _is_unassigned(self, target: ast.expr) -> bool:
        if isinstance(target, ast.Name):
            return self._identities[target.id] == id(self.namespace.get(target.id, self))
        if isinstance(target, ast.Tuple):
            return all(isinstance(part, ast.Name) and self._is_unassigned(part) for part in target.elts)
        if not isinstance(target, ast.Subscript) or not isinstance(target.slice, ast.Constant):
            return False
        owner: Any = self.namespace.get(getattr(target.value, "id", ""))
        return type(owner).__name__ in ("dict", "DataFrame") and target.slice.value not in owner

    def _apply(self, reader: CallReader, certain: set[str], rebound: set[str], *, compound: bool) -> None:
        effects = reader.effects
        effects.uses |= reader.used
        get = self.namespace.get
        reader.changed -= {name for name in reader.changed if reader.plain_function(name) and not vars(get(name))}
        # Aliases are looked up before and after, since a statement can change an object and then rebind its name.
        changed = self._with_aliases(reader.changed)
        links = [(name, self._with_aliases(sources)) for name, sources in reader.links]
        definitions = {node for name in reader.mentioned for node in self.code.get(name, ())} | reader.definitions
        for name in certain | rebound:
            self._forget(name)
        for name, sources in links:
            shared = {source for source in sources if source in reader.bound or self.kind(source)[0] != "value"}
            # To hold a function that keeps nothing is to share nothing with it.
            shared = {other for other in shared if get(other) is get(name) or not reader.plain_function(other)}
            # In a block or a function, two variables can share an object for a while, and no longer at its end.
            if name in certain or not (compound or definitions):
                shared = {other for other in shared if not libraries.are_apart(get(name), get(other))}
            self._link({name, *(self._sharing(name, shared) if name in certain else shared)})
        if not certain:
            changed |= self._with_aliases(reader.changed)
        changed = {name for name in changed if not libraries.is_bare_function(self.namespace.get(name))}
        for name in reader.bound | changed if definitions else ():
            kind = "value" if name[0] == "@" else self.kind(name)[0]
            if kind not in ("value", "table", "library") or (kind == "table" and libraries.holds_objects(get(name))):
                self.code.setdefault(name, set()).update(definitions)
        for attribute in (*reader.stored_attributes, *reader.texts) if effects.configures and definitions else ():
            self.patches[attribute] = definitions
        changed |= {watcher for name in changed for watcher in self._watchers.get(name, ())}
        for name in reader.bound:
            if libraries.watches_its_data(self.namespace.get(name)):
                for table in (other for other in reader.mentioned if self.kind(other)[0] == "table"):
                    self._watchers.setdefault(table, set()).add(name)
        effects.defines |= certain | rebound
        effects.changes |= (changed | reader.bound) - effects.defines
        effects.imports |= reader.imported
        self._release_flat(reader.bound | reader.changed | changed)
        # A mistyped name holds nothing that another could share.
        for name in reader.used:
            if name not in self.namespace and not name.startswith("@"):
                self._aliases.pop(name, set()).discard(name)

    def _release_flat(self, names: set[str]) -> None:
        """A list of numbers carries no code, and has no alias unless something else refers to it."""
        for name in names:
            if libraries.is_flat(self.namespace.get(name)):
                self.code.pop(name, None)
                if libraries.is_only_holder(self.namespace, name):
                    self._aliases.pop(name, set()).discard(name)

    def _sharing(self, name: str, sources: set[str]) -> set[str]:
        """Those of the sources that the value which was just assigned may really share memory with."""
        value = self.namespace.get(name)
        return {
            other
            for other in sources
            if other not in self.namespace or libraries.may_share(value, self.namespace[other])
        }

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
        group -= {name for name in group if libraries.is_bare_function(self.namespace.get(name))}
        for name in list(group):
            group |= self._aliases.get(name, set())
        if len(group) > 1:
            self._aliases.update(dict.fromkeys(group, group))

    def _forget(self, name: str) -> None:
        self._aliases.pop(name, set()).discard(name)
        self.code.pop(name, None)
        self._carried.pop(name, None)
        self._watchers.pop(name, None)
        for watchers in self._watchers.values():
            watchers.discard(name)

    def _record_kinds(self, bound: set[str]) -> None:
        for name in bound:
            if name in self.namespace:
                self._earlier_kinds[name] = libraries.kind_of(self.namespace[name])
            else:
                self._earlier_kinds.pop(name, None)
            if self._earlier_kinds.get(name, ("value",))[0] == "value":
                self._forget(name)


class _ModuleFlow(VariableFlow):
    """The globals of one of the user's modules, with the arguments of a call as further variables."""

    def __init__(self, outer: VariableFlow, module: LoadedModule, arguments: dict[str, object]) -> None:
        super().__init__({**module.namespace, **arguments}, outer.modules)
        self.code = {name: {node} for name, node in module.source.functions.items()}
        self.caches = outer.caches
        self.depth = outer.depth + 1
        self._kinds = dict.fromkeys(self.code, ("object", "__main__"))

    def was_loaded(self, name: str) -> bool:
        return False
