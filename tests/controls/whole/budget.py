"""Two ways to pay for attempts."""


class UpFront:
    """Reserves the worst case before the run, or refuses it, and reconciles once."""

    def __init__(self, plan, world):
        self.plan, self.world, self.budget = plan, world, plan.graph["budget"]
        self.reserved = self.used = 0

    def cost(self, turn):
        return self.plan.nodes[turn[0]]["cost"]

    def reserve(self, units):
        if self.reserved + units > self.budget:
            return False
        self.reserved += units
        self.world.reserve(units)
        return True

    def open(self):
        tries = {name: node["retries"] + 1 for name, node in self.plan.nodes.items()}
        return self.reserve(sum(self.cost(turn) * tries[turn[0]] for turn in self.plan.order))

    def pay(self, turn):
        self.used += self.cost(turn)
        return True

    def attempt_ended(self, turn):
        pass

    def close(self):
        self.world.reconcile(self.used, self.reserved - self.used)


class ByFanOut(UpFront):
    """Reserves a fan-out when it is reached and each retry alone, and reconciles as it goes."""

    def open(self):
        self.covered, self.prepaid, self.billed = set(), set(), 0
        return True

    def fan_out(self, turn):
        def key(name, lap):
            node = self.plan.nodes[name]
            return node["wait"] and not node["when"] and ({*node["depends_on"]}, node["phase"], lap)

        return {t for t in self.plan.order if key(*turn) and key(*t) == key(*turn)} | {turn}

    def pay(self, turn):
        if turn not in self.prepaid:
            turns = (self.fan_out(turn) - self.covered) | {turn}
            if not self.reserve(sum(map(self.cost, turns))):
                return False
            self.covered |= turns
            self.prepaid |= turns
        self.prepaid.remove(turn)
        return super().pay(turn)

    def attempt_ended(self, turn):
        self.billed += self.cost(turn)
        self.world.reconcile(self.cost(turn), 0)

    def close(self):
        self.world.reconcile(self.used - self.billed, 0)
        self.world.reconcile(0, self.reserved - self.used)


class Free(UpFront):
    """For a graph without a budget."""

    def open(self):
        return True

    def close(self):
        pass
