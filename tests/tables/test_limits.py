import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.styles import Font
from raw_workbooks import ENDINGS, write
from spreadsheets import save

from swardcast import InputError
from swardcast.tables import PADDOCK, read_table, sheets
from swardcast.tables.binary_extents import xls_extents


def names(path):
    return read_table(path, {"paddock": PADDOCK}, required=["paddock"]).text("paddock")


def with_more(path, member, before, more):
    """Put raw XML into a saved workbook."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[member] = parts[member].replace(before, more + before)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def test_a_stray_value_is_found_whatever_size_the_sheet_claims(tmp_path):
    path = save(tmp_path / "t.xlsx", [["paddock"], [7]])
    stray = b'<row r="1048576"><c r="CA1048576"><v>1</v></c></row>'
    with pytest.raises(InputError, match="as far as row 1,048,576 and one in column 79"):
        names(with_more(path, "xl/worksheets/sheet1.xml", b"</sheetData>", stray))


def test_formatting_that_runs_to_the_far_corner_is_no_harm(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["A2"] = "paddock", 7
    book.active["XFD1048576"].font = Font(bold=True)
    book.save(tmp_path / "t.xlsx")
    assert names(tmp_path / "t.xlsx") == ["7"]


def test_repeated_ods_cells_count_only_if_they_hold_something(tmp_path):
    def repeated(value):
        rows = b'<table:table-row table:number-rows-repeated="90000"><table:table-cell '
        rows += b'table:number-columns-repeated="1000" %s/></table:table-row>' % value
        path = save(tmp_path / "t.ods", [["paddock"], [7]])
        return with_more(path, "content.xml", b"</table:table>", rows)

    assert names(repeated(b"")) == ["7"]
    with pytest.raises(InputError, match="90,002,000 cells"):
        names(repeated(b'office:value-type="float" office:value="1"'))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("paddock" + ",x" * 16_384 + "\n7", "16,385 columns"),
        ("paddock" + ",x" * 9_999 + "\n7" * 2_000, "20,010,000 cells, blanks included"),
        ("paddock\n7" + "\n" * 2_000_000, "2,000,001 rows"),
    ],
    ids=["wide", "ragged", "long"],
)
def test_a_small_text_file_cannot_make_a_large_grid(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        names(tmp_path / "t.csv")


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_SHEETS"])
def test_a_workbooks_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(sheets, limit, 1)
    with pytest.raises(InputError, match=r"the limit is 1\."):
        names(save(tmp_path / "t.xlsx", {"a": [["paddock"], [7]], "b": [["paddock"], [8]]}))


@pytest.mark.parametrize("ending", ENDINGS)
def test_stray_values_are_found_before_a_workbook_is_opened(tmp_path, monkeypatch, ending):
    monkeypatch.setattr("python_calamine.CalamineWorkbook", None)
    cells = [(0, 0, 0), (65_535, 255, 1.0)]
    with pytest.raises(InputError, match="33,554,432 cells, with a value as far as row 65,536"):
        names(write(tmp_path / f"t.{ending}", [cells, cells], ["paddock"]))


def test_a_hidden_xlsb_sheet_is_not_loaded_and_so_not_counted(tmp_path):
    both = [[(0, 0, 0), (1, 0, 7.0)], [(0, 0, 0), (1_000_000, 16_000, 1.0)]]
    assert names(write(tmp_path / "t.xlsb", both, ["paddock"], hidden=[1])) == ["7"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_text_counts_in_every_cell_that_shows_it(tmp_path, ending):
    cells = [(row, 0, 0) for row in range(10_001)]
    with pytest.raises(InputError, match="300,030,000 letters in its cells"):
        names(write(tmp_path / f"t.{ending}", [cells], ["x" * 30_000]))


@given(
    st.sampled_from(["xls", "xlsb"]),
    st.lists(st.sampled_from([1, 9, 4105, 4106, 9000]), min_size=4, max_size=4),
    st.dictionaries(
        st.tuples(st.integers(0, 200), st.integers(0, 200)),
        st.integers(0, 3) | st.just(2.5),
        min_size=1,
    ),
)
def test_a_binary_sheet_measures_what_the_library_loads(tmp_path_factory, ending, lengths, values):
    cells = [(*place, value) for place, value in sorted(values.items())]
    path = write(
        tmp_path_factory.getbasetemp() / f"t.{ending}", [cells], ["é" * n for n in lengths]
    )
    (extent,), (sheet,) = sheets._extents(path), sheets.read_sheets(path)
    loaded = [cell for row in sheet.rows for cell in row]
    assert extent.cells == len(loaded)
    assert extent.letters == sum(len(cell) for cell in loaded if isinstance(cell, str))


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 4096, 8192, 12288]), st.integers(0, 260), st.integers(0, 255))
    )
)
def test_measuring_a_damaged_xls_raises_nothing_and_finds_no_more_sheets(tmp_path_factory, changes):
    path = write(tmp_path_factory.getbasetemp() / "t.xls", [[(0, 0, 0)]], ["paddock"])
    content = bytearray(path.read_bytes())
    for sector, at, value in changes:
        content[sector + at] = value
    path.write_bytes(content)
    assert len(list(xls_extents(path))) <= 1
