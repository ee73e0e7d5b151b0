"""Lists variables and their contents. The contract is in docs/variables.md."""

from __future__ import annotations

from typing import Any

from ..session import Session
from ..values.contents import contents, count_contents, value_at
from ..values.description import describe_value
from ..values.kinds import is_module
from ..values.memory import resident_bytes
from ..values.preview import label


def variables(session: Session, params: dict[str, Any]) -> dict[str, Any]:
    values = session.variables()
    if "context" in session.namespace:
        values["context"] = session.namespace["context"]
    names = sorted(name for name, value in values.items() if not is_module(value))
    return {
        "variables": [describe_value(name, values[name]) for name in names[: params["limit"]]],
        "total": len(names),
        "memoryBytes": resident_bytes(),
    }


def children(session: Session, params: dict[str, Any]) -> dict[str, Any]:
    value = value_at(session.namespace, params["path"])
    pairs = contents(value, params["start"], params["count"])
    return {"variables": [describe_value(label(key), item) for key, item in pairs], "total": count_contents(value)}
