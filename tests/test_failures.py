"""Kills, full disks, failed runs and wrong settings."""

import os
import random
import resource
import signal
import subprocess
import time
from contextlib import suppress

import pytest
from made_up import random_graphs, train_cell, tu_files
from workflows import BIN, Project, read_tree, run

from ladgnn.errors import LadgnnError
from ladgnn.planning.config import complete_config

KILLS = int(os.environ.get("LADGNN_TEST_KILLS", "4"))


def test_kills_at_random_moments_change_nothing(tmp_path):
    calm, killed = (
        Project(tmp_path / name, training={"epochs": 150}) for name in ("calm", "killed")
    )
    calm.preload = False  # its duration times the kills
    start = time.monotonic()
    calm.run("table1")
    duration, rng = time.monotonic() - start, random.Random(0)

    def check():
        assert killed.predictions() == calm.predictions()
        assert killed.read("tables/table1.md") == calm.read("tables/table1.md")

    kills = 0
    while kills < KILLS:
        command, quiet = killed.command("table1"), subprocess.DEVNULL
        process = subprocess.Popen(command, cwd=killed.folder, stderr=quiet, start_new_session=True)
        with suppress(subprocess.TimeoutExpired):
            assert process.wait(rng.uniform(0, duration / 2)) == 0
            check()  # it got through, so the kills go on in a new folder
            killed = Project(tmp_path / f"killed{kills}-{rng.random()}", training={"epochs": 150})
            continue
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        kills += 1
        killed.run("--unlock")
    before = killed.folds()
    killed.run("table1")
    assert before.items() <= killed.folds().items()  # finished folds are not trained again
    check()


def test_a_full_disk_is_named_and_leaves_nothing_to_trust(tmp_path):
    files = tu_files(random_graphs(30))
    train_cell(tmp_path / "first", files, "gcn", "plain")  # compiles, while there is room
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(LadgnnError, match=r"fold0\.npz: could not be written"):
            train_cell(tmp_path, files, "gcn", "plain")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not [path for path in (tmp_path / "runs").rglob("*") if path.is_file()]


FAILING = """
from ladgnn.methods.base import Method

class Failing(Method):
    def prepare(self, fold, schedule, teacher):
        Failing.folds = getattr(Failing, "folds", 0) + 1
        assert Failing.folds < 3
        return fold
"""


def test_a_failed_run_stops_no_other_and_is_not_reported(tmp_path):
    (tmp_path / "failing.py").write_text(FAILING)
    project = Project(tmp_path, methods=["bad", "lad"], own_methods={"bad": "failing.py:Failing"})
    run(
        [BIN / "ladgnn", "run", "table1", "--cores", "1", "--configfile", "small.yaml"],
        tmp_path,
        False,
    )
    assert sum("/student/" in name for name in project.folds()) == 3
    assert sum("/rival/" in name for name in project.folds()) == 2
    assert not (tmp_path / "results/tables").exists()


def test_on_a_retry_the_failure_passes_to_the_outputs_that_need_the_run(tmp_path):
    (tmp_path / "failing.py").write_text(FAILING)
    project = Project(tmp_path, methods=["bad"], own_methods={"bad": "failing.py:Failing"})
    # Each process gets through two folds, so of five the retry fails too.
    project.configure(folds=5)
    said = project.run("scores", "--retries", "1", succeeds=False)
    assert "Error: TOY gcn rival bad seed0 failed: " in said and "Error in rule evaluate" in said
    assert not (tmp_path / "results/tables/scores.csv").exists()
    (failure,) = tmp_path.glob("results/runs/*/*/rival/*/all.failed")
    failure.with_suffix(".done").touch()  # as a kill would leave it
    before = read_tree(tmp_path)
    project.run("scores", "--dry-run")
    assert read_tree(tmp_path) == before
    project.run("scores")
    assert project.read("tables/scores.csv").count(",bad,") == 5 and not failure.exists()


def test_a_profile_that_does_not_exist_is_an_error(tmp_path):
    said = Project(tmp_path).run("--workflow-profile", "profiles/slrum", succeeds=False)
    assert "profiles/slrum: there is no such folder" in said


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"epochs": 3}, "top level: .*'epochs' was unexpected"),
        ({"training": {"epoch": 3}}, "training: .*'epoch' was unexpected"),
        ({"architecture": {"gcn": {"heads": 2}}}, "architecture.gcn: 'heads' is not one of"),
        ({"grids": {"lamda": [1]}}, "grids: 'lamda' is not one of"),
        ({"grids": {"dropedge": [1.5]}}, "grids.dropedge.0: 1.5 is greater"),
        ({"backbones": ["gnn"]}, "backbones: 'gnn' is not one of gcn, "),
        ({"own_methods": {"lad": "a:b"}}, "the name 'lad' is taken"),
        ({"own_backbones": {"mine": "none.py:Net"}}, "there is no file none.py"),
    ],
)
def test_a_wrong_config_is_refused(config, message):
    with pytest.raises(LadgnnError, match=message):
        complete_config(config)


def test_numbers_that_arrive_as_text_are_numbers():
    config = complete_config({"grids": {"rate": ["1e-2"]}, "datasets": ["2024"]})
    assert (config["grids"]["rate"], config["datasets"]) == ([0.01], ["2024"])


def test_results_directory_with_braces_and_angle_brackets(tmp_path):
    Project(tmp_path, results="{a} <logs>", methods=["plain"]).run("scores")
    assert (tmp_path / "{a} <logs>/tables/scores.csv").read_text().count(",plain,") == 3
