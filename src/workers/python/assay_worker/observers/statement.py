"""Reads one top-level statement, and the bodies of the functions that it may call."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Protocol

from . import libraries
from .caches import Caches
from .effects import Effects
from .trees import walk
from .user_modules import LoadedModule

# About a tenth of a second. Past it, the statement is taken to use and change everything.
MAX_VISITS = 50_000
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
CHOICES = (ast.If, ast.IfExp, ast.BoolOp, ast.Try, getattr(ast, "Match", ast.If))
BRANCHES = (*CHOICES, ast.For, ast.AsyncFor, ast.While, ast.ListComp)
_LEAVES = (ast.Constant, ast.expr_context, ast.operator, ast.cmpop, ast.unaryop, ast.boolop)


class Flow(Protocol):
    """What is known of the variables when a statement is read."""

    namespace: dict[str, object]
    code: dict[str, set[ast.AST]]
    modules: dict[str, LoadedModule]
    patches: dict[str, set[ast.AST]]
    caches: Caches
    # How many calls into the user's modules have been followed to get here.
    depth: int

    def kind(self, name: str) -> tuple[str, str]: ...

    def earlier_package(self, name: str) -> str: ...

    def was_loaded(self, name: str) -> bool: ...

    def is_rebound(self, name: str) -> bool: ...

    def inside(self, module: LoadedModule, arguments: dict[str, object]) -> Flow: ...


class StatementReader:
    """Visiting an expression gives its sources: the variables with which its value may share an object.

    It knows names and functions. The subclasses `SyntaxReader` and `CallReader` visit each kind of node.
    """

    def __init__(self, flow: Flow, effects: Effects) -> None:
        self.flow = flow
        self.effects = effects
        # Every variable that it names, and those of them whose earlier value it may read.
        self.mentioned: set[str] = set()
        self.used: set[str] = set()
        self.bound: set[str] = set()
        self.uncertain: set[str] = set()
        # What it replaces if it ends well, though it is no assignment.
        self.certain: set[str] = set()
        # Every string in the code that has been read.
        self.texts: list[str] = []
        self.stored_attributes: list[str] = []
        self.changed: set[str] = set()
        self.imported: set[str] = set()
        # Whether the visit is among the arguments of `print`.
        self.printing = False
        self.links: list[tuple[str, set[str]]] = []
        self.definitions: set[ast.AST] = set()
        # The local names in scope, with their sources.
        self.locals: dict[str, set[str]] = {}
        # For each function that has been read: what it was given, and what its result may share.
        self._entered: dict[ast.AST, tuple[set[str], set[str]]] = {}
        self._called: dict[object, set[str]] = {}
        self._inside_function = False
        # The names that are certain to have been bound by this point of the statement.
        self._assigned: set[str] = set()
        # Whether this point may be skipped, or come round again.
        self._conditional = False

    @property
    def is_certain(self) -> bool:
        """Whether this point is reached once, if the statement ends well."""
        return not (self._conditional or self._inside_function or self.locals)

    def visit(self, node: ast.AST | None) -> set[str]:
        if node is None or isinstance(node, _LEAVES):
            if isinstance(node, ast.Constant) and type(node.value) is str:
                self.texts.append(node.value)
            return set()
        self.effects.visits += 1
        self.effects.branches |= isinstance(node, BRANCHES)
        if self.effects.visits > MAX_VISITS:
            raise OverflowError("The cell reaches too much code to follow.")
        method = getattr(self, "_visit_" + type(node).__name__.removeprefix("Async").lower(), None)
        if method:
            return method(node) or set()
        sources = self.visit_all(ast.iter_child_nodes(node))
        # `except ... as name` and the patterns of `match` bind a name that is no Name node.
        for name in (getattr(node, "name", None), getattr(node, "rest", None)):
            if isinstance(name, str):
                self._bind(name, set(self.mentioned))
        return sources

    def visit_all(self, nodes: Iterable[ast.AST | None]) -> set[str]:
        sources: set[str] = set()
        for node in nodes:
            sources |= self.visit(node)
        return sources

    def change(self, names: set[str]) -> None:
        for name in names:
            kind, package = self.flow.kind(name)
            if kind != "library":
                self.changed.add(name)
            else:
                self.changed |= {module.state for module in self.modules_of(package)} or {"@settings"}

    def modules_of(self, package: str) -> list[LoadedModule]:
        """Empty unless the package is the user's."""
        return [module for name, module in self.flow.modules.items() if name.partition(".")[0] == package]

    def note_setting(self, owners: set[str], node: ast.AST) -> None:
        """`node` is what the code calls, or assigns to, in order to change those variables."""
        kinds = map(self.flow.kind, owners)
        if any(kind == "library" and not self.modules_of(package) for kind, package in kinds):
            parts = (getattr(part, "attr", None) or getattr(part, "id", "") for part in walk(node))
            self.effects.configures |= libraries.NAMED_SETTINGS.isdisjoint(parts)

    def resolve(self, node: ast.AST) -> object:
        """What a global name, or a module's attribute, is now. None for anything else."""
        if isinstance(node, ast.Attribute):
            owner = self.resolve(node.value)
            return vars(owner).get(node.attr) if type(owner) is ModuleType else None
        name = getattr(node, "id", None)
        return self.flow.namespace.get(name) if name and name not in self.locals else None

    def use(self, name: str) -> set[str]:
        entries = set() if name in self.locals else self.flow.caches.entries(self.flow.namespace.get(name))
        self.used |= entries
        return self._use_value(name) | entries

    def _use_value(self, name: str) -> set[str]:
        if name in self.locals:
            return set(self.locals[name])
        self.mentioned.add(name)
        if self._inside_function or name not in self._assigned:
            self.used.add(name)
        if name not in self.flow.namespace and hasattr(builtins, name):
            self.effects.opaque |= name in libraries.NAMESPACE_READERS
            return set()
        kind, package = self.flow.kind(name)
        if package == "__main__" and name not in self.flow.code and self.flow.was_loaded(name):
            self.effects.opaque = self.effects.native = True
        if kind == "stream" or (kind == "container" and libraries.holds_stream(self.flow.namespace.get(name))):
            self.changed.add(name)
        self._use_package(package)
        self._use_package(self.flow.earlier_package(name))
        self._use_module(self.flow.namespace.get(name))
        if function := self.plain_function(name):
            return {name} | self.call(function, [], {})
        return {name} | self.enter(self.flow.code.get(name, ()), {name})

    def plain_function(self, name: str) -> ast.FunctionDef | None:
        """The definition of a function that keeps nothing between calls: no closure, and no default that can change."""
        value, definitions = self.flow.namespace.get(name), self.flow.code.get(name, ())
        if name in self.locals or type(value) is not FunctionType or value.__closure__ or value.__qualname__ != name:
            return None
        defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        own = [node for node in definitions if isinstance(node, ast.FunctionDef) and node.name == name]
        if len(own) != 1 or own[0].decorator_list or any(libraries.kind_of(item)[0] != "value" for item in defaults):
            return None
        return own[0]

    def call(self, function: ast.FunctionDef, positional: list[set[str]], named: dict[str, set[str]]) -> set[str]:
        """Reads a function with the sources of each argument in the parameter that takes it."""
        signature = function.args
        parameters = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
        bindings = {**named, **dict(zip(parameters, positional))}
        everything = {name for sources in (*positional, *named.values()) for name in sources}
        for rest in filter(None, (signature.vararg, signature.kwarg)):
            bindings[rest.arg] = everything
        key = (function, frozenset((name, frozenset(sources)) for name, sources in bindings.items() if sources))
        if key not in self._called:
            self._called[key] = everything
            # An inner function is read where it is defined, and may change what is assigned only later.
            nests = any(isinstance(node, _FUNCTIONS) for statement in function.body for node in walk(statement))
            outer, self.locals = self.locals, {}
            self._called[key] = self._read(function, everything if nests else set(), bindings)
            self.locals = outer
        return self._called[key]

    def _use_package(self, package: str) -> None:
        self.effects.packages.add(package)
        if package not in libraries.PLAIN_PACKAGES and package != "__main__":
            self.effects.native = True
            if package not in libraries.KNOWN_PACKAGES:
                self.used.add("@" + package)

    def _use_module(self, value: object) -> None:
        if self.flow.modules:
            self.effects.modules.add(libraries.module_of(value))

    def enter(self, definitions: Iterable[ast.AST], arguments: set[str]) -> set[str]:
        """Reads functions as if each were called with the given variables in every parameter.

        A function is read again only for variables that it has not yet been given in this statement.
        """
        sources: set[str] = set()
        for definition in list(definitions):
            known = definition in self._entered
            given, returned = self._entered.setdefault(definition, (set(), set()))
            if not known or not arguments <= given:
                given |= arguments
                returned |= self._read(definition, given)
            sources |= returned
        return sources

    def _read(self, definition: ast.AST, arguments: set[str], bindings: dict[str, set[str]] | None = None) -> set[str]:
        outer = self.locals, self._inside_function, self._conditional, self.printing
        self._inside_function, self._conditional, self.printing = True, False, False
        own = {name: set((bindings or {}).get(name, arguments)) for name in local_names(definition)}
        self.locals = {**self.locals, **own}
        sources: set[str] = set()
        if isinstance(definition, ast.GeneratorExp):
            sources = self.visit(ast.ListComp(definition.elt, definition.generators))
        elif isinstance(definition, _FUNCTIONS):
            sources = self.visit_all(definition.body if isinstance(definition.body, list) else [definition.body])
        self.locals, self._inside_function, self._conditional, self.printing = outer
        return sources

    def _bind(self, name: str, sources: set[str]) -> None:
        if name in self.locals:
            self.locals[name] |= sources
            return
        self.bound.add(name)
        self.links.append((name, sources))
        if self._inside_function:
            self.uncertain.add(name)


def local_names(scope: ast.AST) -> set[str]:
    """Those of nested scopes are included, which only makes a local name share more."""
    names, declared_global = set(), set()
    for node in walk(scope):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Global):
            declared_global.update(node.names)
        elif node is not scope and isinstance(getattr(node, "name", None), str):
            names.add(getattr(node, "name", ""))
    return names - declared_global
