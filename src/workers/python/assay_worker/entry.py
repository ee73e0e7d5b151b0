"""What a process of the kernel does, by the role that it was started in."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def main(role: str = "supervisor", *arguments: str) -> None:
    with _standard_library_first():
        from .supervisor import relay, system
    if role == "worker":
        _serve(*(system.inherited_descriptor(int(argument)) for argument in arguments))
    elif sys.platform == "linux" and role == "template":
        with _standard_library_first():
            # With what every kernel that is given variables goes on to import.
            from . import worker  # noqa: F401
            from .observers import provenance  # noqa: F401
            from .services import sharing  # noqa: F401
            from .supervisor import template
        template.serve_forks(int(arguments[0]), arguments[1:], _serve)
    else:
        relay.supervise(_serve, *arguments)


def _serve(inbox: int, outbox: int) -> None:
    # After the fork, so that the supervisor holds no copy of it.
    with _standard_library_first():
        from .worker import Worker
    Worker(inbox, outbox).run()


@contextmanager
def _standard_library_first() -> Iterator[None]:
    """Ahead of PYTHONPATH, which often names a workspace with a `signal.py` of its own."""
    path, library = sys.path[:], os.path.dirname(os.__file__)
    first = path.index(library) if library in path else 0
    sys.path[:] = path[first:] + path[:first]
    try:
        yield
    finally:
        sys.path[:] = path
