import http.server
import re
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest
import shapely
from drawing import folder, geojson, kml, layer, placemark, strip, zipped
from hypothesis import given
from hypothesis import strategies as st

from swardcast.errors import InputError
from swardcast.farm.maps import MapOptions, formats, reading
from swardcast.farm.maps.reading import read_map
from swardcast.farm.places import Whereabouts, locate

TWO = [("1", strip(0, 100)), ("Côte", strip(100, 300))]
TWO_HA = {"1": 1.0, "Côte": 2.0}


def read(path, region="nz", **options):
    """Return hectares by name, and the notes as one text."""
    entries, notes = read_map(path, MapOptions(**options), Whereabouts(region))
    return {entry.name: round(entry.area_ha, 3) for entry in entries}, "\n".join(notes)


@pytest.mark.parametrize("suffix", [".shp", ".gpkg", ".gml"])
@pytest.mark.parametrize("crs", [2193, 3857, 4326])
def test_areas_are_on_the_ellipsoid_in_any_format_and_grid(tmp_path, suffix, crs):
    assert read(layer(tmp_path / f"farm{suffix}", TWO, crs=crs))[0] == TWO_HA


def test_a_kmz_gives_every_folder_and_only_its_paddocks(tmp_path):
    path = kml(
        tmp_path / "farm.kmz",
        placemark("Home farm", shapely.box(-10, -10, 1300, 110)),
        folder("North", placemark("1", strip(0, 100)), placemark("7", strip(100, 300))),
        folder("South", folder("Flats", placemark("7", strip(300, 600)))),
        folder(
            "South",
            placemark("", strip(600, 1000)),
            placemark("Untitled Polygon", strip(1000, 1200)),
        ),
        folder("Water", placemark("Trough", shapely.Point(50, 50))),
        folder("Fences", placemark("Fence", shapely.LineString([(0, 0), (0, 100)]))),
        folder("Buildings", placemark("Shed", shapely.box(10, 10, 30, 30))),
    )
    areas, notes = read(path)
    assert areas == {"1": 1, "North 7": 2, "Flats 7": 3, "Unnamed 1": 4, "Unnamed 2": 2}
    assert "Left out Home farm" in notes
    assert "2 features that are not outlines" in notes
    assert "layers Buildings" in notes
    assert read(path, layers=["north"])[0] == {"1": 1, "7": 2}


def test_kml_extended_data_names_paddocks_and_enters_areas(tmp_path):
    extra = (
        '<ExtendedData><SchemaData><SimpleData name="PADDOCK">07</SimpleData></SchemaData>'
        '<Data name="Effective ha"><value>0,8</value></Data></ExtendedData>'
    )
    assert read(kml(tmp_path / "a.kml", placemark("kml_1", strip(0, 100), extra)))[0] == {"07": 0.8}


def test_an_unclosed_ring_is_closed(tmp_path):
    drawn = re.sub(r" [^ ]+</coordinates>", "</coordinates>", placemark("1", strip(0, 100)))
    assert read(kml(tmp_path / "a.kml", drawn))[0] == {"1": 1}


def test_closed_paths_serve_where_there_are_no_polygons(tmp_path):
    path = shapely.LineString(strip(0, 100).exterior.coords)
    assert read(kml(tmp_path / "a.kml", placemark("1", path)))[0] == {"1": 1}
    with pytest.raises(InputError, match="no outlines, only points"):
        read(kml(tmp_path / "b.kml", placemark("Trough", shapely.Point(0, 0))))


def test_holes_parts_and_crossed_rings(tmp_path):
    holed = strip(0, 200).difference(shapely.box(25, 25, 75, 75))
    parts = shapely.MultiPolygon([strip(300, 400), strip(700, 800)])
    bow_tie = shapely.Polygon([(1000, 0), (1100, 100), (1100, 0), (1000, 100)])
    areas, notes = read(geojson(tmp_path / "a.json", [("a", holed), ("b", parts), ("c", bow_tie)]))
    assert areas == {"a": 1.75, "b": 2, "c": 0.5}
    assert "cross themselves: c." in notes


def test_overlaps_and_repeats_count_once(tmp_path):
    drawn = [
        ("1", strip(0, 100)),
        ("2", strip(70, 200)),
        ("", strip(0, 100)),
        ("3", strip(199, 300)),
    ]
    areas, notes = read(geojson(tmp_path / "a.geojson", drawn))
    assert areas == {"1": 1, "2": 1, "3": 1.01}
    assert "the ground goes to the smaller: 0.30 ha of 2 to 1." in notes


