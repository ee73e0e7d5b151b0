# Each top-level statement starts streams of its own, from its place: the cell's seed and its line. Whatever ran before
# it, or did not, it then draws the same. A stream that the code has seeded, or whose state it has asked for, is left
# to run on as in plain Python.
from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any

# How a stream goes on: anew at each statement, from a state that the code has seen, or from the code's own seed.
FRESH, KEPT, SEEDED = "fresh", "kept", "seeded"


class Draws:
    """What one statement did with chance."""

    def __init__(self) -> None:
        # It would not do the same again without its place.
        self.needs_place = False
        # It drew numbers that the code had not seeded.
        self.unseeded = False
        # It handed work to another process.
        self.branched = False
        # It set a seed that shows only in the state that it left.
        self.seeded_unseen = False
        # By their names in the graph: the streams that it relied on, moved on, and started anew.
        self.uses: set[str] = set()
        self.changes: set[str] = set()
        self.defines: set[str] = set()


class Chance:
    def __init__(self) -> None:
        self.draws = Draws()
        self.streams: list[Stream] = []
        # Until a cell runs, nothing is repeatable.
        self.seed, self.line = os.urandom(8).hex(), 0
        self._counts: dict[str, int] = {}

    def begin(self, seed: str, line: int = 0) -> None:
        """Before a statement, or a task in another process."""
        for stream in self.streams:
            stream.look()
        self.seed, self.line, self._counts, self.draws = seed, line, {}, Draws()
        for stream in self.streams:
            if stream.mode == FRESH:
                stream.restart()

    def take_draws(self) -> Draws:
        for stream in self.streams:
            stream.look()
        draws, self.draws = self.draws, Draws()
        return draws

    def get_state(self) -> dict[Stream, tuple[str, Any]]:
        """For an export, in which several kernels take turns. The place goes with the key None."""
        state: Any = {stream: (stream.mode, stream.get_state()) for stream in self.streams}
        return {**state, None: (self.seed, self.line, self._counts)}

    def set_state(self, state: Any) -> None:
        """With an empty one, the streams are those of a new kernel."""
        self.seed, self.line, self._counts = state.get(None, (os.urandom(8).hex(), 0, {}))
        for stream in self.streams:
            stream.resume(*state.get(stream, (FRESH, None)))

    def bits(self, purpose: str, count: int = 128) -> int:
        import random

        return random.Random(f"{self.seed} {self.line} {purpose}").getrandbits(count)

    def numbered(self, purpose: str) -> str:
        """Each purpose is counted apart, so that what a library does only once shifts nothing else."""
        self.draws.needs_place = True
        number = self._counts[purpose] = self._counts.get(purpose, 0) + 1
        return f"{purpose} {number}"

    def branch(self, purpose: str) -> str:
        """The seed of work that is handed to another process."""
        self.draws.branched = True
        return f"{self.seed} {self.line} {self.numbered(purpose)}"


class Stream:
    """The global generator of one library."""

    # A fork shares a stream that the code has seeded, as in plain Python.
    seed_survives_fork = True

    def __init__(self, chance: Chance, name: str) -> None:
        self.name = name
        self.mode = FRESH
        # The mode that comes back with a state: the one in which the code last asked for it.
        self._mode_of_saved = SEEDED
        self._chance = chance
        self._seen: object = None
        chance.streams.append(self)
        self.restart()

    def seed(self, bits: int) -> None:
        raise NotImplementedError

    def get_state(self) -> Any:
        """None where it cannot be read."""

    def set_state(self, state: Any) -> None:
        raise NotImplementedError

    def fingerprint(self) -> object:
        return self.get_state()

    def was_seeded_unseen(self, before: Any, now: Any) -> bool:
        """From two fingerprints. The generator's own methods are compiled code, which cannot be watched."""
        return False

    def restart(self, purpose: str = "") -> None:
        self.seed(self._chance.bits(purpose or self.name))
        self.mode, self._seen = FRESH, self.fingerprint()

    def resume(self, mode: str, state: Any) -> None:
        if state is None:
            self.restart()
        else:
            self.set_state(state)
        self.mode, self._seen = mode, self.fingerprint()

    def look(self) -> None:
        """Asking the generator is exact, where reading the code would miss a draw inside a library."""
        before, self._seen = self._seen, self.fingerprint()
        if before == self._seen:
            return
        if self.mode == FRESH and self.was_seeded_unseen(before, self._seen):
            # It may have drawn first.
            self._chance.draws.needs_place = self._chance.draws.seeded_unseen = True
            self.mode = SEEDED
        self.note_draw()

    def note_draw(self, *, certain: bool = True) -> None:
        draws = self._chance.draws
        draws.needs_place |= self.mode == FRESH
        draws.unseeded |= certain and self.mode != SEEDED
        if self.name not in draws.defines:
            draws.uses.add(self.name)
            if self.mode != FRESH:
                draws.changes.add(self.name)

    def seed_anew(self) -> None:
        """For code that asks for a seed from the system."""
        self._replace(FRESH, lambda: self.restart(self._chance.numbered(self.name)))

    def watch(self, modules: list[Any], seeder: str, getter: str = "", *setters: str) -> None:
        """Takes the names of the functions that seed it, that give its state, and that set it."""
        intercept(modules, seeder, self._on_seed)
        intercept(modules, getter, self._on_get)
        for name in setters:
            intercept(modules, name, self._on_set)

    def _on_seed(self, original: Any, /, *arguments: Any, **options: Any) -> Any:
        if (arguments[0] if arguments else options.get("seed", options.get("a"))) is None:
            return self.seed_anew()
        return self._replace(SEEDED, lambda: original(*arguments, **options))

    def _on_get(self, original: Any, /, *arguments: Any, **options: Any) -> Any:
        self.look()
        self.note_draw(certain=False)
        if self.mode == FRESH:
            self.mode = KEPT
            self._chance.draws.changes.add(self.name)
        self._mode_of_saved = self.mode
        return original(*arguments, **options)

    def _on_set(self, original: Any, /, *arguments: Any, **options: Any) -> Any:
        return self._replace(self._mode_of_saved, lambda: original(*arguments, **options))

    def _replace(self, mode: str, work: Callable[[], Any]) -> Any:
        draws = self._chance.draws
        # A loop that seeds each of its turns has nothing more to tell, and is not slowed down.
        if mode == self.mode == SEEDED and self.name in draws.defines:
            return work()
        self.look()
        result = work()
        self.mode, self._seen = mode, self.fingerprint()
        draws.defines.add(self.name)
        draws.changes.discard(self.name)
        return result


def intercept(owners: list[Any], name: str, handler: Callable[..., Any]) -> None:
    """Calls of the function, if this version has it, go to the handler, which gets the original first."""
    original = getattr(owners[0], name, None)
    if original is None:
        return

    @functools.wraps(original)
    def function(*arguments: Any, **options: Any) -> Any:
        return handler(original, *arguments, **options)

    if not isinstance(owners[0], type):
        # Where pickle will look for it. The original is a method of a hidden generator.
        function.__module__, function.__qualname__ = owners[0].__name__, name
    for owner in owners:
        setattr(owner, name, function)
