"""One loop over one queue. Steps, timers and callers only post to it."""

import asyncio
import copy
from collections import Counter, namedtuple
from functools import partial

from controls.whole import admission
from controls.whole.budget import ByFanOut, Free
from controls.whole.plan import Plan, filled
from controls.whole.progress import Progress
from controls.whole.receipt import papers
from controls.whole.timing import Alarm, Hold

Lease = namedtuple("Lease", "turn task alarm")
DECISIONS = {  # by reason, the weightiest first
    "cancelled": "cancelled",
    **dict.fromkeys(["required-failed", "deadline", "budget", "revoked"], "blocked"),
    "required-held": "held",
    "conflict": "conflict",
    "postcondition": "invalid",
    "all-required-joined": "released",
}


class Coordinator:
    features = {
        *("nested_paths", "projection", "reducers", "postconditions", "optional", "detached"),
        *("timeouts", "retries", "max_parallel", "admission", "schema", "registry", "receipt"),
        *("phases", "hold", "deadline", "budget", "cancel", "authority", "redelivery", "restart"),
        *("joins", "declared_reducers", "groups", "deletes", "conditions", "loops", "branches"),
        "unwired",
    }
    profile = "fail_closed"

    supersteps = False  # run, commit and save one depth at a time
    patient = False  # after a failure, go on with what is not below it
    in_flight = "cancel"  # on a stop: "cancel" and return, cancel and "drain", or "await"
    refuses = "realised"  # a conflict: "early", when "realised", or at the next "boundary"
    unwired = "late"  # or "early"
    batches = False  # take everything that is queued before acting on any of it
    wary = False  # ask for authority before a release, and give up a retry that cannot fit
    stays = False  # do not return until a hold has closed
    poll = None  # seconds between looks at the deadline and at a hold's expiry
    backoff = 0.02
    ledger_type, progress_type, plan_type, hold_type = ByFanOut, Progress, Plan, Hold

    def __init__(self, graph):
        self.errors = admission.errors(graph, self.features)
        if not self.errors:
            self.graph = filled(graph)
            self.plan = self.plan_type(self.graph)
        self.merges = self.profile == "declaration_order"
        self.leases, self.calls, self.tries = {}, Counter(), Counter()
        self.begun, self.resting, self.dropped, self.reasons = set(), set(), set(), set()
        self.level, self.over, self.deadline, self.tasks = -1, False, None, []

    async def run(self, request, world):
        if self.errors:
            return {"decision": "invalid", "errors": self.errors}
        self.world, self.queue, self.committed = world, asyncio.Queue(), request
        self.progress = self.progress_type(self.plan, request)
        self.gated = bool(self.plan.checks)
        self.ledger = (Free if self.graph["budget"] is None else self.ledger_type)(self.plan, world)
        self.listen()
        self.restore()
        self.refuse_early()
        while await self.advance():
            await self.take()
        await self.wind_down()
        return await self.conclude()

    # What comes in

    def listen(self):
        if "cancel" in self.features:
            self.world.on_cancel(lambda: self.post(self.reasons.add, "cancelled"))
        if "redelivery" in self.features:
            self.world.on_redelivery(self.deliver)
        if self.graph["deadline_ms"]:
            late = partial(self.post, self.reasons.add, "deadline")
            self.deadline = Alarm(self.graph["deadline_ms"], late, self.poll)

    def post(self, handler, *arguments):
        if not self.over:
            self.queue.put_nowait((handler, arguments))

    async def take(self):
        events = [await self.queue.get()]
        while self.batches and not self.queue.empty():
            events.append(self.queue.get_nowait())
        if self.deadline and self.deadline.left() <= 0:
            self.reasons.add("deadline")
        for handler, arguments in events:
            handler(*arguments)

    def deliver(self, completion):
        """The one way in for answers, first or repeated. Failures have no writes."""
        if self.over:
            self.discard(completion)
        else:
            self.post(self.accept, completion)

    def accept(self, completion):
        lease = self.leases.pop((completion["node"], completion["attempt"]), None)
        if lease:
            self.end_attempt(lease, completion["writes"])
        else:
            self.discard(completion)

    def discard(self, completion):
        if "receipt" in self.features and completion["writes"] is not None:
            self.world.record_late(completion["node"])

    def expire(self, token):
        if lease := self.leases.pop(token, None):
            if self.in_flight != "await":
                lease.task.cancel()
            self.end_attempt(lease, None)

    def end_attempt(self, lease, writes):
        turn, node = lease.turn, self.plan.nodes[lease.turn[0]]
        if lease.alarm:
            lease.alarm.cancel()
        self.ledger.attempt_ended(turn)
        if writes is not None:
            self.settle(turn, "succeeded", writes)
        elif self.tries[turn] > node["retries"]:
            self.settle(turn, "failed")
        else:
            pause = min(self.backoff * 2 ** (self.tries[turn] - 1), 5)
            if self.wary and node["wait"] and self.deadline and pause >= self.deadline.left():
                self.reasons.add("deadline")
            self.resting.add(turn)
            Alarm(pause * 1000, lambda: self.post(self.resting.remove, turn))

    def settle(self, turn, disposition, writes=None):
        self.progress.settle(turn, disposition, writes)
        if not self.supersteps:
            self.save()

    # What outlives a crash

    def save(self):
        if self.graph["durable"]:
            ended, outputs = self.progress.ended, self.progress.outputs
            self.world.save("ended", [[*turn, ended[turn], outputs.get(turn)] for turn in ended])

    def restore(self):
        if self.graph["durable"] and "ended" in self.world.saved:
            for name, lap, disposition, writes in self.world.saved["ended"]:
                self.progress.settle((name, lap), disposition, writes)
            self.dropped = set(self.plan.order) - set(self.plan.waited)
        else:
            self.save()

    # What to do next

    def refuse_early(self):
        missing = [turn for turn in self.plan.order if not self.plan.nodes[turn[0]]["wired"]]
        if self.refuses == "early" and self.plan.conflicts and not self.merges:
            self.reasons.add("conflict")
        if self.unwired == "early" and missing:
            self.reasons.add("postcondition")
        if not self.ledger.open():
            self.reasons.add("budget")

    def review(self, boundary=False):
        progress = self.progress
        refusing = not self.merges and (boundary or self.refuses != "boundary")
        found = {
            "required-failed": progress.failures("block"),
            "required-held": progress.failures("hold"),
            "conflict": refusing and progress.realised(),
            "postcondition": progress.broken(),
        }
        self.reasons.update(reason for reason, fact in found.items() if fact)

    def halted(self):
        bears = self.patient or self.by_branch()
        return bool(self.reasons.difference(["required-failed", "required-held"] if bears else []))

    def by_branch(self):
        return self.merges and self.graph["branches"]

    def matters(self, turn):
        """Whether the run waits for this turn. Haste ignores what comes after a failure."""
        earlier = [] if self.patient else self.plan.order[: self.plan.order.index(turn)]
        stopped = any(t in self.progress.ended and not self.progress.passed(t) for t in earlier)
        return turn in self.plan.waited and not stopped

    def seen(self, turn):
        if self.supersteps and not self.graph["branches"]:
            return {t for t in self.plan.waited if self.plan.depth[t] < self.plan.depth[turn]}
        return self.plan.above[turn]

    def reached(self):
        return [
            turn
            for turn in self.progress.open()
            if self.progress.ready(turn)
            and not (self.supersteps and self.plan.depth[turn] > self.level)
            and not (self.gated and self.plan.nodes[turn[0]]["phase"] == "output")
        ]

    def settle_one_without_a_call(self):
        for turn in self.reached():
            if turn not in self.begun and self.progress.skips(turn, self.seen(turn)):
                self.settle(turn, "skipped")
                return True
            if not self.plan.nodes[turn[0]]["wired"] and self.unwired == "late":
                self.settle(turn, "failed")
                return True
        return self.progress.turn_laps()

    def next_superstep(self):
        if not self.supersteps or (self.halted() if self.by_branch() else self.reasons):
            return False
        turns = (turn for turn in self.progress.open() if self.progress.ready(turn))
        depths = [self.plan.depth[turn] for turn in turns if self.matters(turn)]
        level = min(depths, default=len(self.plan.order))
        if level <= self.level:
            return False
        self.level = level
        self.save()
        return True

    def commit(self):
        """Publishes the supersteps so far, unless a conflict or an open fork is among them."""
        done = {turn for turn in self.plan.order if self.plan.depth[turn] < self.level}
        forked = any(not done <= self.plan.above[t] for t in self.plan.order if t not in done)
        clash = self.progress.realised() and not self.merges
        if not self.reasons and not clash and not (self.graph["branches"] and forked):
            self.committed = self.progress.compose(done)

    def input_is_due(self):
        return self.gated and all((name, 1) in self.progress.ended for name in self.plan.checks)

    async def open_input(self):
        self.review(boundary=True)
        if not self.reasons and self.authorized():
            state = self.progress.compose({(name, 1) for name in self.plan.checks})
            await self.world.release(state, boundary="input")
            self.gated = False

    async def advance(self):
        """Does all that can be done now. Tells whether there is something to wait for."""
        while True:
            while self.settle_one_without_a_call():
                pass
            self.review()
            if self.input_is_due() and not self.reasons:
                await self.open_input()
            elif not self.next_superstep():
                break
        self.dispatch()
        await asyncio.sleep(0)  # every new lease has now made its call
        if not self.halted():
            return any(map(self.matters, [*self.resting, *(lease.turn for lease in self.busy())]))
        return self.in_flight == "await" and self.busy() and "deadline" not in self.reasons

    def busy(self):
        return [lease for lease in self.leases.values() if lease.turn in self.plan.waited]

    def allowed(self):
        return not self.graph["policy"] or self.world.authorize(self.graph["policy"])["allowed"]

    def authorized(self):
        if not (allowed := self.allowed()):
            self.reasons.add("revoked")
        return allowed

    def dispatch(self):
        taken = self.resting | self.dropped | {lease.turn for lease in self.leases.values()}
        limit = self.graph["max_parallel"] or len(self.plan.order)
        for turn in self.reached():
            if turn in taken or self.halted():
                continue
            if turn not in self.plan.waited:
                if self.allowed() and self.ledger.pay(turn):
                    self.launch(turn)
                else:
                    self.dropped.add(turn)
            elif self.matters(turn) and len(self.busy()) < limit and self.authorized():
                if not self.ledger.pay(turn):
                    self.reasons.add("budget")
                    continue
                if self.supersteps:
                    self.commit()
                self.launch(turn)

    def launch(self, turn):
        name, timeout = turn[0], self.plan.nodes[turn[0]]["timeout_ms"]
        self.begun.add(turn)
        self.tries[turn] += 1
        self.calls[name] += 1
        token = name, self.calls[name]
        task = asyncio.create_task(self.work(*token, self.progress.inputs(turn, self.seen(turn))))
        alarm = timeout and Alarm(timeout, lambda: self.post(self.expire, token))
        self.tasks.append(task)
        self.leases[token] = Lease(turn, task, alarm)

    async def work(self, name, attempt, inputs):
        try:
            writes = await self.world.call(name, inputs)
        except self.world.StepFailed:
            writes = None
        self.deliver({"node": name, "attempt": attempt, "writes": writes})

    # The end

    async def wind_down(self):
        owned = [lease.task for lease in self.busy()]
        for lease in self.leases.values():
            if lease.alarm:
                lease.alarm.cancel()
            if self.reasons or self.in_flight == "drain":
                lease.task.cancel()
        if self.deadline:
            self.deadline.cancel()
        self.leases, self.over = {}, True
        while not self.queue.empty():
            handler, arguments = self.queue.get_nowait()
            if handler == self.accept:
                handler(*arguments)
        if owned and self.in_flight == "drain":
            await asyncio.wait(owned)
        self.ledger.close()

    async def release(self, state):
        key = {"key": f"release/{self.graph['id']}"} if self.graph["durable"] else {}
        await self.world.release(copy.deepcopy(state), **key)

    async def conclude(self):
        self.review(boundary=True)
        if not self.reasons:
            state = self.progress.compose(self.plan.waited)
            if not self.progress.acceptable(state):
                self.reasons.add("postcondition")
            elif not self.wary or self.authorized():
                await self.release(state)
                self.committed = state
                self.reasons.add("all-required-joined")
        reason = next(reason for reason in DECISIONS if reason in self.reasons)
        result = {"decision": DECISIONS[reason], "state": self.committed}
        if reason in ("required-failed", "required-held"):
            result["cause"] = (self.progress.failures("block") + self.progress.failures("hold"))[0]
        if "receipt" in self.features:
            result |= papers(self, result["decision"], reason, self.committed)
        if reason == "required-held":
            hold = self.hold_type(self.graph["hold"], self.world, self.poll)
            if self.stays:
                await asyncio.wait([hold.closed], timeout=self.deadline and self.deadline.left())
        return result
