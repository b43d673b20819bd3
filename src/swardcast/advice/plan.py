"""The grazing plan: decided on the twin's mean, then tried on each of its members."""

from collections import defaultdict
from itertools import groupby
from statistics import fmean
from typing import Any

import numpy as np

from swardcast.advice import plan_results as results
from swardcast.advice import reasons
from swardcast.advice.allocation import regrowth_days
from swardcast.advice.balance import LOOK_DAYS, STOCK_DAYS, WEEK
from swardcast.advice.decisions import standing
from swardcast.advice.feed import by_name
from swardcast.advice.ground import Ground
from swardcast.advice.projection import Leaves, Projection
from swardcast.advice.results import Feed
from swardcast.advice.schedule import Ration, Schedule, Stay
from swardcast.advice.status import feed
from swardcast.advice.supplement import crop, offer
from swardcast.advice.view import View, tenths
from swardcast.farm.paddocks import name_order
from swardcast.farm.records import Mob
from swardcast.twin.what_if import growth_ahead

M2_PER_HA = 10_000


def plan(view: View, days: int) -> results.Plan:
    """Return the plan for `days` days, starting today. Its first week is the same for any."""
    inputs, settings, today = view.inputs, view.inputs.settings, feed(view)
    # A mob that changes in the first week is fed by the fortnight after that.
    least = LOOK_DAYS + WEEK * bool(view.coming_mobs)
    seen = growth_ahead(inputs, view.ensemble, view.rotation, max(days, least)).mean(axis=1)
    # A later week looks past the plan's end, where the last week's growth stands in.
    ground = Ground(view, np.append(seen, [seen[-WEEK:].mean()] * LOOK_DAYS))
    verdict = _verdict(view, ground, today)
    if verdict == "no walk":
        ground.grazing = [[]] * ground.days
    schedule = Schedule(ground, days, long=verdict == "long")
    stays = [stay for stay in schedule.stays if stay.taken]
    projection, leaves = Projection(ground, schedule), Leaves(view, days)

    names = sorted({mob.mob for mobs in ground.mobs[:days] for mob in mobs}, key=name_order)
    supplements = [row for name in names for row in _supplements(schedule, name)]
    balings = _balings(schedule)
    action, reason = reasons.headline(verdict, schedule, supplements, balings)
    mob_days = _mob_days(schedule, stays)
    decisions = standing(inputs.shut, view.pins, inputs.book, inputs.on)
    notes = ground.notes + reasons.notes(view, mob_days, supplements, balings) + view.uncut_notes
    demands = view.demands_ahead(range(days))
    return results.Plan(
        **view.heading,
        **view.weather_note,
        date_to=ground.date(days - 1),
        currency=settings.feed.currency,
        verdict=verdict,
        action=action,
        reason=reason,
        season=view.targets.season if view.targets else None,
        average_cover=view.shown(view.rotation.average_cover.value),
        target_cover=today.target_cover if today else None,
        residual=view.shown(ground.residual),
        growth=tenths(seen[:days].mean()),
        demand=tenths(fmean(demands)) if demands else None,
        chance_short=projection.chance_short(),
        chance_short_unchanged=projection.chance_short(unchanged=True),
        rotation=_rotation(schedule, stays),
        supplement_kg=sum(row.offered_kg for row in mob_days),
        supplement_cost=round(sum(row.cost for row in supplements), 2),
        silage_kg=sum(row.silage_kg for row in balings),
        silage_cost=round(sum(row.cost for row in balings), 2),
        supplements=supplements,
        balings=balings,
        shut=decisions.shut,
        pins=decisions.pins,
        notes=list(dict.fromkeys(notes + view.mob_notes(ground.date(days + STOCK_DAYS)))),
        moves=_moves(schedule, stays, projection, leaves),
        mob_days=mob_days,
        days=projection.days,
        paddocks=[
            results.PaddockPlan(
                name=paddock.name,
                area_ha=round(paddock.area_ha, 4),
                cover=view.shown(view.estimate.cover[row]),
                last_grazed=leaves.last_grazed.get(paddock.id),
                leaves=leaves.stage(leaves.last_grazed.get(paddock.id), inputs.on),
                shut=view.shut.get(paddock.id),
                closing_cover=view.shown(projection.closing.cover[row]),
                closing_low=view.shown(projection.closing.low[row]),
                closing_high=view.shown(projection.closing.high[row]),
            )
            for row, paddock in enumerate(view.paddocks)
        ],
    )


