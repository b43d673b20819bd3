"""Sheets that arrive through a browser: kept for a while, previewed, asked about, then imported.

A file lies under a name of our own. The name that it came with is only ever text.
"""

import json
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from swardcast.api.entries import Saved
from swardcast.api.imports import PREVIEW_ROWS, Imported, NamedFile, add_sheets, check_options
from swardcast.api.record_fields import Stored, columns_of, describe, record_type
from swardcast.errors import InputError
from swardcast.farm.days import as_day
from swardcast.farm.entries import tidy
from swardcast.farm.folder import FarmFolder
from swardcast.tables.cells import as_text
from swardcast.tables.dates import parse_date
from swardcast.tables.headers import HeaderFinder
from swardcast.tables.sheets import read_sheets

MAX_FILES = 200
UPLOADS_KEPT, KEPT_SECONDS = 20, 24 * 3600
MOST_HEADINGS = 40

_OPTION = re.compile(r"(?<!\S)--(column|unit|basis|date-order|date|year|method|sheet)\b")
_NO_HEADING = re.compile(r"no column is headed \".*The headings are .*")
_UNKNOWN = re.compile(r'the farm has no paddock "(.*)"\. The nearest|Also unknown: "(.*)"')


class Heading(NamedTuple):
    """A column of an uploaded file, with its first cells, and what its heading says it `holds`."""

    text: str
    cells: list[str]
    holds: str


class Preview(NamedTuple):
    """What an import would do, or the `problem` that stops it.

    `asks` names the options that could settle the problem, and `unknown` the paddock names that
    the farm does not have. `rows` are the first of `total` records.
    """

    files: list[str]
    sheets: list[str]
    headings: list[Heading]
    problem: str = ""
    asks: Sequence[str] = ()
    unknown: Sequence[str] = ()
    rows: Sequence[Stored] = ()
    total: int = 0
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    notes: Sequence[str] = ()


def keep(folder: FarmFolder, files: Sequence[tuple[str, BinaryIO]]) -> str:
    """Keep some files, each with the name that it came with, and return the upload's id."""
    if not 0 < len(files) <= MAX_FILES:
        raise InputError(f"Choose from 1 to {MAX_FILES} files.")
    place = folder.cache / "uploads" / secrets.token_hex(16)
    place.mkdir(parents=True)
    names = {}
    for name, stream in files:
        name = tidy(re.split(r"[/\\]", name)[-1])[-200:] or "file"
        ending = re.search(r"\.[a-z0-9]{1,5}$", name.lower())
        # Letters only, so that no date or year is read into it.
        own = "".join(secrets.choice("bcdfghjk") for _ in range(20)) + (ending[0] if ending else "")
        with (place / own).open("wb") as file:
            shutil.copyfileobj(stream, file)
        names[own] = name
    (place / "names.json").write_text(json.dumps(names), encoding="utf-8")
    with suppress(OSError):
        newest = sorted(place.parent.iterdir(), key=lambda path: -path.stat().st_mtime)
        for number, path in enumerate(newest):
            if number >= UPLOADS_KEPT or path.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(path)
    return place.name


def preview(folder: FarmFolder, upload: str, kind: str, options: Mapping[str, Any]) -> Preview:
    """Say what `store` would do with the options of `api.imports.add`."""
    files = uploaded_files(folder, upload)
    seen = Preview([file.name for file in files], *_outline(files[0], kind, options))
    try:
        read = _read(folder, kind, files, {**options, "preview": True})
    except InputError as error:
        message = _named(str(error), files)
        asks = [name.replace("-", "_") for name in _OPTION.findall(message)]
        unknown = [n for pair in _UNKNOWN.findall(message) for n in "".join(pair).split('", "')]
        return seen._replace(problem=_on_a_page(message), asks=asks, unknown=unknown)
    return seen._replace(
        rows=[describe(kind, row, read.book, folder.settings) for row in read.rows[:PREVIEW_ROWS]],
        total=len(read.rows),
        added=read.tally.added,
        replaced=read.tally.replaced,
        unchanged=read.tally.unchanged,
        notes=_notes(read, files),
    )


