"""Writes and loads checkpoints. The contract is in docs/variables.md."""

from __future__ import annotations

import os
import types
from itertools import islice
from typing import Any

from ..session import Session
from ..snapshots.changes import Saved, changed_names, names_in
from ..values.kinds import is_module, is_of

_saved: dict[str, Saved] = {}
# The files that `_saved` describes. Assay may still hold others, if it could not keep the last write.
_saved_files: set[str] = set()
# How many cells had run when `_saved` was true.
_saved_cell_count = 0


def write(session: Session, params: dict[str, Any]) -> dict[str, Any]:
    variables = session.variables()
    mentioned = _mentioned(session)
    mentioned |= _aliases(session, mentioned - variables.keys(), variables)
    parts = [part for part in params["parts"] if part["file"] in _saved_files]
    changed = changed_names(variables, _saved, parts, mentioned)
    parts = [part for part in parts if changed.isdisjoint(part["names"])]
    saved = {name: entry for name, entry in _saved.items() if name not in changed}

    if not changed.isdisjoint(variables):
        # Only now, because the picklers cost an otherwise empty kernel a megabyte.
        from ..snapshots.checkpoint import write_changed

        written, remembered = write_changed(
            session,
            params["folder"],
            {name: value for name, value in variables.items() if name in changed},
            limit_bytes=params["limitBytes"],
            used_bytes=sum(part["bytes"] for part in parts),
        )
        parts += written
        saved.update(remembered)

    _remember(session, saved, parts)
    skipped = [{"name": name, "reason": entry.reason} for name, entry in saved.items() if entry.reason]
    return {
        "asOfCellId": session.cell_id,
        "holdsData": not all(map(_is_imported, variables.values())),
        "parts": parts,
        "skipped": skipped,
    }


def load(session: Session, params: dict[str, Any]) -> dict[str, Any]:
    from ..snapshots.parts import load_parts

    result, uses = load_parts(session, params["parts"])
    restored = set(result["restored"])
    parts = [part for part in params["parts"] if restored.issuperset(part["names"])]
    saved = {name: Saved(id(session.namespace[name]), uses[part["file"]]) for part in parts for name in part["names"]}
    _remember(session, saved, parts)
    return result


def discard(session: Session, params: dict[str, Any]) -> None:
    """Removes files that were only on their way to or from Assay."""
    folder = params["folder"]
    if os.path.isdir(folder):
        for name in os.listdir(folder):
            os.remove(os.path.join(folder, name))
        os.rmdir(folder)


def _is_imported(value: Any) -> bool:
    is_definition = is_of(value, type, types.FunctionType, types.BuiltinFunctionType)
    return is_module(value) or (is_definition and value.__module__ != "__main__")


def _mentioned(session: Session) -> set[str]:
    """The words of the cells that have run since the last write."""
    count = session.cell_count - _saved_cell_count
    sources = list(islice(reversed(session.sources.values()), count))
    return set(session.namespace) if len(sources) < count else names_in(sources)


def _aliases(session: Session, names: set[str], variables: dict[str, Any]) -> set[str]:
    """The variables that are reached through one of Assay's own names, such as `_`."""
    identities = {id(session.namespace[name]) for name in names if name in session.namespace}
    return {name for name, value in variables.items() if id(value) in identities}


def _remember(session: Session, saved: dict[str, Saved], parts: list[dict[str, Any]]) -> None:
    global _saved_cell_count
    # In this order, an abort between any two lines leaves nothing that could be kept wrongly.
    _saved_files.clear()
    _saved.clear()
    _saved.update(saved)
    _saved_cell_count = session.cell_count
    _saved_files.update(part["file"] for part in parts)
