"""A week's feed decisions: how much supplement to feed, and which paddocks to bale.

Covers are kg DM/ha to ground, and amounts of feed are kg DM/d for the whole farm.
"""

from typing import Literal, NamedTuple

import numpy as np

from swardcast.advice.allocation import area_per_day
from swardcast.advice.ground import LEAST_CROP, Ground, Mowing
from swardcast.advice.season_plan import area_grazed
from swardcast.advice.seasons import Targets, catch_up_share, share_points, stages, targets_on
from swardcast.advice.status import ON_TARGET_DAYS
from swardcast.advice.supplement import area_to_cut, daily_shortfall
from swardcast.farm.records import Mob
from swardcast.twin.members import Array

# Defaults.
WEEK = 7
LOOK_DAYS = 14  # a gap in cover is closed over this long
STOCK_DAYS = 42  # grass is kept from the mower for stock that are entered this far ahead
FULL_RESPONSE = 3.0  # margins, from which a gap is acted on in full
RESERVE_DAYS = 4.0  # of grazing above target, kept standing: baling and feeding out both lose feed
FASTEST_ROTATION = 0.85  # of the usual, while the farm is not short
KEPT_FOR_STOCK = 0.5  # of growth
LEAST_CHANGE = 0.05  # of a mob's intake: a smaller change of ration is not worth making
WORTH_BALING = 0.8  # of the grass in a paddock at the pre-grazing target
NEARLY_AS_HEAVY = 300.0  # a smaller paddock this near a heavy one may be cut instead [kg DM/ha]

Why = Literal["steady", "rebuild", "falling", "rotation", "surplus"]


class Week(NamedTuple):
    """What was decided. `supplement_kg` is per head, for the mobs whose ration should change."""

    supplement_kg: dict[str, float]
    why: Why


def beyond(gap: float, margin: float) -> float:
    """Return how much of a gap to act on: none inside the margin, then smoothly all of it.

    With no step in the response, a small change in a reading makes a small change in advice.

    >>> [beyond(gap, 100) for gap in (-50, 100, 200, 300, 500)]
    [0.0, 0.0, 150.0, 300.0, 500.0]
    """
    return float(max(min(gap, (gap - margin) * FULL_RESPONSE / (FULL_RESPONSE - 1)), 0))


def is_decided_on(ground: Ground, day: int) -> bool:
    """Return whether feed is decided afresh: as each week starts, and when a mob changes."""
    return day % WEEK == 0 or ground.grazing[day] != ground.grazing[day - 1]


