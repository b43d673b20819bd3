from dataclasses import replace
from datetime import date

import h5netcdf
import numpy as np
import pyproj
import pytest
import rasterio
import xarray as xr
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st

from swardcast.errors import InputError
from swardcast.heights.files import source
from swardcast.heights.maps import Grid, Maps, read_maps, write_maps

DATES = np.array(["2025-05-01", "2025-05-04", "2025-05-12"], "datetime64[D]")
HEIGHTS = 100 + np.arange(60, dtype=np.float32).reshape(3, 4, 5)
PLACED = Grid((4, 5), Affine(2, 0, 1_550_000, 0, -2, 5_170_000), pyproj.CRS(2193).to_wkt())
MAPS = Maps(HEIGHTS, DATES, PLACED)


def cube():
    coordinates = {"time": DATES.astype("datetime64[s]"), "y": PLACED.y, "x": PLACED.x}
    return xr.Dataset({"height_mm": (("time", "y", "x"), HEIGHTS.copy())}, coordinates)


def saved(file, tmp_path, **options):
    file.to_netcdf(tmp_path / "maps.nc", **options)
    return tmp_path / "maps.nc"


SAME = {
    "plain": lambda c: c,
    "other names": lambda c: c.rename(time="Date", y="northing", x="Easting", height_mm="H_mm"),
    "other order": lambda c: c.transpose("x", "time", "y"),
    "unsorted": lambda c: c.isel(time=[2, 0, 1]),
    "repeated": lambda c: c.isel(time=[0, 1, 1, 2]),
    "centimetres by name": lambda c: (c / 10).rename(height_mm="height_cm"),
    "metres": lambda c: (c.height_mm / 1000).assign_attrs(units="Metres").to_dataset(name="chm"),
    "dates as text": lambda c: c.assign_coords(time=DATES.astype(str)),
    "dates as digits": lambda c: c.assign_coords(time=[20250501, 20250504, 20250512]),
    "time of day": lambda c: c.assign_coords(time=c.time + np.timedelta64(14, "h")),
    "spare axis": lambda c: c.expand_dims("band"),
    "other variables": lambda c: c.assign(low=c.height_mm - 5, slope=c.height_mm[0] * 0),
}


@pytest.mark.parametrize("change", SAME.values(), ids=SAME)
def test_netcdf_as_people_save_it_gives_the_same_maps(change, tmp_path):
    maps = read_maps(saved(change(cube()), tmp_path))
    assert (maps.name, maps.dates.tolist()) == ("height_mm", DATES.tolist())
    assert np.asarray(maps.values) == pytest.approx(HEIGHTS)
    assert maps.grid.matches(PLACED)


def test_classic_packed_netcdf_is_read(tmp_path):
    packing = {"height_mm": {"dtype": "int16", "scale_factor": 0.5, "_FillValue": -1}}
    path = saved(cube(), tmp_path, engine="scipy", encoding=packing)
    assert np.asarray(read_maps(path).values) == pytest.approx(HEIGHTS)


def test_fill_values_trees_and_cloud_are_missing(tmp_path):
    file = cube()
    file["cloud_mask"] = file.height_mm == 104
    file.height_mm[0, 0, :4] = [-9999, 9.97e36, 12_000, np.inf]
    first = read_maps(saved(file, tmp_path)).values[0]
    assert np.isnan(first[0]).all()
    assert np.array_equal(first[1:], HEIGHTS[0, 1:])


@pytest.mark.parametrize("name", ["maps.nc", "maps.TIF"])
def test_written_maps_come_back_with_their_place(name, tmp_path):
    write_maps(tmp_path / name, MAPS, {"low": HEIGHTS - 5})
    maps = read_maps(tmp_path / name)
    assert np.array_equal(maps.values, HEIGHTS)
    assert maps.dates.tolist() == DATES.tolist()
    assert maps.grid.matches(PLACED)
    assert maps.grid.latitude == pytest.approx(-43.6, abs=0.1)
    assert np.array_equal(read_maps(tmp_path / name, variable="low").values, HEIGHTS - 5)


def test_flights_with_other_edges_are_put_on_the_latest_grid(tmp_path):
    east = replace(PLACED, transform=PLACED.transform @ Affine.translation(1, 0))
    write_maps(tmp_path / "b.tif", replace(MAPS[:1], grid=east))
    write_maps(tmp_path / "a.nc", MAPS[2:])
    first = read_maps(tmp_path).values[0]
    assert first[:, 1:] == pytest.approx(HEIGHTS[0, :, :-1])
    assert np.isnan(first[:, 0]).all()


