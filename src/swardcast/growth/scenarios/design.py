"""What a factorial crosses, as its TOML file states it."""

import difflib
import math
import re
import tomllib
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from swardcast.errors import InputError
from swardcast.farm.section import Section
from swardcast.growth.parameters import RANGES
from swardcast.growth.protocol import RESIDUAL
from swardcast.tables.cells import quoted

LARGEST_FILE_BYTES = 2_000_000
MOST_LEVELS, MOST_RATES, MOST_SITES = 1000, 100, 5000
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def _listed(value: Any) -> Any:
    """Take one level, a list, or a range such as {from = 0, to = 100, step = 25}."""
    if not isinstance(value, dict):
        return value if isinstance(value, list | tuple) else [value]
    ends = {"step": 1} | value
    numbers = all(type(each) in (int, float) and abs(each) < 1e9 for each in ends.values())
    if ends.keys() != {"from", "to", "step"} or not numbers or ends["step"] <= 0:
        raise ValueError("write a range as {from = 0, to = 100, step = 25}")
    steps = (ends["to"] - ends["from"]) / ends["step"] + 1e-9
    if not 0 <= steps < MOST_LEVELS:
        raise ValueError(f"a range must rise, and hold at most {MOST_LEVELS} levels")
    return [round(ends["from"] + n * ends["step"], 9) for n in range(math.floor(steps) + 1)]


def _distinct(levels: tuple) -> tuple:
    if not levels:
        raise ValueError("give at least one level")
    if twice := [level for place, level in enumerate(levels) if level in levels[:place]]:
        raise ValueError(f"{twice[0]} is listed twice")
    return levels


def _levels(level: Any, most: int = MOST_LEVELS) -> Any:
    checks = Field(max_length=most), BeforeValidator(_listed), AfterValidator(_distinct)
    return Annotated[tuple[level, ...], *checks]


def _number(low: float, high: float, kind: type = float) -> Any:
    # Strict, or `true` would be taken for 1.
    return Annotated[kind, Field(ge=low, le=high, strict=True)]


def _month_and_day(text: Any) -> tuple[int, int]:
    found = re.fullmatch(r"(\d\d?) ([a-z]{3})[a-z]*", str(text).strip().lower())
    if not found or found[2] not in MONTHS:
        raise ValueError('write a day as "15 May"')
    day = date(2001, MONTHS.index(found[2]) + 1, int(found[1]))  # every year must have it
    return day.month, day.day


def _word(text: Any) -> Any:
    return "_".join(text.lower().split()) if isinstance(text, str) else text


Month: Any = _number(1, 12, int)
Years: Any = _levels(_number(1800, 2300, int))
Grasses: Any = _levels(Annotated[Literal["ryegrass", "tall_fescue"], BeforeValidator(_word)])
Capacities: Any = _levels(_number(*RANGES["soil_water_capacity_mm"]))
Fertilities: Any = _levels(_number(*RANGES["fertility"]))
Shares: Any = _levels(_number(0, 1))
Rates: Any = _levels(_number(0, 1000), MOST_RATES)
Months: Any = _levels(Month)
Days: Any = _levels(Annotated[tuple[int, int], BeforeValidator(_month_and_day)])


class Harvest(Section):
    """The regime that every run shares. With no timing given, it is each month's last day."""

    method: Annotated[Literal["graze", "cut"], BeforeValidator(_word)]
    residual: float = Field(RESIDUAL, ge=200, le=4000, strict=True)  # [kg DM/ha to ground]
    every_days: int | None = Field(None, ge=1, le=365, strict=True)
    days: Days | None = None

    @model_validator(mode="after")
    def _one_timing(self) -> Self:
        if self.every_days and self.days:
            raise ValueError("give every_days or days, not both")
        return self


class SiteEntry(Section):
    """A place and its weather. `years` and `calibration` replace the design's."""

    weather: Path
    latitude: float | None = Field(None, ge=-90, le=90, strict=True)
    columns: dict[str, str] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    years: Years | None = None
    calibration: Path | None = None


class Design(Section):
    """A factor that is None has one level: the calibration's value, or else the model's."""

    sites: dict[str, SiteEntry] = Field(min_length=1, max_length=MOST_SITES)
    harvest: Harvest
    years: Years | None = None  # None is every whole year of each site
    first_month: Month | None = None  # None is January, or July south of the equator
    spin_up_years: int = Field(2, ge=0, le=20, strict=True)
    calibration: Path | None = None
    grass: Grasses = ("ryegrass",)
    soil_water_capacity_mm: Capacities | None = None
    fertility: Fertilities | None = None
    clover_share: Shares | None = None
    irrigate_below: Shares = (0.0,)
    nitrogen_kg_ha: Rates = (0.0,)
    nitrogen_month: Months | None = None

    @model_validator(mode="after")
    def _dressings_have_a_month(self) -> Self:
        if any(self.nitrogen_kg_ha) != bool(self.nitrogen_month):
            raise ValueError("nitrogen_month and a nitrogen_kg_ha above 0 need each other")
        return self

    @property
    def dressings(self) -> int:
        """How many combinations of rate and month there are."""
        return len(self.nitrogen_kg_ha) * len(self.nitrogen_month or [None])


def load_design(path: Path) -> Design:
    """Read and check a design. Its paths stay as written, relative to its folder."""
    if path.stat().st_size > LARGEST_FILE_BYTES:
        most = f"{LARGEST_FILE_BYTES // 10**6} MB"
        raise InputError(f"{path} is over {most}, too large to be a design. Give the TOML file.")
    try:
        return Design.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}.\nCorrect the file, and save it as UTF-8.") from None
    except ValidationError as error:
        # A misspelt key also leaves one missing, and is the better clue.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise InputError(f"{path}: {_explained(first)}") from None


def _explained(error: Any) -> str:
    keys = [key for key in error["loc"] if isinstance(key, str)]
    where = ".".join(keys)
    if error["type"] == "missing":
        return f"{where} is missing. Add it."
    if error["type"] == "extra_forbidden":
        sections: list[type[Section]] = [Design, Harvest, SiteEntry]
        known = list(sections[len(keys) - 1].model_fields)
        if keys[-1] in Design.model_fields:
            return f"{keys[-1]} is under [{'.'.join(keys[:-1])}]. Move it to the top of the file."
        if close := difflib.get_close_matches(keys[-1].lower(), known, n=1):
            return f"{where} is not a key. Did you mean {close[0]}?"
        return f"{where} is not a key. Choose from {', '.join(known)}."
    if where == "sites" and error["type"] == "dict_type":
        return "give each site a table of its own, such as [sites.lincoln]."
    given = error["input"]
    where += "" if isinstance(given, dict | list) else f" = {quoted(str(given))}"
    return f"{where}{': ' if where else ''}{error['msg'].removeprefix('Value error, ')}."
