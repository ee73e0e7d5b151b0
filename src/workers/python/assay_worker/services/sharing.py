"""Hands variables to child agents. The contract is in docs/variables.md."""

from __future__ import annotations

import sys
import warnings
from typing import Any

from ..session import Session
from ..snapshots.digest import start_digest
from ..snapshots.dry_run import groups_of, measure, uses_of
from ..snapshots.parts import load_parts, write_part
from ..values.description import describe_value


def plan(session: Session, params: dict[str, Any]) -> dict[str, Any]:
    available = session.variables()
    if "context" in params["names"] and "context" in session.namespace:
        available["context"] = session.namespace["context"]
    unknown = [name for name in params["names"] if name not in available]
    if unknown:
        return _refusal(dict.fromkeys(unknown, "There is no such variable."))

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        values = {name: available[name] for name in params["names"]}
        while True:
            measurements = measure(session, values, params["limitBytes"])
            refused = {name: reason for name in params["names"] if (reason := measurements[name].reason)}
            if refused:
                return _refusal(refused)
            # A function is of no use without the imports, functions and data that it names.
            needed = {name for measurement in measurements.values() for name in measurement.uses if name in available}
            if needed <= values.keys():
                break
            values.update({name: available[name] for name in sorted(needed)})

    return {
        "groups": [{"names": group, "uses": sorted(uses_of(group, measurements))} for group in groups_of(measurements)],
        "skipped": [],
        "variables": [describe_value(name, value) for name, value in values.items() if not measurements[name].reason],
        "modules": sorted(
            {name for measurement in measurements.values() for name in measurement.modules if _is_installed(name)}
        ),
    }


def write(session: Session, params: dict[str, Any]) -> dict[str, Any]:
    folder, groups = params["folder"], params["groups"]
    values = {name: session.namespace[name] for group in groups for name in group["names"]}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        digest = start_digest(session, values)
        parts = [write_part(session, folder, group["names"], values, set(group["uses"])) for group in groups]
    return {"parts": parts, "digest": digest.result()}


def load(session: Session, params: dict[str, Any]) -> dict[str, Any]:
    return load_parts(session, params["parts"])[0]


def _is_installed(module: str) -> bool:
    path = getattr(sys.modules.get(module), "__file__", None)
    return module.isascii() and isinstance(path, str) and ("site-packages" in path or "dist-packages" in path)


def _refusal(reasons: dict[str, str]) -> dict[str, Any]:
    skipped = [{"name": name, "reason": reason} for name, reason in reasons.items()]
    return {"groups": [], "skipped": skipped, "variables": [], "modules": []}
