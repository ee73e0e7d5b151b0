"""The worker's own threads."""

import _thread
from collections.abc import Callable


def start_hidden_thread(work: Callable[..., object], *arguments: object) -> None:
    """`threading` would list it, and a cell that waits for every other thread to end would wait for ever."""
    _thread.start_new_thread(work, arguments)
