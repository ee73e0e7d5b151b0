"""Keeps a replay from changing the real workspace, where its scratch folder could not be mounted over it."""

from __future__ import annotations

import errno
import os
import re
import sys
from os.path import normcase
from typing import Any

from .paths import as_text

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT
# For each audit event, the arguments that name what it changes.
_CHANGED = {
    "open": (0,),
    "_winapi.CopyFile2": (1,),
    "os.chdir": (0,),
    "os.chmod": (0,),
    "os.chown": (0,),
    "os.link": (0, 1),
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rename": (0, 1),
    "os.rmdir": (0,),
    "os.symlink": (1,),
    "os.truncate": (0,),
    "os.utime": (0,),
    "shutil.rmtree": (0,),
    "sqlite3.connect": (0,),
}
_COMMANDS = {"os.exec": 1, "os.posix_spawn": 1, "os.system": 0, "subprocess.Popen": 1}


def protect(workspace: str, scratch: str) -> None:
    """For good: an audit hook cannot be removed."""
    root, allowed = _prefix(workspace), _prefix(scratch)

    def is_protected(path: str) -> bool:
        return _prefix(path).startswith(root) and not _prefix(path).startswith(allowed)

    def check(given: object) -> None:
        path = as_text(given)
        if path and is_protected(path):
            raise PermissionError(errno.EACCES, "A replay may not change the real workspace", path)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _CHANGED and (event != "open" or arguments[2] & _WRITING):
            for position in _CHANGED[event]:
                check(arguments[position])
        elif event in _COMMANDS:
            command = arguments[_COMMANDS[event]]
            words = [as_text(word) or "" for word in (command if isinstance(command, (list, tuple)) else [command])]
            # The interpreter and its tools may live in the workspace.
            text = normcase(" ".join(words)).replace(normcase(scratch), "").replace(normcase(sys.prefix), "")
            # On a mapped drive, the workspace has a second name.
            drives = re.findall(r'(?<=")[a-z]:\\[^"]*|\b[a-z]:\\[^\s"&|<>]*', text) if sys.platform == "win32" else []
            if normcase(workspace) in text or any(map(is_protected, drives)):
                raise PermissionError(errno.EACCES, "A replay may not hand the real workspace to a command", workspace)

    sys.addaudithook(hook)


def _prefix(path: str) -> str:
    return normcase(os.path.join(os.path.realpath(path), ""))
