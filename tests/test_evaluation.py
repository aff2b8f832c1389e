"""Scores, statistics and verdicts, against scikit-learn, SciPy and sums worked by hand."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from made_up import random_graphs, train_cell, tu_files
from scipy import stats
from sklearn import metrics

from ladgnn.cells import Cell
from ladgnn.errors import LadgnnError
from ladgnn.evaluation import pairing
from ladgnn.evaluation.folds import tested_folds as folds_of
from ladgnn.evaluation.printed import printed
from ladgnn.evaluation.roc import mean_curves
from ladgnn.evaluation.scores import auc, fold_scores
from ladgnn.evaluation.statistics import estimate, holm
from ladgnn.evaluation.verdicts import verdict, verdicts
from ladgnn.planning.config import complete_config
from ladgnn.runs import FoldResult
from ladgnn.sheets import read_sheet, write_sheet
from ladgnn.tables.job import save_table
from ladgnn.tables.text import interval


@pytest.mark.parametrize("classes", [2, 4])
def test_auc_equals_scikit_learns_even_with_ties(classes):
    rng = np.random.default_rng(0)
    labels, counts = rng.integers(classes, size=80), rng.integers(1, 4, (80, classes))
    p = counts / counts.sum(axis=1, keepdims=True)
    expected = metrics.roc_auc_score(labels, p[:, 1] if classes == 2 else p, multi_class="ovr")
    assert auc(labels, p) == pytest.approx(expected)


def test_intervals():
    values = [0.03, -0.01, 0.02, 0.05, 0.01]
    plain = stats.ttest_1samp(values, 0)
    assert estimate(values) == pytest.approx((0.02, *plain.confidence_interval(), plain.pvalue))
    # s^2 = 0.0005, so the error is sqrt(0.0005 (1/5 + 1/4)) = 0.015, and t(4) is 2.776.
    assert estimate(values, overlap=0.25).high == pytest.approx(0.02 + 2.7764 * 0.015, abs=1e-5)
    assert estimate([0, 0, 0]).p == 1 and np.isnan(estimate([0.1]).low)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def scores_with(gains):
    """Two seeds, whose noise cancels, for each (dataset, backbone) and its gain in each fold."""
    rows = [
        {"dataset": dataset, "backbone": backbone, "arm": "", "method": method, "fold": fold}
        | {
            "accuracy": 0.7 + (method == "lad") * (gain + noise),
            "test_graphs": 100,
            "train_graphs": 400,
        }
        for (dataset, backbone), values in gains.items()
        for fold, gain in enumerate(values)
        for noise in (-0.1, 0.1)
        for method in ("plain", "lad")
    ]
    return pd.DataFrame(rows)


def test_seeds_are_averaged_within_folds_and_a_missing_fold_is_an_error():
    values = [0.03, -0.01, 0.02, 0.05, 0.01]
    scores = scores_with({("A", "gcn"): values})
    (row,) = pairing.gains(scores, [("lad", "plain")]).itertuples()
    assert (row.gain, row.low, row.high, row.p) == pytest.approx(estimate(values, 0.25))
    with pytest.raises(LadgnnError, match="do not both have this fold"):
        pairing.gains(scores.query("fold < 4 or method == 'plain'"), [("lad", "plain")])


def test_the_mean_gain_takes_datasets_as_units():
    gains = {("A", "gcn"): 0.01, ("A", "gin"): 0.03, ("B", "gcn"): 0.05}
    gains |= {("PTC_MR", "gcn"): 0.0, ("PTC_FM", "gcn"): -0.02}
    folds = pairing.differences(scores_with({k: [g] * 3 for k, g in gains.items()}), "lad", "plain")
    assert pairing.mean_gain(folds) == pytest.approx(estimate([0.02, 0.05, -0.01]))


@pytest.mark.parametrize(
    ("low", "high", "outcome", "p_holm_printed", "expected"),
    [
        (-1, 6, "no clear difference", 1, "too noisy to test"),
        (-1, 4, "no clear difference", 0.01, "printed gain ruled out"),
        (-1, 4, "no clear difference", 0.1, "too noisy to test"),
        (1, 6, "no clear difference", 1, "gain not certain"),
        (1, 6, "gain", 1, "holds"),
        (6, 9, "gain", 0.01, "holds"),
        (1, 4, "gain", 0.01, "smaller gain"),
        (-5, -1, "loss", 0.01, "loss"),
    ],
)
def test_verdicts_on_a_printed_gain_of_five(low, high, outcome, p_holm_printed, expected):
    row = SimpleNamespace(gain=(low + high) / 2, low=low, outcome=outcome, printed_gain=5)
    row.p_holm_printed = p_holm_printed
    assert verdict(row) == expected


def test_ruling_out_a_printed_gain_needs_holms_correction(monkeypatch):
    noise = np.array([-1, 1] * 5)
    gains = {("MUTAG", "gcn"): 0.02 * noise, ("MUTAG", "gat"): 0.047 * noise}
    gains[("MUTAG", "sage")] = 0.2 * noise
    monkeypatch.setattr(
        "ladgnn.evaluation.verdicts.fold_scores",
        lambda cells: scores_with(gains).assign(
            auc=0, balanced_accuracy=0, majority_rate=0, best_test_epoch_accuracy=0
        ),
    )
    rows = verdicts([Cell(*key, "lad") for key in gains]).query("scope == 'cell'")
    statistic = stats.ttest_1samp(gains["MUTAG", "gat"], 0.068).statistic / np.sqrt(1 + 10 / 4)
    assert rows["p_holm_printed"].iloc[1] == pytest.approx(2 * 2 * stats.t.cdf(statistic, 9))
    assert (rows["high"] < rows["printed_gain"]).tolist() == [True, True, False]
    assert rows["verdict"].tolist() == ["printed gain ruled out", *["too noisy to test"] * 2]


@pytest.mark.parametrize("gains", [[0.01] * 3, [0.01, 0.01, 0.0101]])
def test_equal_differences_have_the_variance_of_the_score_resolution(gains):
    (row,) = pairing.gains(scores_with({("A", "gcn"): gains}), [("lad", "plain")]).itertuples()
    error = np.sqrt(1 / (6 * 100**2 * 2) * (1 / 3 + 1 / 4))  # 100 test graphs and 2 seeds
    assert row.p == pytest.approx(2 * stats.t.sf(np.mean(gains) / error, 2))
    assert estimate([0.01] * 3).p == stats.binomtest(3, 3).pvalue


def test_small_bound_keeps_its_sign():
    row = SimpleNamespace(gain=0.0, low=-0.0002, high=0.031)
    assert interval(row) == "+0.0 [-0.02, +3.1]"


def test_the_printed_figures_give_the_papers_headlines():
    table = complete_config({})["experiments"]["table1"]
    cells = pd.MultiIndex.from_product(
        [table["datasets"], table["backbones"]], names=["dataset", "backbone"]
    )
    rows = cells.to_frame().drop(index="PTC_FM", level=0)
    gains = 100 * (printed(rows, "lad") - printed(rows, "plain"))
    assert gains.count() == 68 and 3.3 <= gains.mean() < 3.4
    assert (gains["NCI1", "sage"], gains["IMDB-BINARY", "sage"]) == pytest.approx((16.8, 16.6))


@pytest.fixture
def cell(tmp_path):
    graphs = random_graphs(61, sizes=(1, 4))
    return train_cell(tmp_path, tu_files(graphs), "gcn", "plain", range(3))


def test_fold_scores_are_those_of_the_setting_chosen_on_validation(cell):
    scores = fold_scores([cell])
    for row, fold in zip(scores.itertuples(), folds_of([cell]), strict=True):
        losses = [FoldResult(run, row.fold).record["validation_loss"] for run in cell.runs]
        assert row.validation_loss == min(losses) < max(losses)
        predicted = fold.result["probabilities"].argmax(axis=1)
        assert row.accuracy == metrics.accuracy_score(fold.labels, predicted)
        assert row.balanced_accuracy == pytest.approx(
            metrics.balanced_accuracy_score(fold.labels, predicted)
        )
        assert row.best_test_epoch_accuracy >= row.accuracy
    curve = mean_curves([cell])
    area = np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"])
    assert area == pytest.approx(scores["auc"].mean(), abs=0.01)


@pytest.mark.parametrize("fault", ["missing", "damaged"])
def test_a_bad_fold_is_never_averaged_over_or_deleted(cell, fault):
    path, marker = FoldResult(cell.runs[1], 2).path, Path(cell.runs[1], "all.done")
    marker.touch()
    path.unlink() if fault == "missing" else path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(LadgnnError, match=f"fold2.npz: is {fault}"):
        fold_scores([cell])
    assert path.exists() == (fault == "damaged") and marker.exists()


def test_users_text_stays_text(tmp_path):
    names = ["=1+1", "@cmd", "-1", "+x", "'=a", "NA", "007", r"<script>a|b\input{x}$&"]
    frame = pd.DataFrame({"dataset": "D", "kind": "skipped", "item": "line 2", "finding": names})
    write_sheet(frame, path := tmp_path / "data.csv")
    cells = [line.rpartition(",")[2] for line in path.read_text().splitlines()]
    assert cells[1:6] == ["'=1+1", "'@cmd", "-1", "'+x", "''=a"]
    assert read_sheet(path)["finding"].tolist() == names
    save_table("tables.data:lay_out", path, "caption")
    html, latex, markdown = (path.with_suffix(s).read_text() for s in (".html", ".tex", ".md"))
    assert "<script>" not in html and "&lt;script&gt;" in html
    assert r"\input" not in latex and r"\textbackslash{}input\{x\}\$\&" in latex
    assert r"\<script>a\|b\\input" in markdown
