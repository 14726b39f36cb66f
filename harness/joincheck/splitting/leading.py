"""Takes a job through its stages, on whichever crew, and adds up what comes back."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from joincheck import verdicts
from joincheck.casefile import CaseFile
from joincheck.effort import Progress
from joincheck.interrupts import Interrupts
from joincheck.report import Replay, Report
from joincheck.saved import status_of
from joincheck.sightings import Sighting
from joincheck.splitting.crews import Crew
from joincheck.splitting.job import Job
from joincheck.splitting.shards import Shard, part_of
from joincheck.splitting.worker import Worker
from joincheck.tally import Tally

Earlier = Sequence[tuple[Path | None, CaseFile]]
"""Saved counterexamples with their files, and those of a baseline."""

SHRINKING_SHARE = 0.2
"""Of a time budget, what is left to shrinking once something has failed."""


class Leader:
    def __init__(self, job: Job, crew: Crew, shard: Shard | None, progress: Progress) -> None:
        self._job, self._crew, self._shard, self._progress = job, crew, shard, progress
        self._executor, total, _ = crew.outline
        self._numbers = shard.share(total) if shard else range(total)
        self._wanted = verdicts.subjects(self._executor.promises.profile, job.only)
        self._tally = Tally()
        self._replayed: list[Replay] = []
        self._interrupts = Interrupts()

    def run(self, earlier: Earlier) -> Report:
        with self._interrupts:
            self._revisit(earlier)
            self._judge()
            self._shrink()
        return self._report()

    def _revisit(self, earlier: Earlier) -> None:
        """These can fail a property, but are no evidence for a pass."""
        numbered = enumerate((saved for _, saved in earlier), -len(earlier))
        with closing(self._crew.map(Worker.revisit, numbered)) as parts:
            for (file, saved), part in zip(earlier, self._interrupts.until(parts), strict=True):
                if part is not None:
                    self._tally.add(Tally(sightings=part.sightings, mishaps=part.mishaps))
                    self._tally.doubted |= part.doubted
                    if file:
                        self._replayed.append(status_of(part, self._executor.promises, saved, file))
                if self._tally.given_up:
                    return

    def _judge(self) -> None:
        numbers, size, tally = self._numbers, self._crew.batch, self._tally
        batches = (numbers[start : start + size] for start in range(0, len(numbers), size))
        with closing(self._crew.map(Worker.judge, batches)) as answers:
            self._progress("running cases", 0, len(numbers))
            for parts in self._interrupts.until(answers):
                for part in parts:
                    if not tally.given_up:
                        tally.add(part)
                share = 1 - SHRINKING_SHARE * bool(tally.sightings)
                if tally.given_up or self._job.effort.is_spent(share):
                    return
                self._progress("running cases", tally.cases, len(numbers))

    def _shrink(self) -> None:
        sightings = self._worth_shrinking()
        with closing(self._crew.map(Worker.shrink, sightings)) as answers:
            for done, each in enumerate(sightings):
                self._progress(f"shrinking {each.property}", done, len(sightings))
                smaller = next(self._interrupts.until(answers))
                self._tally.sightings[each.property, each.unless] = smaller

    def _worth_shrinking(self) -> list[Sighting]:
        if self._shard:
            return [each for p in self._wanted for each in self._tally.contenders(p.id)]
        causes = self._tally.root_causes()
        return [causes[each.id] for each in self._wanted if each.id in causes]

    def _report(self) -> Report:
        tally, interrupted = self._tally, self._interrupts.happened
        found = verdicts.counterexamples(tally, self._wanted)
        report = verdicts.report(self._executor, self._job.seed, tally, self._wanted, found)
        terms = self._crew.outline.terms
        is_cut = report.complete and not interrupted and tally.cases < len(self._numbers)
        return replace(
            report,
            planned=len(self._numbers),
            out_of_time=is_cut or self._job.effort.is_spent(),
            interrupted=interrupted,
            replayed=tuple(self._replayed),
            shard=self._shard and part_of(self._shard, terms, tally, self._worth_shrinking()),
        )
