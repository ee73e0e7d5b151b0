"""Completion, hover and signature help. The contract is in docs/variables.md."""

from __future__ import annotations

import re
import types
from itertools import islice
from typing import Any

from ..completion.candidates import candidates_at
from ..completion.cursor import Bracket, Cursor
from ..completion.lookup import Instance, Method, UnknownError, is_computed, resolve
from ..completion.signatures import documentation_of, parameters_of
from ..session import Session
from ..values.description import describe_value
from ..values.kinds import is_of


def complete(session: Session, params: dict[str, Any]) -> dict[str, Any]:
    cursor = Cursor(params["before"])
    prefix, candidates = candidates_at(cursor, session.namespace)
    show_private = prefix.startswith("_") or cursor.string is not None
    fitting = (
        {"label": label, "kind": kind, "detail": detail}
        for label, kind, detail in candidates
        if label.lower().startswith(prefix.lower()) and (show_private or not label.startswith("_"))
    )
    return {"prefix": prefix, "items": list(islice(fitting, params["limit"]))}


def hover(session: Session, params: dict[str, Any]) -> dict[str, Any] | None:
    cursor = Cursor(params["before"] + re.split(r"\W", params["after"], maxsplit=1)[0])
    end = len(cursor.before)
    if cursor.in_comment or cursor.string or cursor.word_start(end) == end:
        return None
    expression = cursor.expression_ending_at(end)
    try:
        value = resolve(expression, session.namespace)
    except UnknownError:
        return None
    parameters = parameters_of(value)
    if parameters is not None:
        return {"title": f"{expression}({', '.join(parameters)})", "text": documentation_of(value)}
    if callable(value) or is_computed(value) or is_of(value, types.ModuleType, Instance, Method):
        return {"title": expression, "text": documentation_of(value)}
    row = describe_value(expression, value)
    shape = f" ({', '.join(map(str, row['shape']))})" if row["shape"] else ""
    return {"title": f"{expression}: {row['type']}{shape}", "text": row["preview"]}


def signature(session: Session, params: dict[str, Any]) -> dict[str, Any] | None:
    cursor = Cursor(params["before"])
    calls = (bracket for bracket in reversed(cursor.brackets) if bracket.mark == "(")
    call = next((bracket for bracket in calls if cursor.expression_ending_at(bracket.position)), None)
    if call is None or cursor.in_comment:
        return None
    name = cursor.expression_ending_at(call.position)
    try:
        value = resolve(name, session.namespace)
    except UnknownError:
        return None
    parameters = parameters_of(value)
    if parameters is None:
        return None
    active = _active_parameter(parameters, cursor, call)
    return {"name": name, "parameters": parameters, "active": active, "documentation": documentation_of(value)}


def _active_parameter(parameters: list[str], cursor: Cursor, call: Bracket) -> int | None:
    keyword = re.match(r"\s*(\w+)\s*=(?!=)", cursor.before[call.argument_start :])
    for position, text in enumerate(parameters):
        if keyword:
            if text.startswith("**") or re.split(r"[:=]", text)[0] == keyword.group(1):
                return position
        elif text == "*" or text.startswith("**"):
            break
        elif position == call.commas or text.startswith("*"):
            return position
    return None
