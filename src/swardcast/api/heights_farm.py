"""The height maps that a farm keeps, as a series to forecast or train on."""

from pathlib import Path

from swardcast.api.files import as_paths
from swardcast.errors import InputError
from swardcast.farm.folder import FarmFolder
from swardcast.farm.matching import PaddockMatcher
from swardcast.farm.paddocks import PaddockBook
from swardcast.farm.records import Flight
from swardcast.heights.files.reading import Paths
from swardcast.heights.files.source import UNSEEN
from swardcast.heights.maps import Maps, read_maps


def farm_named(paths: Paths | Maps) -> FarmFolder | None:
    """Return the farm whose folder, or whose folder of height maps, is the one path given."""
    if isinstance(paths, Maps):
        return None
    given = as_paths(paths)
    for path in map(Path.resolve, given if len(given) == 1 else ()):
        for farm in FarmFolder(path), FarmFolder(path.parent):
            if path in (farm.path, farm.heights) and farm.settings_file.is_file():
                return FarmFolder.existing(farm.path)
    return None


def farm_maps(folder: FarmFolder, paddock: str | None = None) -> Maps:
    """Return the maps of the flights that stand, of one paddock or of all.

    The folder also holds those that were undone or replaced, and those that saw no soil.
    """
    with folder.store.snapshot() as stored:
        book, flights = PaddockBook.read(stored), stored.read(Flight)
    today, name = folder.day(None), folder.name
    if paddock is not None:
        key = PaddockMatcher(book).find(paddock, today)
        flights, name = [row for row in flights if row.paddock_id == key], f"Paddock {paddock}"
    files = sorted({folder.heights / row.map_file for row in flights if row.ground != UNSEEN})
    if not files:
        raise InputError(
            f"{name} has no flight that measured the grass above the soil. Add flights with "
            "`swardcast add FARM lidar`, and give --ground where grass hides the soil."
        )
    maps = read_maps(files)
    if paddock is None:
        return maps
    from swardcast.heights.lidar.paddocks import within

    outline = book.describe(key, today).outline
    part = within(maps, outline) if outline else None
    if part is None:
        raise InputError(f"{name} lies outside its last flight. Check its outline, or fly again.")
    return part
