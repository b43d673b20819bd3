"""Dates as people write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import NamedTuple

from swardcast.errors import InputError
from swardcast.tables.cells import Cell, as_text, plain

ORDERS = ("dmy", "mdy")
YEARS = range(1800, 2200)
SERIAL_ZERO = date(1899, 12, 30)
# Serials of 1982 to 2099. A smaller number is more likely a mistyped cover than a date.
SERIALS = range(30_000, 73_051)
HALF_YEAR_DAYS = 183

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
)
MONTHS = {
    name[:length]: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), start=1)
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_WEEKDAY = re.compile(
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun|lun|mer|jeu|ven|sam|dim)[a-z]*|mardi"
    r"|mar(?=\.? \d+ [a-z]|\.? \d+/))\b"
)
_TIME = re.compile(r"(?:t|,? )\d{1,2}[:h]\d\d.*")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th|er)\b(?: of)?")
_ISO = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})(?:[T ][0-9]{2}:.*)?")
_UTC = re.compile(r"(.*?:[0-9.]+) ?(Z|UTC|GMT|[+-]00:?(?:00)?)?", re.IGNORECASE)
_SEASON = re.compile(r"(?<!\d)(20\d\d)[-/_ \u2013]+(?:20)?(\d\d)(?![-/_.]?\d)")
_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d([-_. ]?)(?:\d\d\2\d\d|[a-z]{3,9}\2\d\d?)"
    r"|\d\d?([-_. ])(?:\d\d?|[a-z]{3,9})\3(?:19|20)\d\d)(?!\d)"
)


class Written(NamedTuple):
    """What a cell says of a date. If `either`, month and day may be the other way round."""

    year: int | None
    month: int
    day: int
    either: bool = False

    def ordered(self, order: str) -> "Written":
        """Return the date as a file with this day-month order means it."""
        swap = self.either and order == "mdy"
        return Written(self.year, self.day, self.month) if swap else self

    @property
    def shows_order(self) -> str:
        """The order that this date proves its file to have, or ""."""
        if self.either and (self.day > 12) != (self.month > 12):
            return "dmy" if self.day > 12 else "mdy"
        return ""


def check_order(order: str | None) -> str:
    """Return a user's day-month order, or "" if none was given."""
    if order and order.lower() not in ORDERS:
        raise InputError(f"The date order is dmy (day first) or mdy (month first), not {order!r}.")
    return (order or "").lower()


def parse_date(cell: Cell) -> Written | None:
    """Return what a cell says of a date, or None if it is not one.

    >>> parse_date("lundi 6 oct. 2025")[:3], parse_date(45936.0)[:3], parse_date("03/04/25")
    ((2025, 10, 6), (2025, 10, 6), Written(year=2025, month=4, day=3, either=True))
    """
    if isinstance(cell, str) and (iso := _ISO.fullmatch(cell)):
        return Written(int(iso[1]), int(iso[2]), int(iso[3]))
    text = _TIME.sub("", plain(as_text(cell))[:60])
    if number := re.fullmatch(r"([0-9]{5}|[0-9]{8})(?:[.,][0-9]+)?", text):
        if len(number[1]) == 8:
            return Written(int(text[:4]), int(text[4:6]), int(text[6:8]))
        day = SERIAL_ZERO + timedelta(int(number[1]))
        return Written(day.year, day.month, day.day) if int(number[1]) in SERIALS else None
    text = _ORDINAL.sub("", _WEEKDAY.sub("", text)).strip(" ,.")
    if not isinstance(cell, str) or re.search(r"[^a-z0-9 ,./_-]", text):
        return None
    parts = re.findall(r"[a-z]+|[0-9]+", text)
    months = [MONTHS.get(part, 0) for part in parts if part.isalpha()]
    numbers = [part for part in parts if part.isdigit()]
    if len(parts) not in (2, 3) or len(months) > 1 or 0 in months:
        return None
    year, year_first = None, len(parts) == 3 and len(numbers[0]) == 4
    if len(parts) == 3:
        digits = numbers.pop(0 if year_first else -1)
        if len(digits) not in (2, 4):
            return None
        year = int(digits) + (0 if len(digits) == 4 else 1900 if digits >= "70" else 2000)
    if any(len(part) > 2 for part in numbers):
        return None
    if months:
        return Written(year, months[0], int(numbers[0]))
    if year_first:
        return Written(year, int(numbers[0]), int(numbers[1]))
    if year is None and not re.search("[/-]", text):
        return None
    # Nobody who puts the month first writes points between the parts.
    day_first = "." in text and int(numbers[1]) <= 12
    return Written(year, int(numbers[1]), int(numbers[0]), either=not day_first)


def local_day(cell: Cell, zone: tzinfo, *, in_utc: bool = False) -> Cell:
    """Return a moment in UTC as the day that it was in a zone, and any other cell as it is.

    `in_utc` says that times are in UTC without saying so. Midnight is only a way to write a day.

    >>> from zoneinfo import ZoneInfo
    >>> local_day("2025-10-05T20:30:00Z", ZoneInfo("Pacific/Auckland"))
    '2025-10-06'
    """
    parts = _UTC.fullmatch(cell.strip()[:60]) if isinstance(cell, str) and ":" in cell else None
    if parts and (parts[2] or in_utc):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(parts[1].replace("/", "-"))
            if moment.time() != time.min and moment.tzinfo is None:
                return moment.replace(tzinfo=UTC).astimezone(zone).date().isoformat()
    return cell


def date_in(text: str) -> str:
    """Return the part of a file name or title that is a whole date, or "".

    >>> date_in("2025-Jun-02-00-00-00(in) (1).csv")
    '2025-jun-02'
    """
    found = (match[1] for match in _IN_NAME.finditer(plain(text).replace("/", "-")))
    return next((each for each in found if parse_date(each)), "")


def year_in(text: str, first_month: int) -> int | None:
    """Return the year that a name or title gives to dates that start in a month.

    A season of two years starts in June or later, in both hemispheres.

    >>> year_in("Walks 2025", 2), year_in("2025/26", 9), year_in("2025/26", 2)
    (2025, 2025, 2026)
    """
    season = _SEASON.search(text)
    if season and int(season[2]) == (int(season[1]) + 1) % 100:
        return int(season[1]) + (first_month < 6)
    found = re.search(r"(?<!\d)(19[89]\d|20\d\d)(?!\d)", text)
    return int(found[1]) if found else None


def years_on(dates: Sequence[Written]) -> list[int]:
    """Return how many New Years lie before each of a sheet's dates, which have no year.

    >>> years_on([Written(None, 12, 22), Written(None, 12, 29), Written(None, 1, 5)])
    [0, 0, 1]
    """
    steps = [(b.month - a.month) * 30.5 + b.day - a.day for a, b in pairwise(dates)]
    short = [step for step in steps if abs(step) <= HALF_YEAR_DAYS]
    newest_first = sum(step < 0 for step in short) > sum(step > 0 for step in short)
    years = [0]
    for step in steps:
        if newest_first:
            years.append(years[-1] - (step > HALF_YEAR_DAYS))
        else:
            years.append(years[-1] + (step < -HALF_YEAR_DAYS))
    return [year - min(years) for year in years]
