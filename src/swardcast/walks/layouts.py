"""Long and wide walk sheets as one table, with a row per reading."""

import re
from collections.abc import Sequence

from swardcast.errors import InputError
from swardcast.farm.matching import PaddockMatcher
from swardcast.farm.sheets.headings import unused_columns
from swardcast.farm.sheets.job import MAX_RECORDS, Job
from swardcast.tables import Table
from swardcast.tables.blocks import SUMMARY, Block, check_widths, cut_block
from swardcast.tables.cells import Cell, as_text, key, plain, quoted
from swardcast.tables.dates import date_in, parse_date
from swardcast.tables.headers import Header, HeaderFinder
from swardcast.tables.sheets import Sheet, limit
from swardcast.walks.columns import COLUMNS, REQUIRED, VALUES

# Rows and columns that people keep among their paddocks.
_NOT_A_PADDOCK = re.compile(
    r"\b(?:totals?|average|avg|mean|moyenne|afc|growth|croissance|demand|rotation|stocking|target"
    r"|area|surface|ha|days|week|semaine|notes?|comments?|rain|rainfall)\b"
    r"|^(?:whole )?farm$"
)


def walk_table(job: Job) -> Table:
    """Return the readings of every sheet that is laid out as a walk."""
    finder = HeaderFinder(COLUMNS, job.choices.columns)
    blocks = [_block(sheet, finder, job.matcher) for sheet in job.sheets]
    if not any(blocks):
        raise finder.not_found(job.sheets, REQUIRED)
    return job.join(blocks, COLUMNS)


def is_summary(label: str, matcher: PaddockMatcher) -> bool:
    """Return whether a label among the paddocks is that of a total, an average or the like."""
    named = SUMMARY.fullmatch(label[:80]) or _NOT_A_PADDOCK.search(plain(label).replace("_", " "))
    return bool(named) and not matcher.knows(label)


def _block(sheet: Sheet, finder: HeaderFinder, matcher: PaddockMatcher) -> Block | None:
    header = finder.find(sheet, REQUIRED)
    if header and not _is_merged(sheet, header, finder, matcher):
        return _long(sheet, header, finder, matcher)
    if finder.mapping.keys() & VALUES.keys():
        return None
    candidates = finder.candidates(sheet)
    return _dates_across(sheet, candidates, finder, matcher) or _paddocks_across(
        sheet, candidates, matcher
    )


def _refuse_stacked(sheet: Sheet, header: Header, matcher: PaddockMatcher) -> None:
    """Refuse a second table below the first, whose readings would get the first one's dates."""
    place = header.places["paddock"]
    seen: set[str] = set()
    above: set[str] = set()
    start = 0
    for row, cells in enumerate(sheet.rows[header.body :], start=header.body + sheet.first_row):
        label = as_text(cells[place]) if place < len(cells) else ""
        if label in above:
            raise InputError(
                f"{sheet.place}, row {start}: a second table starts here, and has paddock {label} "
                "again.\nGive each table a sheet of its own, or put its dates beside the first's."
            )
        if matcher.knows(label):
            seen.add(label)
        elif not above and (
            (label and label == header.headings[place])
            or any(parse_date(cell) or date_in(as_text(cell)) for cell in cells if cell)
        ):
            above, start = set(seen), row


def _is_merged(sheet: Sheet, header: Header, finder: HeaderFinder, matcher: PaddockMatcher) -> bool:
    """Return whether a header is one of two rows, of which the other has dates across."""
    names = [match[1] for match in map(finder.match, header.headings) if match]
    if any(names.count(name) > 1 for name in VALUES):
        return header.row > 0 and len(_dates(sheet, header.row - 1, matcher)) > 1
    below = _dates(sheet, header.body, matcher) if header.body < len(sheet.rows) else {}
    return (
        "date" not in names
        and any(header.places.get(name) in below for name in VALUES)
        and len(below) > 1
    )


def _long(sheet: Sheet, header: Header, finder: HeaderFinder, matcher: PaddockMatcher) -> Block:
    keys = list(map(key, header.headings))
    if "equationmultipliera" in keys and "paddockname" in keys:
        block = _meter_export(sheet, header, finder, keys)
    else:
        finder.check(sheet, header)
        check_widths(sheet, header)
        _move_percentages(sheet, header)
        if "paddock" in header.places and "date" not in header.places:
            _refuse_stacked(sheet, header, matcher)
        block = cut_block(sheet, header, ["paddock" if "paddock" in header.places else "latitude"])
        block = block._replace(notes=[*block.notes, *unused_columns(block)])
    if "date" in block.cells:
        block.cells["date"] = _filled_down(block.cells["date"])
    return block


