"""Fails if the Python worker imports a private module, or if its modules or packages import each other in a circle.

Every import counts, also one inside a function or for the type checker.
"""

import ast
import graphlib
import importlib.util
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

# What no public module offers: a thread that `threading` does not list, and named pipes that R can open.
ALLOWED = {("assay_worker.threads", "_thread"), ("assay_worker.supervisor.windows", "_winapi")}


def problems_in(root: Path) -> Iterator[str]:
    files = {name_of(path.relative_to(root)): path for path in root.rglob("*.py")}
    modules: dict[str, set[str]] = {}
    packages: dict[str, set[str]] = {}
    for module, path in files.items():
        for name in imports_of(path, module):
            top = name.partition(".")[0]
            if top.startswith("_") and not top.startswith("__") and (module, top) not in ALLOWED:
                yield f"{module} imports the private module {top}. Use its public counterpart."
            imported = name if name in files else name.rpartition(".")[0]
            if imported in files and imported != module:
                modules.setdefault(module, set()).add(imported)
                if siblings := first_difference(module, imported):
                    packages.setdefault(siblings[0], set()).add(siblings[1])
    for graph in (modules, packages):
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            yield f"An import cycle: {' -> '.join(reversed(error.args[1]))}"


def name_of(path: Path) -> str:
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__")


def imports_of(path: Path, module: str) -> Iterator[str]:
    """`from a import b` gives `a.b`, whether `b` is a module or not."""
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)


def first_difference(*modules: str) -> tuple[str, ...]:
    """`a.b` and `a.c`, for `a.b.x` and `a.c.y`."""
    lineages = (itertools.accumulate(module.split("."), "{}.{}".format) for module in modules)
    return next((pair for pair in zip(*lineages) if pair[0] != pair[1]), ())


if __name__ == "__main__":
    sys.exit("\n".join(dict.fromkeys(problems_in(Path(sys.argv[1])))) or None)
