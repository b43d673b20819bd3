"""Workbooks written record by record: no library writes XLSB, or a large file quickly.

A sheet is its cells in order, as (row, column, value) counted from 0. A float is a number, and an
int is the place of one of the workbook's `texts`.
"""

import zipfile
from itertools import groupby
from operator import itemgetter
from struct import pack

from openpyxl.utils import get_column_letter

ENDINGS = ("xlsx", "xlsb", "xls", "ods")
SECTOR, LONGEST_RECORD, LAST, FREE = 4096, 8224, 0xFFFFFFFE, 0xFFFFFFFF


def write(path, sheets, texts, hidden=()):
    """Write some sheets, of which those at the places `hidden` are so in XLS and XLSB."""
    if path.suffix == ".xls":
        path.write_bytes(_compound(_xls(sheets, texts, hidden)))
        return path
    parts = {".xlsx": _xlsx, ".xlsb": _xlsb, ".ods": _ods}[path.suffix](sheets, texts, hidden)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts:
            archive.writestr(name, content)
    return path


def _links(book, count):
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationship Id="r{}" Type="' + kind + '/{}" Target="{}"/>'
    yield (
        "_rels/.rels",
        f"<Relationships>{link.format(0, 'officeDocument', 'xl/' + book)}</Relationships>",
    )
    links = (link.format(n, "worksheet", f"worksheets/sheet{n}{book[-4:]}") for n in range(count))
    yield f"xl/_rels/{book}.rels", f"<Relationships>{''.join(links)}</Relationships>"


def _xlsx(sheets, texts, _):
    def cell(row, column, value):
        kind = ' t="s"' * isinstance(value, int)
        return f'<c r="{get_column_letter(column + 1)}{row + 1}"{kind}><v>{value}</v></c>'

    yield from _links("workbook.xml", len(sheets))
    listed = "".join(f'<sheet name="S{n}" r:id="r{n}"/>' for n in range(len(sheets)))
    yield "xl/workbook.xml", f'<workbook xmlns:r="r"><sheets>{listed}</sheets></workbook>'
    yield "xl/sharedStrings.xml", f"<sst>{''.join(f'<si><t>{t}</t></si>' for t in texts)}</sst>"
    for number, cells in enumerate(sheets):
        rows = "".join(
            f'<row r="{row + 1}">{"".join(cell(*each) for each in own)}</row>'
            for row, own in groupby(cells, itemgetter(0))
        )
        yield (
            f"xl/worksheets/sheet{number}.xml",
            f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        )


def _ods(sheets, texts, _):
    def runs(items, tag, repeated, written):
        """Join items that are given by place. Gaps, and neighbours that are alike, are repeats."""
        parts, end = [], 0
        for (_, item), run in groupby(enumerate(items), lambda e: (e[1][0] - e[0], e[1][1])):
            places = [place for _, (place, _) in run]
            opening = f'<table:{tag} table:number-{repeated}-repeated="{{}}"'
            if places[0] > end:
                parts.append(f"{opening.format(places[0] - end)}></table:{tag}>")
            parts.append(f"{opening.format(len(places))}{written(item)}</table:{tag}>")
            end = places[-1] + 1
        return "".join(parts)

    def cell(typed):
        kind, value = typed
        if kind is int:
            return f' office:value-type="string"><text:p>{texts[value]}</text:p>'
        return f' office:value-type="float" office:value="{value}">'

    def table(cells):
        rows = groupby(cells, itemgetter(0))
        rows = ((row, [(c, (type(v), v)) for _, c, v in own]) for row, own in rows)
        return runs(
            rows, "table-row", "rows", lambda r: ">" + runs(r, "table-cell", "columns", cell)
        )

    yield "mimetype", "application/vnd.oasis.opendocument.spreadsheet"
    yield "META-INF/manifest.xml", "<manifest:manifest/>"
    tables = (
        f'<table:table table:name="S{n}">{table(s)}</table:table>' for n, s in enumerate(sheets)
    )
    yield "content.xml", f"<office:spreadsheet>{''.join(tables)}</office:spreadsheet>"