def _move_percentages(sheet: Sheet, header: Header) -> None:
    """Keep "DM %" and "Cover %" from passing for the cover, since marks in headings are ignored."""
    if "cover" not in header.places or "%" not in header.headings[header.places["cover"]]:
        return
    place = header.places.pop("cover")
    if "fresh_g" in header.places:
        header.places.setdefault("dm_percent", place)
    elif not header.places.keys() & VALUES.keys():
        raise InputError(
            f"{sheet.place}: {quoted(header.headings[place])} is a percentage, and not a reading.\n"
            "Head the readings cover, clicks or height_cm."
        )


def _meter_export(sheet: Sheet, header: Header, finder: HeaderFinder, keys: list[str]) -> Block:
    """Return a meter's rows, without the columns and sums that people add by hand."""
    if "paddock" not in finder.mapping:
        # The meter's own "paddock" is only a slot.
        header.places["paddock"] = keys.index("paddockname")
    body = sheet.rows[header.body :]
    width = keys.index("total") + 1 if "total" in keys else len(keys)
    added = {as_text(cell) for cells in body for cell in cells[width:]}
    days = {
        text for text in added if (parts := parse_date(text)) and not text.isdigit() and parts.year
    }
    # Dates that were added count where exports were pasted together, or the file's name has none.
    if not finder.mapping and len(days) < 2 and date_in(sheet.file):
        places = {name: place for name, place in header.places.items() if place < width}
        header = header._replace(headings=header.headings[:width], places=places)
    block = cut_block(sheet, header, ["paddock"])
    # The meter starts each of its rows with a slot and a name.
    kept = [
        index
        for index, row in enumerate(block.rows)
        if any(map(as_text, sheet.rows[row - sheet.first_row][: header.places["paddock"] + 1]))
    ]
    sums = sorted(set(block.rows) - {block.rows[index] for index in kept})
    return block._replace(
        rows=[block.rows[index] for index in kept],
        cells={name: [cells[index] for index in kept] for name, cells in block.cells.items()},
        notes=[
            *block.notes,
            *(f"{sheet.place}, row {row}: left out, as it has no slot." for row in sums),
        ],
    )


def _filled_down(cells: Sequence[Cell]) -> Sequence[Cell]:
    """Repeat dates that are written once per walk, as merged cells are.

    Where a date is written twice running, a blank is a slip and stays.
    """
    written = [cell for cell in cells if cell]
    if len(written) == len(cells) or len(written) > len(set(written)):
        return cells
    last: Cell = ""
    return [last := cell or last for cell in cells]


def _is_reading(text: str) -> bool:
    """Tell most cells of a sheet from a date quickly: a serial has five digits."""
    return text.isdigit() and len(text) < 5


def _dates(sheet: Sheet, row: int, matcher: PaddockMatcher) -> dict[int, Cell]:
    """Return the dates in a row by their place, joining days to a month merged above them."""
    above = sheet.rows[row - 1] if row else ()
    dates: dict[int, Cell] = {}
    month = ""
    for place, cell in enumerate(sheet.rows[row]):
        text = as_text(cell)
        if place < len(above) and above[place]:
            month = as_text(above[place])
        if text.isdigit() and len(text) <= 2 and month[:1].isalpha():
            text = f"{text} {month}"
        elif _is_reading(text) or matcher.knows(text):
            continue
        if found := text if parse_date(text) else date_in(text):
            dates[place] = found
    return dates


