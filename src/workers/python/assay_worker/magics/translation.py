"""Rewrites magics as Python, line for line, so that tracebacks still point at the cell's own lines."""

from __future__ import annotations

import ast
import builtins
import re
import textwrap
from collections.abc import Iterator
from contextlib import AbstractContextManager

from ..session import Session
from . import UsageError
from .commands import CELL_MAGICS, LINE_MAGICS, Magics, Timer

_MAGIC = re.compile(r"(?P<indent>[ \t]*)(?P<target>[\w.]+(?:\s*,\s*[\w.]+)*\s*=\s*)?(?P<sign>!|%(?=[%\w]))(?P<rest>.*)")
_CELL_MAGIC = re.compile(r"(?P<blank>(?:\s|#.*\n)*)%%(?P<name>\w+)(?P<arguments>.*)\n?")
# A comment, a string, a continuation, a bracket or the end of a line.
_TOKEN = re.compile(r"""#[^\n]*|('{3}|"{3})(?:\\.|[^\\])*?\1|(['"])(?:\\.|[^\\\n])*?\2|\\\n|[][(){}\n]""", re.DOTALL)


def translate(code: str, filename: str, session: Session) -> tuple[str, AbstractContextManager[object] | None]:
    """Returns the Python code, and what to run it inside. Code without magics comes back as it is."""
    vars(builtins)["__magics__"] = Magics(session)
    text = code.replace("\r\n", "\n")
    if re.match(r"\s*\n[ \t]+\S|[ \t]+\S", text):
        text = textwrap.dedent(text)
    wrapper = None
    if cell := _CELL_MAGIC.match(text):
        name, body, blank = cell["name"], text[cell.end() :], "\n" * cell["blank"].count("\n")
        if name not in CELL_MAGICS:
            raise _unknown(f"%%{name}", [f"%%{known}" for known in CELL_MAGICS], filename, len(blank) + 1)
        if name != "time":
            return f"{blank}__magics__.cell_{name}({cell['arguments'].strip()!r}, {body!r})", None
        text, wrapper = f"{blank}\n{body}", Timer()

    translated = ""
    for statement, magic in _statements(text):
        if magic:
            python = _translate_line(magic, filename, translated.count("\n") + 1)
            statement = magic["indent"] + python + "\n" * statement.count("\n")
        translated += statement
    return (code if translated == code.replace("\r\n", "\n") else translated), wrapper


def _statements(code: str) -> Iterator[tuple[str, re.Match[str] | None]]:
    """Logical lines, so that a `%` inside a string or brackets is left alone."""
    start = 0
    while start < len(code):
        is_magic = _MAGIC.match(code, start)
        end = _end_of_magic(code, start) if is_magic else _end_of_python(code, start)
        statement = code[start:end]
        yield statement, _MAGIC.match(statement.replace("\\\n", " ")) if is_magic else None
        start = end


def _end_of_magic(code: str, start: int) -> int:
    ending = re.compile(r"(?<!\\)\n").search(code, start)
    return ending.end() if ending else len(code)


def _end_of_python(code: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(code, start):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(code)


def _translate_line(magic: re.Match[str], filename: str, line: int) -> str:
    target = magic["target"] or ""
    if magic["sign"] == "!":
        return f"{target}__magics__.{'shell_lines' if target else 'shell'}({magic['rest']!r})"
    name, arguments = [*magic["rest"].split(None, 1), ""][:2]
    if name.startswith("%") and name[1:] in CELL_MAGICS:
        raise UsageError(
            f"%{name} applies to a whole cell, and must come before its code.", (filename, line, None, None)
        )
    if name not in LINE_MAGICS:
        raise _unknown(f"%{name}", [f"%{known}" for known in LINE_MAGICS], filename, line)
    return target + (_timed(arguments) if name == "time" else f"__magics__.{name}({arguments.strip()!r})")


def _timed(code: str) -> str:
    """The statement stays in the cell where it can, so that it sees local variables and provenance sees it."""
    try:
        body = ast.parse(code).body
    except SyntaxError:
        body = []
    if len(body) == 1 and isinstance(body[0], ast.Expr):
        return f"__magics__.timer().stop(({ast.unparse(body[0])}))"
    if any(hasattr(statement, "body") for statement in body):
        return f"with __magics__.timer(): exec({code!r})"
    return f"with __magics__.timer(): {code or 'pass'}"


def _unknown(magic: str, known: list[str], filename: str, line: int) -> UsageError:
    problem = f"Unknown magic {magic}. This is not IPython: write plain Python, or use one of {', '.join(known)}."
    return UsageError(problem, (filename, line, None, None))
