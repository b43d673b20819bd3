"""For each limit in docs/reference.toml, the files that pass it and the command that reads them."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import limits_files as made
from limits_files import BANDS, cube, day, folder, sparse, table, text, zipped


class Trial(NamedTuple):
    """`make` writes each of `names` past the limit, and each of `inside` just within it."""

    constant: str
    words: str
    names: str
    make: Callable[[Path, int], object]
    inside: str = ""
    status: int = 2


# Limits on options and scales, on what is written or worked out, and on what a service sends.
NOT_OF_FILES = """
    api.entries.MAX_NOTE_LENGTH api.estimates.MOST_DAYS_AHEAD api.planning.MOST_DAYS
    api.satellite_models.MAX_FOLDS api.satellite_map.MOST_DAYS heights.method.MAX_LEAD_DAYS
    api.heights_training.MOST_CELLS_A_SIDE api.lidar.MAX_SCAN_POINTS workers.MOST_THREADS
    nitrogen.study.run.MOST_SLIDES photos.reading.COARSEST_MM
    heights.files.writing.MAX_BYTES nitrogen.dataset_file.MOST_CSV_ROWS
    satellite.grd.chain.MAX_CELLS
    growth.scenarios.run.MOST_ROWS growth.scenarios.sites.MOST_WEATHER_YEARS
    weather.providers.client.MAX_REPLY_BYTES satellite.catalogue.MAX_ITEMS
    satellite.catalogue.MAX_REPLY_BYTES
