"""Faulty executors, each the reference with one mistake, and named for it."""

from importlib import import_module

from joincheck_mutants.named.base import Mutant

_MODULES = (
    *("admitting", "scheduling", "attempting", "feeding", "conflicting", "merging", "releasing"),
    *("stopping", "refusing", "bounding", "spending", "interrupting", "repeating", "accounting"),
    *("composing", "routing", "shortcutting", "mapping", "nesting", "racing", "handling"),
    *("streaming", "pausing", "reusing", "tracking"),
)

NAMED: list[type[Mutant]] = [
    each
    for module in _MODULES
    for each in vars(import_module(f"{__name__}.{module}")).values()
    if isinstance(each, type) and "breaks" in vars(each)
]
