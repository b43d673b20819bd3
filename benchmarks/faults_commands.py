"""Every command that writes, on the tests' made-up farm, with small simulated files to give it."""

import shutil
import sys
from collections.abc import Callable
from datetime import datetime
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from faults_rig import Command, warm_up
from released_farms import FULL, LAST_DAY, RELEASED, unpacked

from swardcast import Farm, InputError, extras
from swardcast.api.backups import keep_daily
from swardcast.farm.folder import FarmFolder

ON = f"--on {LAST_DAY}"
SHEETS = {
    "mobs": "date,mob,head,intake_kg 2025-09-20,milkers,44,17 2025-09-20,heifers,9,8",
    "walks": "date,paddock,cover 2025-09-20,1,2200 2025-09-20,2,2400 2025-09-16,3,2400",
    "grazings": "paddock,date_in 1,2025-09-05 2,2025-09-06",
    "cuts": "paddock,date 1,2025-09-04 2,2025-09-04",
    "fertiliser": "date,paddock,kg_n_ha 2025-09-11,1,20 2025-09-11,2,20",
    "strips": "date,paddock,spread_on,kg_n_ha,treated,control 2025-09-22,1,2025-09-02,30,2400,2200",
    "irrigation": "date,paddock,mm 2025-09-10,2,15 2025-09-10,1,15",
    "closures": "date,paddock,reason,date_from 2025-09-22,1,wet,2025-09-22",
    "pins": "date,kind,date_from,value 2025-09-22,rotation,2025-09-22,30",
    "budgets": "date,from,to,opening_to_ground,closing_to_ground "
    "2025-09-20,2025-09-20,2025-10-01,2200,2300",
    "weather": "date,rain_mm 2025-09-20,31 2025-09-21,4",
    "paddocks": "paddock,area_ha 1,3.1 New,2",
}
DESIGN = """years = [2003, 2004]
harvest = {method = "graze", residual = 1500}
sites.a = {weather = "years.csv", latitude = -43.6}
"""
TRIAL = {
    "sites": "site,lat,soil_water_capacity_mm hill,-43.6,90",
    "experiments": "experiment,site,start,sward,water,nitrogen "
    "mown,hill,2003-10-01,perennial_ryegrass,irrigated,ample",
    "management": "experiment,date,event,amount,unit,basis "
    "mown,2003-10-15,cut,320,residual_kg_dm_ha,nominal",
    "observed": "experiment,site,date,variable,value,period_days "
    + " ".join(
        f"mown,hill,2003-11-{day:02},growth_rate_kg_dm_ha_d,{50 + day},7" for day in (1, 8, 15)
    ),
}
# These write nothing, or only such answers to the cache as `status` does.
READERS = (
    *("forecast", "score", "nitrogen", "pins", "paddocks list", "photo list"),
    *("satellite images", "response climates"),
)
SERIES = """paddock,date,B02,B03,B04,B08,B11,B12
1,2025-09-01,0.03,0.06,0.03,0.5,0.18,0.08
1,2025-09-06,0.06,0.08,0.09,0.28,0.28,0.17
"""


