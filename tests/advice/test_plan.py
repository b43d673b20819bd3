from collections import Counter
from contextlib import suppress
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from example_farm import AREAS, WALK_2
from planned_farms import TODAY, add_grazing, add_mobs, add_walk, later, planned_farm, wedge

from swardcast import Farm, InputError
from swardcast.advice.status import SHORT_DAYS


def grazed(plan, first=0, last=27):
    """The paddocks that any mob is in between two days of the plan."""
    rows = [row for row in plan.mob_days if first <= (row.date - plan.date).days <= last]
    return {each.paddock for row in rows for each in row.breaks}


def fed(plan, day=0):
    return [row.supplement_kg for row in plan.mob_days if (row.date - plan.date).days == day]


@pytest.fixture
def farm(tmp_path):
    return planned_farm(tmp_path / "farm")


@pytest.fixture(scope="module")
def in_balance(tmp_path_factory):
    """The top of the wedge, and the herd, at which demand equals the twin's growth."""
    growth = planned_farm(tmp_path_factory.mktemp("growth") / "f").plan(TODAY, days=14).growth
    return 1500 + 24 * growth, {"Cows": round(growth * 40 / 18)}


def test_the_example_farm_starts_on_a_and_does_not_cut_b(tmp_path):
    farm = Farm.create(
        tmp_path / "f", pd.Series(AREAS, name="area_ha").rename_axis("paddock").reset_index(), "nz"
    )
    farm.add(
        "walks", pd.DataFrame({"date": TODAY, "paddock": list(WALK_2), "cover": WALK_2.values()})
    )
    add_mobs(farm, {"Cows": 60})
    plan = farm.plan(TODAY)
    first, second = plan.move_rows
    assert (first.paddock, second.paddock, plan.balings) == ("A", "B", [])
    assert first.break_ha == pytest.approx(1080 / (first.cover - 1500), rel=0.06)
    assert first.days == pytest.approx(4 * (first.cover - 1500) / 1080, abs=0.25)
    assert first.low < first.cover < first.high


def test_a_farm_in_balance_carries_on_down_the_wedge(tmp_path, in_balance):
    farm = planned_farm(tmp_path / "f", wedge(in_balance[0]), in_balance[1])
    plan = farm.plan(TODAY)
    assert (plan.verdict, plan.action, plan.supplements) == ("on target", "carry on", [])
    assert [move.paddock for move in plan.move_rows[:3]] == ["1", "2", "3"]
    assert 20 <= plan.rotation.days <= 28
    assert plan.chance_short < 1 / 3
    assert plan.verdict == farm.status(TODAY).feed.verdict


@pytest.mark.parametrize("top", [2000, 2800, 4200])
def test_feed_is_conserved_and_no_two_mobs_share_a_paddock(tmp_path, top):
    farm = planned_farm(tmp_path / "f", wedge(top), {"Cows": 80, "Heifers": 30, "Bulls": 10})
    plan = farm.plan(TODAY, days=28)
    assert len(plan.mob_days) == 3 * 28
    for row in plan.mob_days:
        assert row.pasture_kg + row.supplement_kg == pytest.approx(18, abs=0.06)
        in_breaks = sum(each.pasture_kg for each in row.breaks) / row.head
        assert in_breaks == pytest.approx(row.pasture_kg, abs=0.3)
    used = Counter((row.date, each.paddock) for row in plan.mob_days for each in row.breaks)
    assert max(used.values()) == 1
    assert min(move.residual for move in plan.move_rows) >= 1300
    grown = sum(row.growth - row.demand for row in plan.day_rows) - plan.silage_kg / 0.85 / 40
    assert plan.day_rows[-1].average_cover - plan.average_cover == pytest.approx(grown, abs=200)
    week = farm.plan(TODAY)
    assert grazed(week) == grazed(plan, 0, 6)
    assert [row.supplement_kg for row in week.mob_days] == [
        row.supplement_kg for row in plan.mob_days[:21]
    ]


def test_a_short_farm_feeds_and_holds_its_rotation(tmp_path):
    plan = planned_farm(tmp_path / "f", wedge(2100, bottom=1400)).plan(TODAY, days=14)
    assert (plan.verdict, plan.action, plan.balings) == ("short", "feed more", [])
    assert plan.rotation.days >= 22
    row = plan.supplements[0]
    assert row.offered_kg == round(120 * row.kg_per_head / 0.8)
    assert row.cost == pytest.approx(7 * row.offered_kg * 0.30, abs=2)
    assert plan.chance_short < plan.chance_short_unchanged
    assert plan.day_rows[-1].average_cover > plan.average_cover + 150