def _verdict(view: View, ground: Ground, today: Feed | None) -> results.Verdict:
    if not view.inputs.observations or (today and not view.measured_lately):
        return "no walk"
    if today:
        return today.verdict
    if not ground.mobs[0] and not view.coming_mobs:
        return "no mob"
    return "no stock out" if view.open_area_ha else "all shut"


def _moves(
    schedule: Schedule, stays: list[Stay], projection: Projection, leaves: Leaves
) -> list[results.Move]:
    ground, view = schedule.ground, schedule.ground.view
    last_grazed, moves = dict(leaves.last_grazed), []
    for stay in stays:
        paddock, last = view.paddocks[stay.row], max(stay.taken)
        days, residual = stay.days, stay.cover_out
        for day, row in schedule.cut_covers:
            if row == stay.row and day < stay.first:
                last_grazed[paddock.id] = ground.date(day)
        if stay.fixed:
            last = last if stay.finished else stay.fixed.last
            days = last - stay.first + 1
            more_kg = (last - max(stay.taken)) * stay.last_ration_kg
            residual = max(residual - more_kg / paddock.area_ha, min(residual, ground.residual))
        elif not stay.finished:
            more = max(stay.left_kg, 0) / stay.last_ration_kg
            days, last = days + more, last + int(np.ceil(more - 0.25))
            residual = max(residual - more * stay.last_ration_kg / paddock.area_ha, ground.residual)
        break_ha = stay.break_ha(stay.ration_kg, paddock.area_ha)
        below, above = projection.spread(stay.first, stay.row)
        first = stay.fixed.first if stay.fixed and stay.source == "recorded" else stay.first
        stage = leaves.stage(last_grazed.get(paddock.id), ground.date(stay.first))
        stage = None if stay.source == "recorded" else stage
        moves.append(
            results.Move(
                mob=stay.mob.mob,
                paddock=paddock.name,
                date_in=ground.date(first),
                date_out=ground.date(last),
                days=tenths(days + stay.first - first),
                area_ha=round(paddock.area_ha, 4),
                cover=view.shown(stay.cover),
                low=view.shown(stay.cover - below),
                high=view.shown(stay.cover + above),
                residual=view.shown(residual),
                break_ha=round(break_ha, 3),
                break_m2_per_head=tenths(break_ha * M2_PER_HA / stay.mob.head),
                leaves=stage,
                source=stay.source,
                reason=reasons.move(stay.source, stage),
            )
        )
        last_grazed[paddock.id] = ground.date(last)
    return moves


def _ration(schedule: Schedule, mob: Mob, day: int) -> Ration | None:
    return (
        Ration(0, mob.intake_kg, "housed") if mob.housed else schedule.rations.get((mob.mob, day))
    )


def _mob_days(schedule: Schedule, stays: list[Stay]) -> list[results.MobDay]:
    ground, feed = schedule.ground, schedule.ground.settings.feed
    breaks = defaultdict(list)
    for stay in stays:
        paddock = ground.view.paddocks[stay.row]
        for day, kg in stay.taken.items():
            area_ha = stay.break_ha(kg, paddock.area_ha)
            breaks[stay.mob.mob, day].append(
                results.Break(
                    paddock=paddock.name,
                    area_ha=round(area_ha, 3),
                    paddock_share=round(area_ha / paddock.area_ha, 3),
                    pasture_kg=round(kg * feed.utilisation),
                )
            )
    return [
        results.MobDay(
            date=ground.date(day),
            mob=mob.mob,
            head=mob.head,
            housed=mob.housed,
            breaks=breaks[mob.mob, day],
            pasture_kg=tenths(ration.pasture_kg),
            supplement_kg=tenths(ration.supplement_kg),
            unfed_kg=tenths(mob.intake_kg - ration.pasture_kg - ration.supplement_kg),
            offered_kg=round(offer(mob.head * ration.supplement_kg, feed).offered_kg),
        )
        for day in range(len(schedule.removed))
        for mob in by_name(ground.mobs[day])
        if (ration := _ration(schedule, mob, day))
    ]


