"""Saving, redrawing, checking against and pairing with a snapshot of a made-up run."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from workflows import BIN, Project, run

from ladgnn.snapshot.agreement import compare_cell

pytestmark = pytest.mark.xdist_group("snapshot")


def ladgnn(project, *arguments, succeeds=True):
    config = [] if arguments[0] == "redraw" else ["--configfile", "small.yaml"]
    return run([BIN / "ladgnn", *arguments, *config], project.folder, succeeds)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("saved"))
    project.run("table1", "roc", "scores")
    ladgnn(project, "snapshot", "--to", "kept")
    return project


@pytest.fixture
def project(saved, tmp_path):
    """Has the snapshot, but no run."""
    shutil.copytree(saved.folder / "kept", tmp_path / "kept")
    return Project(tmp_path)


def edit_scores(project, **columns):
    path = project.folder / "kept/tables/scores.csv"
    pd.read_csv(path, dtype={"recipe": str}).assign(**columns).to_csv(path, index=False)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/*.*")}


def test_the_snapshot_alone_redraws_what_the_workflow_drew(saved, project):
    shutil.rmtree(project.folder / "TOY")
    ladgnn(project, "redraw", "--snapshot", "kept")
    redrawn = contents(project.folder / "results/redrawn")
    drawn = {name.as_posix(): content for name, content in redrawn.items()}
    for name in ("tables/table1.md", "tables/table1.tex", "figures/roc.png", "figures/roc.pdf"):
        assert drawn[name] == (saved.folder / "results" / name).read_bytes()


def test_a_new_method_is_paired_with_stored_scores_and_then_joins_them(saved, project):
    project.configure(methods=["lad", "no-edges"], backbones=["gcn", "sage"], snapshot="kept")
    project.run("table1", "--config", "backbones=[gcn]")
    assert {name.split("/")[1] for name in project.folds()} == {"none"}
    table = pd.read_csv(project.folder / "results/tables/table1.csv").set_index("method")
    before = pd.read_csv(saved.folder / "results/tables/table1.csv").set_index("method")
    assert table["from_snapshot"].to_dict() == {"plain": True, "lad": True, "no-edges": False}
    assert table["gain"]["lad"] == pytest.approx(before["gain"]["lad"], abs=1e-5)
    gain = table["accuracy"]["no-edges"] - before["accuracy"]["plain"]
    assert table["gain"]["no-edges"] == pytest.approx(gain, abs=1e-5)
    assert project.read("tables/table1.md").count(" †") == 2

    ladgnn(project, "snapshot", "--to", "kept")
    scores = pd.read_csv(project.folder / "kept/tables/scores.csv")
    assert scores.query("backbone == 'gcn'").groupby("method").size().tolist() == [3, 3, 3]
    text = (project.folder / "kept/tables/table1.md").read_text()
    assert text.count("| not run") == 2 and "2 of 5 cells were not run" in text


def test_panels_trained_in_different_folders_join_in_one_figure(project):
    before = pd.read_csv(project.folder / "kept/figures/roc.csv")
    project.configure(backbones=["gat", "gcn", "sage"])
    project.run("roc", "--config", "backbones=[gat]")
    ladgnn(project, "snapshot", "--to", "kept")
    after = pd.read_csv(project.folder / "kept/figures/roc.csv")
    assert after["backbone"].unique().tolist() == ["gcn", "gat"]
    assert set(after["notice"]) == {"1 of 3 panels were not run"}
    pd.testing.assert_frame_equal(after.query("backbone == 'gcn'")[before.columns], before)


def test_scores_on_other_folds_are_not_paired(project):
    edit_scores(project, split_checksum="other")
    project.configure(snapshot="kept")
    assert "cannot be paired with yours" in project.run("table1", succeeds=False)


def test_a_changed_setting_matches_no_stored_cell(project):
    project.configure(snapshot="kept", teacher={"tau": 0.5})
    planned = project.run("table1", "--dry-run")
    assert "rule student:" in planned and "rule teacher:" in planned


def test_saving_loses_nothing(saved, project):
    before = contents(project.folder / "kept")
    project.configure(methods=["plain"])
    assert "would be lost" in ladgnn(project, "snapshot", "--to", "kept", succeeds=False)
    assert contents(project.folder / "kept") == before
    (saved.folder / "paper/figures").mkdir(parents=True)
    (saved.folder / "paper/figures/roc.png").write_text("mine")
    assert "is not part of a snapshot" in ladgnn(saved, "snapshot", "--to", "paper", succeeds=False)
    assert [*contents(saved.folder / "paper").values()] == [b"mine"]
    for command in (["snapshot", "--to"], ["redraw", "--snapshot", "kept", "--out"]):
        assert "results folder of a run" in ladgnn(saved, *command, "results", succeeds=False)


def test_check_tells_the_same_scores_from_others(saved, project):
    command = ["check", saved.folder / "results", "--snapshot", "kept"]
    assert "(identical: 2)" in ladgnn(project, *command)
    edit_scores(project, accuracy=lambda rows: rows["accuracy"] - 0.4 * (rows["method"] == "lad"))
    said = ladgnn(project, *command, succeeds=False)
    assert "identical: 1" in said and "differs: 1" in said and "+40.0" in said
    assert "no finished cell" in ladgnn(project, "check", "--snapshot", "kept", succeeds=False)


@pytest.mark.parametrize("split", ["same", "other"])
def test_the_difference_is_paired_only_on_the_same_folds(split):
    first, second = np.random.default_rng(0).uniform(0.6, 0.9, (2, 10))
    shared = {"fold": range(10), "seed": 0, "train_graphs": 80, "test_graphs": 10, "recipe": "r"}
    ours = pd.DataFrame(
        shared | {"accuracy": first, "data_checksum": "d", "split_checksum": "same"}
    )
    row = compare_cell(ours, ours.assign(accuracy=second, split_checksum=split))
    t = (stats.ttest_rel if split == "same" else stats.ttest_ind)(first, second).statistic
    corrected = t / np.sqrt(1 + 10 / 8)
    assert row["p"] == pytest.approx(2 * stats.t.sf(abs(corrected), 9))
    assert row["paired"] == (split == "same") and not row["identical"]
