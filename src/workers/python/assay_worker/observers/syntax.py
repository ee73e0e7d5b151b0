"""What each kind of syntax binds, changes and shares, calls apart."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable

from . import libraries
from .statement import StatementReader, local_names
from .trees import walk


class SyntaxReader(StatementReader):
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
            together = {node.id for node in walk(target) if isinstance(node, ast.Name)} - self.locals.keys()
            self.links += [(name, together) for name in together if self.flow.kind(name)[0] == "object"]
        elif isinstance(target, ast.Starred):
            self._store(target.value, sources)
        else:
            owners = self.visit(target)
            self.change(owners)
            self.note_setting(owners, target)
            self.links += [(owner, sources) for owner in owners if self.flow.kind(owner)[0] != "table"]

    def _visit_name(self, node: ast.Name) -> set[str]:
        sources = self.use(node.id)
        if not isinstance(node.ctx, ast.Load):
            self._bind(node.id, set())
        return sources

    def _visit_attribute(self, node: ast.Attribute) -> set[str]:
        self.effects.file_facts |= node.attr in libraries.FILE_FACTS and not self.printing
        self.effects.opaque |= node.attr in ("f_globals", "f_locals", "__globals__")
        if self.flow.modules:
            self._use_module(self.resolve(node))
        sources = self.visit(node.value)
        if not isinstance(node.ctx, ast.Load):
            self.stored_attributes.append(node.attr)
        elif node.attr in self.flow.patches:
            sources |= self.enter(self.flow.patches[node.attr], sources)
        return sources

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
        key = getattr(node.slice, "id", None) or getattr(node.slice, "value", None)
        self.effects.opaque |= key in ("__name__", "__main__") and getattr(node.value, "attr", "") == "modules"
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
            self._store(target, sources | (names - {getattr(target, "id", "")}))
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
            self.locals.update({name.id: sources for name in walk(loop.target) if isinstance(name, ast.Name)})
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
        for name in (local_names(node) & self.flow.namespace.keys()) - {node.name}:
            sources |= self.use(name)
        self.locals = {**outer, **{name: set() for name in local_names(node)}}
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
            self.effects.imported.add(module)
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
    return {node.id for node in walk(target) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _public_names(module: str) -> list[str]:
    names = vars(sys.modules[module]) if module in sys.modules else {}
    return list(names.get("__all__") or (name for name in names if not name.startswith("_")))
