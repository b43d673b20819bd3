import subprocess
import sys
from datetime import date, timedelta

import pandas as pd
import pytest
from spreadsheets import add_text, covers, everything, new_farm, save, stored

from swardcast import InputError
from swardcast.api.imports import add
from swardcast.api.removal import remove
from swardcast.farm.records import Reading, WeatherDay

DAY = date(2025, 10, 6)
WALK = f"date,paddock,cover\n{DAY},7,2450\n{DAY},7a,1800"


@pytest.fixture
def farm(tmp_path):
    return new_farm(tmp_path / "farm")


def test_the_same_file_twice_adds_nothing_and_leaves_no_undo_step(farm):
    before = everything(farm)
    assert add_text(farm, "walks", WALK, date_order="dmy").added == 2
    again = add_text(farm, "walks", WALK, date_order="dmy")
    assert (again.added, again.replaced, again.unchanged) == (0, 0, 2)
    assert farm.store.undo() == "walks from sheet.csv"
    assert everything(farm) == before


def test_the_files_of_one_call_are_one_change(farm, tmp_path):
    header = ["date", "paddock", "cover"]
    good = [save(tmp_path / f"{n}.csv", [header, [DAY, n, 2450]]) for n in ("7", "7a")]
    bad = save(tmp_path / "bad.csv", [header, [DAY, "Swamp", 2450]])
    before = everything(farm)
    with pytest.raises(InputError, match=r"bad.csv, row 2: (.|\n)*Nothing was imported.$"):
        add(farm, "walks", [*good, bad], date_order="dmy")
    assert everything(farm) == before
    assert add(farm, "walks", good * 2).added == 2
    farm.store.undo()
    assert everything(farm) == before


def test_files_that_disagree_are_refused(farm, tmp_path):
    header = ["date", "mob", "head", "intake_kg"]
    files = [save(tmp_path / f"{n}.csv", [header, [DAY, "Cows", n, 18]]) for n in (50, 60)]
    with pytest.raises(InputError, match="The files disagree on Cows on 2025-10-06"):
        add(farm, "mobs", files)


def test_choices_are_remembered_for_the_same_header_only(farm):
    choices = {
        "columns": {"paddock": "Block", "value": "RPM"},
        "unit": "clicks",
        "date_order": "mdy",
    }
    add_text(farm, "walks", "Date;Block;RPM\n10/06/25;7;16", method="eye", **choices)
    outcome = add_text(farm, "walks", "October\nBlock;RPM;Date\n7;18;10/07/25")
    assert "read as before" in outcome.notes[0]
    add_text(farm, "walks", "date,paddock,cover\n2025-10-08,7,2000")
    assert list(covers(farm).values()) == [2740, 3020, 2000]
    assert [row.method for row in stored(farm, Reading)] == ["eye", "plate", "plate"]


def test_a_wide_sheet_keeps_its_unit_as_it_gains_dates(farm):
    add_text(farm, "walks", "Paddock,2025-10-06\n7,16", unit="clicks")
    outcome = add_text(farm, "walks", "Paddock,2025-10-06,2025-10-13\n7,16,18")
    assert (outcome.added, outcome.unchanged) == (1, 1)


def test_a_preview_stores_nothing(farm):
    before = everything(farm)
    outcome = add_text(farm, "walks", WALK, preview=True, date_order="dmy")
    assert outcome.added == 2
    assert outcome.notes[0] == "paddock 7 on 2025-10-06: 2450 kg DM/ha to ground"
    assert everything(farm) == before


def test_a_rain_gauge_leaves_the_days_other_weather_and_its_mapping_is_remembered(farm):
    add_text(farm, "weather", f"date,tmin_c,tmax_c,rain_mm\n{DAY},5,15,1")
    outcome = add_text(farm, "weather", f"date,Bucket\n{DAY},12", columns={"rain_mm": "Bucket"})
    assert outcome.notes == [f"Earlier weather figures were replaced on {DAY}."]
    add_text(farm, "weather", "date,Bucket\n2025-10-07,0")
    assert stored(farm, WeatherDay) == [
        WeatherDay(DAY, "farm", 5, 15, 12),
        WeatherDay(date(2025, 10, 7), "farm", rain_mm=0),
    ]


