"""What the statements of a cell did with chance."""

from __future__ import annotations

import os

from ..chance import sign_in
from ..chance.streams import FRESH
from ..session import Session
from .effects import Effects
from .libraries import SAMPLERS


class CellDraws:
    def __init__(self, session: Session) -> None:
        self._chance = session.chance
        self._sign = sign_in(session.scratch)
        self._has_branched = self._follows_unseen_seed = False
        # Where the statements begin that need the cell's seed.
        self._lines: set[int] = set()
        self._unseeded = False

    @property
    def streams(self) -> set[str]:
        return {stream.name for stream in self._chance.streams}

    def start(self) -> None:
        self._lines, self._unseeded = set(), False

    def add_to(self, effects: Effects) -> None:
        """After each statement."""
        draws = self._chance.take_draws()
        effects.uses |= draws.uses
        effects.changes |= draws.changes
        effects.defines |= draws.defines
        if effects.branches and not draws.uses and not SAMPLERS.isdisjoint(effects.called):
            # On other data it may draw, and so move on a stream that the code has seeded.
            effects.changes |= {stream.name for stream in self._chance.streams if stream.mode != FRESH} - draws.defines
        self._unseeded |= draws.unseeded
        self._has_branched |= draws.branched
        if self._has_branched and os.path.isdir(self._sign):
            os.rmdir(self._sign)
            self._unseeded = True
        # An export notices such a seed only if it looks at the generator before the next draw.
        if draws.needs_place or self._follows_unseen_seed:
            self._lines.add(self._chance.line)
        self._follows_unseen_seed = draws.seeded_unseen

    def to_json(self) -> dict[str, object]:
        chance = {"seed": self._chance.seed, "lines": sorted(self._lines), "unseeded": self._unseeded}
        return {"chance": chance} if self._lines or self._unseeded else {}
