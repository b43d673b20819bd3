"""The `serve` and `shortcut` commands."""

import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from swardcast.cli.shared import AsJson, note, option, print_json
from swardcast.progress import explained

app = typer.Typer()


@app.command()
def serve(
    farms: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FARM...]", help="The farms' folders. Default: those in ~/swardcast."
        ),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(help="Listen here too. Visitors still need a farm's link."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    name: Annotated[
        list[str] | None, typer.Option(help="A host name to answer to. May be repeated.")
    ] = None,
    home: Annotated[Path | None, option("FOLDER", "For new farms and the server's state.")] = None,
    browser: Annotated[
        bool, typer.Option(help="Open the first page, when run from a terminal.")
    ] = True,
) -> None:
    """Run the web app, for this computer and, once you allow it, for phones."""
    from swardcast.farm.synced import sync_warning
    from swardcast.web.app import create_app
    from swardcast.web.serving import running

    web = create_app(farms or (), home=home, names=[*(name or ()), *([host] if host else ())])
    with suppress(KeyboardInterrupt), running(web, host, port) as url:
        print(url, flush=True)
        note("Open that address in a browser, and leave this window open. Ctrl+C stops swardcast.")
        if not farms:
            note(f"Farms are kept in {web.state.farms.home}.")
        for path in farms or [web.state.farms.home]:
            note(*sync_warning(path))
        if origins := web.state.network.origins():
            note(f"Phones that have a farm's link can reach it at {' or '.join(origins)}.")
        if browser and sys.stdout.isatty():
            webbrowser.open(url)
        with explained(""):
            while True:
                time.sleep(3600)


@app.command()
def shortcut(
    farms: Annotated[
        list[Path] | None, typer.Argument(metavar="[FARM...]", help="As for `serve`.")
    ] = None,
    output: Annotated[
        Path | None, option("FOLDER", "Default: the desktop.", "--output", "-o")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a launcher that starts the web app with a double click."""
    from swardcast.api.shortcut import shortcut

    path = shortcut(farms or (), output)
    if as_json:
        print_json({"shortcut": path})
    else:
        print(path)
