"""Features out of KML, GeoJSON, GeoPackage, GML and shapefiles, zipped or not.

GDAL picks a driver by content, and some drivers fetch what a file points to. So it sees only a
copy, under a name of ours, whose content has been checked to be the format that it claims.
"""

import json
import re
import sqlite3
import tempfile
import threading
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from xml.etree import ElementTree as xml
from xml.parsers import expat

import shapely
from shapely.errors import ShapelyError

from swardcast.errors import InputError
from swardcast.farm.entries import tidy

MAX_BYTES = 105_000_000
MAX_FEATURES = 200_000
MAX_LAYERS = 200
# Tags of XML, and values of JSON. Each takes many times its own bytes in memory.
MAX_TAGS, MAX_VALUES = 4_000_000, 15_000_000
MAX_FOLDER_DEPTH = 50

_SIDECARS = {".shp": (".shx", ".dbf", ".prj", ".cpg"), ".gpkg": (".gpkg-wal",)}
_KML_GEOMETRIES = ("Polygon", "MultiGeometry", "LineString", "LinearRing", "Point")
# The documents in which GDAL's other XML drivers find a file or server to open.
_POINTER = re.compile(r"OGR\w+DataSource|\w*Capabilities|Product_\w+", re.IGNORECASE)
_GDAL_SETTINGS = threading.Lock()


class Feature(NamedTuple):
    """One drawn thing. `layer` is its layer's name, or its KML folders from the outside in."""

    layer: tuple[str, ...]
    geometry: Any
    fields: dict[str, str]
    crs: str | None


# A map file's content by suffix: a shapefile has several parts.
Parts = dict[str, bytes]
Reader = Callable[[str, Parts, Path], Iterator[Feature]]


def read_features(path: Path) -> tuple[list[Feature], bool]:
    """Return everything in a map file, and whether its layers are folders of one drawing."""
    features: list[Feature] = []
    try:
        files = _files(path)
        maps = [name for name in sorted(files) if name.suffix in _READERS]
        if not 0 < len(maps) <= MAX_LAYERS:
            raise InputError(
                f"it holds {len(maps)} map files. It needs 1 to {MAX_LAYERS} KML, GeoJSON, "
                "GeoPackage, GML or shapefile (.shp) maps, not packed a second time."
            )
        stems = [name.stem for name in maps]
        # Windows takes PADDOCKS.SHP and paddocks.dbf for parts of one map.
        spelt = {_lower(name): name for name in files}
        for name in maps:
            suffixes = (name.suffix, *_SIDECARS.get(name.suffix, ()))
            wanted = (name.with_suffix(suffix) for suffix in suffixes)
            found = (each if each in files else spelt.get(_lower(each)) for each in wanted)
            parts = {each.suffix: files[each] for each in found if each}
            label = name.stem if stems.count(name.stem) == 1 else str(name)
            with tempfile.TemporaryDirectory() as scratch:
                features += _READERS[name.suffix](tidy(label), parts, Path(scratch))
            _check_count(len(features), MAX_FEATURES, "features")
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{error.strerror or error}. Check the file's name.") from None
    except UnicodeDecodeError:
        raise InputError("its text is not in the encoding it states. Export it as UTF-8.") from None
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, expat.ExpatError, sqlite3.Error, ShapelyError),
        *(ValueError, LookupError, TypeError, AttributeError, RuntimeError),
    ) as error:
        raise InputError(
            f"it is damaged, or not a {path.suffix} map ({tidy(error)[:200]}). Export it again."
        ) from error
    return features, all(name.suffix == ".kml" for name in maps)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"it comes to more than {MAX_BYTES // 10**6} MB. Export the farm's paddocks alone."
        )


