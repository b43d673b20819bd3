import re

from planned_farms import TODAY, later, planned_farm, wedge

from swardcast.report import plan_wording
from swardcast.report.budget_wording import budget_verdict
from swardcast.report.plan_page import plan_page


def text_of(page):
    return re.sub(r"<[^>]*>", "", page.split("<body>")[1])


def test_the_page_shows_one_week_with_names_as_text_and_no_colour(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(2200), {"<script>": 90, "Heifers": 30})
    farm.shut("4", "withholding", end=later(9), on=TODAY)
    page = plan_page(farm.plan(TODAY, days=21))
    assert "<script>" not in page
    assert page.count('<th scope="row">') == 7
    assert set(re.findall(r"#[0-9a-f]{3,6}\b", page.split("</style>")[0])) == {"#000", "#fff"}
    for words in ("&lt;script&gt; 90 head", "4 (withholding, until 30 Oct)", "Short: feed more"):
        assert words in text_of(page)


def test_an_imperial_farm_sees_no_metric_unit(tmp_path):
    farm = planned_farm(tmp_path / "f", wedge(2200), region="us")
    farm.pin("bale", paddock="1", start=later(2), on=TODAY)
    text = text_of(plan_page(farm.plan(TODAY)))
    assert not re.search(r"\b(kg|ha|t DM|m²)\b", text)
    assert all(unit in text for unit in ("lb DM a head", " ac", "yd²", "bales"))


def test_no_headline_gives_a_figure_that_a_farm_cannot_have(tmp_path):
    farm = planned_farm(tmp_path / "f")
    budget = farm.budget(TODAY, head={"Cows": 600})
    assert budget.closing < 0
    assert "there is no grass left, against a target of" in budget_verdict(budget)[1]
    doubtful = budget.model_copy(update={"closing": 120, "low": -1700, "high": 2340})
    assert "(range up to 2340)" in budget_verdict(doubtful)[1]

    plan = farm.plan(TODAY)
    slow = plan.rotation.model_copy(update={"regrowth_days": 1172})
    winter = plan.model_copy(update={"rotation": slow, "verdict": "long", "action": "feed more"})
    assert dict(plan_wording.proposals(winter))["Rotation"].endswith("little regrowth at present.")
    assert plan_wording.verdict(winter)[0] == "Long today: feed more"
