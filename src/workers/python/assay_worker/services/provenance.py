"""What capture asks of a kernel on another file system, and what a replay asks of its kernels."""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..observers.paths import Paths
from ..observers.provenance import last_cell_ns
from ..observers.write_guard import protect
from ..session import Session
from ..settings import LIMITS

_reported: dict[str, int] = {}


def changed(session: Session, _params: dict[str, Any]) -> list[str]:
    """The files of the workspace that changed during the last cell."""
    found: dict[str, int] = {}
    tick_ns = LIMITS["clockTickMs"] * 1_000_000
    for entry in islice(_files(session.workspace, Paths(session.workspace, session.scratch)), LIMITS["scannedFiles"]):
        try:
            status = entry.stat(follow_symlinks=False)
        except OSError:
            continue
        changed_ns = max(status.st_ctime_ns, status.st_mtime_ns if os.name == "nt" else 0)
        if last_cell_ns[0] - tick_ns <= changed_ns <= last_cell_ns[1] + tick_ns:
            found[os.path.relpath(entry.path, session.workspace).replace(os.sep, "/")] = changed_ns
    fresh = [label for label, changed_ns in found.items() if _reported.get(label) != changed_ns]
    _reported.clear()
    _reported.update(found)
    return fresh[: LIMITS["filesPerCell"]]


def hashes(session: Session, params: dict[str, Any]) -> list[str | bool | None]:
    """None where there is no file; False for one that is too large or cannot be read."""
    return [_hash(os.path.join(session.workspace, label)) for label in params["paths"]]


def isolate(session: Session, params: dict[str, Any]) -> None:
    """Makes `folder` the workspace, and refuses changes to the `real` one."""
    folder = params["folder"]
    os.makedirs(folder, exist_ok=True)
    sys.path[:] = [folder if entry == session.workspace else entry for entry in sys.path]
    session.workspace = folder
    os.chdir(folder)
    protect(params["real"], folder)


def stage(session: Session, params: dict[str, Any]) -> None:
    """Readies the workspace of a replay, with files from the `real` one."""
    for label in params["folders"]:
        os.makedirs(os.path.join(session.workspace, label), exist_ok=True)
    for label in params["remove"]:
        if os.path.isfile(os.path.join(session.workspace, label)):
            os.remove(os.path.join(session.workspace, label))
    for label in params["copy"]:
        if os.path.isfile(os.path.join(params["real"], label)):
            shutil.copyfile(os.path.join(params["real"], label), os.path.join(session.workspace, label))


def stage_changes(session: Session, params: dict[str, Any]) -> list[str]:
    """Copies what has changed in the `real` workspace since the replayed cells ran. Gives what did not fit."""
    real, room = params["real"], params["maxBytes"]
    written = set(params["written"])
    awaited = tuple(
        f"{label}/" for label in params["made"] if not os.path.isdir(os.path.join(session.workspace, label))
    )
    left = []
    for entry in islice(_files(real, Paths(real, session.scratch)), LIMITS["scannedFiles"]):
        label = os.path.relpath(entry.path, real).replace(os.sep, "/")
        target = os.path.join(session.workspace, label)
        try:
            status = entry.stat()
            if max(status.st_ctime, status.st_mtime) * 1000 < params["sinceMs"]:
                continue
            if label in written or label.startswith(awaited) or os.path.exists(target):
                continue
            if status.st_size > room:
                left.append(label)
                continue
            room -= status.st_size
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copyfile(entry.path, target)
            shutil.copystat(entry.path, target)
        except (FileNotFoundError, PermissionError):
            continue
    return left


def unseed(session: Session, _params: object) -> None:
    """Forgets the seeds that cells have set, as a restore does."""
    session.chance.set_state({})


def present(session: Session, params: dict[str, Any]) -> list[str]:
    return [name for name in params["names"] if name in session.namespace]


def _files(folder: str, paths: Paths) -> Iterator[os.DirEntry[str]]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        if entry.is_file(follow_symlinks=False):
            yield entry
        elif entry.is_dir(follow_symlinks=False) and paths.label(os.path.join(entry.path, "file")):
            yield from _files(entry.path, paths)


def _hash(path: str) -> str | bool | None:
    if not os.path.isfile(path):
        return None
    digest = hashlib.sha256()
    try:
        if os.path.getsize(path) > LIMITS["hashedFileBytes"]:
            return False
        with open(path, "rb") as file:
            while chunk := file.read(1024 * 1024):
                digest.update(chunk)
    except OSError:
        return False
    return digest.hexdigest()