def test_paddocks_are_handed_on(farm):
    assert add_text(farm, "paddocks", "paddock,area_ha\nNew,3", on=DAY).added == 1
    with pytest.raises(InputError, match="it starts on 2025-10-06"):
        add_text(farm, "cuts", "paddock,date\nNew,2025-10-05")


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("walk", {}, "'walk' is not a kind of record. Choose from paddocks, mobs, walks"),
        ("mobs", {"unit": "cm"}, "--unit does not apply to mobs"),
        ("walks", {"unit": "feet"}, '"feet" is not a unit of a walk'),
        ("walks", {"basis": "3cm"}, '"3cm" is not a basis'),
        ("walks", {"date_order": "ymd"}, "dmy .* or mdy"),
        ("walks", {"year": 25}, "25 is not a year"),
        ("walks", {"date": DAY}, "has its own dates"),
        ("walks", {"sheet": "May"}, 'has no sheet "May"'),
    ],
)
def test_bad_options(farm, kind, options, message):
    with pytest.raises(InputError, match=message):
        add_text(farm, kind, WALK, **options)


@pytest.mark.parametrize("kind", ["imagery", "photos", "lidar", "plans"])
def test_a_table_is_refused_where_only_files_will_do(farm, kind):
    with pytest.raises(InputError, match="must be files, not tables"):
        add(farm, kind, [pd.DataFrame({"paddock": ["7"]})])


def test_removing_records_and_bringing_them_back(farm):
    add_text(farm, "walks", f"{WALK}\n2025-10-13,7,2800")
    before = everything(farm)
    assert remove(farm, "walks", date=DAY, paddock="07") == [
        "paddock 7 on 2025-10-06: 2450 kg DM/ha to ground"
    ]
    assert list(covers(farm).values()) == [1800, 2800]
    with pytest.raises(InputError, match="no such walks on 2025-10-06"):
        remove(farm, "walks", date=DAY, paddock="7")
    with pytest.raises(InputError, match="--mob does not apply to walks"):
        remove(farm, "walks", date=DAY, mob="Cows")
    assert len(remove(farm, "walks", date=DAY, to="2025-10-13")) == 2
    farm.store.undo()
    farm.store.undo()
    assert everything(farm) == before


# The import stops at the nth SQL statement that starts so, says that it is there, and waits. A
# small page cache makes it write uncommitted rows to disk on the way.
PAUSING_IMPORT = """
import sqlite3, sys
from swardcast.cli.main import main

start, left = sys.argv.pop(), int(sys.argv.pop())
connect = sqlite3.connect

def pause(statement):
    global left
    left -= statement.startswith(start)
    if not left:
        print("paused", flush=True)
        sys.stdin.read()

def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.execute("PRAGMA cache_size = 2")
    connection.set_trace_callback(pause)
    return connection

sqlite3.connect = traced
main()
"""


def test_a_process_killed_in_the_middle_of_an_import_leaves_the_farm_whole(farm, tmp_path):
    add_text(farm, "walks", WALK)
    before = everything(farm)
    rows = [[DAY - timedelta(n), name, 2000] for n in range(1000) for name in ("7", "7a")]
    path = save(tmp_path / "long.csv", [["date", "paddock", "cover"], *rows])
    arguments = [sys.executable, "-c", PAUSING_IMPORT, "add", farm.path, "walks", path]
    moments = [(2, "UPDATE readings"), (1, "INSERT INTO readings"), (1500, "INSERT INTO readings")]
    for count, start in [*moments, (1, "COMMIT")]:
        with subprocess.Popen(
            [*arguments, str(count), start], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as process:
            assert process.stdout.readline().strip() == b"paused"
            process.kill()
        assert everything(farm) == before
    outcome = add(farm, "walks", [path])
    assert (outcome.added, outcome.replaced) == (1998, 2)
