"""Reads one top-level statement, and the bodies of the functions that it may call."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Protocol

from . import libraries
from .effects import Effects
from .user_modules import LoadedModule

# About a tenth of a second. Past it, the statement is taken to use and change everything.
MAX_VISITS = 50_000
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_LEAVES = (ast.Constant, ast.expr_context, ast.operator, ast.cmpop, ast.unaryop, ast.boolop)


class Flow(Protocol):
    """What is known of the variables when a statement is read."""

    namespace: dict[str, object]
    code: dict[str, set[ast.AST]]
    modules: dict[str, LoadedModule]
    # How many calls into the user's modules have been followed to get here.
    depth: int

    def kind(self, name: str) -> tuple[str, str]: ...

    def earlier_package(self, name: str) -> str: ...

    def was_loaded(self, name: str) -> bool: ...

    def inside(self, module: LoadedModule, arguments: dict[str, object]) -> Flow: ...


class StatementReader:
    """Visiting an expression gives its sources: the variables with which its value may share an object.

    Calls are left to the subclass `CallReader`.
    """

    def __init__(self, flow: Flow, effects: Effects) -> None:
        self.flow = flow
        self.effects = effects
        # Every variable that it names, and those of them whose earlier value it may read.
        self.mentioned: set[str] = set()
        self.used: set[str] = set()
        self.bound: set[str] = set()
        self.uncertain: set[str] = set()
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

    def visit(self, node: ast.AST | None) -> set[str]:
        if node is None or isinstance(node, _LEAVES):
            return set()
        self.effects.visits += 1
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

    def resolve(self, node: ast.AST) -> object:
        """What a global name, or a module's attribute, is now. None for anything else."""
        if isinstance(node, ast.Attribute):
            owner = self.resolve(node.value)
            return vars(owner).get(node.attr) if type(owner) is ModuleType else None
        name = getattr(node, "id", None)
        return self.flow.namespace.get(name) if name and name not in self.locals else None

    def use(self, name: str) -> set[str]:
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
        if kind == "stream":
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
            nests = any(isinstance(node, _FUNCTIONS) for statement in function.body for node in ast.walk(statement))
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
        own = {name: set((bindings or {}).get(name, arguments)) for name in _local_names(definition)}
        self.locals = {**self.locals, **own}
        sources: set[str] = set()
        if isinstance(definition, ast.GeneratorExp):
            sources = self._visit_listcomp(definition)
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

    def _maybe(self, nodes: Iterable[ast.AST | None], assigned: Iterable[str] = ()) -> set[str]:
        """Visits code that may not run, or not to its end, and in which the `assigned` names are bound."""
        outer = self._assigned, self._conditional
        self._assigned, self._conditional = self._assigned.union(assigned), True
        sources = self.visit_all(nodes)
        self._assigned, self._conditional = outer
        return sources

    def _repeat(self, body: list[ast.AST], assigned: set[str]) -> set[str]:
        """Visits a loop until its local names have all the sources that later rounds can give them."""
        while True:
            known = sum(map(len, self.locals.values()))
            sources = self._maybe(body, assigned)
            if sum(map(len, self.locals.values())) == known:
                return sources

    def _store(self, target: ast.AST, sources: set[str]) -> None:
        if isinstance(target, ast.Name):
            self._bind(target.id, sources)
        elif isinstance(target, (ast.Tuple, ast.List)):
            for element in target.elts:
                self._store(element, sources)
            together = {node.id for node in ast.walk(target) if isinstance(node, ast.Name)} - self.locals.keys()
            self.links += [(name, together) for name in together if self.flow.kind(name)[0] == "object"]
        elif isinstance(target, ast.Starred):
            self._store(target.value, sources)
        else:
            owners = self.visit(target)
            self.change(owners)
            self.links += [(owner, sources) for owner in owners if self.flow.kind(owner)[0] != "table"]

    def _visit_name(self, node: ast.Name) -> set[str]:
        sources = self.use(node.id)
        if not isinstance(node.ctx, ast.Load):
            self._bind(node.id, set())
        return sources

    def _visit_attribute(self, node: ast.Attribute) -> set[str]:
        self.effects.file_facts |= node.attr in libraries.FILE_FACTS and not self.printing
        if self.flow.modules:
            self._use_module(self.resolve(node))
        return self.visit(node.value)

    def _visit_if(self, node: ast.If) -> set[str]:
        return self.visit(node.test) | self._maybe(node.body) | self._maybe(node.orelse)

    def _visit_while(self, node: ast.While) -> set[str]:
        return self._repeat([node.test, *node.body], set()) | self._maybe(node.orelse)

    def _visit_try(self, node: ast.Try) -> set[str]:
        parts: tuple[Iterable[ast.AST], ...] = (
            [*node.body, *node.orelse],
            *([handler] for handler in node.handlers),
            node.finalbody,
        )
        return {source for part in parts for source in self._maybe(part)}

    _visit_trystar = _visit_try

    def _visit_match(self, node: ast.stmt) -> set[str]:
        subject, *cases = ast.iter_child_nodes(node)
        return self.visit(subject) | {source for case in cases for source in self._maybe([case])}

    def _visit_subscript(self, node: ast.Subscript) -> set[str]:
        self.visit(node.slice)
        return self.visit(node.value)

    def _visit_binop(self, node: ast.BinOp) -> set[str]:
        return {name for name in self.visit_all((node.left, node.right)) if self.flow.kind(name)[0] != "table"}

    def _visit_compare(self, node: ast.expr) -> None:
        self.visit_all(ast.iter_child_nodes(node))

    _visit_joinedstr = _visit_compare

    def _visit_assign(self, node: ast.Assign) -> None:
        sources = self.visit(node.value)
        names = {target.id for target in node.targets if isinstance(target, ast.Name)} - self.locals.keys()
        for target in node.targets:
            if isinstance(target, ast.Name) and target.id in self.locals and not self._conditional:
                # After `df = df.copy()`, a function no longer has its caller's table.
                self.locals[target.id] = set(sources | names)
            self._store(target, sources | names)
            if not self._inside_function:
                self._assigned |= _stored_names(target) - self.locals.keys()

    def _visit_annassign(self, node: ast.AnnAssign) -> None:
        self.visit(node.annotation)
        if node.value:
            self._store(node.target, self.visit(node.value))

    def _visit_namedexpr(self, node: ast.NamedExpr) -> set[str]:
        sources = self.visit(node.value)
        self._store(node.target, sources)
        self.uncertain.add(node.target.id)
        return sources

    def _visit_augassign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self.change({name for name in self.use(node.target.id) if self.flow.kind(name)[0] != "value"})
        self._store(node.target, self.visit(node.value))

    def _visit_delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            sources = self.visit(target)
            if not isinstance(target, ast.Name):
                self.change(sources)

    def _visit_for(self, node: ast.For) -> set[str]:
        self._store(node.target, self.visit(node.iter))
        return self._repeat([*node.body], _stored_names(node.target)) | self._maybe(node.orelse)

    def _visit_with(self, node: ast.With) -> set[str]:
        for item in node.items:
            sources = self.visit(item.context_expr)
            self.change({name for name in sources if self.flow.kind(name)[0] == "object"})
            if item.optional_vars:
                self._store(item.optional_vars, sources)
                if not self._inside_function:
                    self._assigned |= _stored_names(item.optional_vars) - self.locals.keys()
        # A file lets an exception through. Anything else may swallow it, and cut the block short.
        called = [getattr(item.context_expr, "func", None) for item in node.items]
        opens = all("open" in (getattr(name, "id", ""), getattr(name, "attr", "")) for name in called)
        return self.visit_all(node.body) if opens else self._maybe(node.body)

    def _visit_listcomp(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> set[str]:
        outer = self.locals
        self.locals = dict(outer)
        for loop in node.generators:
            sources = self.visit(loop.iter)
            self.locals.update({name.id: sources for name in ast.walk(loop.target) if isinstance(name, ast.Name)})
            self.visit_all(loop.ifs)
        result = self.visit_all((node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,))
        self.locals = outer
        return result

    _visit_setcomp = _visit_dictcomp = _visit_listcomp

    def _visit_generatorexp(self, node: ast.GeneratorExp) -> set[str]:
        self.definitions.add(node)
        return self._visit_listcomp(node) | self.visit(node.generators[0].iter)

    def _visit_lambda(self, node: ast.Lambda) -> set[str]:
        self.definitions.add(node)
        return self.visit(node.args) | self._read(node, set())

    def _visit_functiondef(self, node: ast.FunctionDef) -> None:
        sources = self.visit_all((node.args, node.returns)) | self._decorators(node.decorator_list)
        self.definitions.add(node)
        if self._inside_function:
            sources |= self.enter([node], {name for names in self.locals.values() for name in names})
        elif not self.locals:
            self.flow.code.setdefault(node.name, set()).add(node)
        self._bind(node.name, sources)

    def _visit_classdef(self, node: ast.ClassDef) -> None:
        sources = self.visit_all((*node.bases, *node.keywords)) | self._decorators(node.decorator_list)
        outer = self.locals
        # A class body may read the global that it is about to shadow.
        for name in (_local_names(node) & self.flow.namespace.keys()) - {node.name}:
            sources |= self.use(name)
        self.locals = {**outer, **{name: set() for name in _local_names(node)}}
        self.visit_all(node.body)
        self.locals = outer
        self._bind(node.name, sources)

    def _decorators(self, decorators: list[ast.expr]) -> set[str]:
        return self.visit_all(ast.Call(decorator, [], []) for decorator in decorators)

    def _visit_nonlocal(self, node: ast.Nonlocal) -> None:
        self.change({source for name in node.names for source in self.locals.get(name, ())})

    def _visit_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            module = (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
            package = module.partition(".")[0]
            name = alias.asname or alias.name.partition(".")[0]
            self.effects.opaque |= package == "__main__"
            self.effects.native |= package not in libraries.PLAIN_PACKAGES
            self.effects.packages.add(package)
            self.effects.modules |= {module, f"{module}.{alias.name}"}
            if name in self.locals:
                # What the function does with it is not followed.
                self._use_package(package)
                self.changed |= {own.state for own in self.modules_of(package) if own.has_state}
                continue
            if package not in libraries.PURE_IMPORTS:
                self.changed.add("@settings")
            for bound in _public_names(module) if name == "*" else [name]:
                self._bind(bound, set())
                self.imported.add(bound)
            # `import a.b` adds to what an earlier `import a.c` gave.
            if "." in alias.name and not alias.asname:
                self.uncertain.add(name)

    _visit_importfrom = _visit_import


def _stored_names(target: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(target) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _public_names(module: str) -> list[str]:
    names = vars(sys.modules[module]) if module in sys.modules else {}
    return list(names.get("__all__") or (name for name in names if not name.startswith("_")))


def _local_names(scope: ast.AST) -> set[str]:
    """Those of nested scopes are included, which only makes a local name share more."""
    names, declared_global = set(), set()
    for node in ast.walk(scope):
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
