"""Runs cells that use `await` at the top level. One loop serves them all, so tasks and clients last between cells."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from typing import Any

_loop = asyncio.new_event_loop()


def run_to_end(coroutine: Coroutine[Any, Any, object]) -> object:
    global _loop
    if _loop.is_closed():
        _loop = asyncio.new_event_loop()
    asyncio.set_event_loop(_loop)
    task = _loop.create_task(_outcome(coroutine))
    try:
        value, error = _loop.run_until_complete(task)
    except KeyboardInterrupt:
        # It arrived while the cell was suspended. Left as it is, the cell would go on during the next one.
        task.cancel()
        cancellation = _loop.run_until_complete(asyncio.gather(task, return_exceptions=True))[0]
        error = cancellation[1] if isinstance(cancellation, tuple) else None
        raise KeyboardInterrupt().with_traceback(error.__traceback__ if error else None) from None
    if error is not None:
        raise error
    return value


async def _outcome(coroutine: Coroutine[Any, Any, object]) -> tuple[object, BaseException | None]:
    try:
        return await coroutine, None
    except BaseException as error:
        return None, error
