"""The counts in a LAS or LAZ file that its reader believes, and hangs or dies on if they lie."""

import struct
from pathlib import Path
from typing import BinaryIO

import laspy
import lazrs

from swardcast.errors import InputError

# Bytes of the header of a variable-length record, and of an extended one.
RECORD, EXTENDED_RECORD = 54, 60
MAX_RECORDS, MAX_LAZ_CHUNKS = 100_000, 10_000_000
# The layers that LAZ packs each newer point format in, beside one for each extra byte.
LAYERS = {6: 9, 7: 10, 8: 11, 9: 10, 10: 12}


def counts_are_sound(file: BinaryIO) -> bool:
    """Return whether the file has room for the records and the chunks that it declares.

    More than a limit is refused.
    """
    size = file.seek(0, 2)

    def fits(count: int, room: int, most: int, what: str) -> bool:
        if most < count <= room:
            raise InputError(
                f"{file.name} has {count:,} {what}, and the limit is {most:,}. Export it again."
            )
        return count <= room

    def number(form: str, at: int) -> int:
        file.seek(at)
        return struct.unpack(form, file.read(struct.calcsize(form)))[0]

    # The places are those of the LAS 1.4 specification's public header block.
    first_point, records = number("<I", 96), number("<I", 100)
    if first_point > size or not fits(records, first_point // RECORD, MAX_RECORDS, "records"):
        return False
    extended = number("<I", 243) if number("<B", 25) >= 4 else 0
    room = (size - number("<Q", 235)) // EXTENDED_RECORD if extended else 0
    if not fits(extended, room, MAX_RECORDS, "records"):
        return False
    compressed = number("<B", 104) & 0x80
    if not compressed or first_point + 8 > size:
        return True
    # A LAZ file that was streamed says at its end where its table of chunks is.
    table = number("<q", first_point)
    table = number("<q", size - 8) if table == -1 else table
    chunks = number("<I", table + 4) if first_point < table <= size - 8 else 0
    return fits(chunks, size, MAX_LAZ_CHUNKS, "chunks")


def chunks_are_sound(path: Path, header: laspy.LasHeader, packing: bytes) -> bool:
    """Return whether a LAZ file has room for each chunk, and each chunk for its layers."""
    form = header.point_format
    with path.open("rb") as file:
        file.seek(header.offset_to_point_data)
        try:
            chunks = lazrs.read_chunk_table(file, lazrs.LazVlr(packing))
        except lazrs.LazrsError:
            return True  # the reader says so itself, if it needs the table
        start = header.offset_to_point_data + 8
        if start + sum(size for _, size in chunks) > file.seek(0, 2):
            return False
        for _, size in chunks if form.id in LAYERS else ():
            # A chunk opens with one plain point, its count of points, and the size of each layer.
            layers = struct.Struct(f"<{LAYERS[form.id] + form.num_extra_bytes}I")
            file.seek(start + form.size + 4)
            if size > form.size + 4 and sum(layers.unpack(file.read(layers.size))) > size:
                return False
            start += size
    return True
