# The generators of each library. pandas, SciPy and scikit-learn draw from NumPy's.
from __future__ import annotations

import functools
import os
import sys
from types import FrameType
from typing import Any

from .streams import Chance, Stream, intercept

# Temporary names must stay unpredictable, and a copy of a generator gets its state from the original.
_LEFT_TO_THE_SYSTEM = frozenset(("tempfile", "copy", "numpy.random._pickle"))
_TWISTER_WORDS = 624


class PythonStream(Stream):
    seed_survives_fork = False

    def __init__(self, chance: Chance, random: Any) -> None:
        self._seed, self._get, self._set = random.seed, random.getstate, random.setstate
        super().__init__(chance, "@random")
        self.watch([random], "seed", "getstate", "setstate")
        original = random.Random.seed

        @functools.wraps(original)
        def seed(generator: Any, a: Any = None, version: int = 2) -> None:
            if a is None:
                caller: Any = sys._getframe(1)
                a = _entropy(chance, caller.f_back if caller.f_globals is vars(random) else caller, 128)
            original(generator, a, version)

        random.Random.seed = seed

    def seed(self, bits: int) -> None:
        self._seed(bits)

    def get_state(self) -> Any:
        return self._get()

    def set_state(self, state: Any) -> None:
        self._set(state)


class NumpyStream(Stream):
    def __init__(self, chance: Chance, random: Any) -> None:
        self._seed, self._get, self._set = random.seed, random.get_state, random.set_state
        super().__init__(chance, "@numpy.random")
        self.watch([random, random.mtrand], "seed", "get_state", "set_state", "set_bit_generator")
        # Where `default_rng`, `RandomState` and `SeedSequence` get their entropy.
        random.bit_generator.randbits = lambda count: _entropy(chance, sys._getframe(1), count)

    def seed(self, bits: int) -> None:
        self._seed([bits >> shift & 0xFFFFFFFF for shift in (0, 32, 64, 96)])

    def get_state(self) -> Any:
        return self._get(legacy=False)

    def set_state(self, state: Any) -> None:
        self._set(state)

    def fingerprint(self) -> object:
        return _comparable(self.get_state())

    def was_seeded_unseen(self, before: Any, now: Any) -> bool:
        """As by `check_random_state(None).seed(1)`. A number fills the state by this rule, until the first draw."""
        state = self.get_state()["state"]
        if state.get("pos") != _TWISTER_WORDS:
            return False
        first, second = map(int, state["key"][:2])
        return second == (1812433253 * (first ^ first >> 30) + 1) & 0xFFFFFFFF


class TorchStream(Stream):
    def __init__(self, chance: Chance, torch: Any) -> None:
        self._generator = torch.default_generator
        super().__init__(chance, "@torch.random")
        self.watch([torch, torch.random], "manual_seed", "get_rng_state", "set_rng_state")
        intercept([torch, torch.random], "seed", self._on_system_seed)

    def seed(self, bits: int) -> None:
        self._generator.manual_seed(bits >> 65)

    def get_state(self) -> Any:
        return self._generator.get_state()

    def set_state(self, state: Any) -> None:
        self._generator.set_state(state)

    def fingerprint(self) -> object:
        return self._generator.initial_seed(), self.get_state().tolist()

    def was_seeded_unseen(self, before: Any, now: Any) -> bool:
        return bool(before[0] != now[0])

    def _on_system_seed(self, _original: object) -> int:
        self.seed_anew()
        return int(self._generator.initial_seed())


class PolarsStream(Stream):
    """Its state cannot be read, so the calls that may draw are watched. An expression draws when it is run."""

    def __init__(self, chance: Chance, polars: Any) -> None:
        self._polars = polars
        self._seed = polars.set_random_seed
        self._has_expressions = False
        super().__init__(chance, "@polars.random")
        self.watch([polars], "set_random_seed")
        for owner in (polars.DataFrame, polars.Series, polars.Expr, type(polars.first().list)):
            for name in ("sample", "shuffle", "rank"):
                intercept([owner], name, self._on_call)

    def seed(self, bits: int) -> None:
        self._seed(bits >> 64)

    def _on_call(self, original: Any, owner: object, /, *arguments: Any, **options: Any) -> Any:
        name = original.__name__
        given = options.get("seed", arguments[0] if arguments and name == "shuffle" else None)
        if given is None and (name != "rank" or "random" in (*arguments[:1], options.get("method"))):
            self.note_draw()
            if not self._has_expressions and not isinstance(owner, self._polars.DataFrame):
                self._has_expressions = True
                intercept([self._polars.LazyFrame], "collect", self._on_collect)
                intercept([self._polars], "collect_all", self._on_collect)
        return original(owner, *arguments, **options)

    def _on_collect(self, original: Any, /, *arguments: Any, **options: Any) -> Any:
        self.note_draw(certain=False)
        return original(*arguments, **options)


STREAMS = {"random": PythonStream, "numpy.random": NumpyStream, "torch": TorchStream, "polars": PolarsStream}


def _entropy(chance: Chance, caller: FrameType, count: int) -> int:
    """What a new generator starts from, in place of the system's bytes."""
    module, code = caller.f_globals.get("__name__"), caller.f_code
    if module in _LEFT_TO_THE_SYSTEM:
        return int.from_bytes(os.urandom(count // 8), "big")
    is_library_loading = code.co_name == "<module>" and "-packages" in code.co_filename
    # `RandomState(1)` asks for entropy too, and then drops it. The operand of a call is its number of arguments.
    may_be_seeded = "RandomState" in code.co_names and code.co_code[caller.f_lasti + 1] > 0
    chance.draws.unseeded |= not (is_library_loading or may_be_seeded)
    return chance.bits(chance.numbered(f"{module}.{'' if code.co_name.startswith('<') else code.co_name}"), count)


def _comparable(state: Any) -> object:
    if isinstance(state, dict):
        return [_comparable(part) for part in state.values()]
    return state.tobytes() if hasattr(state, "tobytes") else state
