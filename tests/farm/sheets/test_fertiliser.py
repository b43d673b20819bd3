from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spreadsheets import add_text, everything, new_farm, stored

from swardcast import Farm, InputError
from swardcast.api.removal import remove
from swardcast.farm.products import product_named
from swardcast.farm.records import Fertiliser, Strip

DAY = date(2025, 10, 6)


@pytest.fixture
def farm(tmp_path):
    return new_farm(tmp_path / "farm")


def add_row(farm, header, row):
    add_text(farm, "fertiliser", f"date,paddock,{header}\n{DAY},7,{row}\n")
    return stored(farm, Fertiliser)


@pytest.mark.parametrize(
    ("header", "row", "kg_n_ha", "organic"),
    [
        ("product,rate", "Urea,65.2", 29.99, False),
        ("product,rate_kg_ha", "urea,100", 46, False),
        ("Fertiliser,Rate (kg/ha)", "CAN,100", 27, False),
        ("product,kg/ha", "27-2.5-5,100", 27, False),
        ("product,rate,unit", "18-6-12,2,bags/acre", 44.48, False),
        ("Product,Rate,Units", "urea,100,lb/acre", 51.56, False),
        ("product,rate,unit", "CAN,24,units/acre", 30, False),
        ("product,rate", "urea,24 units/ac", 30, False),
        ("product,rate", "urea,0.1 t/ha", 46, False),
        ("product,rate,N %", "Home mix,100,31", 31, False),
        ("product,rate,n_percent", "urea,100,38%", 38, False),
        ("product,Rate (kg N/ha)", "urea,30", 30, False),
        ("product,rate,kg_n_ha", "urea,two bags,30", 30, False),
        ("product,rate", "lime,2.5 t/ha", 0, False),
        ("product,rate (m³/ha)", "Cattle slurry,30", 72, True),
        ("product,gal/acre", 'slurry,"2,500"', 67.4, True),
        ("product,rate,unit", "effluent,10,mm", 45, True),
        ("product,rate,unit,n_kg_m3", "Slurry 6%,20,m3/ha,3", 60, True),
        ("product,kg_n_ha", "pond effluent,40", 40, True),
        ("kg_n_ha,organic", "40,Yes", 40, True),
    ],
)
def test_nitrogen_from_product_and_rate(farm, header, row, kg_n_ha, organic):
    (dressing,) = add_row(farm, header, row)
    assert (dressing.kg_n_ha, dressing.organic) == (pytest.approx(kg_n_ha, abs=0.01), organic)
    assert (dressing.available_share < 1) == organic


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("rate", "65", "may be the product's rate or the nitrogen's"),
        ("product,rate", "Home mix,65", 'nitrogen in "Home mix" is not known'),
        ("product,rate", "urea + S,65", "is not known"),
        ("product,rate", "slurry,30", "the rate has no unit"),
        ("product,rate (scoops)", "urea,3", 'the unit "scoops" is not known'),
        ("product,rate", "urea,3 m3/ha", "does not say how much N"),
        ("product,rate", "urea,65 t/ha", "above 500"),
        ("product,rate", "urea,", "the amount is missing"),
        ("product,rate,n_percent", "urea,65,0.46", "Write 46% as 46"),
        ("kg_n_ha,organic", "30,perhaps", "Write yes or no"),
    ],
)
def test_what_cannot_be_known_is_asked(farm, header, row, message):
    with pytest.raises(InputError, match=message):
        add_row(farm, header, row)
    assert stored(farm, Fertiliser) == []


def test_where_acres_are_usual_a_rate_needs_its_unit(tmp_path):
    with pytest.raises(InputError, match="the rate has no unit"):
        add_row(new_farm(tmp_path / "ie", "ie"), "product,rate", "urea,30")
    (dressing,) = add_row(new_farm(tmp_path / "us", "us"), "product,gal/ac", "slurry,1000")
    assert dressing.kg_n_ha == pytest.approx(22.45, abs=0.01)


def test_slurry_does_not_take_the_place_of_that_days_urea(farm):
    add_row(farm, "product,rate", "urea,50")
    assert [row.kg_n_ha for row in add_row(farm, "product,m3/ha", "slurry,20")] == [23, 48]


@pytest.mark.parametrize(
    ("first", "second", "kg_n_ha"),
    [
        ("urea,100,", "lime,100,", [0, 46]),
        (",,30", "potash,50,", [0, 30]),
        ("urea,100,", "DAP,50,", [9, 46]),
        ("urea,,30", "DAP,,18", [18, 30]),
        ("urea,100,", "Urea,50,", [23]),
        ("urea,100,", "urea 46%,50,", [23]),
        ("urea,100,", "protected urea,50,", [23, 46]),
        ("urea,100,", "urea,0,", [0]),
        (",,30", ",,35", [35]),
        (",,46", "urea,100,", [46]),
    ],
)
def test_another_product_is_kept_and_a_changed_amount_replaces(farm, first, second, kg_n_ha):
    add_row(farm, "product,rate,kg_n_ha", first)
    for _ in range(2):
        found = add_row(farm, "product,rate,kg_n_ha", second)
        assert [row.kg_n_ha for row in found] == kg_n_ha


