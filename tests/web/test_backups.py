import io
import time
import zipfile
from pathlib import Path

from spreadsheets import everything

from swardcast.api.backups import kept_backups
from swardcast.farm.synced import sync_warning, synced_folder
from swardcast.web.app import default_home
from swardcast.web.serving import running


def test_the_server_keeps_a_backup_that_mends_a_damaged_farm(app, farm, client):
    with running(app):
        deadline = time.monotonic() + 30
        while not kept_backups(farm.folder) and time.monotonic() < deadline:
            time.sleep(0.05)
    (kept,), before = kept_backups(farm.folder), everything(farm.folder)
    farm.folder.store.path.write_bytes(b"torn" * 2000)
    assert "/f/hill/backups" in client.get("/f/hill/").text
    assert kept.name in client.get("/f/hill/backups").text
    assert "Restored." in client.post("/f/hill/backups", data={"name": kept.name}).text
    assert everything(farm.folder) == before
    assert client.post("/f/hill/backups", data={"name": "../farm.toml"}).status_code == 404


def test_an_upload_to_a_damaged_farm_says_to_restore_it(farm, client):
    uploads, sheet = "/api/farms/hill/uploads", b"date,paddock,cover\n2025-09-20,1,2200"
    kept = client.post(uploads, files={"files": ("walk.csv", sheet)}).json()["upload"]
    farm.folder.store.path.write_bytes(b"torn" * 2000)
    advice = "Restore it from a backup under More > Backups."
    assert advice in client.post(f"{uploads}/{kept}/walks/preview", json={}).json()["problem"]
    assert advice in client.post(f"{uploads}/{kept}/walks", json={}).json()["error"]


def test_backups_are_for_the_owner(client, guest):
    packed = zipfile.ZipFile(io.BytesIO(client.get("/api/farms/hill/backup").content))
    assert packed.namelist() == ["farm.toml", "farm.sqlite"]
    staff = guest("edit")
    replies = staff.get("/api/farms/hill/backup"), staff.post("/f/hill/backups", data={"name": ""})
    assert [reply.status_code for reply in replies] == [403, 403]


def test_new_farms_go_outside_synced_folders(tmp_path, monkeypatch):
    monkeypatch.delenv("SWARDCAST_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "local"))
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "pat")
    monkeypatch.setenv("OneDrive", str(tmp_path / "pat" / "Cloud"))
    assert default_home() == tmp_path / "pat" / "swardcast"
    assert "inside Cloud" in sync_warning(tmp_path / "pat" / "Cloud" / "hill")[0]
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "OneDrive - Co-op" / "pat")
    assert synced_folder(Path.home())
    assert not synced_folder(default_home())