def make_files(given: Path) -> None:
    """Write what the commands read."""
    import imagery_archive as scenes
    import numpy as np
    import phone_photos
    import satellite_samples
    import small_clouds

    given.mkdir()
    for kind, rows in SHEETS.items():
        (given / f"{kind}.csv").write_text(rows.replace(" ", "\n"), encoding="utf-8")
    place = epsg, west, north = scenes.CANTERBURY
    scenes.write_map(given / "map.geojson", corner=place)
    cube = {f"2025-09-{day}T22:30": scenes.numbers(scenes.STUBBLE) for day in (20, 21)}
    scenes.write_cube(given / "cube.nc", cube, place)
    points, corner = small_clouds.field(90, side=(15, 15)), (west + 520, north - 140)
    small_clouds.write_cloud(given / "flight.las", points, crs=f"EPSG:{epsg}", corner=corner)
    labels = ["photo,total_kg_dm_ha,frame_width_m"]
    for number in range(12):
        phone_photos.save(given / f"{number}.jpg", number)
        labels.append(f"{number}.jpg,{1500 + 150 * number},0.45")
    (given / "labels.csv").write_text("\n".join(labels), encoding="utf-8")
    satellite_samples.simulated(3, 3, 4).to_csv(given / "samples.csv", index=False)
    days = np.arange("2001-01-01", "2008-01-01", dtype="M8[D]")
    summer, rng = np.cos(np.arange(len(days)) * 2 * np.pi / 365.25), np.random.default_rng(0)
    weather = [
        f"{day},{7 + 5 * warm:.1f},{17 + 6 * warm:.1f},{rain:.1f},{14 + 9 * warm:.1f}"
        for day, warm, rain in zip(days, summer, rng.gamma(0.3, 8, len(days)), strict=True)
    ]
    header = "date,tmin_c,tmax_c,rain_mm,radiation_mj_m2"
    (given / "years.csv").write_text("\n".join([header, *weather]), encoding="utf-8")
    (given / "events.csv").write_text(SERIES, encoding="utf-8")
    (trial := given / "trial").mkdir()
    for name, rows in TRIAL.items():
        (trial / f"{name}.csv").write_text(rows.replace(" ", "\n"), encoding="utf-8")
    at_site = [f"site,{header}", *(f"hill,{row}" for row in weather[730:1100])]
    (trial / "weather.csv").write_text("\n".join(at_site), encoding="utf-8")
    wetter = [f"{row.rsplit(',', 2)[0]},4,{row.rsplit(',', 1)[1]}" for row in weather]
    (given / "wet.csv").write_text("\n".join([header, *wetter]), encoding="utf-8")
    (given / "design.toml").write_text(DESIGN, encoding="utf-8")


def start_folder(path: Path) -> None:
    """Make the folder in which every command starts: `farm`, and an empty `out`."""
    unpacked(FULL, path / "farm")
    (path / "out").mkdir()
    for name in ("farm.sql", "backup.zip", "samples.csv"):
        (path / "farm" / name).unlink()


def hold(module: str, name: str, key: Callable[..., object] = lambda *_: None) -> None:
    """Have a long computation that writes nothing be done once, and not for each kill."""
    owner, results = import_module(f"swardcast.{module}"), {}
    compute = getattr(owner, name)

    def held(*arguments: Any, **options: Any) -> Any:
        if (mark := key(*arguments)) not in results:
            results[mark] = compute(*arguments, **options)
        return results[mark]

    setattr(owner, name, held)


