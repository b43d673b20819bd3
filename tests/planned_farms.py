"""Farms with a mob and a walk, ready to be planned."""

import datetime as dt
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

from swardcast import Farm

TODAY = dt.date(2024, 10, 21)


def later(days):
    return TODAY + dt.timedelta(days)


def add_walk(farm, covers, on=TODAY):
    names = [str(number + 1) for number in range(len(covers))]
    table = pd.DataFrame({"date": on, "paddock": names, "cover": np.round(covers)})
    farm.add("walks", table, basis="ground")


def add_mobs(farm, mobs, on=TODAY, **columns):
    table = pd.DataFrame({"mob": list(mobs), "head": list(mobs.values()), "intake_kg": 18})
    farm.add("mobs", table.assign(date=on, **columns))


def announce_mobs(farm, mobs, on, **columns):
    """Enter mobs for a later day, as if the clock said `TODAY`."""
    add_mobs(farm, mobs, on, **columns)
    with closing(sqlite3.connect(farm.path / "farm.sqlite")) as store, store:
        store.execute("UPDATE changes SET made_at = ?", [f"{TODAY}T00:00:00+00:00"])


def add_grazing(farm, paddock, first, last, mob=""):
    row = {"paddock": str(paddock), "date_in": first, "date_out": last, "mob": mob}
    farm.add("grazings", pd.DataFrame([row]))


def wedge(top, paddocks=20, bottom=1500):
    """Covers that fall from paddock 1 to the last."""
    return np.linspace(top, bottom, paddocks)


def planned_farm(path, covers=None, mobs=None, region="nz", on=TODAY):
    """Paddocks of 2 ha. With 20 of them, each 10 cows are a demand of 4.5."""
    covers = wedge(2800) if covers is None else covers
    names = [str(number + 1) for number in range(len(covers))]
    farm = Farm.create(path, pd.DataFrame({"paddock": names, "area_ha": 2.0}), region)
    add_walk(farm, covers, on)
    if mobs != {}:
        add_mobs(farm, mobs or {"Cows": 120}, on - dt.timedelta(30))
    return farm


def set_settings(farm, text):
    with (farm.path / "farm.toml").open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")
