from datetime import date

import numpy as np
import pandas as pd
import pytest
from planned_farms import (
    TODAY,
    add_grazing,
    add_mobs,
    add_walk,
    announce_mobs,
    later,
    planned_farm,
    set_settings,
    wedge,
)
from small_farms import farm_from

from swardcast import InputError
from swardcast.report.budget_wording import budget_verdict, feeding_lines
from swardcast.report.nitrogen_wording import NitrogenWords
from swardcast.simulate.farm import preset, simulate_farm

MAY = date(2025, 5, 1)
FIGURES = [
    {"date_from": "2025-05-01", "growth": 30, "intake": 36, "supplement": 0},
    {"date_from": "2025-06-01", "growth": 18, "intake": 24, "supplement": 0},
    {"date_from": "2025-07-01", "growth": 15, "intake": 28, "supplement": 8},
]


def test_entered_figures_give_the_hand_budget(tmp_path):
    farm = planned_farm(tmp_path / "f", [2300] * 10, on=MAY)
    set_settings(farm, '[seasons]\nspring_start = "08-01"\nspring_start_cover = 2000')
    budget = farm.budget(MAY, "2025-08-01", periods=FIGURES)
    assert budget.opening == pytest.approx(2300, abs=25)
    changes = budget.periods["closing"] - budget.opening
    assert changes.tolist() == [2114 - 2300, 1934 - 2300, 1779 - 2300]
    assert (budget.verdict, budget.target_cover) == ("short", 2000)
    assert budget.surplus_kg == pytest.approx(20 * (budget.closing - 2000), abs=10)
    assert budget.bales == pytest.approx(-budget.surplus_kg / 0.8 / 200, abs=0.05)

    sheet = tmp_path / "budget.csv"
    sheet.write_text(
        "Winter\nFrom;Growth;Intake;Supplement\n1 May 2025;30;36;0\n"
        "1 Jun 2025;18;24;0\n1 Jul 2025;15;28;8",
        "utf-8",
    )
    assert farm.budget(MAY, "2025-08-01", periods=sheet) == budget


def test_by_default_it_runs_on_the_twin_and_the_mobs_to_the_next_key_date(tmp_path):
    farm = planned_farm(tmp_path / "f")
    budget = farm.budget(TODAY)
    assert (budget.until, budget.season.season) == (date(2025, 4, 1), "autumn")
    table = budget.periods
    assert table["days"].sum() == (budget.until - TODAY).days
    assert set(table["intake"]) == {54}
    assert (table["high"] - table["low"]).is_monotonic_increasing
    change = (table["days"] * (table["growth"] - 54)).sum()
    assert budget.closing - budget.opening == pytest.approx(change, abs=10)
    fed = farm.budget(TODAY, supplement={"Cows": 2})
    assert fed.closing - budget.closing == pytest.approx(6 * table["days"].sum(), abs=1)


def test_a_kept_budget_stays_put_and_walks_are_set_against_it(tmp_path):
    farm = planned_farm(tmp_path / "f")
    figures = [{"date_from": TODAY, "growth": 64, "silage": 0}]
    farm.keep_budget(TODAY, later(30), figures)
    opening = farm.budget(TODAY).opening
    add_walk(farm, wedge(2600, bottom=1400), later(10))
    budget = farm.budget(later(10))
    assert (budget.kept_on, budget.until) == (TODAY, later(30))
    assert [(row.average_cover, row.kept) for row in budget.actuals] == [
        (2150, opening),
        (2000, opening + 100),
    ]
    assert budget.above_kept == budget.opening - opening - 100
    assert (budget.period_rows[-1].kept, budget.period_rows[-1].growth) == (opening + 300, 64)
    assert farm.budget(later(-1)).kept_on is None


def test_figures_may_be_in_pounds_per_acre(tmp_path):
    figures = [{"from": TODAY, "Growth (lb DM/ac/day)": 50}]
    budget = planned_farm(tmp_path / "f", region="us").budget(TODAY, later(5), periods=figures)
    assert budget.period_rows[0].growth == 56