def test_a_bare_geotiff_is_dated_by_its_name_and_needs_a_unit(tmp_path):
    path = tmp_path / "north_20250504.tif"
    shape = {"width": 5, "height": 4, "count": 1, "dtype": "float32"}
    with rasterio.open(path, "w", transform=PLACED.transform, **shape) as file:
        file.write(HEIGHTS[:1] / 1000)
    with pytest.raises(InputError, match="Add --units"):
        read_maps(path)
    maps = read_maps(path, units="m")
    assert (str(maps.dates[0]), maps.values[0][0, 0]) == ("2025-05-04", pytest.approx(100))


REFUSED = {
    "when each map was measured": lambda c: c.assign_coords(time=[0, 1, 2]),
    "--variable": lambda c: c.rename(height_mm="a").assign(b=c.height_mm),
    "uneven": lambda c: c.assign_coords(x=[0, 1, 2, 5, 9]),
    "which unit is right": lambda c: c.height_mm.assign_attrs(units="cm"),
    "use `heights from-lidar`": lambda c: c * 1000,
    "Save it with the axes": lambda c: c.expand_dims(member=2),
}


@pytest.mark.parametrize(("message", "change"), REFUSED.items(), ids=REFUSED)
def test_a_file_that_is_in_doubt_is_refused(message, change, tmp_path):
    with pytest.raises(InputError, match=message):
        np.asarray(read_maps(saved(change(cube()), tmp_path)).values)


@pytest.mark.parametrize("name", ["maps.nc", "maps.tif"])
def test_a_file_that_is_cut_short_is_refused(name, tmp_path):
    write_maps(path := tmp_path / name, MAPS)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="cut short"):
        np.asarray(read_maps(path).values)


def test_a_map_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_CELLS", 19)
    with pytest.raises(InputError, match="limit for a map is 19"):
        read_maps(saved(cube(), tmp_path))


@pytest.mark.parametrize(
    ("shape", "chunks", "message"),
    [
        ((10**9, 4, 4), (1, 4, 4), "1,000,000,000 maps"),
        ((3, 4, 10**9), (1, 4, 4), "limit for a map is 100,000,000"),
        ((900, 1000, 1000), (900, 1000, 1000), "blocks of 3.6 GB"),
    ],
)
def test_a_small_file_that_declares_a_huge_size_is_refused_unread(tmp_path, shape, chunks, message):
    with h5netcdf.File(tmp_path / "maps.nc", "w") as file:
        for axis, size in zip(("time", "y", "x"), shape, strict=True):
            file.dimensions[axis] = size
            file.create_variable(axis, (axis,), "f8", chunks=(3,))
        file["time"].attrs["units"] = "days since 2025-01-01"
        file.create_variable("height_mm", ("time", "y", "x"), "f4", chunks=chunks)
    with pytest.raises(InputError, match=message):
        read_maps(tmp_path / "maps.nc")


def test_more_than_can_be_stored_is_not_begun(tmp_path):
    with pytest.raises(InputError, match="would take 120 GB"):
        write_maps(tmp_path / "maps.nc", replace(MAPS, grid=Grid.plain((100_000, 100_000))))
    assert not any(tmp_path.iterdir())


@given(
    st.dates(date(1900, 1, 1), date(2199, 12, 31)),
    st.sampled_from(["", "-", "_", "."]),
    st.text("ab -_"),
)
def test_a_date_is_found_in_any_name(day, between, words):
    written = f"{day:%Y}{between}{day:%m}{between}{day:%d}"
    assert source.date_in("north", f"{words}{written}{words}.tif") == day


def test_the_real_series_keeps_its_clear_dates(data):
    maps = read_maps(data / "heights/slovenia_ndvi.nc")
    assert (maps.name, len(maps)) == ("ndvi", 67)
    assert np.isfinite(maps.values).all(axis=(1, 2)).sum() == 29
    assert maps.grid.latitude == pytest.approx(45.87, abs=0.01)


@pytest.mark.parametrize("name", ["maps.nc", "maps.tif"])
@pytest.mark.parametrize("room", [300, 30_000])
def test_a_full_disk_is_an_error_and_leaves_no_file(tmp_path, name, room):
    resource = pytest.importorskip("resource")
    maps, before = Maps.of(np.ones((3, 80, 80)), DATES), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match=name):  # noqa: PT012
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
            write_maps(tmp_path / name, maps)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not any(tmp_path.iterdir())


def test_too_many_files_are_refused_before_any_is_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_MAPS", 1)
    for name in ("a.tif", "b.tif"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match="there are 2 maps"):
        read_maps(tmp_path)


def test_a_raster_of_complex_numbers_is_no_height_map(tmp_path):
    path, kind = tmp_path / "slc-2025-05-01.tif", "complex_int16"
    rasterio.open(path, "w", "GTiff", 5, 4, 1, transform=PLACED.transform, dtype=kind).close()
    with pytest.raises(InputError, match="holds complex numbers"):
        read_maps(path, units="mm")
