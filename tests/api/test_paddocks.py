import re
import tempfile
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest
from drawing import LATITUDE, LONGITUDE, geojson, strip
from hypothesis import given, settings
from hypothesis import strategies as st

from swardcast.api import paddocks as api
from swardcast.api.export import write_export
from swardcast.drafts import drafts_in
from swardcast.errors import InputError
from swardcast.farm.folder import FarmFolder
from swardcast.farm.paddocks import PaddockBook
from swardcast.farm.records import Fertiliser, Grazing, Reading
from swardcast.farm.settings import make_settings, regions

DAY = date(2025, 10, 6)
EVE = DAY - timedelta(1)
NEXT_WEEK = DAY + timedelta(7)
AREAS = {"1": 1.0, "2": 2.0, "7": 3.0}
DRAWN = [("1", strip(0, 100)), ("2", strip(100, 300)), ("7", strip(300, 600))]


def frame(areas):
    return pd.DataFrame({"paddock": list(areas), "area_ha": list(areas.values())})


def make(path, paddocks, region="nz", **options):
    api.create(path, paddocks=paddocks, region=region, **options)
    return FarmFolder.existing(path)


@pytest.fixture
def farm(tmp_path):
    return make(tmp_path / "farm", frame(AREAS))


@pytest.fixture
def mapped(tmp_path):
    return make(tmp_path / "mapped", geojson(tmp_path / "first.geojson", DRAWN))


def book(farm):
    with farm.store.snapshot() as snapshot:
        return PaddockBook.read(snapshot)


def ids(farm, on=DAY):
    return {paddock.name: paddock.id for paddock in book(farm).on(on)}


def areas(farm, on=DAY):
    return {row["name"]: round(row["area_ha"], 3) for row in api.list_paddocks(farm, on=on)}


def parents(farm):
    return {row["name"]: row["parents"] for row in api.list_paddocks(farm, on=DAY) if row["since"]}


def store(farm, *rows):
    with farm.store.change("records") as change:
        change.put(rows)


def stored(farm, kind):
    with farm.store.snapshot() as snapshot:
        return snapshot.read(kind)


def reading(day, key):
    return Reading(day, key, 2500.0, "cover", "plate", 140.0, 500.0, "ground", 0.0)


@pytest.mark.parametrize("region", regions())
def test_the_comments_in_farm_toml_are_the_presets(tmp_path, region):
    farm = make(tmp_path / "Côte d'Or", frame(AREAS), region)
    text = farm.settings_file.read_text(encoding="utf-8")
    text, count = re.subn(r"(?m)^# (\w+ = )", r"\1", text)
    farm.settings_file.write_text(text, encoding="utf-8")
    assert count > 5
    assert farm.settings == make_settings({"region": region, "name": "Côte d'Or"})


def test_undo_does_not_empty_a_new_farm(farm):
    with pytest.raises(InputError, match="no import or edit"):
        farm.store.undo()
    assert areas(farm) == AREAS


def test_init_overwrites_nothing_and_a_failure_leaves_nothing(tmp_path, farm, monkeypatch):
    with pytest.raises(InputError, match="is a farm already"):
        make(farm.path, frame({"x": 1}))
    with pytest.raises(InputError, match="is not empty"):
        make(tmp_path, frame({"x": 1}))
    with pytest.raises(InputError, match="row 2: Paddock y cannot have an area of 0"):
        make(tmp_path / "a" / "b", frame({"x": 1, "y": 0}))
    with monkeypatch.context() as patch:
        patch.setattr(api.History, "save", lambda _: Path(tmp_path, "no", "such").touch())
        with pytest.raises(InputError, match="Choose another folder"):
            make(tmp_path / "a" / "b", frame({"x": 1}))
    assert list(tmp_path.iterdir()) == [farm.path]
    (tmp_path / "empty").mkdir()
    assert areas(make(tmp_path / "empty", frame(AREAS))) == AREAS


def test_the_chatham_islands_are_in_new_zealand(tmp_path):
    farm = make(tmp_path / "chatham", frame(AREAS), location=(-43.9, -176.5))
    assert farm.settings.location.longitude == -176.5


