"""How hard a run tries: a preset, what overrides it, and the time that it may take."""

from enum import StrEnum
from math import inf
from time import monotonic
from typing import NamedTuple, Self

from joincheck.defaults import DEFAULT_ORDERS
from joincheck.errors import InputError, suggestion


class Preset(StrEnum):
    QUICK = "quick"
    DEFAULT = "default"
    THOROUGH = "thorough"


_PRESETS: dict[str, tuple[float, int]] = {
    # A multiple of the transport's usual number of cases, and the orders for each.
    Preset.QUICK: (0.2, 6),
    Preset.DEFAULT: (1, DEFAULT_ORDERS),
    Preset.THOROUGH: (10, 120),
}


class Effort(NamedTuple):
    cases: int | None
    multiple: float
    orders: int
    until: float
    """On the monotonic clock."""

    @classmethod
    def of(cls, preset: str, cases: int | None, orders: int | None, seconds: float | None) -> Self:
        if preset not in _PRESETS:
            raise InputError(f"there is no preset {preset!r}.{suggestion(preset, _PRESETS)}")
        multiple, usual_orders = _PRESETS[preset]
        orders = usual_orders if orders is None else orders
        seconds = inf if seconds is None else seconds
        if (cases or 0) < 0 or orders < 1 or not seconds > 0:
            raise InputError("cases must be at least 0, orders at least 1, and time above 0")
        return cls(cases, multiple, orders, monotonic() + seconds)

    def case_count(self, usual: int) -> int:
        return round(usual * self.multiple) if self.cases is None else self.cases
