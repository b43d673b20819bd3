from datetime import date

import pytest
from spreadsheets import add_text, new_farm, save, stored

from swardcast import InputError
from swardcast.api.imports import add
from swardcast.farm.records import Cut, Fertiliser, Grazing, Irrigation, Mob

DAY, LATER = date(2025, 10, 6), date(2025, 10, 13)
MOBS = "date,mob,head,intake_kg,supplement_kg,housed\n"


@pytest.fixture
def farm(tmp_path):
    return new_farm(tmp_path / "farm")


def test_grazings(farm):
    text = "Pdk,In,Out,Herd,Residual\n7,6/10/25,13/10/25,Cows,1550\n7a,6/10/25,,cows,0\n"
    add_text(farm, "grazings", text)
    expected = [Grazing(DAY, "7", LATER, "Cows", 1550), Grazing(DAY, "7a", DAY, "Cows", None)]
    assert stored(farm, Grazing) == expected


def test_residuals_are_on_the_farms_basis_in_files_and_to_ground_in_the_store(tmp_path):
    farm = new_farm(tmp_path / "farm", "ie")
    add_text(farm, "grazings", f"paddock,date_in,residual\n7,{DAY},0\n7a,{DAY},100")
    assert [row.residual for row in stored(farm, Grazing)] == [1500, 1600]
    text = f"paddock,date,residual\n7,{DAY},1550"
    with pytest.raises(InputError, match="look as if they are counted to ground"):
        add_text(farm, "cuts", text)
    add_text(farm, "cuts", text, basis="ground")
    assert stored(farm, Cut) == [Cut(DAY, "7", 1550)]


@pytest.mark.parametrize(
    ("heading", "amount", "kg_n_ha"),
    [("kg_n_ha", 30, 30), ("N (kg/ha)", 30, 30), ("Units/acre", 24, 30), ("lb N/ac", 50, 56.04)],
)
def test_fertiliser_units(farm, heading, amount, kg_n_ha):
    add_text(farm, "fertiliser", f"date,paddock,{heading}\n{DAY},7,{amount}")
    assert round(stored(farm, Fertiliser)[0].kg_n_ha, 2) == kg_n_ha


def test_two_different_amounts_on_a_day_are_both_kept_and_a_repeat_is_not(farm):
    text = f"date,paddock,mm\n{DAY},7,10\n{DAY},7,15\n{DAY},7,10"
    assert add_text(farm, "irrigation", text).notes == ["sheet.csv: repeated rows count once: 4."]
    assert stored(farm, Irrigation) == [Irrigation(DAY, "7", 10), Irrigation(DAY, "7", 15)]
    assert add_text(farm, "irrigation", text).unchanged == 2
    outcome = add_text(farm, "irrigation", f"date,paddock,mm\n{DAY},7,10\n{DAY},7,12")
    assert outcome.notes == [f"Replaced: paddock 7 on {DAY}, from water 15 mm to water 12 mm."]


def test_mobs(farm):
    add_text(farm, "mobs", f"{MOBS}{DAY},Cows,60,18,3,\n{DAY},Calves,20,4,4,yes")
    add_text(farm, "mobs", f"{MOBS}{LATER},cows.,0,,,\n{LATER},Total,20,4,,")
    with pytest.raises(InputError, match="mob is missing"):
        add_text(farm, "mobs", f"date,head,intake_kg\n{LATER},60,18")
    assert stored(farm, Mob) == [
        Mob(DAY, "Calves", 20, 4, 4, True),
        Mob(DAY, "Cows", 60, 18, 3, False),
        Mob(LATER, "Cows", 0, 0, 0, False),
    ]


@pytest.mark.parametrize(
    ("kind", "liveweight", "intake"),
    [("Dry cows", 500, 10), ("growing", 300, 9), ("Suckling ewes", 70, 2.8)],
)
def test_intake_by_liveweight(farm, kind, liveweight, intake):
    add_text(farm, "mobs", f"mob,head,liveweight,class\nA,10,{liveweight},{kind}", date=DAY)
    assert stored(farm, Mob) == [Mob(DAY, "A", 10, intake)]


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (
            "grazings",
            f"paddock,date_in,date_out\n7,{LATER},{DAY}",
            "row 2: the date out, .* before",
        ),
        ("grazings", f"paddock,in,out\n7,{DAY},2052-10-07", "over two years after"),
        ("grazings", f"paddock,in,out\n7,{DAY},\n7,{DAY},{LATER}", "row 3: .* in row 2 too"),
        ("grazings", f"paddock,in,residual\n7,{DAY},7", "a residual of 7 kg DM/ha is not possible"),
        ("grazings", f"paddock,in,residual\n7,{DAY},100", "counted above 4 cm"),
        ("grazings", f"date,paddock,cover\n{DAY},7,2450", "looks like another kind of record"),
        ("cuts", f"date,paddock,kg_n_ha\n{DAY},7,30", "looks like another kind of record"),
        ("cuts", f"paddock,date\n7,{DAY}\n9,{DAY}\n11,{DAY}", 'row 3: (.|\n)*Also unknown: "11"'),
        ("fertiliser", f"date,paddock,kg_n_ha\n{DAY},7,3000", "is above 500"),
        ("fertiliser", f"date,paddock,kg_n_ha\n{DAY},7,urea", '"urea" is not a number'),
        ("fertiliser", f"date,paddock,Rate\n{DAY},7,65", "--column kg_n_ha=HEADING"),
        ("irrigation", f"date,paddock,mm\n{DAY},7,", "row 2: mm is missing"),
        ("irrigation", f"date,paddock,mm\n{DAY},7,-5", "is below 0"),
        ("mobs", f"{MOBS}{DAY},Cows,60,,,", "the mob has no intake"),
        ("mobs", f"{MOBS}{DAY},Cows,60,1080,,", "is above 40"),
        ("mobs", f"{MOBS}{DAY},Cows,60,3,15,", "is more than the intake"),
        ("mobs", f"{MOBS}{DAY},Cows,60,18,,nights", "Write yes or no"),
        ("mobs", f"{MOBS}{DAY},Cows,60,18,,\n{DAY},cows,50,18,,", "in row 2 too"),
    ],
)
def test_bad_rows(farm, kind, text, message):
    with pytest.raises(InputError, match=message):
        add_text(farm, kind, text)


def test_a_workbook_of_several_kinds_gives_each_kind_its_own_sheet(farm, tmp_path):
    book = {
        "Walks": [["date", "paddock", "cover"], [DAY, 7, 2450]],
        "Silage": [["date", "paddock"], [LATER, "7a"]],
        "Urea": [["date", "paddock", "kg_n_ha"], [DAY, 7, 30]],
    }
    path = save(tmp_path / "farm.xlsx", book)
    assert [add(farm, kind, [path]).added for kind in ("walks", "cuts", "fertiliser")] == [1, 1, 1]
    assert stored(farm, Cut) == [Cut(LATER, "7a")]
    with pytest.raises(InputError, match="Say which to read with --sheet"):
        add(farm, "grazings", [path])
