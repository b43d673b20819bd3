"""Demand for pasture, and how long the cover will meet it.

Covers are kg DM/ha, all on one basis. Growth and demand are kg DM/ha/d.
"""

import datetime as dt
from collections.abc import Iterable, Sequence
from itertools import accumulate

from swardcast.errors import InputError
from swardcast.farm.entries import listed, tidy
from swardcast.farm.paddocks import name_order
from swardcast.farm.records import Mob


def mobs_on(mobs: Iterable[Mob], on: dt.date) -> list[Mob]:
    """Return each mob's record in force on a day, by name. A record holds until the mob's next."""
    latest = {mob.mob: mob for mob in sorted(mobs) if mob.date <= on}
    return [latest[name] for name in sorted(latest)]


def first_stocked(mobs: Sequence[Mob], on: dt.date) -> list[Mob]:
    """Return each mob's record in force on a day, or its next that has stock if that has none."""
    known = [*mobs_on(mobs, on), *sorted(mob for mob in mobs if mob.date > on)]
    stocked_first = sorted(known, key=lambda mob: not mob.head)
    return by_name({mob.mob: mob for mob in reversed(stocked_first)}.values())


def by_name(mobs: Iterable[Mob]) -> list[Mob]:
    """Return mobs in the order in which they are listed."""
    return sorted(mobs, key=lambda mob: name_order(mob.mob))


def mob_named(mobs: Iterable[Mob], name: str | None) -> Mob:
    """Return the mob that a name means, in any letter case. A farm's only mob needs none."""
    named = {mob.mob.casefold(): mob for mob in mobs}
    if not named:
        raise InputError("The farm has no mob on that day. Enter one first.")
    if not name and len(named) == 1:
        return next(iter(named.values()))
    if found := named.get(tidy(name or "").casefold()):
        return found
    cause = f"The farm has no mob {name!r} on that day" if name else "The mob is not named"
    raise InputError(f"{cause}. Choose from {listed([mob.mob for mob in named.values()])}.")


def pasture_intake(mob: Mob) -> float:
    """Return the pasture that a whole mob eats: none if it is housed. [kg DM/d]

    >>> pasture_intake(Mob(dt.date(2025, 10, 6), "milkers", 60, 18.0, supplement_kg=3.0))
    900.0
    """
    return 0.0 if mob.housed else mob.head * max(mob.intake_kg - mob.supplement_kg, 0.0)


def demand_on(mobs: Iterable[Mob], on: dt.date, area_ha: float) -> float | None:
    """Return demand on the area in rotation, or None with no mob recorded yet or no such area."""
    present = mobs_on(mobs, on)
    return sum(map(pasture_intake, present)) / area_ha if present and area_ha > 0 else None


def implied_demand(growth: float, cover_change: float, days: float) -> float:
    """Return the demand that explains a change in average cover, as a check on the mob records."""
    return growth - cover_change / days


def days_ahead(average_cover: float, demand: float | None, *, residual: float) -> float | None:
    """Return how long the cover above the residual would last with no growth.

    It is None when demand is zero or unknown, and zero at or below the residual.
    """
    return max(average_cover - residual, 0.0) / demand if demand else None


def cover_per_livestock_unit(cover_above_4cm: float, units_per_ha: float) -> float | None:
    """Return the average cover for each livestock unit, or None with no stock. [kg DM]"""
    return cover_above_4cm / units_per_ha if units_per_ha else None


def outlook(average_cover: float, growth: Iterable[float], demand: Iterable[float]) -> list[float]:
    """Return the average cover at the end of each day, given that day's growth and demand.

    Demand is taken as met, so a cover below the residual shows feed that has to be found.

    >>> outlook(2262, growth=[48, 60], demand=[54, 54])
    [2256, 2262]
    """
    changes = (grown - eaten for grown, eaten in zip(growth, demand, strict=True))
    return [average_cover + change for change in accumulate(changes)]
