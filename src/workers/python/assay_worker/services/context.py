"""The run option `context`, which arrives as a file because it can be far larger than a message should be."""

from __future__ import annotations

import json
import os
from typing import Any

from ..session import Session


def load(session: Session, params: dict[str, Any]) -> None:
    try:
        with open(params["path"], encoding="utf-8", newline="") as file:
            session.reserve("context", json.load(file) if params["json"] else file.read())
    finally:
        os.remove(params["path"])


def clear(session: Session, _params: object) -> None:
    if "context" in session.reserved:
        del session.reserved["context"]
        session.namespace.pop("context", None)
