"""The calls behind `swardcast response study` and `response climates`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from swardcast.api.files import File, write_frame
from swardcast.api.response import as_place
from swardcast.drafts import replacing
from swardcast.nitrogen.dataset_weather import Place
from swardcast.nitrogen.similarity import ranked
from swardcast.nitrogen.study import summary
from swardcast.nitrogen.study.plan import MANY_YEARS
from swardcast.nitrogen.study.run import FULL, Size, run_study
from swardcast.tables import Source

__all__ = ["FULL", "Size", "Study", "climates", "sized", "study"]


@dataclass(frozen=True)
class Study:
    """A finished study. Its folder has each table as NAME.csv, answers.txt and two pictures."""

    output: Path
    tables: dict[str, pd.DataFrame]
    answers: list[str]
    trials: int
    trials_reused: int  # from an earlier run
    notes: list[str]


def climates(origin: Source | Place, candidates: Sequence[Source | Place]) -> pd.DataFrame:
    """Rank weather records by how unlike the origin's climate they are."""
    return ranked(as_place(origin), [as_place(each) for each in candidates])


def sized(*, full: bool = False, slides: int | None = None, seeds: int | None = None) -> Size:
    """Return the paper's five slides and five seeds, or else two of each, with any changes."""
    size = FULL if full else Size()
    return replace(
        size,
        slides=size.slides if slides is None else slides,
        seeds=size.seeds if seeds is None else seeds,
    )


def study(
    origin: Source | Place,
    targets: Sequence[Source | Place],
    output: File,
    *,
    size: Size | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Run the transfer study into a folder, or finish an earlier run.

    Parameters
    ----------
    origin, targets : paths, DataFrames or Places
        Use `Place.read` for a file that needs a latitude, a name or headings.
    size : Size, optional
        By default, two slides and two seeds. `FULL` is the paper's five of each.
    scheduler : str, optional
        The address of a Dask cluster, to use in place of threads.
    """
    from swardcast.report.pictures import save
    from swardcast.report.transfer import comparison_figure, slides_figure

    places, folder = [as_place(each) for each in (origin, *targets)], Path(output)
    sites = ranked(places[0], places[1:])
    size = size or Size()
    run = run_study(places, folder, size, threads=threads, scheduler=scheduler)
    runs = summary.stages(run.scores, places[0].name)
    tables = {
        "climates": sites,
        "years": summary.years_table(run.slides),
        "setups": summary.by_setup(runs),
        "slides": summary.by_slide(runs),
        "comparison": summary.comparison(run.scores),
        "claims": summary.claims(runs, run.scores, sites),
        "scores": run.scores,
    }
    answers = summary.answers(runs, tables["comparison"], tables["claims"])
    for name, table in tables.items():
        write_frame(folder / f"{name}.csv", table.round(4))
    with replacing(folder / "answers.txt") as draft:
        draft.write_text("\n\n".join(answers) + "\n", encoding="utf-8")
    save(slides_figure(tables["slides"]), folder / "slides.png")
    save(comparison_figure(tables["comparison"]), folder / "comparison.png")

    notes = [note for place in places for note in place.notes]
    if (years := len(run.slides[0][places[0].name].training)) < MANY_YEARS:
        notes.append(
            f"{places[0].name} leaves {years // 2} and {years} years to train on, where the paper "
            f"has {MANY_YEARS // 2} and {MANY_YEARS}."
        )
    if size.seeds == 1:
        notes.append("One seed shows no spread, so a small difference here may be chance.")
    return Study(folder, tables, answers, run.trials, run.trials_reused, notes)
