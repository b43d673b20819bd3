"""How much a workbook holds, found before any of it is laid out in memory.

The workbook library lays out every cell up to the last filled one, and gives each its own copy of
a text that the file holds once. So a file of a few kilobytes could fill the memory before its size
could be asked.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from zipfile import ZipFile

# A cell that is only formatted closes its own tag.
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^<>]*(?<!/)>')
_XLSX_TEXT = re.compile(rb"<(?:\w+:)?si\b")
_XLSX_USE = re.compile(rb' t="s"[^<>]*>\s*<(?:\w+:)?v>([0-9]{1,9})<')
_SHORTEST_USE = len(b'<c t="s"><v>0</v></c>')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell)?(?=[\s/>])([^<>]*)")
_ODS_REPEATS = re.compile(rb'-repeated="([0-9]{1,18})"')
_MARKUP = re.compile(rb"<[^<>]*>")


class Extent(NamedTuple):
    """A sheet's last filled row and column, its cells, and the letters of text that it repeats."""

    last_row: int
    last_column: int
    cells: int
    letters: int


def xml_extents(archive: ZipFile, most_letters: int) -> Iterator[Extent]:
    """Measure each sheet of an XLSX or ODS file. Letters too few to matter may count as none."""
    sheets = [n for n in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", n)]
    most_uses = sum(archive.getinfo(name).file_size for name in sheets) // _SHORTEST_USE
    lengths: list[int] = []
    for name in archive.namelist():
        if name == "content.xml":
            yield from _ods(archive.read(name))
        elif name.lower() == "xl/sharedstrings.xml":
            lengths = _lengths(archive.read(name), most_letters // max(most_uses, 1))
    for name in sheets:
        yield _xlsx(archive.read(name), lengths)


def _lengths(shared: bytes, harmless: int) -> list[int]:
    """Return the length of each shared text, or nothing if all are harmlessly short."""
    if len(shared) <= harmless:
        return []
    texts = _XLSX_TEXT.split(shared)[1:]
    if max(map(len, texts), default=0) <= harmless:
        return []
    return [len(_MARKUP.sub(b"", b"<" + text)) for text in texts]


def _xlsx(sheet: bytes, lengths: list[int]) -> Extent:
    last_row, columns = 0, set()
    for cell in _XLSX_CELL.finditer(sheet):
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    name = max(columns, key=lambda name: (len(name), name), default=b"")
    last_column = sum(26**i * (letter - 64) for i, letter in enumerate(name[::-1]))
    uses = (int(use[1]) for use in _XLSX_USE.finditer(sheet if lengths else b""))
    letters = sum(lengths[use] for use in uses if use < len(lengths))
    return Extent(last_row, last_column, last_row * last_column, letters)


def _ods(content: bytes) -> Iterator[Extent]:
    row = rows = column = last_row = last_column = letters = copies = start = 0
    for tag in _ODS_TAG.finditer(content):
        if copies > 1:
            letters += copies * len(_MARKUP.sub(b"", content[start : tag.start()]))
        repeats = _ODS_REPEATS.search(tag[2])
        count, copies = int(repeats[1]) if repeats else 1, 0
        if tag[1] == b"-cell":
            column += count
            if b"value" in tag[2]:
                last_row, last_column = row, max(last_column, column)
                copies, start = rows * count, tag.start()
        elif tag[1] == b"-row":
            row, rows, column = row + count, count, 0
        elif row:
            yield Extent(last_row, last_column, last_row * last_column, letters)
            row = last_row = last_column = letters = 0
    if copies > 1:
        letters += copies * len(_MARKUP.sub(b"", content[start:].partition(b"</table:table>")[0]))
    yield Extent(last_row, last_column, last_row * last_column, letters)
