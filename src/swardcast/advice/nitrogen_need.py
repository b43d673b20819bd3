"""What extra grass is worth: the bought feed that it saves, in each member of the twin.

Feed is kg DM for the whole farm, by week ahead and member.
"""

from datetime import date, timedelta

import numpy as np

from swardcast.advice.balance import LOOK_DAYS, RESERVE_DAYS, WEEK
from swardcast.advice.land import Land
from swardcast.advice.nitrogen_results import Cause
from swardcast.advice.response import WEEKS
from swardcast.advice.seasons import stages, targets_on
from swardcast.advice.supplement import crop, offer
from swardcast.advice.view import View
from swardcast.twin.members import Array

LOOK_WEEKS = LOOK_DAYS // WEEK


def appetite(view: View, days: list[date], area_ha: Array) -> Array:
    """Return what stock at pasture would eat on each day, supplement included. [kg DM/ha/d]

    A herd that is housed for the winter goes out as the spring planner starts. Intakes that were
    entered in the kept budget outrank the mobs'.
    """
    on = view.inputs.on
    mobs = view.mobs_ahead(days)
    kg = [sum(mob.head * mob.intake_kg for mob in each if not mob.housed) for each in mobs]
    coming = stages(view.inputs.settings.seasons, on)
    if not any(kg) and coming[0].season in ("winter", "spring"):
        turnout = next(stage.start for stage in coming if stage.season == "spring")
        kg = [
            sum(mob.head * mob.intake_kg for mob in each) * (day >= turnout)
            for day, each in zip(days, mobs, strict=True)
        ]
    demand = np.array(kg) * bool(view.open_area_ha) / area_ha
    for period in view.budget:
        if period.intake is not None:
            demand[[period.date_from <= day < period.date_to for day in days]] = period.intake
    return demand


class FeedGap:
    """The weeks ahead, with cover kept between its target and a small reserve above it.

    What would take cover under target is bought, and what would take it over the reserve is
    surplus. So grass is worth something only if it comes before a deficit, and not long before.
    `take` adds grass for good, so that each further paddock is valued on what is still needed.
    A deficit is more likely than not by the day it `starts`, and `short_soon` if that is within
    two weeks. With none, and no silage wanted, `unneeded` says why.
    """

    def __init__(self, view: View) -> None:
        inputs, settings, land = view.inputs, view.inputs.settings, Land(view, WEEK * WEEKS)
        area_ha = land.area_ha.reshape(WEEKS, WEEK).mean(axis=1)
        self.ends = [inputs.on + timedelta(WEEK * (week + 1)) for week in range(WEEKS)]
        days = [inputs.on + timedelta(day) for day in range(WEEK * WEEKS)]
        demand = appetite(view, days, land.area_ha).reshape(WEEKS, WEEK).mean(axis=1)
        self.known = bool(view.measured_lately and demand.any())

        feed, members = settings.feed, view.rotation.average_members
        self._used = settings.nitrogen.utilisation
        wanted_kg = settings.nitrogen.silage_wanted_kg if view.measured_lately else 0
        self._silage_wanted_kg = wanted_kg / (1 - feed.silage_loss)
        self.feed_price = offer(1, feed).cost
        made = crop(1, 1, feed, residual=0)
        self._silage_price = max(made.silage_kg * feed.supplement_price - made.cost, 0)

        # With no demand to go by, nothing is bought and all extra grass is surplus.
        self._gains = np.zeros((WEEKS, len(members)))
        self._reserve = RESERVE_DAYS * demand * area_ha * self.known
        self._opening = np.zeros(len(members))
        if self.known:
            growth = view.growth_for_months(len(days))
            line = [
                targets_on(settings, day, float(eaten)).cover
                for day, eaten in zip([inputs.on, *self.ends], [demand[0], *demand], strict=True)
            ]
            gains = growth.reshape(WEEKS, WEEK, -1).sum(axis=1)
            gains -= (WEEK * demand / feed.utilisation + np.diff(line))[:, None]
            # As in the plan, cover that is under target today is rebuilt over two weeks.
            gains[:LOOK_WEEKS] += np.minimum(members - line[0], 0) / LOOK_WEEKS
            self._gains = gains * area_ha[:, None]
            for back in land.returns(growth.mean(axis=1)):
                week = back.day // WEEK
                self._gains[week] += back.area_ha * (back.cover - line[week])
            for leaving in land.leavings():
                self._gains[leaving.day // WEEK] -= leaving.area_ha * leaving.above
            self._opening = np.maximum(members - line[0], 0) * view.open_area_ha
            self._reserve = np.maximum(self._reserve[:, None], self._opening)
        self._mown_kg = np.zeros(len(members))
        self.bought, self._surplus_kg = self._run(self._gains)

        short = np.median(self.bought.cumsum(axis=0), axis=1) > 0
        self.starts = self.ends[int(short.argmax())] if short.any() else None
        self.short_soon = bool(short[LOOK_WEEKS - 1])
        self.unneeded = None if self.starts or wanted_kg else self._why_unneeded(view)

    def savings(self, extra_kg: Array, *, mown: bool = False) -> tuple[Array, Array]:
        """Return the money that extra grass saves on supplement, and as silage that is wanted.

        `extra_kg` is what has grown by the end of each week, shaped (weeks, rates, members).
        """
        if mown:
            bought, more_kg = self.bought[:, None], extra_kg[-1]
        else:
            bought, surplus_kg = self._run(self._gains[:, None] + self._weekly(extra_kg))
            more_kg = surplus_kg - self._surplus_kg
        lacking_kg = np.maximum(self._silage_wanted_kg - self._surplus_kg - self._mown_kg, 0)
        fed = (self.bought.sum(axis=0) - bought.sum(axis=0)) * self.feed_price
        silage = np.minimum(more_kg, lacking_kg) * self._silage_price
        return np.broadcast_to(fed, silage.shape), silage

    def take(self, extra_kg: Array, *, mown: bool = False) -> None:
        """Count on some extra grass, shaped (weeks, members)."""
        if mown:
            self._mown_kg = self._mown_kg + extra_kg[-1]
        else:
            self._gains = self._gains + self._weekly(extra_kg)
            self.bought, self._surplus_kg = self._run(self._gains)

    def _why_unneeded(self, view: View) -> Cause:
        if self.known:
            return "no deficit"
        if not view.measured_lately:
            return "no walk"
        if not view.open_area_ha:
            return "shut"
        return "no stock out" if view.mobs else "no mob"

    def _weekly(self, extra_kg: Array) -> Array:
        return self._used * np.diff(extra_kg, axis=0, prepend=0)

    def _run(self, gains: Array) -> tuple[Array, Array]:
        """Return the feed bought in each week, and the surplus over all of them."""
        above, bought = self._opening, np.empty_like(gains)
        surplus = np.zeros_like(gains[0])
        for week, gain in enumerate(gains):
            level = above + gain
            bought[week] = np.maximum(-level, 0)
            above = np.minimum(level + bought[week], self._reserve[week])
            surplus += level + bought[week] - above
        return bought, surplus