def test_silage_comes_off_once(tmp_path):
    farm = planned_farm(tmp_path / "f")
    budget = farm.budget(TODAY, later(60), periods=[{"date_from": later(5), "silage": 300}])
    assert budget.periods["silage"].tolist() == [0, 300, 0, 0]


def test_the_autumn_planner_counts_closed_area_and_gives_the_catch_up_rate(tmp_path):
    today = date(2024, 10, 24)
    farm = planned_farm(tmp_path / "f", wedge(3000), region="ie", on=date(2024, 10, 9))
    for paddock in range(1, 6):
        add_grazing(farm, paddock, date(2024, 10, 8 + 2 * paddock), date(2024, 10, 9 + 2 * paddock))
    add_grazing(farm, 1, date(2024, 10, 22), date(2024, 10, 22))
    autumn = farm.rotation_planner("autumn", today)
    assert (autumn.planned_ha, autumn.grazed_ha, autumn.area_ha_per_day) == (12, 10, 1.0)
    assert autumn.progress == "behind"
    assert autumn.week_rows[-1].planned_ha == 40
    assert [row.grazed_ha for row in autumn.week_rows[:4]] == [7, 10, 10, None]
    spring = farm.rotation_planner("spring", today)
    assert (spring.date_from, spring.progress) == (date(2025, 2, 1), None)


def test_the_review_recovers_a_simulated_farms_year(tmp_path):
    simulated = simulate_farm(preset("tidy", days=366, paddocks=20, paddock_spread=0.2), seed=102)
    review = farm_from(tmp_path / "f", simulated).review("2024-06-30")
    table, truth = review.paddocks.set_index("name"), simulated.truth
    grown = truth.growth.sum()[table.index]
    assert review.grown == pytest.approx(grown.mean(), rel=0.08)
    assert np.corrcoef(table["grown"], grown)[0, 1] > 0.7
    assert table["grown"].is_monotonic_decreasing
    assert table["tonnes"].sum() == pytest.approx(review.tonnes, rel=0.01)
    counted = table[["grazings", "suspected_grazings"]].to_numpy().sum()
    assert counted == pytest.approx(len(truth.grazings), rel=0.1)
    assert table["cuts"].sum() == len(simulated.cuts)
    assert table["kg_n_ha"].sum() == pytest.approx(simulated.fertiliser["kg_n_ha"].sum())


def test_one_walk_gives_no_tonnage(tmp_path):
    review = planned_farm(tmp_path / "f").review(TODAY)
    assert (review.grown, review.days_counted) == (None, 0)
    assert pd.isna(review.paddocks["grown"]).all()


def test_bad_requests_are_named(tmp_path):
    farm = planned_farm(tmp_path / "f", region="us")
    with pytest.raises(InputError, match="1 to 365 days later"):
        farm.budget(TODAY, TODAY)
    with pytest.raises(InputError, match="start after the budget ends"):
        farm.budget(TODAY, later(5), periods=[{"date_from": later(9), "growth": 5}])
    with pytest.raises(InputError, match="growth"):
        farm.budget(TODAY, periods=[{"date_from": TODAY, "growth": 5000}])
    with pytest.raises(InputError, match="no season planner"):
        farm.rotation_planner("spring", TODAY)


def test_a_short_closure_does_not_shrink_the_farm_for_months(tmp_path):
    farm = planned_farm(tmp_path / "f")
    whole = farm.budget(TODAY)
    farm.shut("1", "withholding", TODAY, later(10), on=TODAY)
    rested = farm.budget(TODAY)
    assert (rested.area_ha, set(rested.periods["intake"])) == (whole.area_ha, {54})
    assert any(note.endswith("keeps: 1.") for note in rested.notes)
    farm.shut("2", "crop", TODAY, later(10), on=TODAY)
    assert farm.budget(TODAY).periods["area_ha"].tolist()[:2] == [38, 40]


