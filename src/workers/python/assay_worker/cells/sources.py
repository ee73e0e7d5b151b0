"""Makes the code of cells known to tracebacks, warnings and `inspect`, although it is in no file."""

from __future__ import annotations

import ast
import sys
from types import FunctionType
from typing import Any

from ..session import Session

MAX_CELLS = 5000


def add(session: Session, cell_id: str, code: str) -> str:
    """Returns the cell's file name. It comes from the id, so functions restored from a checkpoint keep their own."""
    filename = f"<cell {cell_id[:8]}>"
    if filename in session.sources:
        filename = f"<cell {cell_id[:8]}-{session.cell_count}>"
    session.sources[filename] = code
    if len(session.sources) > MAX_CELLS:
        oldest = next(iter(session.sources))
        del session.sources[oldest]
        uncache_lines(oldest)
    _cache_lines(filename, code)
    return filename


def uncache_lines(filename: str) -> None:
    """For a cell whose lines nothing can ask for any more."""
    if linecache := sys.modules.get("linecache"):
        linecache.cache.pop(filename, None)


def cache_all_lines(session: Session) -> None:
    for filename, code in session.sources.items():
        _cache_lines(filename, code)


def parse(filename: str, session: Session) -> ast.Module:
    """The tree of an earlier cell; an empty one if it never compiled."""
    from ..magics.translation import translate

    try:
        return ast.parse(translate(session.sources[filename], filename, session)[0])
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def patch_inspect(inspect: Any, session: Session) -> None:
    """`inspect` looks for a class in its module's file, and `__main__` has none."""
    original = inspect.findsource

    def findsource(object: Any) -> Any:
        is_ours = isinstance(object, type) and object.__module__ == "__main__"
        return (is_ours and _find_class(object, session)) or original(object)

    inspect.findsource = findsource


def _find_class(wanted: type, session: Session) -> tuple[list[str], int] | None:
    """In the cell that its methods came from, else in the latest that defines a class of that name."""
    homes = [member.__code__.co_filename for member in vars(wanted).values() if isinstance(member, FunctionType)]
    for filename in (*homes, *reversed(session.sources)):
        code = session.sources.get(filename, "")
        if wanted.__name__ not in code:
            continue
        for node in reversed(list(ast.walk(parse(filename, session)))):
            if isinstance(node, ast.ClassDef) and node.name == wanted.__name__:
                return _lines(code), (node.decorator_list[0] if node.decorator_list else node).lineno - 1
    return None


def _cache_lines(filename: str, code: str) -> None:
    if linecache := sys.modules.get("linecache"):
        # An entry with no time of modification is never checked against the disk.
        linecache.cache[filename] = (len(code), None, _lines(code), filename)


def _lines(code: str) -> list[str]:
    """Only where Python ends a line: `splitlines` would also cut at U+2028."""
    return [f"{line}\n" for line in code.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")]
