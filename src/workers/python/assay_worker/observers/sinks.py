"""Variables that are filled by code which does not name them: through a logging handler, or as `sys.stdout`."""

from __future__ import annotations

import io
import sys

from .effects import Effects
from .variables import VariableFlow

_OUTPUT = "@stdout"
_INSTALLERS = frozenset(("addHandler", "basicConfig", "dictConfig", "setStream"))


class Sinks:
    def __init__(self, flow: VariableFlow) -> None:
        self._flow = flow
        # For each variable that holds a stream in memory, its position. Any write moves that.
        self._positions: dict[str, int] = {}
        # The variables that went into a logging handler.
        self._logs: set[str] = set()
        self._was_diverted = False

    def follow(self, effects: Effects) -> None:
        self._follow_buffers(effects)
        self._follow_output(effects)
        self._follow_logs(effects)

    def may_reach_file(self, effects: Effects) -> bool:
        return "logging" in effects.packages or (self._was_diverted and "print" in effects.called)

    def _follow_buffers(self, effects: Effects) -> None:
        for name in self._positions.keys() | effects.defines | effects.changes:
            before, stream = self._positions.pop(name, None), self._flow.namespace.get(name)
            if (type(stream) is io.StringIO or type(stream) is io.BytesIO) and not stream.closed:
                self._positions[name] = stream.tell()
                if before != self._positions[name] and name not in effects.defines:
                    effects.changes.add(name)

    def _follow_output(self, effects: Effects) -> None:
        """A file gets what was printed to it only when it is closed, by a later statement."""
        pairs = ((sys.stdout, sys.__stdout__), (sys.stderr, sys.__stderr__))
        diverted = {id(stream) for stream, own in pairs if stream is not own and stream is not None}
        if self._was_diverted and "sys" in effects.packages:
            effects.uses.add(_OUTPUT)
        if diverted and not self._was_diverted:
            effects.defines.add(_OUTPUT)
        elif diverted and effects.called:
            holders = {name for name, value in self._flow.namespace.copy().items() if id(value) in diverted}
            effects.changes |= {_OUTPUT, *holders} - effects.defines
        self._was_diverted = bool(diverted)

    def _follow_logs(self, effects: Effects) -> None:
        self._logs -= effects.defines
        if "logging" not in effects.packages:
            return
        effects.changes |= self._logs
        if not _INSTALLERS.isdisjoint(effects.called):
            given = (name for name in effects.uses if name in self._flow.namespace)
            self._logs.update(name for name in given if self._flow.kind(name)[0] in ("object", "container", "stream"))
