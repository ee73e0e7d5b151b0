"""Decides, without looking inside any value, which variables may have changed since they were saved."""

from __future__ import annotations

import re
import sys
import threading
import types
from typing import Any

# Code that mentions one of these can reach a variable without naming it.
_REACH_EVERYTHING = frozenset({"globals", "locals", "vars", "exec", "eval", "__main__", "f_globals", "__globals__"})
# A part of this size is saved again on a mere suspicion.
_CHEAP_BYTES = 1 << 20
_IMMUTABLE = (str, bytes, int, float, complex, type(None), types.ModuleType, types.FunctionType, type)


class Saved:
    """What is remembered of a variable. It holds no reference, so that `del` frees the value."""

    def __init__(self, identity: int, reaches: set[str], reason: str | None = None) -> None:
        self.identity = identity
        # The variables that can be changed through this one.
        self.reaches = reaches
        # Why it is in no part.
        self.reason = reason


def names_in(sources: list[str]) -> set[str]:
    """Every word, also those in strings and magics, which may be code too."""
    text = "\n".join(sources)
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)  # As Python does to identifiers.
    return set(re.findall(r"\w+", text, re.ASCII)) | set(re.findall(r"[\w\x80-\U0010ffff]+", text))


def changed_names(
    variables: dict[str, Any], saved: dict[str, Saved], parts: list[dict[str, Any]], mentioned: set[str]
) -> set[str]:
    """Includes deleted variables, and all of a part's names if any."""
    in_parts = {name for part in parts for name in part["names"]}
    changed = {name for name in saved if name not in variables or id(variables[name]) != saved[name].identity}
    changed |= {name for name in variables if name not in saved or not (name in in_parts or saved[name].reason)}
    # Nothing is known of the inside of a value that could not be saved, nor of what a thread does.
    unknown = any(saved[name].reason for name in mentioned & saved.keys()) or _has_user_threads()
    for part in parts:
        if part["bytes"] <= _CHEAP_BYTES and (unknown or _is_held_elsewhere(variables, part["names"])):
            changed.update(part["names"])

    reached = _closure(mentioned, {name: entry.reaches for name, entry in saved.items()})
    if reached & _REACH_EVERYTHING:
        return {*variables, *saved, *in_parts}
    together = {name: set(part["names"]) for part in parts for name in part["names"][:1]}
    together.update({name: {part["names"][0]} for part in parts for name in part["names"][1:]})
    return _closure(changed | (reached & {*variables, *saved}), together)


def _closure(start: set[str], neighbours: dict[str, set[str]]) -> set[str]:
    found = set(start)
    pending = list(start)
    while pending:
        new = neighbours.get(pending.pop(), set()) - found
        found |= new
        pending.extend(new)
    return found


def _is_held_elsewhere(variables: dict[str, Any], names: list[str]) -> bool:
    """A module can change what it holds with no cell naming it, as pyplot does to the current figure."""
    probe = {"value": object()}
    # Beside the references of the probe, a variable has one from the namespace.
    alone = sys.getrefcount(probe["value"]) + 1
    return any(
        name in variables
        and not issubclass(type(variables[name]), _IMMUTABLE)
        and sys.getrefcount(variables[name]) > alone + len(names) - 1
        for name in names
    )


def _has_user_threads() -> bool:
    others = (thread for thread in threading.enumerate() if thread is not threading.main_thread())
    return any(not thread.name.startswith("assay") for thread in others)