def test_one_piece_of_ground_under_two_names_is_refused(tmp_path):
    with pytest.raises(InputError, match="Top is the same ground as 1"):
        read(geojson(tmp_path / "a.geojson", [*TWO, ("Top", strip(-2, 100))]))


def test_paddocks_drawn_as_paths_inside_a_boundary(tmp_path):
    paths = [(str(n), strip(100 * n, 100 * n + 100).exterior) for n in range(3)]
    paths = [(name, shapely.LineString(ring.coords)) for name, ring in paths]
    areas, _ = read(geojson(tmp_path / "a.geojson", [("Farm", strip(0, 300)), *paths]))
    assert areas == {"0": 1, "1": 1, "2": 1}


def test_a_track_or_a_heap_of_outlines_is_refused_at_once(tmp_path, monkeypatch):
    track = shapely.Polygon(np.random.default_rng(0).random((500, 2)) * 100)
    with pytest.raises(InputError, match="crosses itself over 2,000 times"):
        read(geojson(tmp_path / "a.geojson", [("1", track)]))
    monkeypatch.setattr(reading, "MAX_NEIGHBOURS", 9)
    with pytest.raises(InputError, match="over 9 pairs of its outlines"):
        read(geojson(tmp_path / "a.geojson", [(str(n), strip(n, 100 + n)) for n in range(5)]))


def test_tags_and_values_are_counted_before_they_are_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_TAGS", 3)
    monkeypatch.setattr(formats, "MAX_VALUES", 3)
    with pytest.raises(InputError, match="more than 3 tags"):
        read(kml(tmp_path / "a.kml", placemark("1", strip(0, 100))))
    with pytest.raises(InputError, match="more than 3 values"):
        read(geojson(tmp_path / "a.geojson", TWO))


def test_a_paddock_with_ponds_in_it_is_not_a_farm_boundary(tmp_path):
    ponds = [("Pond", shapely.box(10, 10, 20, 20)), ("Trees", shapely.box(50, 50, 60, 60))]
    others = [(str(n), strip(100 * n, 100 * n + 100)) for n in range(4)]
    assert "0" in read(geojson(tmp_path / "a.geojson", others + ponds))[0]


def test_a_shared_name_joins_neighbours_and_marks_strangers_in_any_order(tmp_path):
    drawn = [
        ("7", strip(0, 100)),
        ("7", strip(100, 200)),
        ("7", strip(900, 1200)),
        ("8", strip(300, 400)),
    ]
    drawn += [("9", strip(400, 500))]
    for order in drawn, drawn[::-1]:
        assert read(geojson(tmp_path / "a.geojson", order))[0] == {
            "7 #1": 2,
            "7 #2": 3,
            "8": 1,
            "9": 1,
        }


def test_the_name_column_is_the_one_that_tells_paddocks_apart(tmp_path):
    drawn = [
        ({"Name": "Hill farm", "PDK_NO": n, "x": f"x{n}"}, strip(n * 100, n * 100 + 100))
        for n in (1.0, 2.0)
    ]
    path = geojson(tmp_path / "a.geojson", drawn)
    assert read(path)[0] == {"1": 1, "2": 1}
    assert set(read(path, name_column="X")[0]) == {"x1.0", "x2.0"}
    with pytest.raises(InputError, match=r"no column 'y'.*Name, PDK_NO, x"):
        read(path, name_column="y")


def test_areas_worked_out_on_a_web_map_are_not_taken_as_entered(tmp_path):
    drawn = [({"name": n, "area_ha": 1.91}, strip(n * 100, n * 100 + 100)) for n in range(3)]
    areas, notes = read(geojson(tmp_path / "a.geojson", drawn))
    assert set(areas.values()) == {1}
    assert "1.9 times" in notes


def test_swapped_and_projected_geojson(tmp_path):
    path = tmp_path / "a.geojson"
    assert read(geojson(path, TWO, swap=True))[0] == TWO_HA
    named = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::2193"}}
    for swap in False, True:
        geojson(path, TWO, crs=2193, swap=swap)
        with pytest.raises(InputError, match="--crs, such as EPSG:2193"):
            read(path)
        assert read(path, crs="EPSG:2193")[0] == TWO_HA
    path.write_text(path.read_text().replace("{", f'{{"crs": {named},'.replace("'", '"'), 1))
    assert read(path)[0] == TWO_HA


def test_a_swap_that_leaves_valid_degrees_is_told_by_the_region(tmp_path):
    path = tmp_path / "a.geojson"
    path.write_text(shapely.to_geojson(shapely.box(52.1, -8.2, 52.101, -8.199)))
    entries, _ = read_map(path, MapOptions(), Whereabouts("ie"))
    assert locate(entries, Whereabouts("ie"), []) == pytest.approx((52.1, -8.2), abs=0.002)