def test_a_long_farm_drops_supplement_then_bales_and_stays_above_target(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(4200, bottom=1700), {"Cows": 100})
    add_mobs(farm, {"Cows": 100}, supplement_kg=3)
    plan = farm.plan(TODAY, days=14)
    assert (plan.verdict, plan.action, fed(plan)) == ("long", "bale", [0])
    cut = [row.paddock for row in plan.balings if row.date == later(1)]
    assert cut[:2] == ["1", "2"]
    assert not grazed(plan, 0, 6) & set(cut)
    assert plan.balings[0].bales == pytest.approx(
        2 * (plan.balings[0].cover - 1500) * 0.85 / 200, abs=0.1
    )
    assert min(row.average_cover for row in plan.day_rows) >= 1500 + 45 * 12

    farm.pin("no_bale", paddock="1", on=TODAY)
    assert "1" not in {row.paddock for row in farm.plan(TODAY, days=14).balings}


def test_a_small_surplus_is_baled_from_the_top_of_the_wedge(tmp_path):
    plan = planned_farm(tmp_path / "f", wedge(3500, bottom=1600)).plan(TODAY)
    cut = [row.paddock for row in plan.balings]
    assert cut
    assert cut == [str(number + 1) for number in range(len(cut))]


def test_six_weeks_after_the_last_walk_nothing_is_advised(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(2800, 6), {"Cows": 36})
    assert farm.plan(later(42)).move_rows
    plan, budget = farm.plan(later(43)), farm.budget(later(43), later(50))
    assert (plan.verdict, plan.action, plan.move_rows) == ("no walk", "none", [])
    assert budget.verdict is None
    assert "The last walk is too old" in budget.notes[0]
    assert farm.nitrogen(later(43)).cause == "no walk"


def test_advice_does_not_flip_with_each_new_reading(tmp_path, in_balance):
    """The same farm, read again and again with a plate meter's error."""
    random = np.random.default_rng(0)
    for name, top in ("right", in_balance[0]), ("short", in_balance[0] - 600):
        farm, plans = planned_farm(tmp_path / name, wedge(top), in_balance[1]), []
        for _ in range(12):
            row = {"date": TODAY, "paddock": str(number := random.integers(20) + 1)}
            row["cover"] = round(wedge(top)[number - 1] + random.normal(0, 200))
            farm.add("walks", pd.DataFrame([row]))
            plans.append(farm.plan(TODAY))
        said = {(plan.verdict, plan.action) for plan in plans}
        assert said == {("on target", "carry on") if name == "right" else ("short", "feed more")}
        assert max(abs(fed(a)[0] - fed(b)[0]) for a, b in pairwise(plans)) <= 0.5


def test_entering_the_advised_supplement_does_not_reverse_the_advice(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(3200), {"Cows": 180})
    [advised] = fed(farm.plan(TODAY))
    assert advised >= 3
    add_mobs(farm, {"Cows": 180}, supplement_kg=advised)
    assert fed(farm.plan(TODAY))[0] == pytest.approx(advised, abs=1.5)


def test_it_starts_from_where_the_mobs_are(tmp_path):
    farm = planned_farm(tmp_path / "f", mobs={"Cows": 90, "Heifers": 30})
    add_grazing(farm, 6, TODAY, later(2), "Heifers")
    add_grazing(farm, 1, TODAY, TODAY)
    moves = farm.plan(TODAY).move_rows
    assert [(m.mob, m.paddock, m.source) for m in moves[:3]] == [
        ("Cows", "1", "recorded"),
        ("Heifers", "6", "recorded"),
        ("Cows", "2", "plan"),
    ]
    assert (moves[1].date_out, moves[2].date_in) == (later(2), later(1))


def test_shut_paddocks_are_neither_grazed_nor_cut_until_they_open(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(4200), {"Cows": 100})
    farm.shut("1", "withholding", end=later(9), on=TODAY)
    farm.shut("2", "crop", on=TODAY)
    farm.shut("3", "silage", end=later(12), on=TODAY)
    add_grazing(farm, 8, TODAY, later(5), "Cows")
    farm.shut("8", "wet", start=later(1), end=later(4), on=TODAY)
    plan = farm.plan(TODAY, days=21)
    cuts = {row.paddock: (row.date, row.source) for row in plan.balings}
    assert "1" not in grazed(plan, 0, 9)
    assert "1" in grazed(plan, 10) or cuts["1"][0] > later(9)
    assert "2" not in grazed(plan) | set(cuts)
    assert "3" not in grazed(plan, 0, 12)
    assert cuts["3"] == (later(12), "shut")
    assert "8" not in grazed(plan, 1, 4)
    assert "recorded in paddock 8 while it is shut" in plan.notes[0]