def farm_commands(given: Path, services: dict[str, object]) -> list[Command]:
    """Return the commands that write to a farm."""

    def connect() -> None:
        Farm("farm").change_settings(services)

    def two_farms() -> None:
        connect()
        shutil.copytree("farm", "second")

    def outdate() -> None:
        Farm("farm").change_settings({"targets.residual": 1600})
        Path("farm/models/mass.npz").write_bytes(b"a later fit")
        while "photos" not in Farm("farm").undo():
            pass
        for place in ("photos", "heights"):
            shutil.rmtree(f"farm/{place}")

    def of_format_1() -> None:
        shutil.rmtree("farm")
        unpacked(RELEASED[0], Path("farm"))

    def issue_elsewhere() -> None:
        copy = Farm(shutil.copytree("farm", given / "issuer", dirs_exist_ok=True))
        warm_up(Command("issue", f"plan {copy.path} {ON} --issue"))
        copy.export(given / "issued", on=LAST_DAY)

    def shorten_demo() -> None:
        """Leave the demo's own writes and its first import. Its other steps are commands here."""
        from swardcast.api import demo, demo_files

        demo_files.DAYS, demo.QUESTIONS, steps = 30, (), demo._imports
        demo._imports = lambda *arguments: islice(steps(*arguments), 1)
        Farm.report = lambda farm: farm.path / "files" / "mobs.csv"
        hold("api.demo_files", "simulated_farm")

    init, backup = f"--paddocks {given}/map.geojson --region nz", FULL / "backup.zip"
    photo = f"{given}/1.jpg --method classic --paddock 2 {ON}"
    fetch = "update farm --from 2025-08-01 --to 2025-09-20 --only"
    both = f"{fetch} weather".replace("farm", "farm second")
    words = {
        "init": f"init out/new {init}",
        "init, empty folder": f"init out {init}",
        **{f"add {kind}": f"add farm {kind} {given}/{kind}.csv" for kind in SHEETS},
        "add imagery": f"add farm imagery {given}/cube.nc",
        "add photos": f"add farm photos {photo}",
        "add lidar": f"add farm lidar {given}/flight.las {ON}",
        "remove": "remove farm walks --from 2025-09-02 --to 2025-09-09",
        "photo remove": "photo remove farm 62d2c7f75b73",
        "undo": "undo farm",
        "paddocks add": f"paddocks add farm New 2 {ON}",
        "paddocks rename": f"paddocks rename farm 1 One {ON}",
        "paddocks alias": "paddocks alias farm 2 Two",
        "paddocks area": f"paddocks area farm 1 3.2 {ON}",
        "paddocks split": "paddocks split farm 1 1a 1b --on 2025-09-20 --later move",
        "paddocks merge": "paddocks merge farm 1 3 --into Big --on 2025-09-24",
        "paddocks retire": "paddocks retire farm 3 --on 2025-09-24",
        "pin": f"pin farm rotation --value 30 {ON}",
        "unpin": f"unpin farm graze {ON}",
        "shut": f"shut farm 1 wet {ON}",
        "reopen": f"reopen farm Yard {ON}",
        "export": f"export farm -o out {ON}",
        "nitrogen-report": f"nitrogen-report farm {ON} -o out/year.csv",
        "shortcut": "shortcut farm -o out",
        "backup": "backup farm -o out",
        "restore, new folder": f"restore {backup} out/new",
        "restore, empty folder": f"restore {backup} out",
    }

    def asked(name: str, *arguments: object) -> Callable[[], object]:
        return lambda: getattr(Farm("farm"), name)(LAST_DAY, *arguments)

    return [
        *(Command(name, line) for name, line in words.items()),
        Command("restore, over a farm", f"restore {backup} farm", outdate),
        Command("the store's upgrade", f"shut farm 1 wet {ON}", of_format_1, threaded=True),
        Command("the daily backup", _back_up),
        Command("status", f"status farm {ON} --json"),
        Command("report", f"report farm {ON}", asked("report", "out/first.html")),
        Command("plan --issue", f"plan farm {ON} --issue", asked("plan")),
        Command("plan -o", f"plan farm {ON} -o out/plan.html", asked("plan")),
        Command("plans -o", f"plans {given}/issuer {LAST_DAY} -o out/plan.html", issue_elsewhere),
        Command("add plans", f"add farm plans {given}/issued/plans.json", issue_elsewhere),
        Command("demo", "demo out/demo", shorten_demo, threaded=True),
        Command("budget --keep", "budget farm --keep --on 2025-09-22"),
        Command("update, weather", f"{fetch} weather", connect, stepwise=True, threaded=True),
        Command("update, imagery", f"{fetch} imagery", connect, stepwise=True, threaded=True),
        Command("update, two farms", both, two_farms, stepwise=True, threaded=True),
    ]


def _back_up() -> None:
    try:
        keep_daily(FarmFolder.existing(Path("farm")), datetime(2025, 9, 24))
    except (InputError, OSError) as error:  # which `serve` shows on the Backups page
        print(error, file=sys.stderr)
        sys.exit(2)