"""

WALKS, WEATHER, IMAGERY = (f"add farm {kind} {{}}" for kind in ("walks", "weather", "imagery"))
INIT, RESTORE = "init new --region nz --paddocks {}", "restore {} new"
TRAIN = "satellite train {} --target cover -o out.npz"
SAMPLES = "satellite samples {} -o out.csv --imagery farm"
PHOTO, CUTS = "photo analyse {} --frame-width-m 1", "photo train {} -o out.npz --frame-width-m 1"
PATCHES = CUTS.format("cuts.csv") + " --method classic --patches {}"
HEIGHTS = "heights forecast {} --days 7 --units mm -o out.nc"
LIDAR = "heights from-lidar {} -o out.nc --crs EPSG:2193"
MODEL, DESIGN = "satellite predict {} samples.csv", "growth scenarios {} -o out"
RESPONSE, GROWTH = "response train {} -o out.npz", "growth simulate {} -o out.csv"
BOOKS, MAPS = "t.xlsx t.xlsb t.xls t.ods", "m.geojson m.kml m.gpkg m.gml m.shp"
SET_ASIDE = 0  # the status when one photo is left out, so that the others are still read
HEADER, PRODUCT = "date,paddock,cover", "S2.SAFE/MTD_MSIL2A.xml"

walks = table(HEADER, lambda n: f"{day(75_000 + n // 100)},{n % 100 + 1},{2000 + n % 997}")
paddocks = table("paddock,area_ha", lambda n: f"{n},2")
weather = table("date,tmin_c,tmax_c,rain_mm", lambda n: f"{day(n)},5,15,{n % 9}")
bands = "0.03,0.06,0.04,0.1,0.{},0.2,0.1".format
means = table(
    f"paddock,date,{BANDS}", lambda n: f"{n // 100},{day(82_000 + n % 100)},{bands(400 + n % 97)}"
)
samples = table(
    f"cover,site,date,{BANDS}",
    lambda n: f"{2000 + n % 97},{n % 5},{day(82_000 + n % 30)},{bands(400 + n % 97)}",
)
readings = table(
    "date,latitude,longitude,cover", lambda n: f"2025-10-06,-43.{640_000 + n % 997},172.47,2500"
)

TRIALS = [
    Trial("tables.sheets.MAX_FILE_BYTES", WALKS, f"t.csv {BOOKS}", sparse),
    Trial("tables.sheets.MAX_FILE_BYTES", WEATHER, "w.met NL1.989", sparse),
    Trial("tables.sheets.MAX_UNPACKED_BYTES", WALKS, "t.xlsx t.xlsb t.ods", made.padded_workbook),
    Trial("tables.sheets.MAX_CELLS", WALKS, BOOKS, made.farthest_values),
    Trial("tables.sheets.MAX_CELLS", WALKS, "t.xls", made.stray_values, "t.xlsx"),
    Trial(
        "tables.sheets.MAX_CELLS",
        WALKS,
        "t.csv",
        text(lambda n: ("1," * 99 + "1\n") * (n // 100 + 1)),
    ),
    Trial("tables.sheets.MAX_LETTERS", WALKS, BOOKS, made.repeated_text, "t.xlsx"),
    Trial("tables.sheets.MAX_ROWS", WALKS, "t.csv", walks),
    Trial(
        "tables.sheets.MAX_COLUMNS",
        WALKS,
        "t.csv",
        text(lambda n: f"{HEADER}{',' * (n - 3)}\n2025-10-06,1,2500"),
        "t.csv",
    ),
    Trial("tables.sheets.MAX_SHEETS", WALKS, BOOKS, made.many_sheets, "t.xlsx"),
    Trial("farm.sheets.job.MAX_RECORDS", WALKS, "long.csv", walks, "long.csv"),
    Trial("farm.sheets.job.MAX_RECORDS", WALKS, "wide.csv", made.wide_walk),
    Trial("farm.entries.MAX_PADDOCKS", INIT, "p.csv", paddocks, "p.csv"),
    Trial("farm.entries.MAX_PADDOCKS", INIT, "m.kmz", made.outlines, "m.kmz"),
    Trial(
        "farm.entries.MAX_NAME_LENGTH",
        INIT,
        "p.csv",
        text(lambda n: f"paddock,area_ha\n{'x' * n},2"),
    ),
    Trial("farm.settings.MAX_BYTES", "status farm", "farm/farm.toml", sparse),
    Trial(
        "api.issuing.MAX_FILE_MB",
        "add farm plans {}",
        "plans.json",
        lambda path, mb: sparse(path, mb * 2**20),
    ),
    Trial("farm.maps.formats.MAX_BYTES", INIT, MAPS, sparse),
    Trial("farm.maps.formats.MAX_BYTES", INIT, "m.kmz m.zip", zipped(lambda n: {"m.kml": " " * n})),
    Trial("farm.maps.formats.MAX_FEATURES", INIT, "m.geojson m.kml m.gpkg m.shp", made.outlines),
    Trial("farm.maps.formats.MAX_LAYERS", INIT, "m.gpkg", made.layers),
    Trial(
        "farm.maps.formats.MAX_LAYERS",
        INIT,
        "m.zip",
        zipped(lambda n: {f"{i}.kml": "<kml/>" for i in range(n)}),
    ),
    Trial(
        "farm.maps.formats.MAX_FOLDER_DEPTH",
        INIT,
        "m.kml",
        text(lambda n: f"<kml>{'<Folder>' * n}{'</Folder>' * n}</kml>"),
    ),
    Trial(
        "farm.maps.formats.MAX_TAGS", INIT, "m.kml m.gml", text(lambda n: f"<a>{'<b/>' * n}</a>")
    ),
    Trial("farm.maps.formats.MAX_VALUES", INIT, "m.geojson", text(lambda n: f"[{'0,' * n}0]")),
    Trial("farm.maps.ground.MAX_CROSSINGS", INIT, "m.geojson", made.scribble),
    Trial("farm.maps.reading.MAX_NEIGHBOURS", INIT, "m.geojson", made.heap),
    Trial("weather.layouts.MAX_DAYS", WEATHER, "w.csv", weather),
    Trial("weather.layouts.MAX_LINE_LENGTH", WEATHER, "w.met NL1.989", text(lambda n: "1" * n)),
    Trial(
        "farm.archive.MAX_FILES",
        RESTORE,
        "b.zip",
        zipped(lambda n: made.backup({f"photos/{i}": 0 for i in range(n)})),
    ),
    Trial(
        "farm.archive.MAX_UNPACKED_BYTES",
        RESTORE,
        "b.zip",
        zipped(lambda n: made.backup({"photos/a": n})),
    ),
    Trial(
        "farm.archive.MAX_SETTINGS_BYTES",
        RESTORE,
        "b.zip",
        zipped(lambda n: made.backup({"farm.toml": " " * n})),
    ),
    Trial(
        "learn.model_file.MAX_UNPACKED_BYTES",
        MODEL,
        "m.npz",
        zipped(lambda n: made.model(arrays={"a.npy": n})),
    ),
    Trial(
        "learn.model_file.MAX_ARRAYS",
        MODEL,
        "m.npz",
        zipped(lambda n: made.model(arrays={f"{i}.npy": 0 for i in range(n)})),
    ),
    Trial("learn.model_file.MAX_CARD_BYTES", MODEL, "m.npz", zipped(lambda n: made.model(" " * n))),
    Trial("satellite.files.importing.MAX_FILES", IMAGERY, "images", folder("{}.tif")),
    Trial(
        "satellite.files.chips.MAX_SOURCE_PIXELS",
        IMAGERY,
        "B04_20251006.tif",
        made.square_raster(0.05),
    ),
    Trial("satellite.files.chips.MAX_LAYERS", IMAGERY, "s.tif", made.many_bands),
    Trial("satellite.files.chips.MAX_LAYERS", IMAGERY, "s.nc", cube("B04", lambda n: (n, 8, 8))),
    Trial("satellite.files.chips.MAX_CHUNK_BYTES", IMAGERY, "s.tif", made.one_tile),
    Trial("satellite.files.chips.MAX_CHUNK_BYTES", IMAGERY, "s.nc", made.one_chunk("B04")),
    Trial(
        "satellite.files.netcdf.MAX_AXIS_LENGTH", IMAGERY, "s.nc", cube("B04", lambda n: (1, 8, n))
    ),
    Trial(
        "satellite.grd.safe.MAX_ZIP_FILES",
        IMAGERY,
        "s.zip",
        zipped(lambda n: {PRODUCT: ""} | dict.fromkeys(map(str, range(n)), 0)),
    ),
    Trial(
        "satellite.grd.safe.MAX_UNPACKED_BYTES",
        IMAGERY,
        "s.zip",
        zipped(lambda n: {"S1.SAFE/manifest.safe": "", "vv.tiff": n}),
    ),
    Trial(
        "satellite.grd.safe.MAX_XML_BYTES", IMAGERY, "s2.zip", zipped(lambda n: {PRODUCT: " " * n})
    ),
    Trial(
        "satellite.grd.safe.MAX_XML_BYTES",
        IMAGERY,
        "s1.zip",
        zipped(lambda n: {"S1.SAFE/manifest.safe": " " * n}),
    ),
    Trial(
        "satellite.grid.MAX_WINDOW_KM2",
        SAMPLES,
        "p.csv",
        lambda path, km2: made.scattered(path, km2, 0.015),
    ),
    Trial("satellite.grid.MAX_BLOCKS", SAMPLES, "p.csv", made.scattered),
    Trial(
        "satellite.means_table.MAX_ROWS", "satellite events {} -o out.csv", "s.csv", means, "s.csv"
    ),
    Trial("api.satellite_points.MAX_READINGS", SAMPLES, "p.csv", readings),
    Trial("satellite.models.samples.MAX_ROWS", TRAIN, "s.csv", samples),
    Trial(
        "satellite.models.australia_steps.MAX_ROWS", f"{TRAIN} --method australia", "s.csv", samples
    ),
    Trial(
        "satellite.models.wallonia_trial.MAX_ROWS", f"{TRAIN} --method wallonia", "s.csv", samples
    ),
    Trial(
        "satellite.models.samples.MAX_INPUTS",
        TRAIN + "".join(f" --input x{n}" for n in range(401)),
        "s.csv",
        text(lambda n: f"cover,{','.join(f'x{i}' for i in range(n))}" + f"\n2000{',1' * n}" * 9),
    ),
    Trial(
        "satellite.models.samples.MAX_LABEL_LETTERS",
        TRAIN,
        "s.csv",
        text(lambda n: f"cover,site,{BANDS}\n2000,{'x' * n},{bands(4)}"),
    ),
    Trial(
        "satellite.mapping.parcels.MAX_SIDE_KM",
        "satellite map prior {} --on 2025-10-06 --imagery farm -o out.tif",
        "m.geojson",
        made.far_apart,
    ),
    Trial("photos.reading.MAX_FILE_BYTES", PHOTO, "p.jpg", sparse, status=SET_ASIDE),
    Trial("photos.reading.MAX_MEGAPIXELS", PHOTO, "p.jpg p.png", made.picture, status=SET_ASIDE),
    Trial("photos.reading.MAX_PHOTOS", PHOTO, "photos", folder("{}.jpg")),
    Trial("photos.labels.MAX_CUTS", CUTS, "cuts.csv", made.cuts),
    Trial(
        "photos.classic.fitting.MAX_MIXTURES",
        f"{CUTS} --method classic",
        "cuts.csv",
        lambda path, n: made.cuts(path, 2 * n, n),
    ),
    Trial("photos.classic.patches.MAX_PATCHES", PATCHES, "patches", made.patches),
    Trial(
        "photos.classic.patches.MAX_AREA_M2",
        PATCHES,
        "patches",
        lambda path, m2: made.patches(path, 2 * m2),
    ),
    Trial("heights.files.source.MAX_CELLS", HEIGHTS, "h_20251006.tif", made.square_raster(0.1)),
    Trial(
        "heights.files.source.MAX_CELLS",
        HEIGHTS,
        "",
        lambda path, n: made.swards(path, n // 6),
        "a_sixth_of_it",
    ),
    Trial(
        "heights.files.source.MAX_CELLS",
        HEIGHTS,
        "h.nc",
        cube("height", lambda n: (2, made.side(n), made.side(n))),
    ),
    Trial("heights.files.source.MAX_MAPS", HEIGHTS, "h.nc", cube("height", lambda n: (n, 8, 8))),
    Trial("heights.files.source.MAX_MAPS", HEIGHTS, "maps", folder("{}_20251006.tif")),
    Trial("heights.files.source.MAX_BLOCK_BYTES", HEIGHTS, "h.tif", made.one_tile),
    Trial("heights.files.source.MAX_BLOCK_BYTES", HEIGHTS, "h.nc", made.one_chunk("height")),
    Trial(
        "heights.deeppastl.model.MAX_CELLS", f"{HEIGHTS} --model m.npz", "h.nc", made.beside_network
    ),
    Trial(
        "heights.deeppastl.examples.MOST_VALUES",
        "heights train {} --units mm --method deeppastl -o out.npz",
        "h.nc",
        cube("height", lambda n: (n // 10**6 + 1, 1000, 1000)),
    ),
    Trial(
        "heights.lidar.clouds.MAX_POINTS",
        LIDAR,
        "20251006.las 20251006.laz",
        made.declaring("<Q", made.POINTS_AT),
    ),
    Trial("heights.lidar.clouds.MAX_POINTS", LIDAR, "20251006.tif", made.square_raster(0.01)),
    Trial(
        "heights.lidar.clouds.MAX_BYTES",
        LIDAR,
        "20251006.las",
        lambda path, n: sparse(made.cloud(path), n),
    ),
    Trial("heights.lidar.flights.MAX_FILES", LIDAR, "tiles", folder("{}.las")),
    Trial(
        "heights.lidar.headers.MAX_RECORDS",
        LIDAR,
        "20251006.las",
        made.declaring("<I", made.RECORDS_AT, room=54),
    ),
    Trial(
        "heights.lidar.headers.MAX_LAZ_CHUNKS",
        LIDAR,
        "20251006.laz",
        made.declaring("<I", "chunks", room=1),
    ),
    Trial(
        "heights.lidar.binning.MAX_CELLS",
        f"{LIDAR} --cell 0.1",
        "20251006.las",
        lambda path, n: made.cloud(path, made.side(n) / 10 + 1),
    ),
    Trial(
        "api.lidar.MAX_SERIES_CELLS", f"{LIDAR} --cell 0.1 --ground lowest", "flights", made.flights
    ),
    Trial(
        "growth.trials.MAX_DAYS",
        GROWTH,
        "trials",
        lambda path, n: made.trials(path, n // 1000 + 1, 1000),
    ),
    Trial(
        "growth.trials.LONGEST_RUN_DAYS", GROWTH, "trials", lambda path, n: made.trials(path, 1, n)
    ),
    Trial(
        "growth.calibration_file.LARGEST_FILE_BYTES",
        f"{GROWTH.format('trials')} --parameters {{}}",
        "c.json",
        sparse,
    ),
    Trial("growth.scenarios.design.LARGEST_FILE_BYTES", DESIGN, "d.toml", sparse),
    Trial(
        "growth.scenarios.design.MOST_LEVELS",
        DESIGN,
        "d.toml",
        text(lambda n: made.design(f"clover_share = {[i / n for i in range(n)]}")),
    ),
    Trial(
        "growth.scenarios.design.MOST_SITES", DESIGN, "d.toml", text(lambda n: made.design(sites=n))
    ),
    Trial("nitrogen.dataset.MOST_ROWS", RESPONSE, "r.parquet", made.parquet),
    Trial("nitrogen.dataset_file.MOST_UNPACKED_BYTES", RESPONSE, "r.parquet", made.wide_parquet),
]


def megabytes(count: int) -> dict:
    return {"files": {"files": io.BytesIO(bytes(count * 10**6))}}


API = "/api/farms/farm"
# The constant, the address, what is sent, and the status that refuses it.
REQUESTS = [
    ("web.guard.MAX_UPLOAD_MB", f"{API}/uploads", megabytes, 413),
    ("web.guard.MAX_PHOTOS_MB", f"{API}/photos", megabytes, 413),
    (
        "web.guard.MAX_FORM_MB",
        f"{API}/walk",
        lambda mb: {"content": (b" " * 10**6 for _ in range(mb))},
        413,
    ),
    (
        "api.uploads.MAX_FILES",
        f"{API}/uploads",
        lambda n: {"files": [("files", (f"{i}.csv", b"x")) for i in range(n)]},
        400,
    ),
    (
        "web.forms.MOST_FILES",
        "/setup",
        lambda n: {"files": [("files", (f"{i}.shp", b"x")) for i in range(n)]},
        400,
    ),
    ("api.walk_entry.MAX_ENTRIES", f"{API}/walk", lambda n: {"json": {"entries": [{}] * n}}, 400),
]
