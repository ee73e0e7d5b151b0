"""Reads one top-level statement, and the bodies of the functions that it may call."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable
from typing import Protocol

from . import libraries
from .effects import Effects

# About a tenth of a second. Past it, the cell is taken to use and change everything.
MAX_VISITS = 50_000
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_LEAVES = (ast.Constant, ast.expr_context, ast.operator, ast.cmpop, ast.unaryop, ast.boolop)


class Flow(Protocol):
    """What is known of the variables when a statement is read."""

    namespace: dict[str, object]
    code: dict[str, set[ast.AST]]

    def kind(self, name: str) -> tuple[str, str]: ...

    def was_loaded(self, name: str) -> bool: ...


class StatementReader:
    """Visiting an expression gives its sources: the variables with which its value may share an object.

    Calls are left to the subclass `CallReader`.
    """

    def __init__(self, flow: Flow, effects: Effects) -> None:
        self.flow = flow
        self.effects = effects
        self.used: set[str] = set()
        self.bound: set[str] = set()
        self.uncertain: set[str] = set()
        self.changed: set[str] = set()
        self.imported: set[str] = set()
        self.links: list[tuple[str, set[str]]] = []
        self.definitions: set[ast.AST] = set()
        # The local names in scope, with their sources.
        self.locals: dict[str, set[str]] = {}
        # For each function that has been read: what it was given, and what its result may share.
        self._entered: dict[ast.AST, tuple[set[str], set[str]]] = {}
        self._inside_function = False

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
                self._bind(name, set(self.used))
        return sources

    def visit_all(self, nodes: Iterable[ast.AST | None]) -> set[str]:
        sources: set[str] = set()
        for node in nodes:
            sources |= self.visit(node)
        return sources

    def change(self, names: set[str]) -> None:
        for name in names:
            self.changed.add("@settings" if self.flow.kind(name)[0] == "library" else name)

    def use(self, name: str) -> set[str]:
        if name in self.locals:
            return set(self.locals[name])
        self.used.add(name)
        if name not in self.flow.namespace and hasattr(builtins, name):
            self.effects.opaque |= name in libraries.NAMESPACE_READERS
            return set()
        kind, package = self.flow.kind(name)
        if package == "__main__" and name not in self.flow.code and self.flow.was_loaded(name):
            self.effects.opaque = self.effects.native = True
        if kind == "stream":
            self.changed.add(name)
        if package not in libraries.PLAIN_PACKAGES and package != "__main__":
            self.effects.native = True
            self.used.add("@matplotlib" if package in ("seaborn", "pandas") else "@" + package)
        return {name} | self.enter(self.flow.code.get(name, ()), {name})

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

    def _read(self, definition: ast.AST, arguments: set[str]) -> set[str]:
        outer = self.locals, self._inside_function
        self._inside_function = True
        self.locals = {**self.locals, **{name: set(arguments) for name in _local_names(definition)}}
        sources: set[str] = set()
        if isinstance(definition, ast.GeneratorExp):
            sources = self._visit_listcomp(definition)
        elif isinstance(definition, _FUNCTIONS):
            sources = self.visit_all(definition.body if isinstance(definition.body, list) else [definition.body])
        self.locals, self._inside_function = outer
        return sources

    def _bind(self, name: str, sources: set[str]) -> None:
        if name in self.locals:
            self.locals[name] |= sources
            return
        self.bound.add(name)
        self.links.append((name, sources))
        if self._inside_function:
            self.uncertain.add(name)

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
            self._store(target, sources | names)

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

    def _visit_for(self, node: ast.For) -> None:
        self._store(node.target, self.visit(node.iter))
        fresh = {name.id for name in ast.walk(node.target) if isinstance(name, ast.Name)} - self.used
        self.visit_all(node.body)
        self.used -= fresh
        self.visit_all(node.orelse)

    def _visit_with(self, node: ast.With) -> None:
        fresh = set()
        for item in node.items:
            sources = self.visit(item.context_expr)
            self.change({name for name in sources if self.flow.kind(name)[0] == "object"})
            if item.optional_vars:
                self._store(item.optional_vars, sources)
                fresh |= {name.id for name in ast.walk(item.optional_vars) if isinstance(name, ast.Name)} - self.used
        self.visit_all(node.body)
        self.used -= fresh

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
            if package not in libraries.PURE_IMPORTS or name == "*":
                self.changed.add("@settings")
            if name == "*":
                continue
            self._bind(name, set())
            self.imported.add(name)
            # `import a.b` adds to what an earlier `import a.c` gave.
            if "." in alias.name and not alias.asname:
                self.uncertain.add(name)

    _visit_importfrom = _visit_import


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
