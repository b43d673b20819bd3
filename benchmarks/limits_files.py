"""Files with a given amount of whatever a limit counts: each function takes a path and the amount.

They are sparse, or repeats that pack well. A few only declare the amount in their header.
"""

import io
import json
import math
import os
import shutil
import sqlite3
import struct
import zipfile
from contextlib import closing
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import h5netcdf
import laspy
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import rasterio
import raw_workbooks
import shapely
from affine import Affine
from PIL import Image

LONGITUDE, LATITUDE = 172.47, -43.64
EAST, NORTH, GRID = 1_557_250, 5_168_100, "EPSG:2193"  # the same place
WALK = ["date", "paddock", "cover", "2025-10-06", "1"]
WALK_CELLS = [(0, 0, 0), (0, 1, 1), (0, 2, 2), (1, 0, 3), (1, 1, 4), (1, 2, 2500.0)]
RECORDS_AT, POINTS_AT = 100, 247  # in the header of a LAS file
BANDS = "B02,B03,B04,B05,B08,B11,B12"


def day(number):
    return date(1800, 1, 1) + timedelta(number % 146_000)


def side(area):
    return math.isqrt(area - 1) + 1


def sparse(path, size):
    path.touch()
    os.truncate(path, size)


def text(content):
    return lambda path, count: path.write_text(content(count), encoding="utf-8")


def table(header, row):
    return text(lambda count: "\n".join([header, *map(row, range(count)), ""]))


def folder(names):
    def make(path, count):
        path.mkdir()
        for number in range(count):
            # A link is made much faster than a file, but one file can have only so many.
            if number % 30_000 == 0:
                (empty := path / names.format(number)).touch()
            else:
                os.link(empty, path / names.format(number))

    return make