def test_ids_do_not_depend_on_row_or_import_order(tmp_path, farm):
    other = make(tmp_path / "other", frame({"7": 3, "2": 2}))
    api.add_paddocks(other, frame({"1": 1}))
    assert book(other).on(DAY) == book(farm).on(DAY)


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ((43.64, 172.47), "Did you mean -43.64,172.47"),
        ((172.47, -43.64), "latitude, then longitude"),
        ("Lincoln", "is not a location"),
        ((-37.8, 175.3), r"6\d\d km from the farm's location"),
    ],
)
def test_a_wrong_location_is_refused(tmp_path, location, message):
    with pytest.raises(InputError, match=message):
        make(tmp_path / "farm", geojson(tmp_path / "a.geojson", DRAWN), location=location)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Hill farm\n\nPaddock,Area (ha)\n1,1\n2,2.0\n7,3\nTotal,6\n", "utf-8-sig"),
        ("Parcelle;Superficie (ha);Propriété\n1;1,0;a\n2;2,0;é\n7;3,0;a\n", "cp1252"),
        ("Field,Acres\n1,2.471\n2,4.942\n7,7.413\n", "utf-8"),
        ("Pdk,Area,Effective area (ha)\n1,9,1\n2,9,2\n7,9,3\n7,9,3\n", "utf-8"),
    ],
)
def test_lists_as_people_keep_them(tmp_path, text, encoding):
    (tmp_path / "list.csv").write_text(text, encoding=encoding)
    assert areas(make(tmp_path / "farm", tmp_path / "list.csv")) == AREAS


def test_an_area_with_no_unit_is_asked_about_where_acres_are_usual(tmp_path):
    listing = pd.DataFrame({"paddock": ["1"], "Area": [10]})
    with pytest.raises(InputError, match="area_ac=Area"):
        make(tmp_path / "farm", listing, "us")
    assert areas(make(tmp_path / "farm", listing, "us", columns={"area_ac": "Area"})) == {
        "1": 4.047
    }


def test_a_name_with_two_areas_is_refused(tmp_path):
    with pytest.raises(InputError, match="row 2: paddock a is also in row 1"):
        make(tmp_path / "farm", frame({"A": 1, "a": 2}))


def test_a_map_attached_later_keeps_ids_and_entered_areas_and_gives_a_location(tmp_path, farm):
    before = ids(farm)
    with farm.settings_file.open("a", encoding="utf-8") as file:
        file.write("# my own note\n")
    path = geojson(tmp_path / "a.geojson", [*DRAWN[:2], ("Pdk 07", strip(300, 700))])
    outcome = api.add_paddocks(farm, path)
    assert (outcome.added, outcome.replaced) == (0, 3)
    assert any("7 is entered as 3.00 ha, but its outline holds 4.00" in n for n in outcome.notes)
    assert (ids(farm), areas(farm)) == (before, AREAS)
    assert all(paddock.outline for paddock in book(farm).on(date(2000, 1, 1)))
    place = FarmFolder(farm.path).settings.location
    assert (place.latitude, place.longitude) == pytest.approx((LATITUDE, LONGITUDE), abs=0.01)
    assert "# my own note" in farm.settings_file.read_text(encoding="utf-8")

    assert api.add_paddocks(farm, path).unchanged == 3
    farm.store.undo()
    assert not any(paddock.outline for paddock in book(farm).on(DAY))


def test_a_first_map_and_its_location_are_stored_together_or_not_at_all(
    tmp_path, farm, monkeypatch
):
    def fail(*_):
        raise OSError("no room")

    path, before = geojson(tmp_path / "a.geojson", DRAWN), farm.version()
    with monkeypatch.context() as patch:
        patch.setattr("swardcast.farm.store._commit", fail)
        with pytest.raises(OSError, match="no room"):
            api.add_paddocks(farm, path)
    assert (FarmFolder.existing(farm.path).version(), drafts_in(farm.path)) == (before, [])

    with monkeypatch.context() as patch:
        patch.setattr(FarmFolder, "take_settings", fail)
        with pytest.raises(OSError, match="no room"):
            api.add_paddocks(farm, path)
    assert all(paddock.outline for paddock in book(farm).on(DAY))
    assert FarmFolder.existing(farm.path).settings.location


def test_a_map_with_none_of_the_lists_names_does_not_double_the_farm(tmp_path, farm):
    path = geojson(tmp_path / "a.geojson", [("", shape) for _, shape in DRAWN])
    with pytest.raises(InputError, match="could count twice"):
        api.add_paddocks(farm, path)
    assert areas(farm) == AREAS
    assert FarmFolder(farm.path).settings.location is None


def test_unnamed_outlines_are_matched_by_their_ground(tmp_path, mapped):
    before = ids(mapped)
    path = geojson(tmp_path / "a.geojson", [("", strip(0, 110)), ("Long", strip(110, 300))])
    outcome = api.add_paddocks(mapped, path, on=DAY)
    assert areas(mapped, EVE) == AREAS
    assert areas(mapped) == {"1": 1.1, "7": 3, "Long": 1.9}
    assert ids(mapped)["Long"] == before["2"]
    assert any("kept as they are: 7." in note for note in outcome.notes)


