import subprocess
import sys
from datetime import date, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from spreadsheets import FORMATS, save

from swardcast import InputError
from swardcast.tables import DATE, PADDOCK, Column, read_table, sheets, write_csv
from swardcast.tables.cells import as_text

COLUMNS = {
    "date": DATE,
    "paddock": PADDOCK,
    "cover": Column(units=("kg DM/ha",), thousands=True),
    "rain_mm": Column(("rain", "pluie"), ("mm",)),
}
DAY = date(2025, 10, 6)


@pytest.fixture
def read(tmp_path):
    def read_text(text, *, file="t.csv", encoding="utf-8", **options):
        (tmp_path / file).write_bytes(text.encode(encoding))
        return read_table(tmp_path / file, COLUMNS, required=["paddock"], **options)

    return read_text


def column(heading, cells):
    return "\n".join([f"paddock;{heading}", *(f"A;{cell}" for cell in cells)])


@pytest.mark.parametrize("ending", FORMATS)
def test_the_header_is_found_under_titles_and_rows_keep_their_numbers(tmp_path, ending):
    rows = [
        [],
        ["", "Paddock", "Hill farm"],
        ["", "Day", "Field", "Rain", "Other"],
        ["", "", "", "(mm)"],
        ["", DAY, 7, 1.5, "x"],
        [],
        ["", "Day", "Field", "Rain", "Other"],
        ["", DAY, "7a", "", "y"],
        ["", "Total", "", 1.5],
    ]
    table = read_table(save(tmp_path / f"t.{ending}", rows), COLUMNS, required=["date", "paddock"])
    assert table.text("paddock") == ["7", "7a"]
    assert table.numbers("rain_mm") == [1.5, None]
    assert table.dates("date") == [DAY, DAY]
    assert [table.row(0), table.row(1)] == [5, 8]
    assert 'row 9: "Total" was left out' in table.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("mark", [",", ";", "\t", "|"])
def test_encodings_and_separators(read, encoding, mark):
    text = 'Ferme du Pré, Liège\r\nparcelle,pluie\r\nPré Noël,2\r\n"Cœur; haut",3\r\n'
    table = read(
        text.replace("e,p", f"e{mark}p").replace("l,", f"l{mark}").replace('",', f'"{mark}'),
        encoding=encoding,
    )
    assert table.text("paddock") == ["Pré Noël", "Cœur; haut"]
    assert table.numbers("rain_mm") == [2, 3]


def test_columns_apart_by_spaces(read):
    assert read("paddock   rain\n  7   2.5\n", file="t.txt").numbers("rain_mm") == [2.5]


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("cover", ["2,450", "900"], [2450, 900]),
        ("cover", ["2.450", "900"], [2450, 900]),
        ("cover", ["2\u00a0450,5", "1'200", "2450 kg DM/ha"], [2450.5, 1200, 2450]),
        ("cover", ["1.234,5", "2.450"], [1234.5, 2450]),
        ("cover", ["1234.5", "2.450"], [1234.5, 2.45]),
        ("rain", ["2,450", "8,5"], [2.45, 8.5]),
        ("rain", ["2.450", "1e1", "-", "n/a", "", "0"], [2.45, 10, None, None, None, 0]),
    ],
)
def test_numbers(read, heading, cells, expected):
    name = "cover" if heading == "cover" else "rain_mm"
    assert read(column(heading, cells)).numbers(name) == expected


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["2025-10-06T23:30:00+13:00", "2025/10/6", "20251006", "45936"], {}, [DAY] * 4),
        (["6 Oct 2025", "October 6th, 2025", "06-Oct-25", "Mon 6 Oct 25"], {}, [DAY] * 4),
        (["lundi 6 octobre 2025", "06.10.2025", "2025-Oct-06"], {}, [DAY] * 3),
        (["1er août 2025", "2 févr. 2025"], {}, [date(2025, 8, 1), date(2025, 2, 2)]),
        (["6/10/25", "13/10/25 08:00"], {}, [DAY, date(2025, 10, 13)]),
        (["10/6/25", "10/13/25"], {}, [DAY, date(2025, 10, 13)]),
        (["10/6/25", ""], {"date_order": "mdy"}, [DAY, None]),
        (["29 Dec", "5 Jan"], {"year": 2024}, [date(2024, 12, 29), date(2025, 1, 5)]),
        (["29/12/2024", "5/1"], {}, [date(2024, 12, 29), date(2025, 1, 5)]),
        (["15 Jan", "20 Sep"], {"year": 2025}, [date(2025, 1, 15), date(2025, 9, 20)]),
        (
            ["12 Jan", "5 Jan", "29 Dec"],
            {"year": 2024},
            [date(2025, 1, 12), date(2025, 1, 5), date(2024, 12, 29)],
        ),
    ],
)
def test_dates(read, cells, options, expected):
    assert read(column("date", cells), **options).dates("date") == expected


