"""Training, using and comparing models of mass or height on tables of samples."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from swardcast.api.files import File, check_outputs, write_frame
from swardcast.drafts import replacing
from swardcast.errors import InputError
from swardcast.satellite.masks import check_latitude
from swardcast.satellite.models import prior
from swardcast.satellite.models.comparison import compare_methods, comparison_findings
from swardcast.satellite.models.findings import Findings
from swardcast.satellite.models.method import Options
from swardcast.satellite.models.registry import method_named
from swardcast.satellite.models.samples import Samples, read_samples, standard_name
from swardcast.satellite.models.trained import Trained
from swardcast.satellite.models.unmeasured import read_unmeasured
from swardcast.satellite.models.validation import chosen_split, held_out, score_by
from swardcast.tables import Source

COMPARED = ("default", "australia")
MAX_FOLDS = 200


@dataclass(frozen=True)
class Training:
    """A trained model with its card, what the method found, and notes on reading the samples."""

    model: Trained
    findings: Findings
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Predictions:
    """The rows with `predicted`, `low` and `high` added, and notes on them."""

    rows: pd.DataFrame
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Comparison:
    """A row of scores for each method, and the out-of-fold predictions behind them."""

    split: str
    scores: pd.DataFrame
    predictions: pd.DataFrame
    notes: tuple[str, ...]


def train(
    samples: Source,
    target: str,
    *,
    output: File | None = None,
    report: File | None = None,
    method: str = "default",
    group: str | None = None,
    inputs: Sequence[str] = (),
    hold_out: Sequence[str] = (),
    quick: bool = False,
    latitude: float | None = None,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
) -> Training:
    """Fit a model to measured samples, and validate it on groups that it has not seen.

    Parameters
    ----------
    output : path, optional
        Where to write the model.
    report : path, optional
        Where to write the method's page. Its tables go in a folder beside it.
    group : str, optional
        The column whose values stay together in validation. Default: site, or else date or plot.
    inputs : sequence of str
        Columns to learn from besides bands, radar, weather, date, site and plot.
    hold_out : sequence of str
        Sites to keep out of the fit, as independent farms.
    columns : mapping, optional
        The file's own heading for a standard column.
    """
    kind, options = method_named(method), _options(group, hold_out, quick, latitude, seed)
    check_outputs([samples], output, report)
    rows = _read(samples, target, inputs, group, columns, date_order)
    fitted = held_out(rows, options.hold_out)[0] if hold_out else rows
    if options.group and len(set(fitted.labels(options.group))) == 1:
        # One site or year is still worth a model, and the group only says how to validate it.
        note = f"{rows.file} has only one {options.group} to fit on, so it cannot be left out."
        rows, options = replace(rows, notes=(*rows.notes, note)), replace(options, group=None)
    model, findings = kind.study(rows, options)
    trained = Trained.of(method, model, fitted, findings.validation)
    if output:
        trained.save(output)
    if report:
        title = f"{rows.target} by the {method} method"
        _write_page(Path(report), title, rows, list(trained.card["inputs"]), findings)
        _write_tables(Path(report).with_suffix(""), findings)
    notes = rows.notes
    if findings.validation.get("r2", 1) <= 0:
        notes += ("On the rows that were left out, this model did worse than their own mean.",)
    return Training(trained, findings, notes)


def load(model: File) -> Trained:
    """Return the model in a file. "prior" is the shipped one, unless a file has that name."""
    return Trained.load(prior.FILE if prior.is_named(model) else model)


def predict(
    model: File | Trained,
    samples: Source,
    *,
    output: File | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
) -> Predictions:
    """Add `predicted`, `low` and `high` to each row, and write them as CSV if `output` is given."""
    check_outputs([model, samples], output)
    trained = model if isinstance(model, Trained) else load(model)
    given, inputs, notes = read_unmeasured(
        samples, trained.card, mapping=columns, date_order=date_order
    )
    added = trained.predict(inputs)._asdict()
    rows = (
        given.drop(columns=list(added), errors="ignore")
        .assign(**added)
        .round(dict.fromkeys(added, 2))
    )
    if blank := rows["predicted"].isna().sum():
        notes.append(f"Rows with no band or radar value, and so no prediction: {blank}.")
    if prior.is_named(model):
        notes.append(f"This is the shipped prior. {prior.RANKS_ONLY}.")
    if output:
        write_frame(output, rows)
    return Predictions(rows, tuple(notes))


def compare(
    samples: Source,
    target: str,
    *,
    output: File | None = None,
    methods: Sequence[str] = COMPARED,
    group: str | None = None,
    folds: int | None = None,
    inputs: Sequence[str] = (),
    quick: bool = False,
    latitude: float | None = None,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
) -> Comparison:
    """Score methods on the same grouped folds, beside the mean and an NDVI line.

    `output` is a page of plots, or the table of scores if its name ends in .csv.
    """
    for name in methods:
        method_named(name)
    if folds is not None and not 2 <= folds <= MAX_FOLDS:
        raise InputError(f"Validation takes 2 to {MAX_FOLDS} folds, not {folds}.")
    check_outputs([samples], output)
    rows = _read(samples, target, inputs, group, columns, date_order)
    split = chosen_split(rows, Options(group=group), folds)
    if split is None:
        raise InputError(
            f"{rows.file} has no second site, date or plot to validate on. "
            "Add such a column, or name another with --group."
        )
    predictions = compare_methods(rows, methods, split, _options(None, (), quick, latitude, seed))
    notes, scores = rows.notes, score_by(predictions, "method")
    if lost := len(rows) - predictions["row"].nunique():
        notes += (f"Rows that some method could not predict, and so none is scored on: {lost}.",)
    if output and Path(output).suffix.lower() == ".csv":
        write_frame(output, scores)
    elif output:
        findings = comparison_findings(predictions, split, rows.target)
        _write_page(Path(output), f"{rows.target} compared {split}", rows, rows.inputs, findings)
    return Comparison(str(split), scores, predictions, notes)


def _options(
    group: str | None, hold_out: Sequence[str], quick: bool, latitude: float | None, seed: int
) -> Options:
    check_latitude(latitude)
    if seed < 0:
        raise InputError(f"The seed cannot be {seed}. Give a whole number from 0 up.")
    return Options(group and standard_name(group), tuple(hold_out), quick, latitude, seed)


def _read(
    source: Source,
    target: str,
    inputs: Sequence[str],
    group: str | None,
    columns: Mapping[str, str] | None,
    date_order: str | None,
) -> Samples:
    groups = [group] if group else []
    return read_samples(
        source, target, also=inputs, groups=groups, mapping=columns, date_order=date_order
    )


def _write_page(
    path: Path, title: str, samples: Samples, inputs: Sequence[str], findings: Findings
) -> None:
    from swardcast.report.findings import findings_page

    lead = f"{len(samples)} rows of {samples.file}, with {', '.join(inputs)}."
    page = findings_page(title, " ".join([lead, *samples.notes]), findings)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _write_tables(stem: Path, findings: Findings) -> None:
    folder = stem.with_name(f"{stem.name}-tables")
    for section in findings.sections:
        table, chart = section.table, section.chart
        if table is None and chart:
            table = chart.rows.reset_index(names="") if chart.kind == "matrix" else chart.rows
        if table is not None:
            folder.mkdir(exist_ok=True)
            name = re.sub(r"[^a-z0-9]+", "-", section.title.lower())[:80].strip("-")
            write_frame(folder / f"{name}.csv", table)
