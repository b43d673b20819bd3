"""Small files that declare a huge size, and tables past their limits."""

import zipfile
from datetime import UTC, date

import h5netcdf
import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine
from imagery_archive import FIELDS, FLANDERS, Archive, outline
from satellite_samples import MASS, simulated

from swardcast import InputError
from swardcast.api import satellite_points
from swardcast.api.satellite_models import compare
from swardcast.farm.imagery_settings import Source
from swardcast.satellite import catalogue, grid, means_table
from swardcast.satellite.files.chips import Request
from swardcast.satellite.files.importing import read_files
from swardcast.satellite.models import samples

LAND = grid.blocks([outline(FIELDS["West"])])


def read(path):
    return read_files([path], Request(LAND, UTC), path.parent, offset=0)


@pytest.mark.parametrize(
    ("side", "layout", "message"),
    [
        (30_000, {"blockysize": 20_000}, "pieces of 1,200 MB, and the limit is 500"),
        (60, {"count": 20_001, "interleave": "band"}, "has 20,001 bands"),
        (20_000, {"transform": Affine(0.1, 0, FLANDERS[1], 0, -0.1, FLANDERS[2])}, "far finer"),
    ],
)
def test_a_geotiff(tmp_path, side, layout, message):
    place = {"crs": "EPSG:32631", "transform": Affine(10, 0, FLANDERS[1], 0, -10, FLANDERS[2])}
    profile = {"count": 1, "dtype": "uint16", "compress": "deflate", "sparse_ok": True} | place
    path = tmp_path / "2023-05-06_B04.tif"
    rasterio.open(path, "w", width=side, height=side, **profile | layout).close()
    with pytest.raises(InputError, match=message):
        read(path)


@pytest.mark.parametrize(
    ("sizes", "chunks", "message"),
    [
        ((1, 60, 10**10), (1, 60, 60), "x has 10,000,000,000 steps"),
        ((20_001, 60, 60), (1, 60, 60), "B04 has 20,001 dates"),
        ((1, 20_000, 20_000), (1, 20_000, 20_000), "pieces of 800 MB"),
    ],
)
def test_a_cube(tmp_path, sizes, chunks, message):
    with h5netcdf.File(tmp_path / "cube.nc", "w") as file:
        file.dimensions = dict(zip(("time", "y", "x"), sizes, strict=True))
        file.create_variable("x", ("x",), "f8", chunks=(60,))
        file.create_variable("B04", ("time", "y", "x"), "u2", chunks=chunks)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "cube.nc")


@pytest.mark.parametrize("name", ["MTD_MSIL2A.xml", "manifest.safe"])
def test_a_zip_that_declares_too_much(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(f"A.SAFE/{name}", "<a/>")
        archive.getinfo(f"A.SAFE/{name}").file_size = 11 * 10**9
    with pytest.raises(InputError, match=r"unpacks to 1 files of 11\.0 GB"):
        read(tmp_path / "a.zip")


def test_a_huge_radar_manifest_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("A.SAFE/manifest.safe", b" " * 21 * 10**6)
    with pytest.raises(InputError, match=r"manifest\.safe is over 20 MB"):
        read(tmp_path / "a.zip")


@pytest.mark.parametrize(("size", "flags", "message"), [(21, 0, "over 20 MB"), (0, 1, "password")])
def test_a_zip_of_huge_or_locked_metadata(tmp_path, size, flags, message):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("MTD_MSIL2A.xml", b" " * size * 10**6)
        archive.getinfo("MTD_MSIL2A.xml").flag_bits |= flags
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("letter", "count", "message"), [(" ", 31 * 10**6, "over 30 MB"), ("[", 10**5, "STAC items")]
)
def test_a_catalogues_reply(tmp_path, letter, count, message):
    archive, day = Archive(tmp_path), date(2023, 5, 6)
    archive.pages = [(200, letter * count)]
    try:
        with pytest.raises(catalogue.SearchError, match=message):
            catalogue.search(Source(archive.url, "any"), LAND[0], day, day, UTC)
    finally:
        archive.close()


def test_tables_places_and_folds(monkeypatch):
    rows = simulated(1, 2, 4).assign(latitude=50.0, longitude=3.0, cover=2000)
    with pytest.raises(InputError, match="takes 2 to 200 folds"):
        compare(rows, MASS, folds=201)
    for module, name in (samples, "MAX_ROWS"), (means_table, "MAX_ROWS"), (grid, "MAX_BLOCKS"):
        monkeypatch.setattr(module, name, 7)
    monkeypatch.setattr(satellite_points, "MAX_READINGS", 7)
    points = rows[["date", "latitude", "longitude", "cover"]]
    for call in (
        lambda: samples.read_samples(rows, MASS),
        lambda: means_table.table_events(rows),
        lambda: satellite_points.read_points(points, [], crs=None, columns=None, date_order=None),
        lambda: grid.blocks(shapely.points(np.arange(8), np.arange(8))),
    ):
        with pytest.raises(InputError, match=r" 8 (rows|separate places), and .* 7\."):
            call()