def output_commands(given: Path) -> list[Command]:
    """Return the commands that write a file of their own. Some read what an earlier one makes."""
    target, place = "--target mass_kg_dm_ha", "--latitude -43.6"
    photos = f"{given}/0.jpg --method classic --frame-width-m 0.45"
    simulate = "heights simulate --size 16 --years 2 --every 4 -o"
    dataset = f"response dataset {given}/years.csv {place} --soil 120 --rate 50 --keep-small -o"

    def made(line: str, name: str) -> Callable[[], object]:
        return lambda: (given / name).exists() or warm_up(Command(name, f"{line} {given / name}"))

    def graze_all() -> None:
        farm, names = Farm("farm"), ["1", "2", "3", "4", "Yard"]
        farm.enter("grazings", date_in="2025-08-25", paddock=names)
        days = [f"2025-{month:02}-{day:02},5,15,3,10" for month in (7, 8) for day in range(1, 32)]
        rows = ["date,tmin_c,tmax_c,rain_mm,radiation_mj_m2", *days]
        (given / "winter.csv").write_text("\n".join(rows), encoding="utf-8")
        farm.add("weather", given / "winter.csv")
        for day in (5, 12, 14, 18):
            for number, name in enumerate(names):
                cover = 1500 + 200 * number + 40 * (day - 2)
                farm.enter("walks", date=f"2025-09-{day:02}", paddock=name, cover=cover)

    def fit_once() -> None:
        maps()
        hold("heights.forecaster", "train")

    def train_an_epoch() -> None:
        from swardcast.heights.deeppastl.settings import PRESETS, Settings

        PRESETS["narrow"] = Settings(2, batch=1, crop=4, batches_an_epoch=1, validation_patches=1)
        maps()
        warm_up(Command("the first epoch", f"{deep} 1"))

    def train_once() -> None:
        made(dataset, "rows.parquet")()
        hold("nitrogen.metamodel", "train")
        hold("nitrogen.metamodel", "adapt")

    def trained() -> None:
        train_once()
        made(f"response train {given}/rows.parquet -o", "origin.npz")()

    def shorten_study() -> None:
        from swardcast.api import response_study
        from swardcast.nitrogen.metamodel import Schedule

        size = response_study.Size(1, 1, brief := Schedule(most_epochs=1), (brief,))
        response_study.sized = lambda **_: size
        hold("nitrogen.study.run", "run_trial", lambda trial: trial.kind)
        hold("nitrogen.study.run", "_dataset", lambda paddocks, _: paddocks.place.name)

    maps, learnt = made(simulate, "maps.nc"), f"{given}/origin.npz {given}/rows.parquet"
    deep = f"heights train {given}/maps.nc --method deeppastl -o out/deep.model --epochs"
    sites = f"{given}/years.csv {given}/wet.csv --latitude years=-43.6 --latitude wet=-40"
    lines = [
        f"satellite series farm {ON} -o out/series.csv",
        f"satellite pictures farm {ON} --from 2025-09-10 -o out",
        "satellite samples farm -o out/samples.csv",
        f"satellite train {given}/samples.csv {target} -o out/mass.npz --report out/fit.html",
        f"satellite predict farm/models/mass.npz {given}/samples.csv -o out/mass.csv",
        f"satellite compare {given}/samples.csv {target} --method default -o out/scores.html",
        f"satellite map prior farm {ON} -o out/map.tif",
        f"satellite events {given}/events.csv -o out/events.csv",
        f"growth simulate {given}/trial -o out/rows.csv --plot out/rows.png",
        f"growth follow {given}/trial -o out/rows.csv",
        f"growth scenarios {given}/design.toml --threads 1 -o out/runs",
        f"photo analyse {photos} -o out/photos.csv --overlays out",
        f"photo train {given}/labels.csv --method classic -o out/own.npz",
        f"heights from-lidar {given}/flight.las -o out/map.tif",
        f"{simulate} out/maps.nc",
        f"{dataset} out/rows.parquet",
    ]
    needing = [
        (f"growth calibrate farm {ON} -o out/fit.json", graze_all),
        (f"heights scan {given}/maps.nc --density 20 -o out/scan.las", maps),
        (f"heights forecast {given}/maps.nc --days 4 -o out/ahead.nc", maps),
        (f"heights train {given}/maps.nc -o out/own.model", fit_once),
    ]
    needing += [
        (f"response train {given}/rows.parquet -o out/own.npz", train_once),
        (f"response adapt {learnt} -o out/own.npz", trained),
        (f"response predict {learnt} -o out/rows.csv", trained),
        (f"response study {sites} --threads 1 -o out/study", shorten_study),
    ] * extras.installed("neural")
    resumed = Command("heights train, DeepPaSTL", f"{deep} 2", train_an_epoch, slow=True)
    return [
        Command(" ".join(line.split()[:2]), line, prepare, slow=True)
        for line, prepare in [*((line, lambda: None) for line in lines), *needing]
    ] + [resumed] * extras.installed("neural")
