"""Figures as a farm reads them: in its own units, and no finer than they are known.

The terminal imports this on every `status`, so it loads nothing heavy.
"""

import datetime as dt
import math
from dataclasses import dataclass
from typing import Self

from swardcast.advice.results import Result
from swardcast.farm.sheets.bases import IN_WORDS
from swardcast.farm.units import HA_PER_ACRE, KG_HA_PER_LB_AC, KG_PER_LB

PADDOCK_STEP, FARM_STEP = 50, 10


@dataclass(frozen=True)
class Units:
    """Turns kg DM/ha and hectares into text. Given two values, a method gives their range.

    >>> us = Units("ground", imperial=True)
    >>> us.cover(2500), us.farm_cover(2500), us.cover_unit
    ('2250', '2230', 'lb DM/ac to ground')
    >>> Units("above_4cm").cover(-130, 20)
    '-150 to 0'
    """

    basis: str
    imperial: bool = False

    @classmethod
    def of(cls, result: Result) -> Self:
        """Return the units of the farm that a result is for."""
        return cls(result.basis, result.units == "imperial")

    @property
    def mass_unit(self) -> str:
        """The unit of a difference between covers, which has no basis."""
        return "lb DM/ac" if self.imperial else "kg DM/ha"

    @property
    def cover_unit(self) -> str:
        """The unit of a cover, with its basis."""
        return f"{self.mass_unit} {IN_WORDS[self.basis]}"

    @property
    def rate_unit(self) -> str:
        """The unit of growth and demand."""
        return f"{self.mass_unit}/day"

    @property
    def area_unit(self) -> str:
        """The unit of an area."""
        return "ac" if self.imperial else "ha"

    def per_area(self, kg_ha: float) -> float:
        """Return a cover or a rate in the farm's units, unrounded."""
        return kg_ha / KG_HA_PER_LB_AC if self.imperial else kg_ha

    def cover(self, *kg_ha: float) -> str:
        """Return a paddock's cover to the nearest 50."""
        return self._stepped(kg_ha, PADDOCK_STEP)

    def expected(self, *kg_ha: float) -> str:
        """Return a paddock's cover, in words where the sward is shorter than the farm's base.

        >>> Units("above_4cm").expected(-130, 420), Units("above_4cm").expected(-300, -100)
        ('under 4 cm to 400', 'under 4 cm')
        """
        under = IN_WORDS[self.basis].replace("above", "under") if self.basis != "ground" else "0"
        ends = (under if int(text) < 0 else text for text in map(self.cover, kg_ha))
        return " to ".join(dict.fromkeys(ends))

    def farm_cover(self, *kg_ha: float) -> str:
        """Return an average cover or a target to the nearest 10."""
        return self._stepped(kg_ha, FARM_STEP)

    def whole(self, *kg_ha: float) -> str:
        """Return growth, demand or an entered reading to the nearest 1."""
        return self._stepped(kg_ha, 1)

    def area(self, area_ha: float) -> str:
        """Return an area.

        >>> [Units("ground").area(area_ha) for area_ha in (0.04, 4.14, 120.4)]
        ['0.04', '4.1', '120']
        """
        area = area_ha / HA_PER_ACRE if self.imperial else area_ha
        return f"{area:.{0 if area >= 100 else 1 if area >= 0.5 else 2}f}"

    def feed(self, kg: float) -> str:
        """Return an amount of feed to two figures, with its unit.

        >>> Units("ground").feed(2280), Units("ground", imperial=True).feed(2280)
        ('2.3 t DM', '5,000 lb DM')
        """
        if self.imperial:
            return f"{float(f'{kg / KG_PER_LB:.2g}'):,.0f} lb DM"
        kg = float(f"{kg:.2g}")
        return f"{kg / 1000:g} t DM" if kg >= 1000 else f"{kg:.0f} kg DM"

    def _stepped(self, values: tuple[float, ...], step: int) -> str:
        # Halves go up, as by hand, so that a cover rounds alike on every basis.
        rounded = (math.floor(self.per_area(value) / step + 0.5) * step for value in values)
        return " to ".join(map(str, rounded))


def day(date: dt.date, today: dt.date | None = None) -> str:
    """Return a date that reads the same in every country. Near `today` it needs no year.

    >>> day(dt.date(2025, 10, 6)), day(dt.date(2025, 10, 6), today=dt.date(2026, 1, 2))
    ('6 Oct 2025', '6 Oct')
    """
    near = today is not None and abs((today - date).days) < 270
    return f"{date.day} {date:%b}" if near else f"{date.day} {date:%b %Y}"


def counted(count: float, noun: str) -> str:
    """Return a rounded count with its noun.

    >>> counted(1.2, "day"), counted(14, "day")
    ('1 day', '14 days')
    """
    return f"{round(count)} {noun}{'' if round(count) == 1 else 's'}"


def shortened(name: str, most: int) -> str:
    """Return a name in `most` letters or fewer, keeping the number that tends to end it.

    >>> [shortened("Top river flat 12", most) for most in (17, 16, 8, 5)]
    ['Top river flat 12', 'TopRiveFlat12', 'ToRiFl12', 'TRF12']
    >>> shortened("Woolshed", 6)
    'Wools…'
    """
    if len(name) <= most:
        return name
    *words, last = name.split()
    number = last if any(map(str.isdigit, last)) else ""
    words += [] if number else [last]
    each = (most - len(number)) // len(words) if " " in name else 0
    if each > 0:
        return "".join(word[0].upper() + word[1:each] for word in words) + number
    tail = most // 3 if number else 0
    return f"{name[: most - tail - 1]}…{name[len(name) - tail :]}"
