"""Finding the files of a SAFE product, whether it is a folder or a zip."""

import zipfile
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from swardcast.errors import InputError

SafePath = Path | zipfile.Path
MANIFEST = "manifest.safe"
# Real manifests are 20 kB, tables 2 MB and orbits 5 MB. Parsed, XML takes up to 30 times its size.
MAX_XML_BYTES = 20_000_000
# A real product has about 100 files, of under 2 GB in all.
MAX_ZIP_FILES, MAX_UNPACKED_BYTES = 10_000, 10_000_000_000
# zipfile meets a password, or a method that it lacks, with a RuntimeError.
UNREADABLE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


def is_grd(path: str | Path) -> bool:
    """Say whether this is a Sentinel-1 GRD product: its SAFE folder, its zip or its manifest."""
    try:
        with safe_folder(Path(path)) as folder:
            return b"productType>GRD<" in read_xml(folder / MANIFEST)
    except InputError:
        raise
    except UNREADABLE:
        return False


@contextmanager
def safe_folder(path: Path) -> Iterator[SafePath]:
    """Give the folder that holds the manifest, inside the zip if there is one."""
    if path.is_dir():
        # Windows unpacks NAME.zip into NAME/NAME.SAFE.
        inner = path / (path.name.removesuffix(".SAFE") + ".SAFE")
        yield inner if inner.is_dir() else path
    elif path.name == MANIFEST:
        yield path.parent
    else:
        with zipfile.ZipFile(path) as archive:
            found = zipped_products(archive, [MANIFEST])
            if len(found) != 1:
                raise ValueError(f"it holds {len(found)} products, not one")
            yield found[0][0]


def zipped_products(archive: zipfile.ZipFile, marks: Container[str]) -> list[tuple[SafePath, str]]:
    """Return each folder of a zip that holds a file named in `marks`, and that file's name."""
    members = archive.infolist()
    found = [each.filename.rpartition("/") for each in members]
    found = [parts for parts in found if parts[2] in marks]
    unpacked = sum(each.file_size for each in members)
    if len(found) == 1 and (len(members) > MAX_ZIP_FILES or unpacked > MAX_UNPACKED_BYTES):
        raise InputError(
            f"{archive.filename} unpacks to {len(members):,} files of {unpacked / 1e9:.1f} GB, and "
            f"the limits are {MAX_ZIP_FILES:,} and {MAX_UNPACKED_BYTES // 10**9} GB. Give the "
            "product's zip as it was downloaded."
        )
    return [(zipfile.Path(archive, folder + slash), name) for folder, slash, name in found]


def read_xml(file: SafePath) -> bytes:
    """Return the bytes of a manifest, table or orbit file."""
    if not file.is_file():
        raise FileNotFoundError(f"{file.name} is missing")
    with file.open("rb") as stream:
        content = stream.read(MAX_XML_BYTES + 1)
    if len(content) > MAX_XML_BYTES:
        raise InputError(
            f"{file} is over {MAX_XML_BYTES // 1_000_000} MB, which no such file of Sentinel's is. "
            "Download it again."
        )
    return content


def as_file(xml: bytes) -> Any:
    """Wrap XML for xarray-sentinel's readers, which take a file though their types say a path."""
    return BytesIO(xml)


def find(folder: SafePath, start: str, polarisation: str) -> SafePath:
    """Return the file whose name starts so and that belongs to this polarisation."""
    for file in folder.iterdir() if folder.is_dir() else ():
        ours = file.name.startswith(start) and f"-grd-{polarisation.lower()}-" in file.name
        if ours and file.name.count(".") == 1:
            return file
    raise FileNotFoundError(f"{folder.name} has no {start}* file for {polarisation}")


def gdal_name(file: SafePath) -> str:
    """Return the name by which GDAL opens the file where it is."""
    if isinstance(file, zipfile.Path):
        return f"/vsizip/{{{file.root.filename}}}/{file.at}"
    return str(file)