def pack(path, members):
    """Add to a zip. A member is its text, or the size that it declares."""
    held = io.BytesIO(path.read_bytes() if path.exists() else b"")
    with zipfile.ZipFile(held, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            if isinstance(content, int):
                archive.writestr(name, b"", zipfile.ZIP_STORED)
                archive.getinfo(name).file_size = content
            else:
                archive.writestr(name, content)
    path.write_bytes(held.getvalue())


def zipped(members):
    return lambda path, count: pack(path, members(count))


def padded_workbook(path, size):
    pack(raw_workbooks.write(path, [WALK_CELLS], WALK), {"Pictures/scan.bmp": size})


def stray_values(path, cells):
    """Sheets with a value in their far corner, which in an XLS file is not very far."""
    width, height = (256, 65_536) if path.suffix == ".xls" else (1000, 1_048_576)
    rows = -(-cells // width)
    ends = [min(height, rows - start) for start in range(0, rows, height)]
    raw_workbooks.write(path, [[*WALK_CELLS, (end - 1, width - 1, 1.0)] for end in ends], WALK)


def farthest_values(path, _):
    corner, sheets = ((65_535, 255), 50) if path.suffix == ".xls" else ((1_048_575, 16_383), 1)
    raw_workbooks.write(path, [[*WALK_CELLS, (*corner, 1.0)]] * sheets, WALK)


def many_sheets(path, count):
    raw_workbooks.write(path, [WALK_CELLS] * count, WALK)


def repeated_text(path, letters):
    notes = [(row, 0, len(WALK)) for row in range(letters // 25_000 + 1)]
    raw_workbooks.write(path, [WALK_CELLS, notes], [*WALK, "x" * 25_000])


def squares(count, step=0.001):
    south, west = np.divmod(np.arange(count), side(count))
    west, south = LONGITUDE + step * west, LATITUDE + step * south
    return shapely.box(west, south, west + 0.001, south + 0.001)


def draw(path, shapes, layer=None):
    names = np.arange(1, len(shapes) + 1).astype(str).astype(object)
    if path.suffix == ".geojson":
        feature = '{{"type":"Feature","properties":{{"name":"{}"}},"geometry":{}}}'
        features = ",".join(map(feature.format, names, shapely.to_geojson(shapes)))
        path.write_text(f'{{"type":"FeatureCollection","features":[{features}]}}', encoding="utf-8")
    elif path.suffix in (".kml", ".kmz"):
        rings = (
            " ".join(f"{x},{y}" for x, y in shapely.get_coordinates(s).tolist()) for s in shapes
        )
        placemark = (
            "<Placemark><name>{}</name><Polygon><outerBoundaryIs><LinearRing><coordinates>{}"
            "</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>"
        )
        kml = f"<kml>{''.join(map(placemark.format, names, rings))}</kml>"
        if path.suffix == ".kmz":
            pack(path, {"doc.kml": kml})
        else:
            path.write_text(kml, encoding="utf-8")
    else:
        about = {"geometry_type": "Polygon", "crs": "EPSG:4326", "layer": layer}
        pyogrio.raw.write(path, shapely.to_wkb(shapes), [names], ["name"], **about)


def outlines(path, count):
    draw(path, squares(count))


def layers(path, count):
    draw(path, squares(1), "first")
    with closing(sqlite3.connect(path)) as database, database:
        for name in (f"copy{number}" for number in range(1, count)):
            database.execute(f"CREATE TABLE {name} (fid INTEGER PRIMARY KEY, geom POLYGON)")
            listed = "gpkg_contents (table_name, data_type, srs_id) VALUES (?, 'features', 4326)"
            database.execute(f"INSERT INTO {listed}", [name])
            shaped = "gpkg_geometry_columns VALUES (?, 'geom', 'POLYGON', 4326, 0, 0)"
            database.execute(f"INSERT INTO {shaped}", [name])


def scribble(path, crossings):
    """A star whose sides each cross about all the others."""
    corners = side(2 * crossings) // 2 * 2 + 5
    turns = np.exp(2j * np.pi * np.arange(corners) * (corners // 2) / corners) * 0.002
    draw(path, [shapely.Polygon(np.c_[LONGITUDE + turns.real, LATITUDE + turns.imag])])


def heap(path, pairs):
    draw(path, squares(side(2 * pairs) + 1, step=1e-5))


def far_apart(path, km):
    draw(path, squares(2, step=km / 80))


def raster(path, shape, bands=1, *, pixel_m=1.0, **options):
    """Return a GeoTIFF that is open to write. Tiles that are not written take no room."""
    corner = Affine(pixel_m, 0, EAST - 200, 0, -pixel_m, NORTH + 200)
    options = {"tiled": True, "dtype": "float32", "compress": "lzw", "sparse_ok": True} | options
    size = {"height": shape[0], "width": shape[1], "count": bands}
    return rasterio.open(path, "w", "GTiff", crs=GRID, transform=corner, **size, **options)


def square_raster(pixel_m):
    return lambda path, cells: raster(path, [side(cells)] * 2, pixel_m=pixel_m).close()


def many_bands(path, count):
    raster(path, (16, 16), count, interleave="band").close()


def one_tile(path, size):
    wide = (side(size // 8) // 16 + 1) * 16
    raster(path, (wide, wide), 2, blockxsize=wide, blockysize=wide, interleave="pixel").close()


def cube(name, shape, chunks=lambda _: (1, 8, 8)):
    def make(path, count):
        with h5netcdf.File(path, "w") as file:
            file.dimensions = dict(zip(("time", "y", "x"), shape(count), strict=True))
            for axis, dimension in file.dimensions.items():
                values = np.arange(dimension.size, dtype="i4")
                file.create_variable(axis, (axis,), data=values, compression="gzip", shuffle=True)
            file["time"].attrs["units"] = "days since 2020-01-01"
            file.create_variable(name, ("time", "y", "x"), "f4", chunks=chunks(count))

    return make


def one_chunk(name):
    def shape(size):
        return size // 4_000_000 + 1, 1000, 1000

    return cube(name, shape, shape)


def beside_network(path, cells):
    from swardcast.heights.deeppastl.model import DeepPaSTL, new_network
    from swardcast.heights.deeppastl.settings import PRESETS

    settings = PRESETS["narrow"]
    DeepPaSTL(new_network(settings), settings, (100, 20)).save(path.with_name("m.npz"))
    cube("height", lambda n: (2, side(n), side(n)), lambda _: (1, 500, 500))(path, cells)


def swards(path, cells):
    """Five weekly maps of a smooth sward, of which one has a gap."""
    path.mkdir()
    wave = np.sin(np.arange(math.isqrt(cells), dtype=np.float32) / 50)
    for week in range(5):
        heights = 100 + 10 * week + 20 * wave[:, None] * wave
        heights[: 50 * (week == 3), :50] = np.nan
        name = path / f"height_mm_{date(2025, 10, 1 + 7 * week)}.tif"
        with raster(name, heights.shape, pixel_m=0.1, compress="none") as file:
            file.write(heights, 1)


def picture(path, megapixels):
    wide = math.isqrt(megapixels * 10**6 * 4 // 3)
    Image.new("L", (wide, megapixels * 10**6 // wide), 90).save(path)


def cuts(path, count, mixtures=1):
    shutil.copy(Path(__file__).parents[1] / "docs/tutorial-photo.jpg", path.with_name("0.jpg"))
    rows = ["photo,total_kg_dm_ha,mixture"]
    for number in range(1, count + 1):
        os.link(path.with_name("0.jpg"), path.with_name(f"{number}.jpg"))
        rows.append(f"{number}.jpg,{1000 + number % 900},mix {number % mixtures}")
    path.write_text("\n".join(rows), encoding="utf-8")


def patches(path, count):
    cuts(path.with_name("cuts.csv"), 30)
    path.mkdir()
    with Image.open(path.with_name("0.jpg")) as photo:
        Image.new("L", photo.size, 1).save(path.with_name("mask.png"))
    for number in range(count):
        os.link(path.with_name("0.jpg"), path / f"p{number}.jpg")
        os.link(path.with_name("mask.png"), path / f"p{number}_mask.png")


def cloud(path, side_m=30.0):
    points = laspy.LasData(laspy.LasHeader(version="1.4", point_format=6))
    points.header.offsets = EAST, NORTH, 0
    x, y, z = np.random.default_rng(0).random((3, 20_000))
    points.x, points.y, points.z = EAST + side_m * x, NORTH + side_m * y, 0.2 * z
    points.write(path)
    return path


def declaring(form, place, room=0):
    """Return a maker of clouds with a count in their header, and room for so many things."""

    def make(path, count):
        with cloud(path).open("r+b") as file:
            first_point = struct.unpack_from("<I", file.read(100), 96)[0]
            size = file.seek(0, 2)
            file.seek(first_point)
            file.seek(struct.unpack("<q", file.read(8))[0] + 4 if place == "chunks" else place)
            file.write(struct.pack(form, count))
            if place == RECORDS_AT:
                file.seek(96)
                file.write(struct.pack("<I", first_point + room * count))
            file.truncate(size + room * count)

    return make


def flights(path, cells):
    path.mkdir()
    for number in range(cells // 9_000_000 + 2):
        cloud(path / f"{day(80_000 + number)}.las", 300)


def model(card=None, arrays=()):
    return {"card.json": card or json.dumps({"format": 1})} | dict(arrays)


def backup(members):
    return {"farm.toml": "", "farm.sqlite": ""} | members


def parquet(path, rows):
    pq.write_table(pa.table({"response": np.zeros(rows)}), path)


def wide_parquet(path, size):
    """Few rows, each with a long note."""
    notes = pa.table({"note": ["x" * 100_000] * 1000})
    plain = {"use_dictionary": False, "write_statistics": False, "compression": "zstd"}
    with pq.ParquetWriter(path, notes.schema, **plain) as file:
        for _ in range(size // 10**8 + 1):
            file.write_table(notes)


def trials(path, experiments, days):
    path.mkdir()
    rows = {
        "sites": ["site,lat", "a,52"],
        "weather": ["site,date,tmin_c,tmax_c,rain_mm,radiation_mj_m2", "a,1800-01-01,5,15,0,10"],
        "experiments": ["experiment,site,start", *(f"{n},a,{day(0)}" for n in range(experiments))],
        "observed": ["experiment,date,variable"],
    }
    rows["observed"] += [f"{n},{day(days)},cover_kg_dm_ha" for n in range(experiments)]
    for name, lines in rows.items():
        (path / f"{name}.csv").write_text("\n".join(lines), encoding="utf-8")


def design(top="", sites=1):
    listed = "".join(f'[sites.s{n}]\nweather = "weather.csv"\n' for n in range(sites))
    return f"{top}\n[harvest]\nmethod = 'cut'\nevery_days = 28\n{listed}"


def wide_walk(path, cells):
    days = [str(day(75_000 + number)) for number in range(-(-cells // 100))]
    rows = [f"{paddock}" + ",2500" * len(days) for paddock in range(1, 101)]
    path.write_text("\n".join([",".join(["paddock", *days]), *rows]), encoding="utf-8")


def scattered(path, count, step=0.03):
    places = list(product(range(side(count)), repeat=2))[:count]
    rows = (
        f"2025-10-06,{LATITUDE + y * step:.4f},{LONGITUDE + x * step:.4f},2500" for x, y in places
    )
    path.write_text("\n".join(["date,latitude,longitude,cover", *rows]), encoding="utf-8")