def _check_count(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(f"it has more than {most:,} {what}. Export the farm's paddocks alone.")


def _lower_suffix(name: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    return path.with_suffix(path.suffix.lower())


def _lower(name: object) -> str:
    return str(name).lower()


def _files(path: Path) -> dict[PurePosixPath, bytes]:
    packed = path.suffix.lower() == ".zip"
    if path.suffix.lower() in (".kml", ".kmz"):
        # Google Earth opens either under the other's ending.
        with path.open("rb") as stream:
            packed = stream.read(2) == b"PK"
    if packed:
        return _unpack(path)
    files = _with_sidecars(path).items()
    return {n.with_suffix(n.suffix.replace(".kmz", ".kml")): content for n, content in files}


def _with_sidecars(path: Path) -> dict[PurePosixPath, bytes]:
    suffixes = _SIDECARS.get(path.suffix.lower(), ())
    beside = path.parent.iterdir() if suffixes else ()
    names = {_lower(path.stem + suffix) for suffix in suffixes}
    found = [path, *(each for each in beside if _lower(each.name) in names)]
    _check_size(sum(each.stat().st_size for each in found))
    return {_lower_suffix(each.name): each.read_bytes() for each in found}


def _unpack(path: Path) -> dict[PurePosixPath, bytes]:
    wanted = {*_READERS, *_SIDECARS[".shp"], *_SIDECARS[".gpkg"]} - {".json"}
    with zipfile.ZipFile(path) as archive:
        members = {
            name: member
            for member in archive.infolist()
            if not member.is_dir()
            and (name := _lower_suffix(member.filename)).suffix in wanted
            and "__MACOSX" not in name.parts
            and not name.name.startswith("._")
        }
        _check_size(sum(member.file_size for member in members.values()))
        if any(member.compress_type > zipfile.ZIP_DEFLATED for member in members.values()):
            raise InputError("it is packed in an unusual way. Unzip it, and give the map inside.")
        files = {}
        for name, member in members.items():
            with archive.open(member) as packed:
                files[name] = packed.read(member.file_size)
        return files


def _text(value: Any) -> str:
    """Return a field as text, with 7.0 as 7 and nothing for a gap."""
    if value is None or isinstance(value, dict | list) or str(value) in ("nan", "NaT"):
        return ""
    return tidy(int(value) if isinstance(value, float) and value.is_integer() else value)


def _geojson(label: str, parts: Parts, scratch: Path) -> Iterator[Feature]:
    (content,) = parts.values()
    _check_count(sum(map(content.count, b",[{")), MAX_VALUES, "values")
    document = json.loads(content)
    # Only a code is taken from the old `crs` member, which may also be a link.
    named = str(((document.get("crs") or {}).get("properties") or {}).get("name"))
    code = re.search(r"EPSG.*?(\d+)$", named, re.IGNORECASE)
    features = document["features"] if document["type"] == "FeatureCollection" else [document]
    _check_count(len(features), MAX_FEATURES, "features")
    for feature in features:
        drawn = feature.get("geometry") if feature["type"] == "Feature" else feature
        fields = {"id": feature["id"]} if "id" in feature else {}
        fields |= feature.get("properties") or {}
        yield Feature(
            (label,),
            shapely.geometry.shape(drawn) if drawn else None,
            {tidy(key): _text(value) for key, value in fields.items()},
            code and f"EPSG:{code[1]}",
        )


def _parse_xml(content: bytes) -> xml.Element:
    _check_count(content.count(b"<") - content.count(b"</"), MAX_TAGS, "tags")
    # Without namespace checks: exported KML often uses a prefix that it never declares.
    parser, builder = expat.ParserCreate(), xml.TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = _refuse_pointer
    parser.Parse(content.lstrip(), True)
    root = builder.close()
    if any(_POINTER.fullmatch(_tag(element)) for element in root.iter()):
        _refuse_pointer()
    return root


def _refuse_pointer(*_: object) -> None:
    raise InputError("it points to other data, and links are not followed. Export the map itself.")


def _tag(element: xml.Element) -> str:
    return element.tag.rpartition(":")[2]


def _placemarks(
    parent: xml.Element, folders: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], xml.Element]]:
    if len(folders) > MAX_FOLDER_DEPTH:
        raise InputError(f"its folders are nested more than {MAX_FOLDER_DEPTH} deep.")
    for child in parent:
        if child.tag == "Placemark":
            yield folders, child
        elif child.tag in ("Folder", "Document"):
            yield from _placemarks(child, (*folders, tidy(child.findtext("name", ""))))


def _kml(label: str, parts: Parts, scratch: Path) -> Iterator[Feature]:
    # GDAL would parse the whole file once for each folder, so it gets one folder of bare shapes.
    root = _parse_xml(parts[".kml"])
    for element in root.iter():
        element.tag = _tag(element)
    placemarks = list(_placemarks(root, ()))
    _check_count(len(placemarks), MAX_FEATURES, "features")
    flat = xml.Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = xml.SubElement(flat, "Document")
    for number, (_, placemark) in enumerate(placemarks):
        bare = xml.SubElement(document, "Placemark")
        xml.SubElement(bare, "name").text = str(number)
        bare.extend(child for child in placemark if child.tag in _KML_GEOMETRIES)
    for element in document.iter():
        element.attrib.clear()
    xml.ElementTree(flat).write(scratch / "map.kml", encoding="utf-8")
    for drawn in _through_gdal(scratch / "map.kml") if placemarks else ():
        folders, placemark = placemarks[int(drawn.fields["Name"])]
        fields = {"name": tidy(placemark.findtext("name", ""))}
        for data in (*placemark.iter("Data"), *placemark.iter("SimpleData")):
            key = tidy(data.get("name", ""))
            fields[key] = fields.get(key) or tidy(data.findtext("value", data.text or ""))
        yield Feature(tuple(filter(None, folders)) or (label,), drawn.geometry, fields, None)