def test_wasted_grass_comes_off_cover_in_the_budget_the_forecast_and_the_days_ahead(tmp_path):
    farm = planned_farm(tmp_path / "f")

    def figures():
        closing = farm.budget(TODAY, later(4)).closing
        return closing, farm.forecast(TODAY, 4).day_rows[-1].average_cover, farm.status(TODAY).feed

    dry = figures()
    set_settings(farm, "[feed]\nutilisation = 0.75")
    wet = figures()
    # Eating 54 a day takes off 72.
    assert dry[0] - wet[0] == pytest.approx(4 * 18, abs=1)
    assert dry[1] - wet[1] == pytest.approx(4 * 18, abs=6)
    assert wet[2].days_ahead == pytest.approx(0.75 * dry[2].days_ahead, abs=0.1)


def test_silage_ground_comes_back_cut_when_its_closure_ends(tmp_path):
    farm = planned_farm(tmp_path / "f")
    for paddock in "1234":
        farm.shut(paddock, "silage", TODAY, later(4), on=TODAY)
    assert {row.date for row in farm.plan(TODAY).balings if row.source == "shut"} == {later(4)}
    figures = [{"date_from": TODAY, "growth": 60}]
    budget = farm.budget(TODAY, later(10), periods=figures)
    shut, back = budget.period_rows
    assert (shut.days, shut.area_ha, shut.intake) == (5, 32, 67.5)
    assert (back.area_ha, back.intake, budget.area_ha) == (40, 54, 40)
    assert back.opening == pytest.approx((32 * shut.closing + 8 * (1500 + 60)) / 40, abs=1)
    assert any(note.endswith("1 (cut), 2 (cut), 3 (cut), 4 (cut).") for note in budget.notes)

    farm.keep_budget(TODAY, later(10), figures)
    kept = farm.budget(TODAY)
    assert kept.periods["kept"].tolist() == [shut.closing, back.closing]
    assert [row.cover for row in kept.kept_line][1:3] == [shut.closing, back.opening]


def test_silage_ground_leaves_on_its_day_and_with_no_end_stays_out(tmp_path):
    farm = planned_farm(tmp_path / "f")
    farm.shut("1", "silage", later(3), on=TODAY)
    farm.shut("1", "withholding", TODAY, later(5), on=TODAY)
    budget = farm.budget(TODAY, later(10))
    assert [(row.days, row.area_ha) for row in budget.period_rows] == [(3, 40), (7, 38)]
    assert any(
        note.startswith("Paddocks still shut at the end: 1 (silage).") for note in budget.notes
    )


def test_nitrogen_counts_on_the_same_land_as_the_budget(tmp_path):
    # So heavily stocked that no week has a surplus, which the two would treat differently.
    farm = planned_farm(tmp_path / "f", mobs={"Cows": 260})
    for paddock in "123456":
        farm.shut(paddock, "silage", TODAY, later(20), on=TODAY)
    need = farm.nitrogen(TODAY).need
    assert need.deficit_kg == pytest.approx(-farm.budget(TODAY, need.until).surplus_kg, rel=0.02)


@pytest.mark.parametrize(("days", "fed", "verdict"), [(40, 0, "short"), (150, 12, "long")])
def test_entering_the_advised_rations_balances_the_budget(tmp_path, days, fed, verdict):
    mobs = {"Cows": 140, "Heifers": 30}
    farm = planned_farm(tmp_path / "f", mobs=mobs)
    set_settings(farm, "[feed]\nutilisation = 0.9")
    add_mobs(farm, mobs, supplement_kg=fed)
    budget = farm.budget(TODAY, later(days))
    headline, text = budget_verdict(budget)
    assert (budget.verdict, budget.surplus_left_kg) == (verdict, 0)
    (feeding,), (line,) = budget.feeding, feeding_lines(budget)
    assert f"{feeding.rations[0].kg_per_head:g} kg DM a head for Cows (not {fed} kg DM)" in line
    assert (headline == "Long: feed less") == ("less before making any silage" in text) == bool(fed)

    add_mobs(farm, mobs, supplement_kg=[row.kg_per_head for row in budget.feeding[0].rations])
    followed = farm.budget(TODAY, later(days))
    assert (followed.verdict, followed.feeding) == ("on target", [])
    assert followed.closing == pytest.approx(followed.target_cover, abs=40)