@pytest.mark.parametrize(
    ("heading", "cells", "message"),
    [
        ("date", ["03/04/25"], r'row 2: date "03/04/25" is ambiguous(.|\n)*--date-order'),
        ("date", ["13/04/25", "04/14/25"], 'row 3: date "04/14/25" has month before day'),
        ("date", ["2025-02-30"], "row 2: .* is not a day of the calendar"),
        ("date", ["6 Oct"], "has no year.\n.*--year"),
        ("date", ["2450"], "is not a date"),
        ("rain", ["1", "wet"], r't.csv, row 3: rain "wet" is not a number'),
        ("rain", ["1e999"], "is not a number"),
        ("rain", ["2 in"], "is not a number"),
        ("rain", ["-1"], "is below 0"),
    ],
)
def test_a_bad_cell_is_named(read, heading, cells, message):
    table = read(column(heading, cells))
    with pytest.raises(InputError, match=message):
        table.dates("date") if heading == "date" else table.numbers("rain_mm", low=0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "t.csv is empty"),
        ("paddock,cover\n", "has a header but no rows"),
        ("block,cover\n7,1\n", r'no column is headed "paddock".*"block", "cover".\n.*--column'),
        ("paddock,Rain (in)\n7,1\n", r'the unit of "Rain \(in\)" is not known'),
        ("paddock,rain\n,in\n7,1\n", "is not a number|is not known"),
        ("paddock,cover,cover\n7,1,2\n", "columns 2 and 3 are both headed"),
        ("paddock,cover\n7,2,450\n", "row 2: there are 3 cells under 2 headings"),
        ('paddock,cover\n7,1\n"8,2\n9,3\n', "row 3: .*stray quotation mark"),
        ("PK\x03\x04\x01\x02", "is not a text table"),
    ],
)
def test_a_bad_file_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text).numbers("rain_mm")


def test_a_mapping_outranks_the_usual_headings(read):
    text = "paddock,rain,Gauge\n7,1,2\n"
    assert read(text, mapping={"rain_mm": "gauge"}).numbers("rain_mm") == [2]
    with pytest.raises(InputError, match='no column is headed "Bucket"'):
        read(text, mapping={"rain_mm": "Bucket"})
    with pytest.raises(InputError, match='no column "snow"'):
        read(text, mapping={"snow": "Gauge"})


def test_a_dataframe_is_read_like_a_file():
    index = pd.DatetimeIndex([datetime(2025, 10, 6, 23)] * 2, tz="Pacific/Auckland")
    frame = pd.DataFrame({"Paddock": [7.0, 8.0], "rain": pd.array([1, None], "Int64")}, index)
    table = read_table(frame, COLUMNS, required=["date"])
    assert table.dates("date") == [DAY, DAY]
    assert table.text("paddock") == ["7", "8"]
    assert table.numbers("rain_mm") == [1, None]
    assert table.where(1) == "DataFrame, row 2"


def test_a_spreadsheet_error_is_not_a_blank_and_hidden_sheets_are_left(tmp_path):
    book = Workbook()
    for sheet, value in (book.active, "#DIV/0!"), (book.create_sheet("Old"), 5):
        sheet.append(["paddock", "rain"])
        sheet.append([7, value])
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", COLUMNS, required=["paddock"])
    assert len(table) == 1
    with pytest.raises(InputError, match=r't.xlsx, sheet "Sheet", row 2: rain "#DIV/0!"'):
        table.numbers("rain_mm")


@pytest.mark.parametrize("ending", ["xlsx", "ods", "xls"])
def test_a_damaged_workbook_gets_a_message(read, ending):
    with pytest.raises(InputError, match="cannot be read as a spreadsheet"):
        read("PK,cover\n7,1\n", file=f"t.{ending}")


def test_a_table_of_nothing_but_totals_says_so(read):
    with pytest.raises(InputError, match=r'taken for totals .* row 2: "Average" was left out'):
        read("paddock,cover\nAverage,2500\n")


def test_a_programs_export_under_the_ending_xls(read):
    assert read("paddock\tcover\n7\t2500\n", file="t.xls").numbers("cover") == [2500]
    with pytest.raises(InputError, match="holds a web page or XML"):
        read("<html><table><tr><td>paddock</td></tr></table></html>", file="t.xls")


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_memory(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["XFD1048576"] = "paddock", "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="the limit is"):
        read_table(tmp_path / "t.xlsx", COLUMNS, required=["paddock"])


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_CELLS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(sheets, limit, 5)
    with pytest.raises(InputError, match="the limit is 5"):
        read("paddock,cover\n7,1\n8,2\n")


def test_a_csv_loads_no_heavy_library(tmp_path):
    path = save(tmp_path / "t.csv", [["paddock"], [7]])
    code = (
        "import sys; from swardcast.tables import *; "
        "read_table(sys.argv[1], {'paddock': PADDOCK}, required=['paddock']); "
        "print(*{'numpy', 'pandas', 'python_calamine'} & sys.modules.keys())"
    )
    assert not subprocess.check_output([sys.executable, "-c", code, path]).strip()


def test_written_text_is_never_a_formula(tmp_path):
    write_csv(tmp_path / "t.csv", ["a"], [["=1+1"], ["@x"], ["+64"], ["-x"], [-1.5], [None]])
    lines = (tmp_path / "t.csv").read_text(encoding="utf-8").split()
    assert lines == ["a", "'=1+1", "'@x", "'+64", "'-x", "-1.5", '""']


@given(
    st.lists(
        st.tuples(
            st.text("=+-@'\",;é7. a").map(lambda text: " ".join(text.split())),
            st.floats(-1e6, 1e6) | st.integers(0, 9999).map(lambda n: n / 1000),
        ),
        min_size=1,
    )
)
def test_what_is_written_reads_back(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("written") / "t.csv"
    write_csv(path, ["date", "paddock", "cover"], [(DAY, *row) for row in rows])
    table = read_table(path, COLUMNS, required=["date"])
    assert list(zip(table.text("paddock"), table.numbers("cover"), strict=True)) == rows


def test_accents_compare_equal_however_they_are_stored():
    assert as_text("Pre\u0301 haut\x00") == "Pré haut"
