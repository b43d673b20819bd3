"""A plan and a forecast count the mobs' records that are entered ahead."""

import numpy as np
import pytest
from planned_farms import TODAY, add_grazing, add_mobs, announce_mobs, later, planned_farm, wedge


def assert_fed_in_full(plan):
    for row in plan.mob_days:
        assert row.pasture_kg + row.supplement_kg == pytest.approx(18, abs=0.06)
        in_breaks = sum(each.pasture_kg for each in row.breaks) / row.head
        assert in_breaks == pytest.approx(row.pasture_kg, abs=0.3)


def test_a_herd_that_grows_is_fed_from_its_day(tmp_path):
    farm = planned_farm(tmp_path / "f", mobs={"Cows": 20})
    before = farm.plan(TODAY, days=14)
    announce_mobs(farm, {"Cows": 300}, later(3))
    plan = farm.plan(TODAY, days=14)
    assert [row.head for row in plan.mob_days] == [20] * 3 + [300] * 11
    assert_fed_in_full(plan)
    assert (before.supplement_kg, plan.action) == (0, "feed more")
    assert min(row.supplement_kg for row in plan.mob_days[3:]) > 5
    assert sum(
        row.offered_kg * ((row.date_to - row.date_from).days + 1) for row in plan.supplements
    ) == pytest.approx(plan.supplement_kg, rel=0.01)
    assert "Mobs change as entered: Cows on 24 Oct (300 head)." in plan.notes
    weeks = [farm.plan(TODAY, days=days).mob_days[:7] for days in (7, 28)]
    assert [row.supplement_kg for row in weeks[0]] == [row.supplement_kg for row in weeks[1]]


@pytest.mark.parametrize("day", [4, 17])
def test_grass_that_coming_stock_need_is_not_baled(tmp_path, day):
    farm = planned_farm(tmp_path / "f", wedge(4200), {"Cows": 40})
    assert farm.plan(TODAY).balings
    announce_mobs(farm, {"Steers": 300}, later(day))
    assert any("Steers" in note for note in farm.plan(TODAY).notes)
    assert farm.plan(TODAY).balings == []


@pytest.mark.parametrize(("head", "housed"), [(0, "no"), (60, "yes")])
def test_a_mob_that_is_sold_or_housed_leaves_its_paddock(tmp_path, head, housed):
    farm = planned_farm(tmp_path / "f", mobs={"Cows": 60, "Heifers": 20})
    add_grazing(farm, 1, TODAY, later(6), "Cows")
    announce_mobs(farm, {"Cows": head}, later(2), housed=housed)
    plan = farm.plan(TODAY)
    assert [move.date_out for move in plan.move_rows if move.mob == "Cows"] == [later(1)]
    assert sum(row.mob == "Cows" for row in plan.mob_days) == (7 if head else 2)
    assert_fed_in_full(plan)


def test_turnout_is_planned_while_the_herd_is_housed(tmp_path):
    farm = planned_farm(tmp_path / "f", mobs={})
    add_mobs(farm, {"Cows": 60}, later(-5), housed="yes")
    ignored = "The supplement for Cows is not followed: they are not at pasture."
    assert ignored in farm.what_if(TODAY, supplement={"Cows": 3}).tried.notes
    announce_mobs(farm, {"Cows": 60}, later(4))
    farm.pin("graze", mob="Cows", paddock="5", start=later(4), on=TODAY)
    plan = farm.plan(TODAY)
    first = plan.move_rows[0]
    assert (plan.verdict, first.date_in, first.paddock) == ("no stock out", later(4), "5")
    assert plan.reason.startswith("No stock are out yet")
    assert [row.housed for row in plan.mob_days] == [True] * 4 + [False] * 3
    assert_fed_in_full(plan)


def test_the_last_break_before_a_sale_is_no_bigger_than_the_others(tmp_path):
    farm = planned_farm(tmp_path / "f", mobs={"Cows": 30})
    before = farm.plan(TODAY)
    announce_mobs(farm, {"Cows": 0}, later(2))
    plan = farm.plan(TODAY)
    areas = [[row.breaks[0].area_ha for row in each.mob_days[:2]] for each in (before, plan)]
    assert areas[1] == pytest.approx(areas[0], rel=0.1)
    assert plan.rotation.area_ha_per_day == pytest.approx(areas[1][0], rel=0.01)


def test_the_sheet_shows_mobs_that_start_change_and_end(tmp_path):
    farm = planned_farm(tmp_path / "f", mobs={"Cows": 100, "Lambs": 10})
    announce_mobs(farm, {"Cows": 70, "Lambs": 0, "Steers": 15}, later(3))
    page = farm.plan_page(farm.plan(TODAY)).read_text(encoding="utf-8")
    assert [page.count(f">{head} head<") for head in (100, 70, 10, 15)] == [1, 4, 1, 1]


def test_a_pin_that_outlasts_drying_off_is_noted(tmp_path):
    farm = planned_farm(tmp_path / "f")
    farm.pin("supplement", value=12, on=TODAY)
    announce_mobs(farm, {"Cows": 120}, later(3), intake_kg=9)
    assert "From 24 Oct, the pinned supplement is all that Cows eat." in farm.plan(TODAY).notes


@pytest.mark.parametrize("seed", range(8))
def test_any_records_ahead_give_a_plan_and_a_budget_that_add_up(tmp_path, seed):
    rng = np.random.default_rng(seed)
    farm = planned_farm(tmp_path / "f", wedge(rng.uniform(1900, 4000)), {"Cows": 100})
    for day in rng.choice(np.arange(1, 30), 5, replace=False).tolist():
        mob = {rng.choice(["Cows", "Steers"]): rng.choice([0, 20, 90, 200])}
        housed, fed = rng.choice(["no", "no", "yes"]), rng.choice([0, 4])
        announce_mobs(farm, mob, later(day), housed=housed, supplement_kg=fed)
    plan = farm.plan(TODAY, days=28)
    assert_fed_in_full(plan)
    assert farm.plan_page(plan).exists()
    budget = farm.budget(TODAY, later(90))
    total = sum((r.date_to - r.date_from).days * r.daily_change_kg for r in budget.feeding)
    changes = budget.verdict in ("short", "long")
    assert total == pytest.approx(budget.supplement_change_kg * changes, abs=10)


def test_a_rise_in_the_first_days_keeps_grass_for_six_weeks(tmp_path):
    def cuts_tomorrow(head):
        farm = planned_farm(tmp_path / f"{head}", wedge(6000, bottom=2200), {"Cows": head})
        announce_mobs(farm, {"Cows": 200}, later(2))
        return later(1) in {row.date for row in farm.plan(TODAY).balings}

    assert (cuts_tomorrow(40), cuts_tomorrow(200)) == (False, True)


def test_baling_beside_a_pinned_supplement_is_noted(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(4200))
    plans = farm.what_if(TODAY, supplement={"Cows": 8})
    said = [any("adds to the surplus" in n for n in p.notes) for p in (plans.base, plans.tried)]
    assert said == [False, True]


def test_the_forecast_stops_eating_when_the_herd_is_sold(tmp_path):
    farm = planned_farm(tmp_path / "f")
    before = farm.forecast(TODAY, days=6)
    announce_mobs(farm, {"Cows": 0}, later(4))
    after = farm.forecast(TODAY, days=6)
    assert (after.days["demand"].tolist(), after.demand) == ([54] * 3 + [0] * 3, 27)
    gain = after.days["average_cover"] - before.days["average_cover"]
    assert gain.tolist() == pytest.approx([0, 0, 0, 54, 108, 162], abs=8)
