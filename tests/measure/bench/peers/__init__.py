"""The other schedule explorers, each with the set-ups that were tried and those that won."""

from measure.bench.peers import detangle, hypothesis, simloom, simloop

SETUPS = [*detangle.SETUPS, *simloom.SETUPS, *simloop.SETUPS, *hypothesis.SETUPS]


def setups(target, effort):
    """Each peer's best for this target, or all of them."""
    return [each for each in SETUPS if effort.every_setup or target in each.best]