def test_only_what_is_left_with_no_supplement_is_spare(tmp_path):
    farm = planned_farm(tmp_path / "f", mobs={"Cows": 60})
    unfed = farm.budget(TODAY, later(30))
    fed = farm.budget(TODAY, later(30), supplement={"Cows": 2})
    assert budget_verdict(unfed).headline == "Long"
    assert (fed.supplement_kg, fed.supplement_change_kg) == (60 * 2 * 30, -60 * 2 * 30)
    assert fed.feeding[0].rations[0].kg_per_head == 0
    assert fed.surplus_left_kg == pytest.approx(unfed.surplus_kg, abs=1)
    assert "With none fed" in budget_verdict(fed).reason


def test_a_pinned_supplement_is_fed_on_its_days(tmp_path):
    farm = planned_farm(tmp_path / "f")
    unfed = farm.budget(TODAY, later(10))
    farm.pin("supplement", mob="Cows", value=3, end=later(3), on=TODAY)
    budget = farm.budget(TODAY, later(10))
    assert [(row.days, row.supplement) for row in budget.period_rows] == [(4, 9), (6, 0)]
    assert budget.closing - unfed.closing == pytest.approx(4 * 9, abs=1)
    assert any("as pinned or tried for Cows" in note for note in budget.notes)


def test_nitrogen_and_the_budget_say_what_their_deficits_count(tmp_path):
    farm = planned_farm(tmp_path / "f", mobs={"Cows": 260})
    farm.pin("supplement", mob="Cows", value=2, on=TODAY)
    advice = farm.nitrogen(TODAY)
    need, budget = advice.need, farm.budget(TODAY, advice.need.until)
    assert need.supplement_kg == budget.supplement_kg == 260 * 2 * 84
    # The supplement also lowers the budget's target, by half of a 24-day rotation's worth.
    left_kg = need.deficit_kg - need.supplement_kg - 260 * 2 * 12
    assert -budget.surplus_kg == pytest.approx(left_kg, rel=0.02)
    said = dict(NitrogenWords(advice).background())
    assert "in the 12 weeks to 13 Jan" in said["Feed"]
    assert "supplement now fed comes to 44 t DM" in said["Feed"]
    assert "on top of the 44 t DM of supplement" in budget_verdict(budget).reason


def test_a_late_surplus_does_not_stop_the_supplement_that_is_needed_first(tmp_path):
    farm = planned_farm(tmp_path / "f")
    figures = [{"date_from": TODAY, "growth": 10}, {"date_from": later(20), "growth": 120}]

    def fed(kg):
        return farm.budget(TODAY, later(60), periods=figures, supplement={"Cows": kg})

    lean = fed(fed(10).feeding[0].rations[0].kg_per_head)
    low = lean.period_rows[1]
    assert low.closing == pytest.approx(1500 + 7 * (low.intake - low.supplement), abs=8)
    assert lean.verdict == "long"
    assert "Keep feeding as now until the surplus comes" in budget_verdict(lean).reason


def test_running_out_on_the_way_is_short_and_the_advice_prevents_it(tmp_path):
    farm = planned_farm(tmp_path / "f")
    figures = [{"date_from": TODAY, "growth": 10}, {"date_from": later(20), "growth": 120}]
    budget = farm.budget(TODAY, later(60), periods=figures)
    assert budget.closing > budget.target_cover + 1000
    assert (budget.verdict, budget.out_of_grass_by) == ("short", later(20))
    assert budget.chance_short > 0.9
    (feeding,) = budget.feeding
    assert (feeding.date_from, feeding.date_to) == (TODAY, later(20))
    assert budget.supplement_change_kg == pytest.approx(20 * feeding.daily_change_kg, abs=2)
    ration = {"Cows": feeding.rations[0].kg_per_head}
    followed = farm.budget(TODAY, later(60), periods=figures, supplement=ration)
    assert followed.out_of_grass_by is None
    assert 1600 < followed.periods["closing"].min() < 1800