@pytest.mark.parametrize("first_part", ["7a", "7"])
def test_a_map_of_new_fences_splits_and_merges_from_its_day(tmp_path, mapped, first_part):
    drawn = [("Front", strip(0, 300)), (first_part, strip(300, 400)), ("7b", strip(400, 600))]
    path = geojson(tmp_path / "a.geojson", drawn)
    with pytest.raises(InputError, match="day on which the fences changed"):
        api.add_paddocks(mapped, path)
    api.add_paddocks(mapped, path, on=DAY)
    assert parents(mapped) == {"Front": ["1", "2"], first_part: ["7"], "7b": ["7"]}
    for again, on in (path, DAY), (path, None), (tmp_path / "first.geojson", None):
        assert api.add_paddocks(mapped, again, on=on).unchanged == 3
    assert areas(mapped, EVE) == AREAS
    assert areas(mapped) == {"Front": 3, first_part: 1, "7b": 2}


def test_an_area_entered_for_one_outline_does_not_outlive_it(tmp_path, mapped):
    api.set_area(mapped, "7", 2.9, on=EVE)
    api.add_paddocks(mapped, geojson(tmp_path / "a.geojson", [("7", strip(300, 800))]), on=DAY)
    assert (areas(mapped, EVE)["7"], areas(mapped)["7"]) == (2.9, 5)


def test_the_first_list_again_undoes_no_edit(farm):
    api.rename(farm, "1", "House", on=DAY)
    api.set_area(farm, "2", 2.5, on=DAY)
    api.split(farm, "7", {"7": 1, "8": 2}, on=DAY)
    assert api.add_paddocks(farm, frame(AREAS)).unchanged == 3
    assert areas(farm) == {"2": 2.5, "7": 1, "8": 2, "House": 1}


def test_several_files_are_one_change(farm):
    with pytest.raises(InputError, match="below 0"):
        api.add_paddocks(farm, [frame({"8": 1}), frame({"9": -1})])
    assert areas(farm) == AREAS


def test_names_and_aliases_mean_one_paddock_on_any_day(farm):
    key = ids(farm)["1"]
    api.rename(farm, "1", "House", on=NEXT_WEEK)
    assert ids(farm, NEXT_WEEK)["House"] == ids(farm)["1"] == key
    api.alias(farm, "2", "Swamp")
    assert api.alias(farm, "2", "Swamp").unchanged == 1
    for clash in (
        lambda: api.rename(farm, "2", "house", on=DAY),
        lambda: api.alias(farm, "7", "Swamp"),
        lambda: api.add_paddock(farm, "1", 4, on=DAY),
    ):
        with pytest.raises(InputError, match="would mean two paddocks"):
            clash()
    api.add_paddock(farm, "1", 4, on=NEXT_WEEK)
    api.set_area(farm, "swamp", 2.2, on=DAY)
    assert areas(farm, NEXT_WEEK) == {"1": 4, "2": 2.2, "7": 3, "House": 1}


def test_a_back_dated_area_holds_across_a_later_map(tmp_path, mapped):
    api.add_paddocks(mapped, geojson(tmp_path / "a.geojson", [("1", strip(5, 100))]), on=NEXT_WEEK)
    api.set_area(mapped, "1", 0.9, on=DAY)
    assert [areas(mapped, day)["1"] for day in (EVE, DAY, NEXT_WEEK)] == [1, 0.9, 0.9]
    api.set_area(mapped, "1", None, on=NEXT_WEEK)
    assert areas(mapped, NEXT_WEEK)["1"] == 0.95


def test_split_and_merge_keep_the_farms_area_and_can_be_undone(mapped):
    before = book(mapped).on(DAY)
    api.split(mapped, "7", {"7": 0.5, "7b": None, "7c": None}, on=DAY)
    api.merge(mapped, ["2", "1"], "Front", on=DAY)
    assert areas(mapped) == {"7": 0.5, "7b": 1.25, "7c": 1.25, "Front": 3}
    assert parents(mapped) == {"7": ["7"], "7b": ["7"], "7c": ["7"], "Front": ["1", "2"]}
    assert book(mapped).on(DAY)[-1].outline
    mapped.store.undo()
    mapped.store.undo()
    assert book(mapped).on(DAY) == before


