"""Studies on a terminal, and as Markdown."""

import json
from collections.abc import Iterator, Sequence

from rich.text import Text

from joincheck.experiments.output.exhibits import Sample, exhibits
from joincheck.experiments.output.remarks import remarks
from joincheck.experiments.output.tables import headline, preamble, tables
from joincheck.experiments.study import Study
from joincheck.reports import markdown as markup
from joincheck.reports.terminal import aligned, labelled, print_lines
from joincheck.reports.text import count, markdown_text, printable

MAX_EXHIBITS = 3
"""More would push the tables off the screen."""


def print_studies(studies: Sequence[Study]) -> None:
    lines = [line for study in studies for line in (Text(), *_lines(study))]
    print_lines(lines[1:])


def _lines(study: Study) -> Iterator[Text]:
    yield Text(printable(headline(study)), "bold")
    yield from (Text(printable(each)) for each in preamble(study))
    for title, caption, heading, rows in tables(study):
        yield Text("\n" + printable(title), "bold")
        yield from [Text(printable(caption), "dim")] if caption else ()
        yield from aligned([[Text(printable(each), "bold") for each in heading], *rows], "  ")
    if said := list(remarks(study)):
        yield Text("\n" + "\n".join(map(printable, said)), "yellow")
    found = list(exhibits(study))
    if len(found) > MAX_EXHIBITS:
        number = count(len(found), "workflow")
        yield Text(f"\n{number} went silently wrong. --workflow NAME shows one, and --html all.")
        return
    for wrong, contrast, _, command in found:
        claim = f" {wrong.site.workflow.name}   {wrong.observation.detail}"
        yield Text.assemble(("\nWRONG", "bold red"), printable(claim))
        yield from aligned(map(_columns, filter(None, (wrong, contrast))), "  ")
        yield labelled(("repeat", command))


def _columns(sample: Sample) -> list[str]:
    observation, run = sample.observation, sample.run
    ending = json.dumps(run.state, ensure_ascii=False) if run.hash else observation.detail
    return [observation.result.words, sample.title, run.order, ending]


def markdown(studies: Sequence[Study]) -> str:
    return "\n\n".join(block for study in studies for block in _blocks(study)) + "\n"


def _blocks(study: Study) -> Iterator[str]:
    yield f"## {markdown_text(headline(study))}"
    yield markdown_text(" ".join(preamble(study)))
    for title, caption, heading, rows in tables(study):
        yield f"### {markdown_text(title)}"
        yield from [markdown_text(caption)] if caption else ()
        # After the two names come only figures of our own.
        escaped = ([*map(markdown_text, row[:2]), *row[2:]] for row in rows)
        yield markup.table(list(map(markdown_text, heading)), escaped)
    if said := list(remarks(study)):
        yield "\n".join(f"- {markdown_text(each)}" for each in said)
