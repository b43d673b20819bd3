"""What the calls that are given files have in common."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from swardcast.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

File = str | PathLike[str]


def as_paths(files: File | Iterable[File]) -> list[Path]:
    """Return one file or several as a list."""
    return [Path(each) for each in ([files] if isinstance(files, str | PathLike) else files)]


def write_frame(path: File, table: "DataFrame") -> None:
    """Write a table as `write_csv` does, without its index."""
    from swardcast.tables import write_csv

    write_csv(Path(path), list(table.columns), table.itertuples(index=False))


def check_outputs(sources: Sequence[object], *outputs: File | None) -> None:
    """Refuse, before any long work, a file that cannot be written or that is also being read."""
    taken = [Path(each) for each in sources if isinstance(each, str | PathLike)]
    for path in map(Path, filter(None, outputs)):
        if any(_is_same(path, other) for other in taken):
            raise InputError(f"{path} is already used by this command. Choose another name.")
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")
        taken.append(path)


def _is_same(one: Path, other: Path) -> bool:
    # On macOS, names that resolve differently are one file if only their letter case differs.
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()