def store(folder: FarmFolder, upload: str, kind: str, options: Mapping[str, Any]) -> Saved:
    """Import an upload as one change, and remember how it was read."""
    files = uploaded_files(folder, upload)
    try:
        read = _read(folder, kind, files, dict(options))
    except InputError as error:
        raise InputError(f"{_on_a_page(_named(str(error), files))} Nothing was imported.") from None
    counts = read.tally.added, read.tally.replaced, read.tally.unchanged
    return Saved(kind, *counts, _notes(read, files), read.change)


def uploaded_files(folder: FarmFolder, upload: str) -> list[NamedFile]:
    """Return the files of an upload that is still kept."""
    if re.fullmatch(r"[0-9a-f]{32}", upload):
        place = folder.cache / "uploads" / upload
        with suppress(OSError, ValueError):
            names = json.loads((place / "names.json").read_text(encoding="utf-8"))
            return [NamedFile(place / Path(own).name, name) for own, name in names.items()]
    raise InputError("That upload is no longer kept. Choose the file again.")


def _read(
    folder: FarmFolder, kind: str, files: list[NamedFile], options: dict[str, Any]
) -> Imported:
    record_type(kind)
    given = {name: value for name, value in options.items() if value}
    check_options(kind, files, given)
    if "date" in given:
        given["date"] = as_day(given["date"])
    return add_sheets(folder, kind, files, **given)


def _outline(
    file: NamedFile, kind: str, options: Mapping[str, Any]
) -> tuple[list[str], list[Heading]]:
    """Return a file's sheets, and the row that looks most like its header."""
    finder = HeaderFinder(columns_of(kind))
    try:
        sheets = read_sheets(file, finder.keys)
    except InputError:
        return [], []
    chosen = [sheet for sheet in sheets if sheet.name == options.get("sheet")] or sheets
    sheet, header = max(
        ((sheet, header) for sheet in chosen for header in finder.candidates(sheet)),
        key=lambda pair: _words(pair[1].headings) + len(pair[1].places),
    )
    below = sheet.rows[header.body : header.body + 20]
    headings = {
        text: [as_text(row[place])[:30] for row in below if place < len(row) and row[place] != ""]
        for place, text in enumerate(header.headings)
        if text and not parse_date(text)
    }
    holds = {header.headings[place]: name for name, place in header.places.items()}
    found = [
        Heading(text, [*dict.fromkeys(cells)][:3], holds.get(text, ""))
        for text, cells in headings.items()
    ]
    return [sheet.name for sheet in sheets if sheet.name], found[:MOST_HEADINGS]


def _words(cells: Iterable[str]) -> int:
    return sum(cell[:1].isalpha() for cell in cells)


def _named(text: str, files: list[NamedFile]) -> str:
    for file in files:
        text = text.replace(str(file.path), file.name).replace(file.path.name, file.name)
    return text


def _notes(read: Imported, files: list[NamedFile]) -> list[str]:
    return [_on_a_page(_named(note, files)) for note in read.notes]


def _on_a_page(message: str) -> str:
    """Return a message without its advice for the command line: a page asks in its own way."""
    lines = []
    message = _NO_HEADING.sub("it is not clear what the columns hold.", message)
    message = re.sub(r", with `swardcast [^`]*` or (?=under )", " ", message)
    for line in message.splitlines():
        if re.search(r"was read (?:as before, )?with --", line):
            line = re.sub(r'--column "(\w+)=(.*?)"(?= --|\.$)', r'"\2" as \1,', line)
            line = re.sub(r"--([a-z-]+) (\w+)", r"the \1 \2,", line).replace(",.", ".")
        sentences = re.split(r"(?<=[.?]) (?=[A-Z])", line)
        kept = [each for each in sentences if not _OPTION.search(each) and "swardcast " not in each]
        lines.append(" ".join(kept))
    return "\n".join(filter(None, lines)) or _OPTION.sub(r"the \1", message)
