"""Remakes docs/images/report.png, the README's picture of a page."""

import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import joincheck
from joincheck.pages import report_page

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))

from browsing import chromium  # noqa: E402

GRAPH = {
    "nodes": [
        {"id": "plan", "writes": ["outline"]},
        {"id": "search", "depends_on": ["plan"], "writes": ["summary"]},
        {"id": "recall", "depends_on": ["plan"], "writes": ["summary"]},
        {"id": "answer", "depends_on": ["search", "recall"], "writes": ["reply"]},
    ]
}

with TemporaryDirectory() as folder, chdir(folder):
    shutil.copy(ROOT / "docs/examples/gather.py", folder)
    report = joincheck.check("gather.py:Gather", graph=GRAPH, cases=0, save_to=".joincheck")
html = report_page(report)
with chromium() as browser:
    page = browser.new_page(viewport={"width": 1164, "height": 900}, device_scale_factor=1.5)
    page.set_content(html)
    page.add_style_tag(content="#stable-hash { margin: 0 -24px; padding: 24px; border: 0 }")
    page.locator("#stable-hash").screenshot(path=ROOT / "docs/images/report.png")
