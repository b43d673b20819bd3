"""The `backup` and `restore` commands."""

from pathlib import Path
from typing import Annotated

import typer

from swardcast.cli.shared import AsJson, FarmPath, note, option, print_json

app = typer.Typer()


@app.command()
def backup(
    farm: FarmPath,
    output: Annotated[
        Path | None,
        option("FILE.zip|FOLDER", "Default: this folder.", "--output", "-o"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a whole farm to one dated file. The farm may be in use."""
    from swardcast.api.farm import Farm

    path = Farm(farm).backup(output)
    if as_json:
        print_json({"backup": path})
    else:
        print(path)


@app.command()
def restore(
    source: Annotated[Path, typer.Argument(metavar="BACKUP.zip", help="What `backup` wrote.")],
    farm: Annotated[Path, typer.Argument(metavar="FARM", help="A new folder, or the farm's own.")],
    as_json: AsJson = False,
) -> None:
    """Put a farm back as it was in a backup. What it holds now is kept as another backup."""
    from swardcast.api import backups

    restored = backups.restore(source, farm)
    if as_json:
        print_json(restored._asdict())
    else:
        note(*restored.notes)
        earlier = f" What it held before is in {restored.earlier}." if restored.earlier else ""
        print(f"{farm} is as it was in {source.name}.{earlier}")
