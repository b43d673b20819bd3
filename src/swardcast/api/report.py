"""Writing the printable page."""

from datetime import date
from itertools import count
from pathlib import Path

from swardcast.api.dismissals import without_dismissed
from swardcast.api.estimates import forecast, status
from swardcast.api.nitrogen import nitrogen
from swardcast.api.planning import FEWEST_DAYS, plan
from swardcast.drafts import replacing
from swardcast.errors import NO_ROOM, InputError, full_disk
from swardcast.farm.folder import FarmFolder
from swardcast.farm.paddocks import PaddockBook
from swardcast.report.page import page

OUTLOOK_DAYS = 14


def report(folder: FarmFolder, on: date, output: Path | None = None) -> Path:
    """Write the page for a day, and return its path.

    The default is `reports/DATE.html` in the farm. A past day's page may have been printed and
    acted on, so it stays as it is: one that differs from it becomes `DATE-2.html`, and so on.
    """
    check_page_name(output)
    content = report_page(folder, on).encode()
    path = output or _default_path(folder, on, content)
    write_whole(path, content)
    return path


def report_page(folder: FarmFolder, on: date) -> str:
    """Return the page for a day, as HTML."""
    today = without_dismissed(folder, status(folder, on))
    ahead, week = forecast(folder, on, OUTLOOK_DAYS), plan(folder, on, FEWEST_DAYS)
    return page(today, ahead, outlines(folder, on), nitrogen(folder, on), week)


def outlines(folder: FarmFolder, on: date) -> dict[str, str]:
    """Return the GeoJSON of each mapped paddock, by name."""
    with folder.store.snapshot() as stored:
        paddocks = PaddockBook.read(stored).on(on)
    return {paddock.name: paddock.outline for paddock in paddocks if paddock.outline}


def check_page_name(output: Path | None) -> None:
    """Refuse a file name that a browser would not open."""
    if output and (output.is_dir() or output.suffix.lower() not in (".html", ".htm")):
        raise InputError(
            f"{output} cannot be the report, which is a web page. Give a file name that ends in "
            ".html. For a PDF, print that page from a browser."
        )


def write_whole(path: Path, content: bytes) -> None:
    """Write a page whole or not at all."""
    try:
        with replacing(path) as draft:
            draft.write_bytes(content)
    except OSError as error:
        if error.errno in NO_ROOM:
            raise InputError(full_disk(path)) from None
        raise InputError(f"{path}: {error.strerror}. Choose another file with -o.") from None


def _default_path(folder: FarmFolder, on: date, content: bytes) -> Path:
    path, numbers = folder.path / "reports" / f"{on}.html", count(2)
    while on < folder.day(None) and path.exists() and path.read_bytes() != content:
        path = path.with_stem(f"{on}-{next(numbers)}")
    return path
