"""A listing whose names go straight through a test of their ending is as good as a pattern."""

from __future__ import annotations

import ast
import re

from .accesses import Accesses
from .trees import name_of

_LISTERS = ("listdir", "scandir", "iterdir", "walk", "fwalk")


def narrow_listing(nodes: list[ast.AST], accesses: Accesses) -> None:
    """`nodes` are those of a statement, and of the functions that it may call."""
    whole = [folder for folder, pattern in accesses.listings if not pattern]
    calls = [node for node in nodes if isinstance(node, ast.Call) and name_of(node.func) in _LISTERS]
    if len(whole) != 1 or len(calls) != 1 or "walk" in name_of(calls[0].func):
        return
    for node in nodes:
        if isinstance(node, (ast.For, ast.comprehension)) and _unsorted(node.iter) is calls[0]:
            patterns = _patterns(_first_test(node), getattr(node.target, "id", ""))
            if patterns:
                at_ms = accesses.listings.pop((whole[0], ""))
                accesses.listings.update(dict.fromkeys(((whole[0], pattern) for pattern in patterns), at_ms))


def _unsorted(node: ast.expr) -> ast.expr:
    return node.args[0] if isinstance(node, ast.Call) and name_of(node.func) == "sorted" and node.args else node


def _first_test(loop: ast.For | ast.comprehension) -> ast.expr | None:
    """What a name must pass before anything is done with it."""
    if isinstance(loop, ast.comprehension):
        test = loop.ifs[0] if loop.ifs else None
    else:
        (first, *rest) = loop.body
        test = first.test if isinstance(first, ast.If) and not first.orelse and not rest else None
    return test.values[0] if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else test


def _patterns(test: ast.expr | None, name: str) -> list[str]:
    if isinstance(test, ast.Call) and isinstance(test.func, ast.Attribute) and test.func.attr == "endswith":
        subject, given = test.func.value, test.args
    elif isinstance(test, ast.Compare) and [type(operator) for operator in test.ops] == [ast.Eq]:
        subject, given = test.left, test.comparators
    else:
        return []
    form = re.fullmatch(rf"{name}(\.name|\.suffix)?(\.lower\(\))?", ast.unparse(subject))
    endings = [getattr(node, "value", None) for each in given for node in getattr(each, "elts", [each])]
    texts = [ending for ending in endings if isinstance(ending, str) and re.fullmatch(r"[\w.-]+", ending, re.ASCII)]
    if not form or len(texts) < len(endings):
        return []
    return ["*" + (re.sub("[a-z]", _either_case, text) if form[2] else text) for text in texts]


def _either_case(letter: re.Match[str]) -> str:
    return f"[{letter[0]}{letter[0].upper()}]"
