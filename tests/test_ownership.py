"""Commands replace only the files that ladgnn wrote for the same dataset."""

import shutil

import pytest
from made_up import random_graphs, tu_files, write_tu
from test_stored_files import FIXTURES
from workflows import Project, read_tree

from ladgnn import LadgnnError, compare
from ladgnn.ownership import OutputDirectory
from ladgnn.snapshot.drawing import redraw
from ladgnn.snapshot.folder import open_snapshot


def write_file(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    "name",
    [
        "compare.yaml",
        "results/report.html",
        "results/models/gcn-plain.npz",
        "results/tables/scores.csv",
        "results/figures/roc.pdf",
    ],
)
def test_compare_refuses_before_writing(tmp_path, name):
    data = write_tu(tmp_path / "TOY", tu_files(random_graphs(30)))
    write_file(tmp_path / name)
    before = read_tree(tmp_path)
    with pytest.raises(
        LadgnnError, match=f"{name.removeprefix('results/')}: not written by ladgnn"
    ):
        compare(data, tmp_path, folds=3)
    assert read_tree(tmp_path) == before and not (tmp_path / ".snakemake").exists()


def test_compare_with_invalid_data_writes_nothing(tmp_path):
    data = write_tu(tmp_path / "TOY", tu_files(random_graphs(4)))
    with pytest.raises(LadgnnError, match="fewer graphs than the 10 folds"):
        compare(data, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_workflow_refuses_to_replace_a_foreign_file(tmp_path):
    project = Project(tmp_path)
    table = write_file(tmp_path / "results/tables/table1.tex")
    assert "tables/table1.tex: not written by ladgnn" in project.run("table1", succeeds=False)
    assert table.read_text() == "mine" and not project.folds()


def test_redraw_replaces_only_its_own_unchanged_files(tmp_path):
    for name in ("first", "second"):
        (tmp_path / name / "tables").mkdir(parents=True)
        shutil.copy(FIXTURES / "snapshot/tables/table1.csv", tmp_path / name / "tables")
    snapshot, out = open_snapshot(tmp_path / "first"), tmp_path / "out"
    table = write_file(out / "tables/table1.tex")
    with pytest.raises(LadgnnError, match=r"table1.tex: not written by ladgnn"):
        redraw(snapshot, out)
    assert [*read_tree(out).values()] == [b"mine"]
    table.unlink()
    assert redraw(snapshot, out) == redraw(snapshot, out) == ["tables/table1"]
    with pytest.raises(LadgnnError, match="written for other data"):
        redraw(open_snapshot(tmp_path / "second"), out)
    table.write_text("edited")
    with pytest.raises(LadgnnError, match=r"table1.tex: changed since ladgnn wrote it"):
        redraw(snapshot, out)


def test_format1_results_are_recognized_by_their_logs(tmp_path):
    (tmp_path / "data/graphs").mkdir(parents=True)
    write_file(tmp_path / "tables/scores.csv", "fold,data_checksum\n0,abc\n")
    names = ["tables/scores.csv", "models/gcn-plain.npz", "figures/roc.png"]
    for name in [*names[1:], "figures/mine.png", "logs/models.log", "logs/draw/figures/roc.log"]:
        write_file(tmp_path / name)
    write_file(tmp_path / "logs/evaluate/tables/scores.log")
    directory = OutputDirectory(tmp_path)
    directory.check_replaceable(names, ["abc"])
    with pytest.raises(LadgnnError, match="written for other data"):
        directory.check_replaceable(names, ["xyz"])
    with pytest.raises(LadgnnError, match="not written by ladgnn"):
        directory.check_replaceable(["figures/mine.png"], ["abc"])


def test_table_option_on_a_benchmark_is_refused_before_the_download(tmp_path):
    with pytest.raises(LadgnnError, match="MUTAG: --split-column applies only to tables"):
        compare("MUTAG", tmp_path / "out", split_column="part")
    assert not (tmp_path / "out").exists()