def test_pins_are_followed_and_survive_a_new_walk(farm):
    farm.pin("graze", paddock="1", start=later(4), on=TODAY)
    farm.pin("bale", paddock="2", start=later(5), on=TODAY)
    farm.pin("supplement", value=2, end=later(5), on=TODAY)
    add_walk(farm, wedge(2850), later(1))
    plan = farm.plan(later(1))
    assert grazed(plan, 3, 3) == {"1"}
    assert not grazed(plan, 0, 2) & {"1", "2"}
    assert [(row.paddock, row.date, row.source) for row in plan.balings] == [
        ("2", later(5), "pinned")
    ]
    assert [fed(plan, day) for day in range(5)] == [[2]] * 5
    for kind in ("graze", "bale", "supplement"):
        farm.unpin(kind, on=later(1))
    cleared = farm.plan(later(1))
    assert (cleared.pins, cleared.balings, cleared.move_rows[0].paddock) == ([], [], "1")


@pytest.mark.parametrize("days", [16, 40])
def test_a_pinned_rotation_sets_the_area(farm, days):
    farm.pin("rotation", value=days, on=TODAY)
    plan = farm.plan(TODAY)
    assert plan.rotation.pinned
    assert plan.rotation.days == pytest.approx(days, rel=0.12)
    assert (fed(plan)[0] > 4) == (days == 40)


def test_a_pin_that_starves_the_mob_is_said_to(farm):
    farm.pin("graze", paddock="20", end=later(2), on=TODAY)
    assert fed(farm.plan(TODAY))[0] > 12
    farm.pin("supplement", value=0, on=TODAY)
    plan = farm.plan(TODAY)
    assert plan.mob_days[0].unfed_kg > 12
    assert "underfed" in plan.notes[0]


def test_what_if_runs_on_the_same_draws_and_stores_nothing(farm):
    before = farm.plan(TODAY, days=14)
    assert farm.what_if(TODAY, head={"cows": 120}).closing_cover_change == 0
    more = farm.what_if(TODAY, head={"Cows": 180}, supplement={"Cows": 0})
    less_fed = before.supplement_kg * 0.8 / 40
    assert more.closing_cover_change == pytest.approx(-14 * 27 - less_fed, rel=0.25)
    assert more.tried.chance_short > before.chance_short
    assert farm.what_if(TODAY, head={"Cows": 200}, supplement={"Cows": 0}).tried.chance_short > 0.9
    assert farm.what_if(TODAY, head={"Cows": 180}).supplement_kg_change > 5000
    assert farm.what_if(TODAY, supplement={"Cows": 9}).silage_kg_change > 0
    assert more.base == before == farm.plan(TODAY, days=14)


def test_the_chance_of_running_short_agrees_with_the_range(farm):
    chances = []
    for head in (100, 125, 135, 150):
        plan = farm.plan(TODAY, 14, head={"Cows": head}, supplement={"Cows": 0})
        last = plan.day_rows[-1]
        line = last.target_cover - SHORT_DAYS * plan.demand
        assert (plan.chance_short > 0.1) == (line > last.low)
        assert (plan.chance_short > 0.9) == (line > last.high)
        chances.append(plan.chance_short)
    assert chances[0] < chances[1] < chances[2] < chances[3]


def test_housed_stock_no_mob_and_no_walk(tmp_path):
    farm = planned_farm(tmp_path / "f", mobs={})
    assert (farm.plan(TODAY).verdict, farm.plan(TODAY).chance_short) == ("no mob", None)
    add_mobs(farm, {"Cows": 120}, later(-5), housed="yes")
    plan = farm.plan(TODAY)
    assert (plan.verdict, plan.action, plan.move_rows) == ("no stock out", "none", [])
    assert fed(plan) == [18]
    add_mobs(farm, {"Heifers": 110}, later(-5))
    assert {move.mob for move in farm.plan(TODAY).move_rows} == {"Heifers"}
    early = farm.plan(later(-1))
    assert (early.verdict, early.move_rows, early.action) == ("no walk", [], "none")


def test_one_paddock_is_shared_and_may_be_shut(tmp_path):
    farm = planned_farm(tmp_path / "f", [2400], {"Cows": 4, "Calves": 2})
    plan = farm.plan(TODAY, days=28)
    assert all({each.paddock for each in row.breaks} == {"1"} for row in plan.mob_days)
    assert min(row.average_cover for row in plan.day_rows) > 1700
    farm.shut("1", "wet", end=later(2), on=TODAY)
    plan = farm.plan(TODAY)
    assert (plan.verdict, fed(plan), grazed(plan, 0, 2)) == ("all shut", [18, 18], set())
    assert grazed(plan, 3) == {"1"}


