"""Whatever our own parsers are given reads back as it was meant, or gets a message.

Dates, numbers and whole tables are in tables/test_parsers.py, the names of images in
satellite/test_names.py, and products and designs beside their other tests.
"""

import re
from contextlib import suppress
from dataclasses import astuple
from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from spreadsheets import add_text, covers, new_farm, stored

from swardcast import InputError
from swardcast.farm.days import as_day
from swardcast.farm.entries import tidy
from swardcast.farm.matching import loose_name
from swardcast.farm.paddock_lists import parse_area
from swardcast.farm.paddocks import name_order
from swardcast.farm.places import as_location
from swardcast.farm.records import Fertiliser
from swardcast.heights.files import source
from swardcast.heights.files.reading import millimetres
from swardcast.photos.reading import read_tags
from swardcast.tables import dates
from swardcast.tables.headers import HeaderFinder
from swardcast.weather.columns import COLUMNS
from swardcast.weather.files import read_weather_file
from swardcast.web.pages.paddock_files import typed_list

DAYS = st.dates(date(1990, 1, 1), date(2068, 12, 31))
CASES = st.sampled_from([str.lower, str.upper, str.title])
GAPS = st.sampled_from(["", " "])
PIECES = [*"0159.,-+:/ ()é²٣\n\0", "e", "ha", "ac", "nan", "inf", "2025", "Oct", "Z", "pdk"]
SCRAPS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=20)


@pytest.mark.parametrize(
    ("parse", "is_possible"),
    [
        (as_day, lambda day: 1900 <= day.year < 2100),
        (lambda text: as_location(text, "nz"), lambda at: abs(at[0]) <= 90 and abs(at[1]) <= 180),
        (lambda text: parse_area(text, imperial=False), lambda ha: abs(ha) < float("inf")),
        (lambda text: typed_list(text, imperial=False), lambda rows: rows["area_ha"].gt(0).all()),
        (dates.date_in, lambda found: not found or dates.parse_date(found)),
        (source.date_in, lambda day: day is None or 1900 <= day.year < 2200),
        (loose_name, all),
        (tidy, lambda name: name.encode() == name.strip().encode() and "\n" not in name),
    ],
)
@given(text=SCRAPS)
def test_any_text_gives_a_possible_value_or_a_message(parse, is_possible, text):
    with suppress(InputError):
        assert is_possible(parse(text))


@given(DAYS, st.sampled_from(["{}", " {} ", "{}T09:30", "{} 23:59:59+13:00"]))
def test_a_day_as_an_option(day, form):
    assert as_day(form.format(day)) == day


@given(DAYS, st.sampled_from(["%Y-%m-%d", "%Y_%m_%d", "%Y%m%d"]), st.sampled_from(["", " (2)"]))
def test_a_day_in_a_files_name(day, form, copy):
    name = f"north 12_{day:{form}}{copy}.csv"
    assert source.date_in(name) == date(*dates.parse_date(dates.date_in(name))[:3]) == day


@given(DAYS, st.lists(st.integers(1, 60), min_size=2, max_size=6), st.booleans())
def test_days_with_no_year_run_on_across_new_year(first, gaps, newest_first):
    days = [first + timedelta(sum(gaps[:count])) for count in range(len(gaps) + 1)]
    days = days[::-1] if newest_first else days
    later = dates.years_on([dates.Written(None, day.month, day.day) for day in days])
    assert later == [day.year - first.year for day in days]


@given(DAYS, st.integers(1, 24 * 60 - 1), st.sampled_from(["Z", " UTC", "+00:00"]))
def test_a_moment_in_utc_falls_on_the_farms_day(day, minutes, mark):
    moment = datetime(day.year, day.month, day.day, tzinfo=UTC) + timedelta(minutes=minutes)
    found = dates.local_day(f"{moment:%Y-%m-%dT%H:%M}{mark}", ZoneInfo("Etc/GMT-12"))
    assert found == str(day + timedelta(minutes >= 12 * 60))


@given(st.floats(-47, -35), st.floats(167, 178), st.sampled_from("-\N{MINUS SIGN}"), GAPS)
def test_a_location_reads_back_and_a_lost_minus_is_caught(latitude, longitude, minus, gap):
    text = f"{-latitude},{gap}{longitude}"
    assert as_location(minus + text, "nz") == (latitude, longitude)
    with pytest.raises(InputError, match=re.escape(f"mean {latitude},{longitude}?")):
        as_location(text, "nz")


@given(st.integers(1, 99_999), st.sampled_from(["ha", "ac", "acres"]), CASES, GAPS, st.booleans())
def test_an_area_with_its_unit(hundredths, unit, case, gap, imperial):
    text = f"{hundredths / 100}{gap}{case(unit)}"
    area_ha = pytest.approx(hundredths / 100 / (1 if unit == "ha" else 2.471054), abs=1e-4)
    assert parse_area(text, imperial=imperial) == area_ha
    assert typed_list(f"Top 7, {text}", imperial=imperial).values.tolist() == [["Top 7", area_ha]]


@given(st.sampled_from([("millimet", 1), ("centimet", 10), ("met", 1000)]), CASES, st.booleans())
def test_a_length_by_its_name(unit, case, american):
    assert millimetres(case(f" {unit[0]}{'ers' if american else 're'}")) == unit[1]


