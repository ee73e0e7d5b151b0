# These cells drew random numbers without a seed. Each call of `seed` brings back those of the statement after it.
from __future__ import annotations

from typing import Any

from .cells import after_cell

_kernel_names: dict[str, Any] = {"__name__": "chance"}
chance: Any = None


def use_chance(source: str) -> None:
    global chance
    exec(source, _kernel_names)
    chance = _kernel_names["start"](lambda: source)
    after_cell.append(chance.take_draws)


def seed(of_cell: str, line: int) -> None:
    """A seed that the code has set wins."""
    chance.begin(of_cell, line)