def test_the_spring_planner_limits_the_area_and_sets_the_target(tmp_path):
    on = date(2024, 7, 25)
    farm = planned_farm(tmp_path / "f", wedge(3000), on=on)
    plan, feed = farm.plan(on), farm.status(on).feed
    assert (plan.season, feed.season, plan.target_cover) == ("spring", "spring", feed.target_cover)
    assert feed.target_cover == round(2300 + (2148 - 2300) * 5 / 60)
    assert feed.pre_grazing_target + feed.residual == pytest.approx(2 * feed.target_cover, abs=1)
    assert plan.rotation.days >= 80


def test_paddocks_closed_in_an_irish_autumn_are_not_grazed_again(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(3200, bottom=2000), region="ie")
    add_grazing(farm, 1, later(-10), later(-9))
    plan = farm.plan(TODAY, days=28)
    order = [move.paddock for move in plan.move_rows]
    assert "1" not in order
    assert len(order) == len(set(order)) > 5
    assert plan.residual == 0 < plan.move_rows[0].cover < 1800


def test_leaf_stage_counts_from_the_last_grazing(farm):
    days = pd.date_range(later(-40), TODAY)
    farm.add("weather", pd.DataFrame({"date": days, "tmin_c": 10, "tmax_c": 20}))
    add_grazing(farm, 1, later(-25), later(-24))
    assert [row.leaves for row in farm.plan(TODAY).paddock_rows[:2]] == [2.4, None]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"days": 6}, "from 7 to 28"),
        ({"head": {"Goats": 5}}, "no mob 'Goats' on that day. Choose from Cows"),
        ({"head": {"Cows": -1}}, "size of Cows cannot be -1"),
        ({"supplement": {"Cows": float("nan")}}, "Give 0 to 18 kg DM"),
    ],
)
def test_bad_options_are_named(farm, options, message):
    with pytest.raises(InputError, match=message):
        farm.plan(TODAY, **options)


@pytest.mark.parametrize("seed", range(8))
def test_any_mix_of_decisions_keeps_stock_out_of_shut_paddocks(tmp_path, seed):
    random = np.random.default_rng(seed)
    count, on = int(random.choice([2, 3, 8, 25])), later(int(random.integers(365)))
    mobs = {f"Mob {n}": int(random.integers(1, 5 * count)) for n in range(random.integers(1, 5))}
    covers, region = random.uniform(1200, 4200, count), str(random.choice(["nz", "ie", "us"]))
    farm = planned_farm(tmp_path / "f", covers, mobs, region, on)
    for _ in range(8):
        paddock, mob = str(random.integers(count) + 1), str(random.choice(list(mobs)))
        start, end = (on + timedelta(int(days)) for days in sorted(random.integers(0, 20, 2)))
        kind = str(random.choice(["shut", "graze", "bale", "rotation", "supplement", "record"]))
        what = {"graze": {"paddock": paddock, "mob": mob}, "bale": {"paddock": paddock}}
        what |= {"rotation": {"value": 30}, "supplement": {"mob": mob, "value": 6}}
        with suppress(InputError):  # a pin on a shut paddock
            if kind == "shut":
                farm.shut(paddock, str(random.choice(["withholding", "silage"])), start, end, on)
            elif kind == "record":
                add_grazing(farm, paddock, on - timedelta(2), start, mob)
            else:
                farm.pin(kind, start=start, end=end, on=on, **what[kind])
    plan = farm.plan(on, days=28)
    for span in plan.shut:
        first, last = ((day - on).days for day in (span.date_from, span.date_to))
        assert span.paddock not in grazed(plan, first, last)
        cuts = {(row.date - on).days for row in plan.balings if row.paddock == span.paddock}
        assert span.reason == "silage" or not cuts & set(range(first, last + 1))
    for row in plan.mob_days:
        assert min(row.pasture_kg, row.supplement_kg, row.unfed_kg) >= 0
        assert row.breaks or not row.pasture_kg
        assert all(0 <= each.paddock_share <= 1 for each in row.breaks)
    assert all(move.date_in <= move.date_out for move in plan.move_rows)


def test_a_pinned_stay_that_outlasts_the_plan_is_grazed_to_its_end(farm):
    farm.pin("graze", paddock="5", start=later(6), end=later(9), on=TODAY)
    move = farm.plan(TODAY).move_rows[-1]
    assert (move.paddock, move.days, move.residual) == ("5", 4, 1500)
