"""Does any piece of a job. Every way of splitting one ends here."""

import gc
from collections.abc import Iterable

from joincheck import planning, verdicts
from joincheck.campaign import Campaign
from joincheck.candidate import open_candidate
from joincheck.casefile import CaseFile
from joincheck.corpus import Planned
from joincheck.counterexamples import shrunk
from joincheck.errors import InputError
from joincheck.generation.scripts import plain_case
from joincheck.scheduling.explore import Reach
from joincheck.sightings import Sighting
from joincheck.splitting.job import Job, Outline, outline_of
from joincheck.tally import Tally
from joincheck_reference.admission.shape import with_room


class Worker:
    def __init__(self, job: Job) -> None:
        self._candidate = open_candidate(job.target, job.patience, job.real_time)
        orders = job.effort.order_count(self._candidate.promises.slow)
        self._reach = Reach(orders, job.graph is not None, job.effort.until)
        self._campaign = Campaign(self._candidate, job.seed, self._reach)
        self._has_vouched = False
        try:
            self._plan(job)
            gc.freeze()  # each run leaves cycles, and collecting them would scan the whole engine
        except BaseException:
            self.close()
            raise

    def _plan(self, job: Job) -> None:
        candidate, self._graph = self._candidate, None
        verdicts.subjects(candidate.promises.profile, job.only)
        self._listed = [planning.fitting(candidate, each, source) for source, each in job.corpus]
        if job.graph is None:
            self._campaign.smoke_test()
            self._listed += planning.directed(candidate) if job.directed else []
        else:
            source, graph = job.graph
            # It is given to be run, so it must not be refused for its size alone.
            self._graph = with_room(graph) if "schema" in candidate.promises.features else graph
            self._listed += [planning.fitting(candidate, CaseFile(plain_case(self._graph)), source)]
        self._generate = planning.generator(candidate, job.seed, self._graph)
        total = len(self._listed) + job.effort.case_count(candidate.transport.default_cases)
        self.outline = outline_of(job, candidate.identity, total)

    def introduce(self, _: int) -> Outline:
        return self.outline

    def judge(self, numbers: Iterable[int]) -> list[Tally]:
        parts = []
        for number in numbers:
            if self._campaign.tally.given_up or self._reach.is_out_of_time():
                break
            parts.append(self._vouched(self._campaign.judge(*self._planned(number), number)))
        return parts

    def _planned(self, number: int) -> Planned:
        listed = self._listed
        return listed[number] if number < len(listed) else self._generate(number - len(listed))

    def revisit(self, numbered: tuple[int, CaseFile]) -> Tally | None:
        """Run an earlier case, if it suits the executor and has any graph that the job keeps."""
        number, saved = numbered
        if self._graph not in (None, saved.case.graph):
            return None
        try:
            planned = planning.fitting(self._candidate, saved, "")
        except InputError:
            return None
        return self._vouched(self._campaign.judge(*planned, number, only_news=False))

    def shrink(self, sighting: Sighting) -> Sighting:
        smaller = shrunk(self._candidate, self._reach, sighting)
        self._candidate.transport.vouch()
        return smaller

    def _vouched(self, part: Tally) -> Tally:
        """A run that is interrupted reports its failures without shrinking them."""
        if part.sightings and not self._has_vouched:
            self._candidate.transport.vouch()
            self._has_vouched = True
        return part

    def close(self) -> None:
        self._candidate.transport.close()
        gc.collect()  # so that what the runs left behind does not warn in the caller's code
        gc.unfreeze()
