"""Reloads the user's own modules when their files change between cells."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import time
from types import ModuleType

from .. import FOLDER, import_hooks
from ..session import Session

Signature = tuple[int, int, int]

MAX_MODULES = 500


class LocalModules:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._installed = (os.path.dirname(os.__file__) + os.sep, FOLDER + os.sep)
        self._files: dict[str, tuple[str, Signature | None]] = {}

    def record_imports(self) -> None:
        """Notes the files of the modules imported since the last call."""
        while import_hooks.started:
            name, started_ns = import_hooks.started.popitem()
            module = sys.modules.get(name)
            # Not `getattr`, which would make a lazy module load.
            path = (
                object.__getattribute__(module, "__dict__").get("__file__") if isinstance(module, ModuleType) else None
            )
            if self._is_local(path) and (name in self._files or len(self._files) < MAX_MODULES):
                signature = _signature(str(path))
                edited_since = signature is not None and started_ns < signature[0] <= time.time_ns()
                self._files[name] = (str(path), None if edited_since else signature)

    def reload_changed(self) -> list[str]:
        """Returns a note for each module that had changed."""
        notes = []
        for name, (path, known) in list(self._files.items()):
            signature = _signature(path)
            if name not in sys.modules or signature is None:
                del self._files[name]
            elif signature != known:
                self._files[name] = (path, signature)
                notes.append(self._reload(sys.modules[name], path))
                import_hooks.started.pop(name, None)
        return notes

    def _reload(self, module: ModuleType, path: str) -> str:
        shown = path.removeprefix(self._session.workspace + os.sep)
        old = {name: value for name, value in vars(module).items() if _is_defined_in(module, value)}
        try:
            _remove_bytecode(path)
            importlib.reload(module)
        except (Exception, SystemExit) as error:
            self._session.outdated_modules.add(module.__name__)
            return f"{shown} changed but could not be reloaded, so the loaded module is out of date: {error!r}"
        self._session.outdated_modules.discard(module.__name__)
        new = {id(value): vars(module).get(name, value) for name, value in old.items()}
        others = [vars(sys.modules[name]) for name in self._files if name in sys.modules]
        for namespace in (self._session.namespace, *others):
            namespace.update({name: new[id(value)] for name, value in namespace.copy().items() if id(value) in new})
        return (
            f"{shown} changed and was reloaded, with the functions and classes imported from it. "
            "Objects made earlier, and constants copied by `from ... import`, are out of date until made again."
        )

    def _is_local(self, path: object) -> bool:
        if not isinstance(path, str) or path.startswith(self._installed) or not path.endswith(".py"):
            return False
        return "site-packages" not in path and "dist-packages" not in path


def _is_defined_in(module: ModuleType, value: object) -> bool:
    return callable(value) and getattr(value, "__module__", None) == module.__name__


def _remove_bytecode(path: str) -> None:
    """Python trusts it if the size and the second are the same, which a quick edit can leave them."""
    from importlib.util import cache_from_source

    with contextlib.suppress(OSError):
        os.remove(cache_from_source(path))


def _signature(path: str) -> Signature | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