def test_one_product_of_a_day_is_removed(farm):
    add_row(farm, "product,rate", "urea,100")
    add_row(farm, "product,rate", "DAP,50")
    assert len(remove(farm, "fertiliser", date=DAY, product="dap")) == 1
    assert [row.kg_n_ha for row in stored(farm, Fertiliser)] == [46]
    with pytest.raises(InputError, match="--product does not apply to walks"):
        remove(farm, "walks", date=DAY, product="urea")


@pytest.mark.parametrize(
    ("first", "second"),
    [("urea,100,", "DAP,100,"), (",,30", "DAP,100,"), ("urea,,30", "CAN,,30")],
)
def test_a_dressing_that_may_be_a_correction_is_asked_about(farm, first, second):
    header = "product,rate,kg_n_ha"
    before = add_row(farm, header, first)
    with pytest.raises(InputError, match="a correction, or a second dressing"):
        add_row(farm, header, second)
    assert stored(farm, Fertiliser) == before
    assert len(add_row(farm, header, f"{first}\n{DAY},7,{second}")) == 2


@pytest.mark.parametrize(("kind", "column"), [("fertiliser", "kg_n_ha"), ("irrigation", "mm")])
def test_the_same_file_again_leaves_a_record_that_was_entered_since(farm, kind, column):
    sheet = f"date,paddock,{column}\n{DAY},7,30\n"
    add_text(farm, kind, sheet)
    Farm(farm.path).enter(kind, date=DAY, paddock="7", **{column: 20})
    before = everything(farm)
    add_text(farm, kind, sheet)
    assert everything(farm) == before


@given(st.text(max_size=40))
def test_any_name_gives_a_possible_product(name):
    assert 0 <= (product_named(name).n_percent or 0) < 100


def test_a_correction_works_the_nitrogen_out_again(farm):
    api = Farm(farm.path)
    api.enter("fertiliser", date=DAY, paddock="7", product="Mix", rate=100, n_percent=30)

    def corrected(**changes):
        api.correct("fertiliser", api.records("fertiliser")[0].ref, **changes)
        return api.records("fertiliser")[0].text

    assert corrected(rate=50) == "nitrogen 15 kg N/ha, 50 kg/ha of Mix"
    assert corrected(product="urea") == "nitrogen 23 kg N/ha, 50 kg/ha of urea"
    assert corrected(paddock="7a") == "nitrogen 23 kg N/ha, 50 kg/ha of urea"
    slurry = corrected(product="slurry", rate=10, rate_unit="m3/ha")
    assert slurry == "nitrogen 24 kg N/ha, 10 m3/ha of slurry, organic"
    assert corrected(kg_n_ha=30) == "nitrogen 30 kg N/ha, slurry, organic"


STRIPS = "Date measured,Paddock,Date spread,kg N/ha,With N,No N\n"


def test_strips(farm):
    add_text(farm, "strips", f'{STRIPS}6/10/25,7,25/8/25,30,"2,950",2600')
    assert stored(farm, Strip) == [Strip(DAY, "7", date(2025, 8, 25), 30, 2950, 2600)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2025-10-06,7,2025-10-08,30,2950,2600", "measure 7 to 180 days after"),
        ("2025-10-06,7,2025-09-01,0,2950,2600", "given no nitrogen"),
        ("2025-10-06,7,2025-09-01,30,2.9,2.6", "Give them as dry matter"),
    ],
)
def test_impossible_strips(farm, row, message):
    with pytest.raises(InputError, match=message):
        add_text(farm, "strips", STRIPS + row)


def test_an_export_reads_back_the_same(farm, tmp_path):
    rows = "urea,65\n", "pig slurry,1800 gal/ac\n", "=mix 20% N,2 bags/ac\n"
    add_text(farm, "fertiliser", f"{DAY},7,".join(["date,paddock,product,rate\n", *rows]))
    add_text(farm, "strips", f"{STRIPS}2025-10-06,7,2025-09-01,30,2950,2600")
    Farm(farm.path).export(tmp_path / "out")
    other = new_farm(tmp_path / "other")
    for kind in ("fertiliser", "strips"):
        Farm(other.path).add(kind, tmp_path / "out" / f"{kind}.csv")
    assert everything(other) == everything(farm)