def test_several_layers_need_a_choice_unless_one_is_plainly_the_paddocks(tmp_path):
    path = layer(tmp_path / "farm.gpkg", TWO, layer="2024")
    layer(path, [("Trough", shapely.Point(0, 0))], layer="troughs")
    assert read(path)[0] == TWO_HA
    layer(path, [("x", strip(0, 300))], layer="2025")
    with pytest.raises(InputError, match=r"2024, 2025\. Say which.*--layer"):
        read(path)
    assert read(path, layers=["2024"])[0] == TWO_HA
    layer(path, [("y", strip(0, 500))], layer="farm_paddocks")
    assert read(path)[0] == {"y": 5}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_zipped_shapefile_as_a_mac_packs_it(tmp_path, encoding):
    layer(tmp_path / "p.shp", TWO, encoding=encoding)
    parts = {s: (tmp_path / f"p.{s}").read_bytes() for s in ("shp", "dbf", "prj")}
    members = {f"My farm/GIS/p.{suffix.upper()}": content for suffix, content in parts.items()}
    members["__MACOSX/My farm/GIS/._p.shp"] = b"junk"
    assert read(zipped(tmp_path / "a!b.zip", members))[0] == TWO_HA

    del members["My farm/GIS/p.PRJ"]
    path = zipped(tmp_path / "bare.zip", members)
    with pytest.raises(InputError, match=r"names no coordinate system.*--crs"):
        read(path)
    assert read(path, crs=2193)[0] == TWO_HA
    with pytest.raises(InputError, match="are not in OSGB36"):
        read(path, crs="EPSG:27700")


@pytest.mark.parametrize(
    ("encoding", "stated", "name"),
    [
        *(("cp1252", stated, "Cœur") for stated in (None, "", "ANSI 1252", "System", "ISO-8859-1")),
        *(("utf-8", stated, "Cœur") for stated in (None, "", "65001", "System", "utf8")),
        ("cp1251", "ANSI 1251", "Луг"),
    ],
)
def test_a_shapefiles_names_however_it_states_their_encoding(tmp_path, encoding, stated, name):
    path = layer(tmp_path / "p.shp", [(name, strip(0, 100))], encoding=encoding)
    (tmp_path / "p.cpg").unlink()
    if stated is not None:
        (tmp_path / "p.cpg").write_text(stated, encoding="ascii")
    assert read(path)[0] == {name: 1.0}


def test_a_shapefiles_parts_may_differ_in_letter_case(tmp_path):
    path = layer(tmp_path / "farm.shp", TWO).rename(tmp_path / "FARM.SHP")
    members = {part.name: part.read_bytes() for part in tmp_path.iterdir()}
    assert read(path)[0] == read(zipped(tmp_path / "a.zip", members))[0] == TWO_HA


def test_a_geopackage_that_was_zipped_while_open_has_its_last_edits(tmp_path):
    path = layer(tmp_path / "p.gpkg", TWO, layer_options={"SPATIAL_INDEX": "NO"})
    with closing(sqlite3.connect(path)) as editing:
        editing.executescript("PRAGMA journal_mode=WAL; UPDATE p SET Paddock='Top' WHERE fid=1")
        members = {name: (tmp_path / name).read_bytes() for name in ("p.gpkg", "p.gpkg-wal")}
    assert read(zipped(tmp_path / "a.zip", members))[0] == {"Top": 1.0, "Côte": 2.0}


def test_a_geopackage_in_degrees_with_an_undefined_system(tmp_path):
    path = layer(tmp_path / "p.gpkg", TWO, crs=4326)
    with closing(sqlite3.connect(path)) as editing:
        editing.executescript("UPDATE gpkg_geometry_columns SET srs_id=-1")
    assert read(path)[0] == TWO_HA


def test_kml_and_kmz_under_each_others_ending(tmp_path):
    plain = kml(tmp_path / "a.kml", *(placemark(*each) for each in TWO)).rename(tmp_path / "a.KMZ")
    packed = zipped(tmp_path / "b.kml", {"doc.kml": plain.read_bytes()})
    assert read(plain)[0] == read(packed)[0] == TWO_HA


@given(
    st.lists(st.integers(30, 400), min_size=1, max_size=4),
    st.sampled_from([4326, 2193]),
    st.booleans(),
)
def test_coordinates_give_the_same_ground_in_either_order(tmp_path_factory, widths, crs, swap):
    drawn = [(f"P{n}", strip(sum(widths[:n]), sum(widths[: n + 1]))) for n in range(len(widths))]
    path = geojson(tmp_path_factory.getbasetemp() / "any.geojson", drawn, crs=crs, swap=swap)
    expected = {f"P{n}": width / 100 for n, width in enumerate(widths)}
    assert read(path, crs=crs)[0] == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("suffix", [".kml", ".kmz", ".geojson", ".gpkg", ".gml", ".shp", ".zip"])