def _gml(label: str, parts: Parts, scratch: Path) -> Iterator[Feature]:
    root = _parse_xml(parts[".gml"])
    for element in root.iter():
        for key in [key for key in element.attrib if key.endswith(("schemaLocation", "href"))]:
            del element.attrib[key]
    xml.ElementTree(root).write(scratch / "map.gml", encoding="utf-8", xml_declaration=True)
    return _through_gdal(scratch / "map.gml")


def _geopackage(label: str, parts: Parts, scratch: Path) -> Iterator[Feature]:
    path = _copy(parts, scratch, ".gpkg")
    with closing(sqlite3.connect(path)) as database:
        schema = dict(database.execute("SELECT name, lower(sql) FROM sqlite_master WHERE sql > ''"))
    # A view or a virtual table can run without end or open other files.
    tables = {name for name, sql in schema.items() if sql.startswith("create table")}
    if "gpkg_contents" not in tables:
        raise ValueError("it has no table of contents")
    return _through_gdal(path, only=tables)


def _shapefile(label: str, parts: Parts, scratch: Path) -> Iterator[Feature]:
    if not parts[".shp"].startswith(b"\0\0\x27\x0a"):
        raise ValueError("its first bytes are not a shapefile's")
    if ".dbf" not in parts:
        raise InputError(f"{label}.dbf, which holds the names, is missing. Put it with the .shp.")
    parts = parts | {".cpg": _code_page(parts.get(".cpg", b""), parts[".dbf"])}
    features = _through_gdal(_copy(parts, scratch, ".shp"))
    return (feature._replace(layer=(label,)) for feature in features)


def _code_page(cpg: bytes, dbf: bytes) -> bytes:
    """Return a shapefile's encoding as GDAL spells it, which takes any other for Latin-1."""
    stated = re.sub(rb"^(ANSI|OEM) |^SYSTEM$", b"", cpg.strip().upper()).replace(b"65001", b"UTF-8")
    if stated not in (b"", b"ISO-8859-1"):
        return stated
    records = dbf[int.from_bytes(dbf[8:10], "little") :]
    # The table's header may name a code page too. These two values leave it to the computer.
    western = stated or dbf[29:30] in (b"\x00", b"\x57")
    for encoding in ("UTF-8", "CP1252") if western else ("UTF-8",):
        if "\N{REPLACEMENT CHARACTER}" not in records.decode(encoding, "replace"):
            return encoding.encode()
    return stated


def _copy(parts: Parts, scratch: Path, main: str) -> Path:
    for suffix, content in parts.items():
        (scratch / f"map{suffix}").write_bytes(content)
    return scratch / f"map{main}"


@contextmanager
def _offline_gdal(scratch: Path) -> Iterator[None]:
    import pyogrio

    # GDAL's own registry has schemas on the web for some national GML.
    (scratch / "registry.xml").write_text("<gml_registry/>", encoding="utf-8")
    options = {
        "GML_REGISTRY": str(scratch / "registry.xml"),
        "GML_DOWNLOAD_SCHEMA": "NO",
        "GML_SKIP_RESOLVE_ELEMS": "ALL",
        "GML_FIELDTYPES": "ALWAYS_STRING",
        "OGR_SQLITE_STATIC_VIRTUAL_OGR": "NO",
        "SHAPE_RESTORE_SHX": "YES",
    }
    with _GDAL_SETTINGS, warnings.catch_warnings(action="ignore"):
        before = {key: pyogrio.get_gdal_config_option(key) for key in options}
        pyogrio.set_gdal_config_options(options)
        try:
            yield
        finally:
            pyogrio.set_gdal_config_options(before)


def _through_gdal(path: Path, only: set[str] | None = None) -> Iterator[Feature]:
    import pyogrio

    features: list[Feature] = []
    with _offline_gdal(path.parent):
        layers = [name for name, kind in pyogrio.list_layers(path) if kind]
        _check_count(len(layers), MAX_LAYERS, "layers")
        for layer in (name for name in layers if only is None or name in only):
            about, _, shapes, columns = pyogrio.raw.read(
                path, layer, force_2d=True, max_features=MAX_FEATURES + 1, datetime_as_string=True
            )
            _check_count(len(features) + len(shapes), MAX_FEATURES, "features")
            keys = [tidy(key) for key in about["fields"]]
            crs = None if "Undefined Cartesian SRS" in str(about["crs"]) else about["crs"]
            for shape, *row in zip(shapely.from_wkb(shapes, "fix"), *columns, strict=True):
                fields = dict(zip(keys, map(_text, row), strict=True))
                features.append(Feature((tidy(layer),), shape, fields, crs))
    return iter(features)


_READERS: dict[str, Reader] = {
    ".kml": _kml,
    ".geojson": _geojson,
    ".json": _geojson,
    ".gpkg": _geopackage,
    ".gml": _gml,
    ".shp": _shapefile,
}