@given(
    st.lists(st.integers(0, 999), min_size=2, max_size=2, unique=True),
    st.sampled_from(["{}", "0{}", "{}.0", "Pdk {}", "PADDOCK #{}", "field no. {}"]),
)
def test_a_name_matches_its_own_spellings_alone_and_sorts_by_number(numbers, form):
    one, other = sorted(numbers)
    assert loose_name(form.format(one)) == loose_name(str(one))
    assert loose_name(form.format(one)) not in (loose_name(str(other)), loose_name(f"{one}a"))
    assert name_order(form.format(one)) < name_order(form.format(other))


@given(st.data(), CASES, st.sampled_from(["{} ({})", "{} [{}]", "{}_{}", " {}\n{} "]))
def test_a_heading_is_its_column_however_it_is_set_out(data, case, form):
    name = data.draw(st.sampled_from([name for name in COLUMNS if COLUMNS[name].units]))
    unit = data.draw(st.sampled_from(COLUMNS[name].units))
    assert HeaderFinder(COLUMNS).match(case(form.format(name, unit)))[1] == name


@given(st.integers(5, 80), st.sampled_from([("kg/ha", 1), ("lb/ac", 1.120851)]), CASES, st.data())
def test_a_rates_unit_may_stand_in_three_places(tmp_path_factory, rate, unit, case, data):
    forms = ["rate ({1})\n{2}{0}", "rate\n{2}{0} {1}", "rate,rate_unit\n{2}{0},{1}"]
    rest = data.draw(st.sampled_from(forms)).format(rate, case(unit[0]), "2025-09-02,7,urea,")
    farm = new_farm(tmp_path_factory.mktemp("rate") / "farm")
    add_text(farm, "fertiliser", f"date,paddock,product,{rest}")
    assert stored(farm, Fertiliser)[0].kg_n_ha == pytest.approx(0.46 * rate * unit[1], abs=0.06)


@given(st.lists(st.integers(2000, 2900), min_size=4, max_size=4), st.integers(0, 2))
def test_a_walk_is_the_same_long_or_wide(tmp_path_factory, values, layout):
    text = [
        "date,paddock,cover\n{4},7,{0}\n{4},7a,{1}\n{5},7,{2}\n{5},7a,{3}",
        "paddock,{4},{5}\n7,{0},{2}\n7a,{1},{3}",
        "date,7,7a\n{4},{0},{1}\n{5},{2},{3}",
    ][layout].format(*values, *(days := ("2025-10-06", "2025-10-14")))
    farm = new_farm(tmp_path_factory.mktemp("walk") / "farm")
    add_text(farm, "walks", text)
    assert [covers(farm)[day, name] for day in days for name in ("7", "7a")] == values


@given(DAYS, st.integers(-600, 600), st.lists(st.integers(0, 999), min_size=1, max_size=5))
def test_apsim_and_cabo_files_give_the_same_weather(tmp_path_factory, first, tenths, rains):
    days = [first + timedelta(number) for number in range(len(rains))]
    rows = [(f"{day:%Y %j}", rain / 10) for day, rain in zip(days, rains, strict=True)]
    files = {
        "w.met": f"[weather.met.weather]\nlatitude = {tenths / 10} ! south is negative\n"
        "year day radn mint maxt rain\n() () (MJ/m2) (oC) (oC) (mm)\n"
        + "".join(f"{day}\t12  4 15 {rain}\n" for day, rain in rows),
        "NL1.989": f"* a station\n5.67 {tenths / 10} 7 -0.18 -0.55\n"
        + "".join(f" 1 {day} 12000. 4 15 0.9 3.1 {rain}\n" for day, rain in rows),
    }
    for name, text in files.items():
        (path := tmp_path_factory.getbasetemp() / name).write_text(text, encoding="utf-8")
        found = read_weather_file(path)
        assert found.latitude == tenths / 10
        read = [(day.date, day.rain_mm, day.radiation_mj_m2) for day in found.days]
        assert read == [(day, rain / 10, 12) for day, rain in zip(days, rains, strict=True)]


@given(DAYS, st.integers(-11, 13), st.integers(-324_000, 324_000), st.integers(-648_000, 648_000))
def test_a_photos_time_and_place_read_back(tmp_path_factory, day, hours, north_s, east_s):
    assume(north_s and east_s)
    exif = Image.Exif()
    camera, gps = exif.get_ifd(ExifTags.IFD.Exif), exif.get_ifd(ExifTags.IFD.GPSInfo)
    camera[ExifTags.Base.DateTimeOriginal] = f"{day:%Y:%m:%d} 09:30:00"
    camera[ExifTags.Base.OffsetTimeOriginal] = f"{hours:+03d}:00"
    for tag, seconds, sides in (1, north_s, "NS"), (3, east_s, "EW"):
        minutes, rest = divmod(abs(seconds), 60)
        gps[tag], gps[tag + 1] = sides[seconds < 0], (*divmod(minutes, 60), rest)
    Image.new("RGB", (100, 100)).save(path := tmp_path_factory.getbasetemp() / "p.jpg", exif=exif)
    taken, *place = astuple(read_tags(path))[:3]
    assert taken == datetime(*day.timetuple()[:3], 9, 30, tzinfo=timezone(timedelta(hours=hours)))
    assert place == pytest.approx([north_s / 3600, east_s / 3600])
