"""The extents of XLS and XLSB sheets, from the records that [MS-XLS] and [MS-XLSB] define.

Measuring stops quietly at damage, which is for the workbook library to report.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree as xml
from zipfile import ZipFile

from swardcast.tables.extents import Extent

XLS_MARK = b"\xd0\xcf\x11\xe0"
XLSB_MARK = "xl/workbook.bin"
_DAMAGE = (struct.error, LookupError, ValueError, OSError, OverflowError, xml.ParseError)

_END, _PASSWORD, _TEXTS, _CONTINUE, _SHARED, _NUMBERS = 0x0A, 0x2F, 0xFC, 0x3C, 0xFD, 0xBD
_VALUES = {_SHARED, _NUMBERS, 0x06, 0xD6, 0x203, 0x204, 0x205, 0x27E}
_B_ROW, _B_SHARED, _B_TEXT, _B_SHEET, _B_VALUES = 0, 7, 19, 156, range(2, 12)
_TWO_SHORTS, _LONG = struct.Struct("<HH").unpack_from, struct.Struct("<I").unpack_from


def xls_extents(path: Path) -> Iterator[Extent]:
    """Measure every sheet: the library loads the hidden ones too."""
    from olefile import OleFileIO

    with suppress(*_DAMAGE):
        with OleFileIO(str(path)) as container:
            name = "Workbook" if container.exists("Workbook") else "Book"
            book = container.openstream(name).read()
        at, letters, lengths, rows, columns = 0, 0, list[int](), set(), set()
        while at < len(book):
            (kind, size), start = _TWO_SHORTS(book, at), at + 4
            at = start + size
            if kind in _VALUES:
                row, column = _TWO_SHORTS(book, start)
                rows.add(row)
                columns.add(column)
                if kind == _NUMBERS:
                    columns.add(_TWO_SHORTS(book, at - 4)[1])
                elif kind == _SHARED and (use := _LONG(book, start + 6)[0]) < len(lengths):
                    letters += lengths[use]
            elif kind == _TEXTS:
                with suppress(*_DAMAGE):
                    lengths += _xls_lengths(book, start + 8, at)
            elif kind == _END and rows:
                yield _extent(rows, columns, letters)
                letters, rows, columns = 0, set(), set()
            elif kind == _PASSWORD:
                return


def _xls_lengths(book: bytes, at: int, end: int) -> Iterator[int]:
    """Yield the length of each shared text. They run on from one record to the next."""

    def skip(size: int, width: int = 0) -> None:
        """Pass over bytes or, given their width, letters: each record gives that width anew."""
        nonlocal at, end
        while size * (width or 1) > end - at:
            size -= (end - at) // (width or 1)
            at, end = end + 4, end + 4 + _TWO_SHORTS(book, end)[1]
            if width:
                at, width = at + 1, 1 + (book[at] & 1)
        at += size * (width or 1)

    while at < end or _TWO_SHORTS(book, end)[0] == _CONTINUE:
        if at >= end:
            at, end = end + 4, end + 4 + _TWO_SHORTS(book, end)[1]
        length, flags = struct.unpack_from("<HB", book, at)
        styled, phonetic = bool(flags & 8), bool(flags & 4)
        extras = 4 * _TWO_SHORTS(book, at + 3)[0] if styled else 0
        extras += _LONG(book, at + 3 + 2 * styled)[0] if phonetic else 0
        at += 3 + 2 * styled + 4 * phonetic
        yield length
        skip(length, 1 + (flags & 1))
        skip(extras)


def xlsb_extents(archive: ZipFile) -> Iterator[Extent]:
    """Measure the visible sheets."""
    lengths: list[int] = []
    with suppress(*_DAMAGE):
        texts = archive.read("xl/sharedStrings.bin")
        lengths += (_LONG(texts, at + 1)[0] for kind, at in _records(texts) if kind == _B_TEXT)
    with suppress(*_DAMAGE):
        links = xml.fromstring(archive.read("xl/_rels/workbook.bin.rels"))
        parts = {link.get("Id"): f"xl/{link.get('Target')}" for link in links}
        book = archive.read(XLSB_MARK)
        for kind, at in _records(book):
            if kind == _B_SHEET and not _LONG(book, at)[0]:
                link = book[at + 12 : at + 12 + 2 * _LONG(book, at + 8)[0]].decode("utf-16-le")
                yield from _xlsb(archive.read(parts[link]), lengths)


def _xlsb(sheet: bytes, lengths: list[int]) -> Iterator[Extent]:
    row, letters, rows, columns = 0, 0, set(), set()
    with suppress(*_DAMAGE):
        for kind, at in _records(sheet):
            if kind in _B_VALUES:
                rows.add(row)
                columns.add(_LONG(sheet, at)[0])
                if kind == _B_SHARED and (use := _LONG(sheet, at + 8)[0]) < len(lengths):
                    letters += lengths[use]
            elif kind == _B_ROW:
                (row,) = _LONG(sheet, at)
    if rows:
        yield _extent(rows, columns, letters)


def _records(part: bytes) -> Iterator[tuple[int, int]]:
    """Yield each record's kind and where its data begin. Kind and size take 7 bits a byte."""
    at, end = 0, len(part)
    while at < end:
        kind = part[at]
        if kind > 127:
            at += 1
            kind += (part[at] - 1) << 7
        size, bits, at = part[at + 1], 7, at + 2
        while part[at - 1] > 127 and bits < 28:
            size, bits, at = size + ((part[at] - 1) << bits), bits + 7, at + 1
        yield kind, at
        at += size


def _extent(rows: set[int], columns: set[int], letters: int) -> Extent:
    cells = (max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1)
    return Extent(max(rows) + 1, max(columns) + 1, cells, letters)