class Balance:
    """The outlook from one day of a plan, if the mobs go on being fed as they are."""

    def __init__(self, ground: Ground, start: int) -> None:
        self.ground, self.start = ground, start
        self.days = range(start, start + LOOK_DAYS + 1)
        self.lasts = next(n for n in range(1, WEEK + 1) if is_decided_on(ground, start + n))
        self.free = self._free(start)
        self.areas = np.array([ground.in_rotation(day) * ground.area_ha for day in self.days])
        self.area_ha = self.areas.sum(axis=1)
        self.pasture = np.array([self._pasture(day) for day in self.days])
        self.fed = self._fed(start)
        average = ground.view.rotation.average_cover
        demand = (self.pasture[0] + self.fed) / self.area_ha[0]
        self.reserve = RESERVE_DAYS * demand
        self.margin = max(ON_TARGET_DAYS * demand, (average.high - average.low) / 2)

    def outlook(self, more_pasture: float = 0.0) -> Array:
        """Return the average cover at the start of each day, after the cuts planned so far."""
        ground = self.ground
        grown = np.append(0, ground.growth[self.days[:-1]].cumsum())
        covers = ground.cover + grown[:, None]
        for day, row, _ in ground.mowings:
            if day in self.days:
                at = day - self.start
                covers[at:, row] -= max(covers[at, row] - ground.cutting_residual, 0)
        removed = (self.pasture + more_pasture) / ground.settings.feed.utilisation
        eaten = np.append(0, removed[:-1].cumsum())
        standing = ((covers * self.areas).sum(axis=1) - eaten) / self.area_ha
        return standing - ground.view.rotation.unrecorded_grazing

    def targets(self, at: int, more_pasture: float = 0.0) -> Targets:
        """Return the targets `at` days on."""
        demand = (self.pasture[at] + more_pasture) / self.area_ha[at]
        return targets_on(self.ground.settings, self.ground.date(self.days[at]), demand)

    def decide(self, *, may_bale: bool) -> Week:
        """Set the week's supplement, and add its cuts to the ground.

        Supplement lowers demand, and so the target. Aiming only at that target would let cover
        ratchet down through a dry spell, so cover is also held where it is, up to the target for
        the mobs' whole appetite. Well above that one, supplement is withdrawn, then grass baled.
        """
        outlook, area_ha = self.outlook(), self.area_ha[-1]
        now, target = outlook[0], self.targets(LOOK_DAYS).cover
        ceiling = self._unfed_targets(LOOK_DAYS).cover
        short = beyond(max(target, min(now, ceiling)) - outlook[-1], self.margin)
        long = beyond(outlook[-1] - ceiling - self.reserve, self.margin)
        more = min(daily_shortfall(long - short, area_ha, LOOK_DAYS), self.fed)
        # However deep the deficit, the mobs keep part of what grows, and rebuilding takes longer.
        kept = KEPT_FOR_STOCK * self.ground.growth[self.days[:-1]].mean() * area_ha
        pasture = self.pasture[: self.lasts].mean()
        more = max(more, min(kept - pasture, 0))
        why: Why = "surplus" if long else "rebuild" if now < target - self.margin else "falling"
        if self.start in self.ground.pinned_rotation:
            more = max(more, 0)  # the pinned area decides how much pasture there is
        if (allowed := self._allowed(now) - pasture) < more:
            more, why = allowed, "rotation"
        rations = self._rations(more)
        if may_bale and long and more >= self.fed:
            self._bale(more)
        return Week(rations, why if rations else "steady")

    def _pasture(self, day: int) -> float:
        fed = self.ground.supplement_kg
        return sum(mob.head * (mob.intake_kg - fed(mob, day)) for mob in self.ground.grazing[day])

    def _free(self, day: int) -> list[Mob]:
        """Return the mobs whose supplement is the plan's to set."""
        pinned, days = self.ground.pinned_supplement, self.days[: self.lasts]
        return [m for m in self.ground.grazing[day] if any((m.mob, n) not in pinned for n in days)]

    def _fed(self, day: int) -> float:
        return sum(mob.head * min(mob.supplement_kg, mob.intake_kg) for mob in self._free(day))

    def _unfed_targets(self, at: int) -> Targets:
        return self.targets(at, self._fed(self.days[at]))

    def _allowed(self, now: float) -> float:
        """Return the pasture in the area that the rotation allows each day."""
        ground, area_ha, today = self.ground, self.area_ha[0], self.targets(0)
        extra = 0.0
        if self.start in ground.pinned_rotation:
            daily_ha = area_per_day(area_ha, ground.pinned_rotation[self.start])
        elif today.season:
            daily_ha = self._planner_share() * area_ha
            # Cover above the planner's line may be eaten on top of its area.
            extra = daily_shortfall(beyond(now - today.cover, self.margin), area_ha, LOOK_DAYS)
        else:
            # In a deficit the rotation is held: bigger breaks would deepen the hole.
            deficit = (today.cover - now) / self.margin
            pace = np.interp(deficit, [1, FULL_RESPONSE], [FASTEST_ROTATION, 1])
            daily_ha = area_per_day(area_ha, float(pace) * today.rotation_days)
        usable = ~(ground.shut | ground.held)[self.days[:WEEK]].all(axis=0)
        order = np.flatnonzero(usable)[np.argsort(-ground.cover[usable], kind="stable")]
        areas = ground.area_ha[order]
        used = np.clip(WEEK * daily_ha - (areas.cumsum() - areas), 0, areas)
        grown = ground.growth[self.days[: WEEK // 2]].sum()
        offer = np.maximum(ground.cover[order] + grown - ground.residual, 0)
        return (float(used @ offer) / WEEK + extra) * ground.settings.feed.utilisation

    def _planner_share(self) -> float:
        ground, middle = self.ground, self.targets(WEEK // 2)
        seasons, today = ground.settings.seasons, ground.date(0)
        stage = stages(seasons, today)[0]
        catching_up = seasons.planner == "area" and stage.season in ("spring", "autumn")
        if catching_up and not self.start and (grazed := area_grazed(ground.view, stage)[-1]):
            # A farm that has been round already goes on at the planner's own pace.
            share = grazed / ground.view.area_ha
            if rate := catch_up_share(share_points(seasons, stage), today, share):
                return rate
        return 1 / middle.rotation_days

    def _rations(self, more_pasture: float) -> dict[str, float]:
        """Share a change among the mobs: more supplement by pasture eaten, less by that fed."""

        def weight(mob: Mob) -> float:
            return mob.supplement_kg if more_pasture > 0 else mob.intake_kg - mob.supplement_kg

        total, rations = sum(mob.head * weight(mob) for mob in self.free), {}
        for mob in self.free if total > 0 else ():
            kg = mob.supplement_kg - more_pasture * weight(mob) / total
            kg = rounded_ration(kg, mob)
            change = abs(kg - mob.supplement_kg)
            if change >= LEAST_CHANGE * mob.intake_kg or (change and not kg):
                rations[mob.mob] = kg
        return rations

    def _bale(self, more_pasture: float) -> None:
        """Cut the whole paddocks that come nearest to the surplus, heaviest first.

        The last may take up to half of the reserve. Cutting a light paddock because it fits would
        leave the stock the rank ones.
        """
        ground, day = self.ground, self.start + 1
        targets = [self._unfed_targets(at) for at in range(1, LOOK_DAYS + 1)]
        if targets[0].season:
            return
        above = self.outlook(more_pasture)[1:] - [each.cover for each in targets]
        above -= self.reserve + self.margin
        spare_kg = float((above * self.area_ha[1:]).min()) - self._wanted_later_kg()
        slack_kg = self.reserve * float(self.area_ha[1:].min()) / 2
        least = max(WORTH_BALING * 2 * (targets[0].cover - ground.residual), LEAST_CROP)
        free = ground.grazeable(self.start) & ground.grazeable(day) & ~ground.no_bale[day]
        free &= ~ground.occupied
        for row in np.argsort(-ground.cover, kind="stable").tolist():
            cover, area_ha = ground.cover[row] + ground.growth[self.start], ground.area_ha[row]
            if cover - ground.cutting_residual < least:
                return
            if not free[row]:
                continue
            most_kg = spare_kg + min(spare_kg, slack_kg)
            if area_to_cut(most_kg, cover, residual=ground.cutting_residual) >= area_ha:
                ground.mow(Mowing(day, row, "plan"))
                spare_kg -= area_ha * (cover - ground.cutting_residual)
            else:
                least = max(least, cover - ground.cutting_residual - NEARLY_AS_HEAVY)

    def _wanted_later_kg(self) -> float:
        """Return the standing grass that a rise in appetite will take after the outlook."""
        ground, days = self.ground, range(self.days[-1], self.start + STOCK_DAYS)
        mobs = ground.view.mobs_ahead(map(ground.date, [self.start, *days]))
        eaten = np.array([sum(m.head * m.intake_kg for m in each if not m.housed) for each in mobs])
        taken = eaten / ground.settings.feed.utilisation
        grown = ground.growth[self.days[WEEK:-1]].mean() * self.area_ha[-1]
        return float(np.maximum(taken[1:] - max(taken[0], grown), 0).sum())


def rounded_ration(kg: float, mob: Mob) -> float:
    """Return supplement per head as it can be fed out: to half a kilogram, or a tenth for sheep."""
    step = 0.5 if mob.intake_kg >= 8 else 0.1
    return min(max(round(round(kg / step) * step, 1), 0.0), mob.intake_kg)
