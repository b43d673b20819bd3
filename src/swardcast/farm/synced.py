"""Telling a folder that a cloud service copies. Its copying can tear a store that is in use."""

import os
import re
from pathlib import Path

from swardcast.drafts import as_finished

_FOLDER = re.compile(
    r"(OneDrive|Dropbox|Google ?Drive|My Drive|iCloud ?Drive|Mobile Documents|CloudStorage"
    r"|Nextcloud)( [-(].*)?",
    re.IGNORECASE,
)
# Windows names OneDrive's folders here, wherever they were put.
_ONEDRIVE = ("OneDrive", "OneDriveConsumer", "OneDriveCommercial")


def synced_folder(path: Path) -> Path | None:
    """Return the cloud-synced folder that a path is in, if it is in one that is known."""
    path, named = path.resolve(), filter(None, map(os.environ.get, _ONEDRIVE))
    roots = {Path(each).resolve() for each in named}
    found = (
        each for each in (path, *path.parents) if each in roots or _FOLDER.fullmatch(each.name)
    )
    return next(found, None)


def sync_warning(path: Path) -> list[str]:
    """Return what to tell the owner of a farm in a cloud-synced folder: nothing, if it is not."""
    if not (synced := synced_folder(path)):
        return []
    return [
        f"{as_finished(path)} is inside {synced.name}, whose syncing can damage a farm that is in "
        "use. Move the farm out of it, and put backups there instead."
    ]
