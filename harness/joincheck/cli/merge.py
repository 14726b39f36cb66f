from pathlib import Path
from typing import Annotated

from typer import Argument

from joincheck.cli.options import (
    SAVE_TO,
    BaselineFile,
    HtmlFile,
    JsonFile,
    JunitFile,
    MarkdownFile,
    NoConfig,
    UpdateBaseline,
)
from joincheck.cli.shared import conclude, protect
from joincheck.defaults import DEFAULT_FOLDER


def merge(
    shards: Annotated[
        list[Path], Argument(metavar="SHARD.json...", help="The JSON report of each shard.")
    ],
    baseline: BaselineFile = None,
    update_baseline: UpdateBaseline = False,
    save_to: Annotated[Path | None, SAVE_TO] = None,
    json_file: JsonFile = None,
    junit: JunitFile = None,
    markdown: MarkdownFile = None,
    html: HtmlFile = None,
    no_config: NoConfig = False,
) -> None:
    """Add up the shards of `run --shard I/N`, as if one run had done it all."""
    from joincheck.project import REPORTS, nearest_project, overridden, settings_of
    from joincheck.splitting import merging

    settings = overridden(
        {} if no_config else settings_of(nearest_project(Path())),
        baseline=baseline,
        save_to=save_to,
        json=json_file,
        junit=junit,
        markdown=markdown,
        html=html,
    )
    files = {name: settings.get(name) for name in REPORTS}
    baseline, save_to = settings.get("baseline"), settings.get("save_to", DEFAULT_FOLDER)
    protect(files.values(), [*shards, baseline])
    conclude(
        lambda: merging.merge(
            shards, save_to=save_to, baseline=baseline, update_baseline=update_baseline
        ),
        files,
    )
