"""How hard a run tries: a preset, what overrides it, and the time that it may take."""

from collections.abc import Callable
from enum import StrEnum
from math import inf
from time import time
from typing import NamedTuple, Self

from joincheck.defaults import DEFAULT_ORDERS, FEW_ORDERS
from joincheck.errors import InputError, suggestion

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""


class Preset(StrEnum):
    QUICK = "quick"
    DEFAULT = "default"
    THOROUGH = "thorough"


_PRESETS: dict[str, tuple[float, int | None]] = {
    # A multiple of the transport's usual number of cases, and the orders for each.
    Preset.QUICK: (0.2, FEW_ORDERS),
    Preset.DEFAULT: (1, None),
    Preset.THOROUGH: (10, 120),
}


class Effort(NamedTuple):
    cases: int | None
    multiple: float
    orders: int | None
    started: float
    """On the wall clock, which other machines share."""
    seconds: float

    @classmethod
    def of(cls, preset: str, cases: int | None, orders: int | None, seconds: float | None) -> Self:
        if preset not in _PRESETS:
            raise InputError(f"there is no preset {preset!r}.{suggestion(preset, _PRESETS)}")
        multiple, usual_orders = _PRESETS[preset]
        orders = usual_orders if orders is None else orders
        seconds = inf if seconds is None else seconds
        if (cases or 0) < 0 or (orders is not None and orders < 1) or not seconds > 0:
            raise InputError("cases must be at least 0, orders at least 1, and time above 0")
        return cls(cases, multiple, orders, time(), seconds)

    @property
    def until(self) -> float:
        return self.started + self.seconds

    def is_spent(self, share: float = 1) -> bool:
        return time() >= self.started + share * self.seconds

    def order_count(self, is_slow: bool) -> int:
        return self.orders or (FEW_ORDERS if is_slow else DEFAULT_ORDERS)

    def case_count(self, usual: int) -> int:
        return round(usual * self.multiple) if self.cases is None else self.cases