def _dates_across(
    sheet: Sheet, candidates: list[Header], finder: HeaderFinder, matcher: PaddockMatcher
) -> Block | None:
    """Return a sheet with a row per paddock and a column per date."""
    dated = [(_dates(sheet, each.row, matcher), each) for each in candidates]
    dates, header = max(dated, key=lambda pair: (len(pair[0]), "paddock" in pair[1].places))
    if not dates or not min(dates):
        return None
    # Below dates that are merged over several columns lies a second row of headings.
    below = candidates[header.row + 1] if header.row + 1 < len(candidates) else header
    second = below is not header and bool(below.places.keys() & {"paddock", *VALUES})
    second = second and not any(re.match(r"\d", below.headings[p]) for p in _within(dates, below))
    label = (below.places if second else {}).get("paddock", header.places.get("paddock"))
    if label is None:
        firsts = [cells[: min(dates)] for cells in sheet.rows[header.body :]]
        known = [p for cells in firsts for p, c in enumerate(cells) if matcher.knows(as_text(c))]
        if not known or len(dates) < 2:
            return None
        label = max(sorted(set(known)), key=known.count)
    name, places = "value", {place: place for place in dates}
    if second and below.places.keys() & VALUES.keys():
        name = next(each for each in VALUES if each in below.places)
        places = _under_dates(dates, below, finder, name)
    elif second and any(below.headings[place] for place in _within(dates, below)):
        raise InputError(
            f"{sheet.place}, row {below.row + sheet.first_row}: no heading below the dates says "
            "which column holds the reading.\nHead those columns cover, clicks or height_cm."
        )
    body = below.row + 1 if second else header.body
    width = max(len(header.headings), len(below.headings) if second else 0)
    headings = header.headings + [""] * (width - len(header.headings))
    wide = Header(header.row, body, headings, {"paddock": label} | {str(p): p for p in places})
    _refuse_stacked(sheet, wide, matcher)
    across = {place: dates[start] for place, start in places.items()}
    return _melted(sheet, wide, "paddock", "date", across, name)


def _within(dates: dict[int, Cell], header: Header) -> list[int]:
    return [place for place in dates if place < len(header.headings)]


def _under_dates(
    dates: dict[int, Cell], below: Header, finder: HeaderFinder, name: str
) -> dict[int, int]:
    """Return the place of each date's reading, with the place of the date."""
    places: dict[int, int] = {}
    start = None
    for place, heading in enumerate(below.headings):
        start = place if place in dates else start
        match = finder.match(heading)
        if start is not None and match and match[1] == name:
            places[place], start = start, None
    return places


def _paddocks_across(
    sheet: Sheet, candidates: list[Header], matcher: PaddockMatcher
) -> Block | None:
    """Return a sheet with a row per date and a column per paddock."""
    for header in candidates:
        label = header.places.get("date", 0)
        across: dict[int, Cell] = {
            place: heading
            for place, heading in enumerate(header.headings)
            if heading and place != label and not is_summary(heading, matcher)
        }
        known = sum(matcher.knows(as_text(heading)) for heading in across.values())
        labels = [cells[label] for cells in sheet.rows[header.row :][:6] if label < len(cells)]
        if known and 2 * known >= len(across) and any(map(parse_date, labels[1:])):
            if parse_date(labels[0]):
                return None
            wide = header._replace(places={"date": label} | {str(p): p for p in across})
            return _melted(sheet, wide, "date", "paddock", across, "value")
    return None


def _melted(
    sheet: Sheet, header: Header, down: str, along: str, across: dict[int, Cell], name: str
) -> Block:
    """Return a row per cell of a wide sheet. `down` names its row labels, and `along` `across`."""
    check_widths(sheet, header)
    wide = cut_block(sheet, header, [down])
    labels = wide.cells[down]
    notes = list(wide.notes)
    rows = list(range(len(labels)))
    if down == "date":
        extra = [i for i in rows if _NOT_A_PADDOCK.search(plain(as_text(labels[i])))]
        rows = sorted(set(rows) - set(extra))
        notes += [
            f"{sheet.place}, row {wide.rows[i]}: {quoted(labels[i])} was left out." for i in extra
        ]
    notes += unused_columns(wide)
    limit(sheet.file, len(rows) * len(across), MAX_RECORDS, "readings, blanks included")
    columns = [wide.cells[str(place)] for place in across]
    cells: dict[str, Sequence[Cell]] = {
        down: [labels[index] for index in rows for _ in columns],
        along: list(across.values()) * len(rows),
        name: [column[index] for index in rows for column in columns],
    }
    headings = {"date": "the date", "paddock": "the paddock", name: "the reading"}
    return Block(
        sheet, header, [wide.rows[i] for i in rows for _ in columns], cells, headings, notes
    )