def test_later_records_are_never_orphaned(farm):
    key = ids(farm)["7"]
    store(farm, reading(EVE, key), reading(NEXT_WEEK, key))
    for edit in (
        lambda: api.split(farm, "7", ["7a", "7b"], on=DAY),
        lambda: api.merge(farm, ["7", "1"], "7", on=DAY),
        lambda: api.retire(farm, "7", on=DAY, later="move"),
    ):
        with pytest.raises(InputError, match=r"readings: 1\), the last on 2025-10-13.*--later"):
            edit()
    for parts, later, takers in (
        (["7", "7b"], None, ["7"]),
        (["7a", "7b"], "move", ["7a", "7b"]),
        (["7a", "7b"], "drop", []),
    ):
        api.split(farm, "7", parts, on=DAY, later=later)
        moved = {reading(NEXT_WEEK, ids(farm)[name]) for name in takers}
        assert set(stored(farm, Reading)) == {reading(EVE, key), *moved}
        farm.store.undo()


def test_a_merge_conserves_nitrogen_and_keeps_the_stock_in(farm):
    old = ids(farm)
    store(farm, Fertiliser(NEXT_WEEK, old["1"], 30.0), Fertiliser(NEXT_WEEK, old["2"], 60.0))
    store(farm, Grazing(EVE, old["1"], NEXT_WEEK, "Cows"))
    api.merge(farm, ["1", "2", "7"], "All", on=DAY, later="move")
    key = ids(farm)["All"]
    # (30 x 1 + 60 x 2) kg over 6 ha
    assert stored(farm, Fertiliser) == [Fertiliser(NEXT_WEEK, key, pytest.approx(25))]
    assert stored(farm, Grazing)[-1] == Grazing(DAY, key, NEXT_WEEK, "Cows")


def test_init_reads_an_export_back(tmp_path, mapped):
    api.merge(mapped, ["1", "2"], "=Front", on=DAY)
    api.set_area(mapped, "7", 2.8, on=DAY)
    api.alias(mapped, "7", "Swamp")
    api.alias(mapped, "7", "Bog")
    exported, _ = write_export(mapped)
    copy = make(tmp_path / "copy", exported / "paddocks.csv")
    assert [row["aliases"] for row in api.list_paddocks(copy)] == [["Bog", "Swamp"], []]
    api.add_paddocks(copy, exported / "paddocks.geojson")
    for each in copy, make(tmp_path / "from-map", exported / "paddocks.geojson"):
        assert [p[1:] for p in book(each).on(DAY)] == [p[1:] for p in book(mapped).on(DAY)]


def test_edits_that_make_no_sense_are_refused(farm):
    api.retire(farm, "7", on=NEXT_WEEK)
    for message, edit in {
        "already split, merged or retired from 2025-10-13": lambda: api.retire(farm, "7", on=DAY),
        "no paddock": lambda: api.rename(farm, "9", "x"),
        "two or more parts": lambda: api.split(farm, "1", ["a", "A"]),
        "leave none": lambda: api.split(farm, "1", {"a": 1, "b": None}),
        "two or more different": lambda: api.merge(farm, ["1", "1"], "x"),
        "area of nan": lambda: api.set_area(farm, "1", float("nan")),
        "no outline": lambda: api.set_area(farm, "1", None),
        "cannot be a paddock's name": lambda: api.rename(farm, "1", " "),
    }.items():
        with pytest.raises(InputError, match=message):
            edit()


names = st.sampled_from(["1", "2", "7", "a", "b"])
edits = st.one_of(
    st.tuples(st.sampled_from([api.rename, api.alias]), names, names),
    st.tuples(st.sampled_from([api.set_area, api.add_paddock]), names, st.integers(1, 9)),
    st.tuples(st.just(api.split), names, st.lists(names, min_size=2, max_size=2, unique=True)),
    st.tuples(st.just(api.merge), st.lists(names, min_size=2, max_size=2, unique=True), names),
    st.tuples(st.just(api.retire), names),
)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(1, 4), edits), min_size=3, max_size=8))
def test_no_edit_reaches_back_before_its_day_or_repeats_a_name(steps):
    days = [DAY + timedelta(offset) for offset in range(5)]
    with tempfile.TemporaryDirectory() as scratch:
        farm = make(Path(scratch, "farm"), frame(AREAS))
        for offset, (edit, *arguments) in steps:
            before = [api.list_paddocks(farm, on=day) for day in days[:offset]]
            with suppress(InputError):
                edit(farm, *arguments, on=days[offset])
            assert [api.list_paddocks(farm, on=day) for day in days[:offset]] == before
        assert all(len(ids(farm, day)) == len(book(farm).on(day)) for day in days)
