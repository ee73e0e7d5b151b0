"""Which names of the namespace are the user's variables."""

from __future__ import annotations

from typing import Any

from ..session import Session


def user_variables(session: Session) -> dict[str, Any]:
    # A copy first, since a thread of the user's may be assigning.
    return {
        name: value
        for name, value in session.namespace.copy().items()
        if type(name) is str and name not in session.reserved and not _is_pythons(name)
    }


def _is_pythons(name: str) -> bool:
    return name == "_" or (name.startswith("__") and name.endswith("__"))
