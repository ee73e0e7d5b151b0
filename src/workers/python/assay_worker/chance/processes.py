# Each process that a statement starts gets streams of its own. So does each task that it hands to a pool, since which
# of the pool's processes takes a task is a matter of timing.
from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..import_hooks import watch
from .libraries import STREAMS
from .streams import FRESH, Chance, Stream, intercept

_START_THERE = "exec(source, names); names['start'](lambda source=source: source, sign).begin(seed)"
# A process that was not started from here, such as a cluster's, runs the function as it is.
_TASK_THERE = "getattr(__import__('sys'), '_assay_task', lambda function, seed: function)(function, seed)"


def start(source: Callable[[], str], sign: str | None = None) -> Chance:
    """`source` gives the text that defines this function, for a spawned process.

    `sign` is the folder that a process makes to tell the kernel that it has drawn unseeded numbers.
    """
    chance = Chance()
    processes = _Processes(chance, source, sign)
    watch(
        {
            **{name: functools.partial(processes.add_stream, kind) for name, kind in STREAMS.items()},
            "multiprocessing.process": processes.adapt_process,
            "multiprocessing.spawn": processes.adapt_spawn,
            "multiprocessing.pool": processes.adapt_pool,
            "concurrent.futures.process": processes.adapt_executor,
            "joblib.externals.loky.backend.spawn": processes.adapt_spawn,
            "joblib.parallel": processes.adapt_joblib,
        }
    )
    return chance


class _Processes:
    def __init__(self, chance: Chance, source: Callable[[], str], sign: str | None) -> None:
        self._chance = chance
        self._source = source
        self._sign = sign
        self._seed_of_fork = ""
        vars(sys)["_assay_task"] = lambda function, seed: functools.partial(self._run_task, function, seed)
        if sys.platform != "win32":
            os.register_at_fork(before=self._before_fork)
            self._follow_forks()

    def add_stream(self, kind: Callable[[Chance, Any], Stream], module: Any) -> None:
        if not kind(self._chance, module).seed_survives_fork:
            # Again, so as to come after the library's own handler.
            self._follow_forks()

    def adapt_process(self, process: Any) -> None:
        intercept([process.BaseProcess], "run", self._run_and_tell)

    def adapt_spawn(self, spawn: Any) -> None:
        def prepare(original: Any, /, *arguments: Any, **options: Any) -> Any:
            seed, names = self._chance.branch("spawn"), {"__name__": "chance"}
            given = {"source": self._source(), "seed": seed, "sign": self._sign, "names": names}
            # First, since unpickling the rest can run the user's code.
            return {"assay_chance": _Call(exec, _START_THERE, given), **original(*arguments, **options)}

        intercept([spawn], "get_preparation_data", prepare)

    def adapt_pool(self, pool: Any) -> None:
        def apply(original: Any, owner: object, /, func: Any, *others: Any, **options: Any) -> Any:
            return original(owner, _Task(func, self._chance.branch("apply")), *others, **options)

        def generate(original: Any, /, *arguments: Any) -> Any:
            seed = self._chance.branch("map")
            tasks = original(*arguments)
            return ((job, at, _Task(function, f"{seed} {at}"), *rest) for job, at, function, *rest in tasks)

        intercept([pool.Pool], "apply_async", apply)
        # Every kind of `map` passes through here, once its items are in chunks.
        intercept([pool.Pool], "_guarded_task_generation", generate)

    def adapt_executor(self, process: Any) -> None:
        def submit(original: Any, owner: object, function: Any, /, *arguments: Any, **options: Any) -> Any:
            return original(owner, _Task(function, self._chance.branch("submit")), *arguments, **options)

        intercept([process.ProcessPoolExecutor], "submit", submit)

    def adapt_joblib(self, parallel: Any) -> None:
        def call(original: Any, owner: Any, /, iterable: Iterable[Any]) -> Any:
            if getattr(owner, "n_jobs", None) == 1:
                return original(owner, iterable)
            tasks = _joblib_tasks(iterable, self._chance.branch("joblib"))
            return original(owner, list(tasks) if hasattr(iterable, "__len__") else tasks)

        intercept([parallel.Parallel], "__call__", call)

    def _follow_forks(self) -> None:
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._enter_fork)

    def _before_fork(self) -> None:
        self._seed_of_fork = self._chance.branch("fork")
        self._chance.draws.uses.update(stream.name for stream in self._chance.streams if stream.seed_survives_fork)

    def _enter_fork(self) -> None:
        for stream in self._chance.streams:
            if not stream.seed_survives_fork:
                stream.mode = FRESH
        self._chance.begin(self._seed_of_fork)

    def _run_task(self, function: Any, seed: str, /, *arguments: Any, **options: Any) -> Any:
        self._chance.begin(seed)
        return self._run_and_tell(function, *arguments, **options)

    def _run_and_tell(self, function: Any, /, *arguments: Any, **options: Any) -> Any:
        result = function(*arguments, **options)
        if self._sign and self._chance.take_draws().unseeded:
            with contextlib.suppress(OSError):
                os.mkdir(self._sign)
        return result


class _Call:
    """Unpickling it makes the call."""

    def __init__(self, function: Any, *arguments: Any) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class _Task:
    """In this process it is just the function. Sent to another, it first starts streams there."""

    def __init__(self, function: Any, seed: str) -> None:
        self._function = function
        self._seed = seed

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        return self._function(*arguments, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return eval, (_TASK_THERE, {"function": self._function, "seed": self._seed})


def _joblib_tasks(calls: Iterable[Any], seed: str) -> Iterator[Any]:
    """One for each call, since joblib sizes its batches by the clock."""
    for at, (function, arguments, options) in enumerate(calls):
        yield _Task(function, f"{seed} {at}"), arguments, options
