"""A plan counts the mobs' records that are entered ahead."""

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
    assert "Mobs change as entered: Cows on 24 Oct." in plan.notes
    weeks = [farm.plan(TODAY, days=days).mob_days[:7] for days in (7, 28)]
    assert [row.supplement_kg for row in weeks[0]] == [row.supplement_kg for row in weeks[1]]


def test_grass_that_coming_stock_need_is_not_baled(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(4200), {"Cows": 40})
    assert farm.plan(TODAY).balings
    announce_mobs(farm, {"Steers": 300}, later(4))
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