def _supplements(schedule: Schedule, name: str) -> list[results.Supplement]:
    """Return a mob's runs of days on one ration, leaving out those with none fed or recorded."""
    ground, rows = schedule.ground, []

    def fed(day: int) -> Any:
        mob = next((each for each in ground.mobs[day] if each.mob == name), None)
        ration = mob and _ration(schedule, mob, day)
        return (mob, *ration[1:]) if ration else (None, 0, None)

    for (mob, kg, why), run in groupby(range(len(schedule.removed)), key=fed):
        if mob and (kg or mob.supplement_kg or why == "pinned"):
            days, daily = list(run), offer(mob.head * kg, ground.settings.feed)
            rows.append(
                results.Supplement(
                    mob=mob.mob,
                    date_from=ground.date(days[0]),
                    date_to=ground.date(days[-1]),
                    kg_per_head=kg,
                    recorded_kg=mob.intake_kg if mob.housed else mob.supplement_kg,
                    offered_kg=round(daily.offered_kg),
                    fresh_kg=round(daily.fresh_kg),
                    bales=round(daily.bales, 2),
                    cost=round(daily.cost * len(days), 2),
                    pinned=why == "pinned",
                    reason=reasons.SUPPLEMENT[why],
                )
            )
    return rows


def _balings(schedule: Schedule) -> list[results.Baling]:
    ground, view, rows = schedule.ground, schedule.ground.view, []
    for day, row, source in sorted(ground.mowings):
        if (cover := schedule.cut_covers.get((day, row))) is not None:
            paddock = view.paddocks[row]
            made = crop(
                paddock.area_ha, cover, ground.settings.feed, residual=ground.cutting_residual
            )
            rows.append(
                results.Baling(
                    paddock=paddock.name,
                    date=ground.date(day),
                    area_ha=round(paddock.area_ha, 4),
                    cover=view.shown(cover),
                    silage_kg=round(made.silage_kg),
                    bales=tenths(made.bales),
                    cost=round(made.cost, 2),
                    source=source,
                    reason=reasons.BALING[source],
                )
            )
    return rows


def _rotation(schedule: Schedule, stays: list[Stay]) -> results.Rotation | None:
    ground, view = schedule.ground, schedule.ground.view
    grazed_ha = sum(
        stay.break_ha(kg, ground.area_ha[stay.row])
        for stay in stays
        for day, kg in stay.taken.items()
        if day < WEEK
    )
    if not grazed_ha or not view.targets:
        return None
    daily_ha = grazed_ha / sum(map(bool, ground.grazing[:WEEK]))
    days, pinned = view.open_area_ha / daily_ha, 0 in ground.pinned_rotation
    entered = [stay.cover for stay in stays if stay.first < WEEK and not stay.fixed]
    pre_grazing = float(np.mean(entered or 2 * view.targets.cover - ground.residual))
    regrowth = regrowth_days(
        pre_grazing, ground.growth[:LOOK_DAYS].mean(), residual=ground.residual
    )
    return results.Rotation(
        days=round(days),
        area_ha_per_day=round(daily_ha, 3),
        usual_days=round(view.targets.rotation_days),
        regrowth_days=None if regrowth is None else round(regrowth),
        pinned=pinned,
        reason=reasons.rotation(days, view.targets, pinned=pinned),
    )