@pytest.mark.parametrize("content", [b"", b"paddock,area\n1,2\n", b"[1]", b"<a/>"])
def test_a_file_that_is_no_map_gets_a_message(tmp_path, suffix, content):
    path = tmp_path / f"farm{suffix}"
    path.write_bytes(content)
    with pytest.raises(InputError, match=rf"farm\{suffix}: .*Nothing was imported"):
        read(path)


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 10**6)
    with pytest.raises(InputError, match="more than 1 MB"):
        read(zipped(tmp_path / "a.kmz", {"doc.kml": " " * 2**21}))


@pytest.fixture
def server():
    """The address of a local server, and the paths that were asked of it."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", asked
        running.shutdown()


def test_links_in_a_map_are_not_followed(tmp_path, server):
    url, asked = server
    link = f"<NetworkLink><Link><href>{url}/more.kml</href></Link></NetworkLink>"
    styled = placemark("1", strip(0, 100), f"<styleUrl>{url}/style.kml#a</styleUrl>")
    assert read(kml(tmp_path / "a.kml", link, styled))[0] == {"1": 1}

    path = geojson(tmp_path / "a.geojson", TWO)
    linked = f'{{"crs": {{"type": "link", "properties": {{"href": "{url}/crs"}}}},'
    path.write_text(path.read_text().replace("{", linked, 1))
    assert read(path)[0] == TWO_HA

    path = layer(tmp_path / "a.gml", TWO)
    schema = f"{url}/wfs?SERVICE=WFS&amp;REQUEST=DescribeFeatureType&amp;TYPENAME=a"
    text = path.read_text(encoding="utf-8").replace(
        "ogr:FeatureCollection", "wfs:FeatureCollection"
    )
    assert "a.xsd" in text
    path.write_text(text.replace("a.xsd", schema), encoding="utf-8")
    assert read(path)[0] == TWO_HA

    pointer = (
        f'<OGRVRTDataSource><OGRVRTLayer name="a"><SrcDataSource>{url}/a.geojson</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )
    for suffix in ".gml", ".kml", ".geojson", ".gpkg", ".shp":
        (tmp_path / f"b{suffix}").write_text(pointer)
        with pytest.raises(InputError, match=r"links are not followed|damaged"):
            read(tmp_path / f"b{suffix}")
    assert asked == []


# The totals were worked out apart from swardcast, on UTM grids, which are true to about 0.1%.
@pytest.mark.parametrize(
    ("file", "region", "options", "count", "total_ha", "name"),
    [
        ("paddock-maps/cper/cper_pastures_2017_dissolved.shp", "us", {}, 56, 6766.7, "Nighthawk"),
        ("paddock-maps/cper/cper_pastures_2017_clip.shp", "us", {}, 58, 6767.8, "26E"),
        ("paddock-maps/dk/Marker_2026.zip", "be", {}, 100, 264.0, "1-0 #1"),
        ("paddock-maps/ie/GSAA_2024.zip", "ie", {}, 100, 320.3, "Unnamed 100"),
        (
            "paddock-maps/nl/brpgewaspercelen_definitief_2023.gpkg",
            "be",
            {"where": ["jaar=2023"]},
            100,
            63.2,
            "Unnamed 1",
        ),
        ("satellite/be-cubes/2018/paddocks.geojson", "be", {}, 10, 4.96, "P01"),
        ("satellite/be-cubes/2019/paddocks.geojson", "be", {}, 12, 8.27, "P12"),
    ],
)
def test_real_maps(data, file, region, options, count, total_ha, name):
    entries, _ = read_map(data / file, MapOptions(**options), Whereabouts(region))
    assert len(entries) == count
    assert sum(entry.mapped_area_ha for entry in entries) == pytest.approx(total_ha, rel=0.002)
    assert name in [entry.name for entry in entries]
    assert Whereabouts(region).fits(locate(entries, Whereabouts(region), []))


def test_a_register_with_ditches_asks_which_land_is_grazed(data):
    path = data / "paddock-maps/nl/brpgewaspercelen_definitief_2023.gpkg"
    with pytest.raises(InputError, match='--where "category=Grasland"'):
        read(path, "be")
    assert len(read(path, "be", where=["category=grasland"])[0]) == 33
    assert len(read(path, "be", where=["category=Grasland", "category=Bouwland"])[0]) == 53