def _xlsb(sheets, texts, hidden):
    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    def record(kind, data=b""):
        return number(kind) + number(len(data)) + data

    def text(words):
        return pack("<I", len(words)) + words.encode("utf-16-le")

    yield from _links("workbook.bin", len(sheets))
    listed = (
        record(156, pack("<II", n in hidden, n) + text(f"r{n}") + text(f"S{n}"))
        for n in range(len(sheets))
    )
    yield "xl/workbook.bin", b"".join([*listed, record(144), record(157, bytes(26)), record(132)])
    shared = (record(19, b"\0" + text(each)) for each in texts)
    yield "xl/sharedStrings.bin", b"".join([record(159, pack("<II", 0, len(texts))), *shared])
    for place, cells in enumerate(sheets):
        parts = [record(129), record(148, bytes(16)), record(145)]
        for row, own in groupby(cells, itemgetter(0)):
            parts.append(record(0, pack("<I13x", row)))
            for _, column, value in own:
                kind, form = (7, "<I4xI") if isinstance(value, int) else (5, "<I4xd")
                parts.append(record(kind, pack(form, column, value)))
        yield f"xl/worksheets/sheet{place}.bin", b"".join([*parts, record(146), record(130)])


def _xls(sheets, texts, hidden):
    def record(kind, data=b""):
        return pack("<HH", kind, len(data)) + data

    def stream(kind, records):
        return b"".join([record(0x809, pack("<HH12x", 0x600, kind)), *records, record(0x0A)])

    def cell(*values):
        kind, form = (0xFD, "<HH2xI") if isinstance(values[2], int) else (0x203, "<HH2xd")
        return record(kind, pack(form, *values))

    pieces = [pack("<II", 0, len(texts))]
    for text in texts:
        pieces += [b""] * (len(pieces[-1]) > LONGEST_RECORD - 5)
        pieces[-1] += pack("<HB", len(text), 1)
        letters = text.encode("utf-16-le")
        while len(letters) > (room := (LONGEST_RECORD - len(pieces[-1])) // 2 * 2):
            pieces[-1:], letters = [pieces[-1] + letters[:room], b"\1"], letters[room:]
        pieces[-1] += letters
    shared = [record(0x3C if n else 0xFC, piece) for n, piece in enumerate(pieces)]
    bodies = [stream(0x10, (cell(*each) for each in cells)) for cells in sheets]

    def head(at):
        listed = []
        for n, body in enumerate(bodies):
            listed.append(record(0x85, pack("<IBxBx", at, n in hidden, 5) + b"S%04d" % n))
            at += len(body)
        return stream(5, listed + shared)

    return b"".join([head(len(head(0))), *bodies])


def _compound(book):
    """Return a compound file of one stream: its table of sectors, its directory, and the stream."""
    sectors = len(book) // SECTOR + 1
    tables = sectors // (SECTOR // 4 - 2) + 1
    chain = [0xFFFFFFFD] * tables + [LAST, *range(tables + 2, tables + sectors + 1), LAST]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + pack("<16x5H6x", 0x3E, 4, 0xFFFE, 12, 6)
    header += pack("<9I", 1, tables, tables, 0, SECTOR, LAST, 0, LAST, 0)
    header += pack(f"<{tables}I", *range(tables)).ljust(436, b"\xff")

    def entry(name, kind, child, start, size):
        name = name.encode("utf-16-le")
        return pack("<64sHBB3I36xIQ", name, len(name) + 2, kind, 1, FREE, FREE, child, start, size)

    directory = entry("Root Entry", 5, 1, LAST, 0)
    directory += entry("Workbook", 2, FREE, tables + 1, sectors * SECTOR)
    table = pack(f"<{len(chain)}I", *chain).ljust(tables * SECTOR, b"\xff")
    parts = header.ljust(SECTOR, b"\0"), table, directory.ljust(SECTOR, b"\0")
    return b"".join([*parts, book.ljust(sectors * SECTOR, b"\0")])