def test_a_farm_that_is_long_today_is_fed_only_once_the_surplus_is_gone(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(4000))
    figures = [{"date_from": TODAY, "growth": 54}, {"date_from": later(20), "growth": 5}]
    budget = farm.budget(TODAY, later(40), periods=figures)
    assert (budget.verdict, budget.feeding[0].date_from) == ("short", later(20))
    assert feeding_lines(budget)[0].startswith("From 10 Nov until 30 Nov")


def test_a_surplus_that_stock_will_eat_does_not_slow_growth_for_months(tmp_path):
    def summer_growth(top):
        farm = planned_farm(tmp_path / str(top), wedge(top), mobs={"Cows": 160})
        return farm.budget(TODAY, later(130)).period_rows[-1].growth

    assert summer_growth(4600) == pytest.approx(summer_growth(3200), rel=0.05)


def test_a_pin_to_bale_takes_its_crop_off_as_the_plan_does(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(3600))
    before = farm.budget(TODAY, later(10))
    farm.pin("bale", paddock="1", start=later(1), end=later(1), on=TODAY)
    budget, cover = farm.budget(TODAY, later(10)), farm.status(TODAY).paddock_rows[0].cover
    taken = budget.period_rows[0].silage
    assert taken == pytest.approx((cover + budget.period_rows[0].growth - 1500) * 2 / 40, abs=2)
    assert before.closing - budget.closing == pytest.approx(taken, abs=1)


def test_supplement_beyond_the_intake_makes_no_grass(tmp_path):
    figures = [{"date_from": TODAY, "growth": 14, "intake": 20, "supplement": 30}]
    budget = planned_farm(tmp_path / "f").budget(TODAY, later(10), periods=figures)
    assert budget.closing - budget.opening == 140


def test_a_heavy_paddock_that_is_shut_tomorrow_takes_its_grass_with_it(tmp_path):
    def closing(day):
        farm = planned_farm(tmp_path / str(day), wedge(3600))
        for paddock in "1234":
            farm.shut(paddock, "silage", later(day), on=TODAY)
        return farm.budget(TODAY, later(5), periods=[{"date_from": TODAY, "growth": 54}]).closing

    assert closing(1) == pytest.approx(closing(0), abs=30)


def test_nothing_is_grazed_while_every_paddock_is_shut(tmp_path):
    farm = planned_farm(tmp_path / "f", [2300] * 3, mobs={"Cows": 15})
    for paddock, days in zip("123", (4, 9, 9), strict=True):
        farm.shut(paddock, "crop", TODAY, later(days), on=TODAY)
    shut, back = farm.budget(TODAY, later(8)).period_rows
    assert shut.supplement == shut.intake == 45
    assert (back.area_ha, back.opening, back.supplement) == (2, 1500, 0)


def test_a_past_walk_keeps_its_average_when_silage_ground_comes_back(tmp_path):
    farm = planned_farm(tmp_path / "f")
    for paddock in "1234":
        farm.shut(paddock, "silage", TODAY, later(4), on=TODAY)
    after = farm.budget(later(6))
    assert after.actuals == farm.budget(TODAY).actuals
    question = "no cut recorded, so its crop counts as grazing: 1, 2, 3, 4."
    assert question in " ".join(after.notes)
    farm.add("cuts", pd.DataFrame({"paddock": ["1", "2", "3"], "date": later(4)}))
    assert "counts as grazing: 4." in " ".join(farm.plan(later(6)).notes)


def test_a_mob_that_is_entered_ahead_changes_on_its_day(tmp_path):
    farm = planned_farm(tmp_path / "f", mobs={"Cows": 260})
    before = farm.nitrogen(TODAY).need.deficit_kg
    announce_mobs(farm, {"Cows": 20}, later(5))
    table = farm.budget(TODAY, later(20)).periods
    assert table.groupby("intake")["days"].sum().to_dict() == {117: 5, 9: 15}
    assert farm.nitrogen(TODAY).need.deficit_kg < before / 2


def test_a_past_budget_does_not_know_of_later_mobs(tmp_path):
    farm = planned_farm(tmp_path / "f")
    before = farm.budget(TODAY)
    add_mobs(farm, {"Cows": 20}, later(5))
    assert farm.budget(TODAY) == before


