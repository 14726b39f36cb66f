"""A report as JUnit XML."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from joincheck.report import Report
from joincheck.reports import summary
from joincheck.reports.outcomes import Kind, outcomes
from joincheck.reports.text import printable

_TAGS = {
    Kind.FAILED: "failure",
    Kind.BROKEN: "error",
    Kind.SKIPPED: "skipped",
    Kind.KNOWN: "skipped",
}


def junit(report: Report) -> str:
    tests, target = outcomes(report), printable(report.target)
    tags = Counter(_TAGS.get(each.kind) for each in tests.values())
    counts = {"tests": len(tests), "failures": tags["failure"], "errors": tags["error"]}
    totals = {name: str(number) for name, number in counts.items()}
    root = Element("testsuites", totals, name="joincheck")
    suite = SubElement(root, "testsuite", totals, name=target, skipped=str(tags["skipped"]))
    for name, (kind, message, text) in tests.items():
        case = SubElement(suite, "testcase", classname=target, name=name)
        if kind is Kind.PASSED:
            SubElement(case, "system-out").text = message
        else:
            label = f"known failure: {message}" if kind is Kind.KNOWN else message
            SubElement(case, _TAGS[kind], message=label).text = text
    notes = [*summary.remarks(report), summary.totals(report)]
    SubElement(suite, "system-out").text = "\n".join(map(printable, notes))
    indent(root)
    return tostring(root, encoding="unicode") + "\n"
