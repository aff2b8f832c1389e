"""Writes results.md from the reference snapshot. The prose is in results.md.jinja."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from ladgnn.catalog import title
from ladgnn.cells import Cell
from ladgnn.evaluation.mtrl import SHUFFLED
from ladgnn.evaluation.mtrl_claims import NOISY
from ladgnn.evaluation.pairing import gains
from ladgnn.planning.outputs import OUTPUTS
from ladgnn.planning.plan import Plan
from ladgnn.planning.resources import usual_seconds
from ladgnn.sheets import read_sheet
from ladgnn.snapshot.folder import open_snapshot
from ladgnn.tables.data import format_copies
from ladgnn.tables.job import as_markdown
from ladgnn.tables.text import interval, percent, place, section, signed

PAGE = Path(__file__).with_name("results.md")
TRAININGS = ["tables/trainings", "audit/trainings"]
EXPERIMENTS = {
    "tables/table1": "Table 1",
    "tables/verdicts": "Variants of LAD",
    "audit/table": "Audit",
    "figures/sensitivity": "Sensitivity",
    "tables/mtrl": "MTRL and its curves",
    "tables/head_to_head": "LAD against MTRL",
    "tables/table2": "Table 2",
    "tables/errica": "Errica's folds",
}


class Results:
    """What the template asks for."""

    def __init__(self) -> None:
        self.snapshot, self.plan = open_snapshot(), Plan({})
        self.scores = self.sheet("tables/scores")
        self.table1 = self.sheet("tables/table1").dropna(subset="accuracy")
        self.verdicts = self.sheet("tables/verdicts").query("baseline == 'plain'")
        self.mean = self.mean_of("lad")
        self.cells = self.verdicts.query("scope == 'cell' and method == 'lad'").dropna(
            subset="gain"
        )
        runs = pd.concat(map(self.sheet, TRAININGS))
        self.runs = runs.drop_duplicates("run")
        self.audit = self.sheet("audit/table")
        self.ladders = self.audit.groupby(["dataset", "backbone"], sort=False)

    def sheet(self, path: str) -> pd.DataFrame:
        return read_sheet(self.snapshot.file(path))

    def mean_of(self, method: str) -> Any:
        return _row(self.verdicts, scope="mean", method=method)

    def cell(self, dataset: str, backbone: str) -> Any:
        return _row(self.cells, dataset=dataset, backbone=backbone)

    def level(self, dataset: str, backbone: str, method: str = "plain") -> Any:
        return _row(self.table1, dataset=dataset, backbone=backbone, method=method)

    def auc_gains(self, datasets: list[str]) -> pd.DataFrame:
        return gains(self.scores[self.scores["dataset"].isin(datasets)], [("lad", "plain")], "auc")

    def sweep(self, setting: str) -> pd.DataFrame:
        rows = self.sheet("figures/sensitivity").query("setting == @setting")
        return rows.set_index(["dataset", "value"])

    def lambda_shares(self) -> dict[float, float]:
        """How often validation chose each value, with every cell weighing the same."""
        lad = self.scores.query("method == 'lad'").groupby(["dataset", "backbone"])
        return lad["value"].value_counts(normalize=True).unstack().fillna(0).mean().to_dict()

    def teacher_accuracy(self, *backbones: str) -> pd.Series:
        """On validation graphs, told their labels. Per dataset."""
        lad = self.scores.query("method == 'lad'")
        scores = lad.query("backbone in @backbones") if backbones else lad
        return scores.groupby("dataset")["teacher_validation_accuracy"].mean()

    def cost_ratio(self) -> float:
        """The teacher and one student over one plain run, as the median over cells."""
        runs = self.sheet("tables/trainings").query("arm == '' and method in ('plain', 'lad')")
        stage = runs["method"].mask(runs["run"].str.startswith("tau"), "teacher")
        seconds = runs.pivot_table("seconds", ["dataset", "backbone"], stage)
        return ((seconds["teacher"] + seconds["lad"]) / seconds["plain"]).median()

    def each_cell(self) -> str:
        def ours(row: Any, method: str) -> str:
            level = self.level(row.dataset, row.backbone, method)
            return f"{percent(level.accuracy)} ({percent(level.printed)})"

        return _table(
            place(row)
            | {
                "Plain": ours(row, "plain"),
                "LAD": ours(row, "lad"),
                "Gain": f"{interval(row)} ({signed(row.printed_gain)})",
                "Verdict": row.verdict,
            }
            for row in self.cells.itertuples()
        )

    def rivals(self, dataset: str) -> pd.DataFrame:
        """Table 2's column, by method."""
        return self.sheet("tables/table2").query("dataset == @dataset").set_index("method")

    def each_rival(self, dataset: str) -> str:
        return _table(
            {
                "Method": title(str(row.Index)),
                "Accuracy": percent(row.accuracy),
                "Printed": percent(row.printed),
                "Gain over plain": interval(row),
                "Seconds per fold": f"{row.seconds:.0f}",
            }
            for row in self.rivals(dataset).sort_values("accuracy", ascending=False).itertuples()
        )

    def head_to_head(self, dataset: str) -> Any:
        """LAD's gain over MTRL."""
        return _row(
            self.sheet("tables/head_to_head"), dataset=dataset, method="lad", baseline="mtrl"
        )

    def ladder(self, *datasets: str) -> pd.DataFrame:
        """The mean of each rung over the audit's cells, and then of the printed figures."""
        audit = self.audit.query("dataset in @datasets") if datasets else self.audit
        means = audit.groupby("rung", sort=False)[["plain", "lad"]].mean()
        means.loc["printed"] = audit[["printed_plain", "printed_lad"]].mean().to_numpy()
        return means.assign(gain=means["lad"] - means["plain"])

    def each_rung(self) -> str:
        return _table(
            {
                "Rung": row.Index,
                "Plain": percent(row.plain),
                "LAD": percent(row.lad),
                "Gain": signed(row.gain),
            }
            for row in self.ladder().itertuples()
        )

    def each_ladder(self) -> str:
        return _table(
            place(part.iloc[0])
            | {row.rung.capitalize(): percent(row.lad) for row in part.itertuples()}
            | {"Printed": percent(part["printed_lad"].iloc[0]), "Explained": _explained(part)}
            for _, part in self.ladders
        )

    def mtrl(self) -> pd.DataFrame:
        """The multi-task rows that were run, each with its single-task accuracy."""
        rows = self.sheet("tables/mtrl").dropna(subset="accuracy")
        single = rows.query("method == 'mtrl-control'")
        return rows.query("method == 'mtrl'").merge(
            single, on=["dataset", "backbone", "arm"], suffixes=("", "_single")
        )

    def mtrl_pairs(self) -> int:
        return (self.mtrl()["arm"] != SHUFFLED).sum()

    def mtrl_cell(self, dataset: str, backbone: str, arm: str) -> Any:
        return _row(self.mtrl(), dataset=dataset, backbone=backbone, arm=arm)

    def mtrl_gain(self) -> Any:
        """The mean over datasets, which is the first row of the first claim."""
        return next(self.sheet("tables/mtrl_claims").query("dataset == 'Mean'").itertuples())

    def each_mtrl_cell(self) -> str:
        return _table(
            place(row)
            | {
                "Inputs": row.arm,
                "Single-task": percent(row.accuracy_single),
                "Multi-task": percent(row.accuracy),
                "Gain": interval(row),
            }
            for row in self.mtrl().itertuples()
        )

    def each_mtrl_claim(self) -> str:
        """The pairs under each verdict."""
        claims = self.sheet("tables/mtrl_claims").query("dataset != 'Mean'")
        claims = claims.assign(pair=claims["dataset"] + " " + claims["backbone"].map(title))
        return _table(
            {"Claim": claim}
            | {
                verdict.capitalize(): ", ".join(part.loc[part["verdict"] == verdict, "pair"])
                for verdict in ("holds", "fails", NOISY)
            }
            for claim, part in claims.groupby("claim", sort=False)
        )

    def format_copies(self) -> str:
        (table,) = format_copies(self.sheet("tables/duplicates"))
        return as_markdown([replace(table, heading="")])

    def estimated_hours(self, stored: bool) -> float:
        return self._hours(cell for path in TRAININGS for cell in self._cells(path, stored))

    def not_run(self) -> str:
        """Estimated minutes per experiment, backbone and dataset."""
        rows: dict[str, dict[str, list[Cell]]] = {}
        for path, name in EXPERIMENTS.items():
            for cell in self._cells(path, stored=False):
                if path != "tables/verdicts" or cell.method.startswith("lad-"):
                    # Table 2 has methods without a backbone.
                    row = name if path == "tables/table2" else f"{name}, {title(cell.backbone)}"
                    rows.setdefault(row, {}).setdefault(cell.dataset, []).append(cell)
        datasets = dict.fromkeys(cell.dataset for cell in self.plan.cells["tables/scores"])
        return _table(
            {"Not run: core-minutes": row}
            | dict.fromkeys(datasets, "")
            | {dataset: f"{60 * self._hours(cells):.0f}" for dataset, cells in parts.items()}
            for row, parts in rows.items()
        )

    def figures(self) -> list[str]:
        return [path for path in self.snapshot.outputs() if OUTPUTS[path].is_figure]

    def _cells(self, path: str, stored: bool) -> list[Cell]:
        held = self.snapshot.recipes(OUTPUTS[path].sheet)
        return [c for c in self.plan.cells[path] if c.runs and (c.recipe in held) == stored]

    def _hours(self, cells: Iterable[Cell]) -> float:
        planned = self.plan.planner.runs
        folders = {folder for cell in cells for folder in cell.runs}
        folders |= {parent for folder in folders for parent in planned[folder].parents}
        return sum(planned[f].splits.folds * usual_seconds(planned[f]) for f in folders) / 3600


def _explained(ladder: pd.DataFrame) -> str:
    """How much of the way from its first rung to the printed figure LAD has climbed."""
    first, last = ladder.iloc[0], ladder.iloc[-1]
    if first["printed_lad"] <= first["lad"]:
        return "ours is higher"
    share = (last["lad"] - first["lad"]) / (first["printed_lad"] - first["lad"])
    return "all" if share >= 1 else f"{share:.0%}"


def _row(rows: pd.DataFrame, **values: str) -> Any:
    (row,) = rows[(rows[list(values)] == pd.Series(values)).all(axis=1)].itertuples()
    return row


def _table(rows: Iterable[dict[str, Any]]) -> str:
    return as_markdown(section("", rows))


def render() -> str:
    jinja = jinja2.Environment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    jinja.filters |= {"interval": interval, "percent": percent, "signed": signed}
    template = PAGE.with_suffix(".md.jinja").read_text(encoding="utf-8")
    return jinja.from_string(template).render(r=Results())


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
