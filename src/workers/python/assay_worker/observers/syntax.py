"""What the observers need of `ast`, whose import would add a sixth to a kernel's start and a tenth to its memory."""

from __future__ import annotations

from _ast import *  # noqa: F403
from _ast import AST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def iter_child_nodes(node: AST) -> Iterator[AST]:
    for name in node._fields:
        field = getattr(node, name, None)
        for child in field if type(field) is list else (field,):
            if isinstance(child, AST):
                yield child


def walk(node: AST) -> list[AST]:
    nodes = [node]
    for found in nodes:
        nodes += iter_child_nodes(found)
    return nodes