def test_a_budget_to_the_end_of_spring_has_the_planner_s_cover_to_meet(tmp_path):
    on = date(2024, 8, 1)
    farm = planned_farm(tmp_path / "f", on=on)
    set_settings(farm, "[seasons]\nspring_end_cover = 2400")
    budget = farm.budget(on)
    assert (budget.key_date, budget.target_cover) == ("the end of the spring planner", 2400)


def test_a_trial_s_size_carries_through_the_records_ahead(tmp_path):
    farm = planned_farm(tmp_path / "f")
    announce_mobs(farm, {"Cows": 80}, later(2))
    announce_mobs(farm, {"Cows": 0, "Steers": 40}, later(4))

    def intakes(**head):
        return farm.budget(TODAY, later(6), head=head).periods["intake"].tolist()

    assert intakes(Cows=120) == intakes() == [54, 36, 18]
    assert intakes(Cows=140, Steers=20) == [63, 45, 9]


def test_the_daily_changes_add_up_on_the_days_that_stock_are_out(tmp_path):
    farm = planned_farm(tmp_path / "f", mobs={})
    add_mobs(farm, {"Cows": 200}, housed="yes")
    announce_mobs(farm, {"Cows": 200}, later(5))
    announce_mobs(farm, {"Cows": 150}, later(20))
    budget = farm.budget(TODAY, later(40), periods=[{"date_from": TODAY, "growth": 20}])
    assert [row.date_from for row in budget.feeding] == [later(5), later(20)]
    total = sum((r.date_to - r.date_from).days * r.daily_change_kg for r in budget.feeding)
    assert total == pytest.approx(budget.supplement_change_kg, abs=3)
    for row, head in zip(budget.feeding, (200, 150), strict=True):
        assert row.rations[0].kg_per_head == pytest.approx(row.daily_change_kg / head, abs=0.06)
    assert not any(note.startswith("Housed") for note in budget.notes)


def test_advice_for_a_short_end_also_leaves_a_week_at_the_low_point(tmp_path):
    farm = planned_farm(tmp_path / "f")
    figures = [{"date_from": TODAY, "growth": 10}, {"date_from": later(20), "growth": 58}]
    first = farm.budget(TODAY, later(60), periods=figures).feeding[0]
    ration = {"Cows": first.rations[0].kg_per_head}
    low = farm.budget(TODAY, later(20), periods=figures[:1], supplement=ration).period_rows[-1]
    assert first.date_to == later(20)
    assert low.closing == pytest.approx(1500 + 7 * (low.intake - low.supplement), abs=8)


def test_a_low_point_just_above_the_residual_is_short(tmp_path):
    farm = planned_farm(tmp_path / "f")
    figures = [{"date_from": TODAY, "growth": 25}, {"date_from": later(20), "growth": 120}]
    budget = farm.budget(TODAY, later(60), periods=figures)
    assert 1500 < budget.periods["closing"].min() < 1650
    assert (budget.verdict, budget.out_of_grass_by) == ("short", None)
    assert "On the way it falls to" in budget_verdict(budget).reason
    ration = {"Cows": budget.feeding[0].rations[0].kg_per_head}
    followed = farm.budget(TODAY, later(60), periods=figures, supplement=ration)
    assert followed.verdict == "long"
    assert all(row.date_from >= later(20) for row in followed.feeding)


def test_a_farm_that_is_short_today_feeds_less_only_once_it_is_over_target(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(2200))
    figures = [{"date_from": TODAY, "growth": 50}, {"date_from": later(5), "growth": 120}]
    budget = farm.budget(TODAY, later(40), periods=figures, supplement={"Cows": 3})
    assert (budget.verdict, budget.feeding[0].date_from) == ("long", later(5))


def test_an_entered_supplement_is_said_to_outrank_the_mobs(tmp_path):
    figures = [{"date_from": later(2), "supplement": 9}]
    notes = planned_farm(tmp_path / "f").budget(TODAY, later(9), periods=figures).notes
    assert any(n.startswith("Between 23 Oct and 30 Oct, the supplement that you") for n in notes)
