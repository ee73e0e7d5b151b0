"""Writes groups of variables to files, and loads such files into the namespace."""

from __future__ import annotations

import os
import sys
import warnings
from typing import Any

from ..session import Session
from .dry_run import describe
from .part_file import PartReader, PartWriter
from .pickler import VariablePickler, VariableUnpickler


def write_part(
    session: Session, folder: str, names: list[str], variables: dict[str, Any], uses: set[str]
) -> dict[str, Any]:
    """`uses` are the globals of the part's functions. Assay removes the files of a write that did not finish."""
    file_name = f"{os.urandom(12).hex()}.part"
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with open(os.path.join(folder, file_name), "xb") as file:
        writer = PartWriter(file)
        pickler = VariablePickler(writer, session, {id(variables[name]) for name in names})
        for name in names:
            pickler.dump(variables[name])
        size = writer.finish(uses)
    return {"file": file_name, "names": names, "bytes": size}


def load_parts(session: Session, parts: list[dict[str, Any]]) -> tuple[dict[str, Any], dict[str, set[str]]]:
    """Returns the answer for Assay, and for each file the globals that its functions use."""
    readers = {part["file"]: PartReader(part["path"]) for part in parts}
    reasons: dict[str, str] = {}
    pending = parts
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Loading runs the user's code, such as __setstate__, which may need a variable of a later part.
        while pending:
            failed = [
                part for part in pending if not _load_part(session, readers[part["file"]], part["names"], reasons)
            ]
            pending = failed if len(failed) < len(pending) else []
    result = {
        "restored": [name for part in parts for name in part["names"] if name not in reasons],
        "missing": [{"name": name, "reason": reason} for name, reason in reasons.items()],
    }
    return result, {file: reader.uses for file, reader in readers.items()}


def _load_part(session: Session, reader: PartReader, names: list[str], reasons: dict[str, str]) -> bool:
    error = _load_names(session, reader, names, reasons)
    added_by_cells = [entry for entry in reader.search_path if entry not in sys.path]
    if isinstance(error, ImportError) and added_by_cells:
        sys.path.extend(added_by_cells)
        error = _load_names(session, reader, names, reasons)
    return error is None


def _load_names(
    session: Session, reader: PartReader, names: list[str], reasons: dict[str, str]
) -> BaseException | None:
    unpickler = VariableUnpickler(reader, session)
    for position, name in enumerate(names):
        try:
            session.namespace[name] = unpickler.load()
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A __setstate__ may exit, and a Rust library may panic.
            reasons[name] = f"It could not be loaded ({describe(error)})."
            for later in names[position + 1 :]:
                reasons[later] = f"It shares objects with `{name}`, which could not be loaded."
                session.namespace.pop(later, None)
            return error.with_traceback(None)
        reasons.pop(name, None)
    return None
