"""The farms that are being served, and the answers kept in memory for each."""

import hashlib
import os
import re
import threading
import unicodedata
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from swardcast.api.farm import Farm
from swardcast.errors import InputError
from swardcast.farm.connection import DamagedError
from swardcast.farm.folder import FarmFolder
from swardcast.web.state import StateFile

Answer = TypeVar("Answer")

ANSWERS_KEPT = 48


class ServedFarm:
    """A farm, with the `slug` that stands for it in addresses."""

    def __init__(self, path: Path, slug: str, home: Path) -> None:
        self.path, self.slug = path, slug
        self.state = StateFile(home, path)
        self.changed = threading.Event()
        self.backup_trouble = ""
        self.opened = False  # whether anyone has been to its own pages
        self.visitors: set[int] = set()  # the requests in hand
        self._answers: OrderedDict[Hashable, list[Any]] = OrderedDict()
        self._version: Hashable = None
        self._lock = threading.Lock()

    @property
    def farm(self) -> Farm:
        """The Python API."""
        return Farm(self.path)

    @property
    def name(self) -> str:
        """What the farm is called, even when its settings cannot be read."""
        with suppress(InputError, OSError):
            return FarmFolder(self.path).name
        return self.path.name

    def version(self) -> Hashable:
        """Return something that differs after any change of records, settings or day."""
        folder = self.farm.folder
        return folder.version(), folder.day(None)

    def kept(self, question: Hashable, work: Callable[[], Answer]) -> Answer:
        """Return an answer, worked out once for each version of the farm however many ask."""
        version = self.version()
        with self._lock:
            if version != self._version:
                self._answers, self._version = OrderedDict(), version
            slot = self._answers.setdefault(question, [threading.Lock()])
            self._answers.move_to_end(question)
            if len(self._answers) > ANSWERS_KEPT:
                self._answers.popitem(last=False)
        with slot[0]:
            if not slot[1:]:
                slot.append(work())
        return slot[1]


class Farms:
    """The farms named at the start or, if none was, those in `home`, where new ones are made."""

    def __init__(self, paths: Sequence[Path], home: Path) -> None:
        self.home = home.resolve()
        self.can_add = not paths
        for path in paths:
            with suppress(DamagedError):  # which the Backups page can mend
                FarmFolder.existing(path)
        found = paths or [file.parent for file in sorted(self.home.glob("[!.]*/farm.toml"))]
        found = list(dict.fromkeys(path.resolve() for path in found))
        uses = Counter(map(_slug, found))
        self._by_slug: dict[str, ServedFarm] = {}
        for path in found:
            self.add(path, namesake=uses[_slug(path)] > 1)

    def __iter__(self) -> Iterator[ServedFarm]:
        return iter(list(self._by_slug.values()))

    def __len__(self) -> int:
        return len(self._by_slug)

    def get(self, slug: str) -> ServedFarm | None:
        """Return the farm at an address."""
        return self._by_slug.get(slug)

    def add(self, path: Path, *, namesake: bool = False) -> ServedFarm:
        """Serve one more farm. Namesakes are told apart by their paths, never by their order."""
        slug = _slug(path)
        if namesake or slug in self._by_slug or not slug:
            slug = f"{slug or 'farm'}-{hashlib.sha256(os.fsencode(path)).hexdigest()[:6]}"
        self._by_slug[slug] = ServedFarm(path, slug, self.home)
        return self._by_slug[slug]

    def new_folder(self, name: str) -> Path:
        """Return a free place in `home` for a farm with this name."""
        stem = _slug(Path(re.sub(r"\W", "-", name))) or "farm"
        # Windows keeps these names for devices.
        stem += "-farm" if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem) else ""
        path, number = self.home / stem, 1
        while path.exists():
            number += 1
            path = self.home / f"{stem}-{number}"
        return path


def _slug(path: Path) -> str:
    plain = unicodedata.normalize("NFKD", path.name).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[a-z0-9]+", plain.lower()))[:40]
