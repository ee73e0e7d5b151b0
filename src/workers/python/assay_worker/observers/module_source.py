"""What the source of one of the user's modules says about it."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator

from .module_settings import settings_of
from .trees import name_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class ModuleSource:
    def __init__(self, tree: ast.Module, package: str) -> None:
        """`package` is what its relative imports start from."""
        nodes = list(ast.walk(tree))
        at_load = list(_run_at_load(tree))
        imports = [pair for node in nodes for pair in _imports(node, package)]
        named_at_load = {node.id for node in at_load if isinstance(node, ast.Name)}

        # Full names. Those that end in a function or a constant name no module, which does no harm.
        self.imports = {module for _, module in imports}
        self.names_imported = [pair for node in at_load for pair in _imports(node, package)]
        self.used_at_load = {module for name, module in imports if name in named_at_load}
        self.called = {name_of(node.func) for node in nodes if isinstance(node, ast.Call)}
        # A decorator may keep state, or change what the function does.
        self.functions = {
            node.name: node for node in tree.body if isinstance(node, ast.FunctionDef) and not node.decorator_list
        }
        self.runs_code = any(isinstance(node, (ast.Call, ast.Subscript)) for node in at_load)
        self.rebinds_globals = any(isinstance(node, ast.Global) for node in nodes)
        # Loading it may change how all later code behaves, as a module of plot styles does.
        self.settings = settings_of(at_load, self.functions, dict(imports))


def parse_file(path: str) -> ast.Module | None:
    try:
        # Running it has given its warnings already.
        with open(path, "rb") as source, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source.read())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None


def _run_at_load(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _FUNCTIONS):
            defaults = [*child.args.defaults, *filter(None, child.args.kw_defaults), *child.decorator_list]
            yield from (part for default in defaults for part in ast.walk(default))
        elif not (isinstance(child, ast.If) and "__main__" in ast.dump(child.test)):
            yield child
            yield from _run_at_load(child)


def _imports(node: ast.AST, package: str) -> Iterator[tuple[str, str]]:
    """The name that is bound, with the full name of what is imported."""
    if isinstance(node, ast.Import):
        yield from ((alias.asname or alias.name.partition(".")[0], alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        start = package.rsplit(".", node.level - 1)[0] if node.level else ""
        base = ".".join(filter(None, (start, node.module)))
        yield from ((alias.asname or alias.name, f"{base}.{alias.name}") for alias in node.names)
