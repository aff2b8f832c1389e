"""Whether the finished cells of a run agree with a snapshot."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ladgnn.cells import KEY
from ladgnn.errors import LadgnnError
from ladgnn.evaluation.pairing import by_fold, fold_estimate, overlap
from ladgnn.evaluation.scores import CHECKSUMS, fold_scores
from ladgnn.evaluation.statistics import ROUNDING, SIGNIFICANCE, holm, unpaired_estimate
from ladgnn.evaluation.stored import Row
from ladgnn.planning.outputs import SCORE_SHEETS
from ladgnn.planning.plan import Plan
from ladgnn.sheets import read_sheet
from ladgnn.snapshot.folder import Snapshot


def agreement(plan: Plan, snapshot: Snapshot) -> pd.DataFrame:
    """A row per cell that both have. `gain` is the run's accuracy less the snapshot's."""
    rows = pd.DataFrame(
        row | {"sheet": sheet}
        for sheet in dict.fromkeys(SCORE_SHEETS.values())
        if sheet in plan.cells and snapshot.file(sheet).is_file()
        for row in _shared_cells(plan, sheet, read_sheet(snapshot.file(sheet)))
    )
    if rows.empty:
        raise LadgnnError(
            f"{plan.results}: has no finished cell that {snapshot.folder} has too. If the run "
            "changed a setting, give its config with --configfile."
        )
    covers_zero = ~((rows["low"] > 0) | (rows["high"] < 0))
    rows["outcome"] = np.select(
        [rows.pop("identical"), covers_zero, holm(rows["p"]) >= SIGNIFICANCE],
        ["identical", "agrees", "borderline"],
        "differs",
    )
    return rows


def _shared_cells(plan: Plan, sheet: str, stored: pd.DataFrame) -> Iterator[Row]:
    theirs = dict(iter(stored.groupby(KEY)))
    cells = [c for c in plan.cells[sheet] if tuple(c.key.values()) in theirs and plan.is_trained(c)]
    for key, ours in fold_scores(cells).groupby(KEY, sort=False) if cells else []:
        yield dict(zip(KEY, key, strict=True)) | compare_cell(ours, theirs[key])


def compare_cell(ours: pd.DataFrame, theirs: pd.DataFrame) -> Row:
    """Paired by fold if the graphs and folds are the same, and on the seeds that both have."""
    if seeds := set(ours["seed"]) & set(theirs["seed"]):
        ours, theirs = (scores[scores["seed"].isin(seeds)] for scores in (ours, theirs))
    paired = all(set(ours[name]) == set(theirs[name]) for name in CHECKSUMS)
    mine, other = by_fold(ours, []), by_fold(theirs, [])
    difference = mine["accuracy"] - other["accuracy"]
    if paired:
        estimate = fold_estimate(mine.assign(difference=difference))
    else:
        floor = other["resolution_variance"].mean()
        estimate = unpaired_estimate(mine["accuracy"], other["accuracy"], overlap(other), floor)
    return estimate._asdict() | {
        "accuracy": mine["accuracy"].mean(),
        "stored_accuracy": other["accuracy"].mean(),
        "paired": paired,
        "same_settings": set(ours["recipe"]) == set(theirs["recipe"]),
        "identical": paired and bool((difference.abs() < ROUNDING).all()),
    }
