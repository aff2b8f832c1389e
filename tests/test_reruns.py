"""What a change retrains, through Snakemake itself."""

import os
import shutil
from collections import Counter
from contextlib import contextmanager

import pytest
from workflows import Project

pytestmark = pytest.mark.xdist_group("reruns")
EVERYTHING = {"TOY/gcn/plain": 3, "TOY/gcn/teacher": 3, "TOY/gcn/student": 3}
LONG_AGO = (10**9, 10**9)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"))
    project.use_own_checkout()
    project.run("scores", "roc")
    return project


@pytest.fixture
def project(finished, tmp_path):
    project = Project(tmp_path)
    skipped = shutil.ignore_patterns("checkout")
    shutil.copytree(finished.folder, tmp_path, symlinks=True, ignore=skipped, dirs_exist_ok=True)
    project.snakefile = finished.snakefile
    return project


def trained(project, *arguments):
    """How many folds a run writes, by dataset, backbone and stage."""
    before = project.folds()
    project.run(*arguments or ["scores"])
    written = [name for name, time in project.folds().items() if before.get(name) != time]
    return dict(Counter(name.rsplit("/", 2)[0] for name in written))


@contextmanager
def edited(project, name, old, new):
    """With an old time stamp, so that only the content can tell."""
    path = project.snakefile.parents[1] / "src/ladgnn" / name
    text, status = path.read_text(), path.stat()
    assert old in text
    path.write_text(text.replace(old, new))
    os.utime(path, LONG_AGO)
    try:
        yield
    finally:
        path.write_text(text)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_changed_data_with_an_older_time_stamp_retrains_all(project):
    before, labels = project.read("tables/scores.csv"), project.folder / "TOY/TOY_graph_labels.txt"
    labels.write_text("0\n0\n1\n" * 10)
    os.utime(labels, LONG_AGO)
    assert trained(project) == EVERYTHING
    assert project.read("tables/scores.csv") != before


def test_a_changed_split_file_with_an_older_time_stamp_retrains(project):
    (stored,) = project.folder.glob("results/data/splits/TOY/*.json")
    own = shutil.copyfile(stored, project.folder / "own.json")
    project.configure(methods=["plain"], split_files={"TOY": "own.json"})
    project.run("scores")
    own.write_text(
        own.read_text()
        .replace("train", "_")
        .replace("validation", "train")
        .replace('_"', 'validation"')
    )
    os.utime(own, LONG_AGO)
    assert trained(project) == {"TOY/gcn/plain": 3}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"teacher": {"tau": 0.5}}, {"TOY/gcn/teacher": 3, "TOY/gcn/student": 3}),
        ({"grids": {"lambda": [0.1, 1]}}, {"TOY/gcn/student": 3}),
        ({"methods": ["plain", "lad", "mtrl"]}, {"TOY/gcn/mtrl": 3}),
        ({"seeds": 2, "methods": ["plain"]}, {"TOY/gcn/plain": 3}),
        ({"backbones": ["gcn", "sage"], "methods": ["plain"]}, {"TOY/sage/plain": 3}),
        (
            {"datasets": ["TOY", "TWO"], "sources": {"TWO": "TOY"}, "methods": ["plain"]},
            {"TWO/gcn/plain": 3},
        ),
    ],
    ids=["setting", "lambda", "method", "seed", "backbone", "dataset"],
)
def test_a_change_of_config_trains_only_what_is_new(project, change, expected):
    before = project.read("tables/scores.csv")
    project.configure(**change)
    assert trained(project) == expected
    assert "grids" in change or project.read("tables/scores.csv") != before


def test_edited_training_code_retrains_only_its_users(project):
    with edited(project, "methods/mtrl.py", "0.15", "0.25"):
        assert trained(project) == {}
    with edited(project, "methods/lad.py", ": self.setting}", ": 2 * self.setting}"):
        assert trained(project) == {"TOY/gcn/teacher": 3, "TOY/gcn/student": 3}


def test_an_edited_figure_is_redrawn_without_training_or_torch(project, tmp_path, monkeypatch):
    picture = project.folder / "results/figures/roc.png"
    before = picture.read_bytes()
    (tmp_path / "poison/torch").mkdir(parents=True)
    (tmp_path / "poison/torch/__init__.py").write_text("raise SystemExit('torch was imported')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "poison"))
    project.preload = False
    picture.with_suffix(".csv").unlink()
    with edited(project, "figures/roc.py", "True positive rate", "Recall"):
        assert trained(project, "roc") == {}
    assert picture.read_bytes() != before


def test_touched_files_and_a_fresh_checkout_train_nothing(project, finished):
    with (project.folder / "TOY/TOY_notes.txt").open("wb") as large:
        large.truncate(2**21)
    moved = shutil.copytree(
        finished.folder / "checkout", project.folder / "again", copy_function=shutil.copy
    )
    project.snakefile = moved / "workflow/Snakefile"
    for path in [*project.folder.glob("TOY/*"), *project.folder.glob("results/data/graphs/*/*/*")]:
        path.touch()
    assert trained(project, "scores", "roc") == {}


def test_the_device_is_no_part_of_a_run(project):
    """So a CPU redraws what a GPU trained. Here the devices are swapped, for want of a GPU."""
    project.configure(device="cuda")
    (project.folder / "results/tables/scores.csv").unlink()
    assert "Nothing needs training" in project.run("scores")


def test_a_corrupt_teacher_is_named_and_then_retrained(project):
    expected = project.predictions()
    (teacher,) = project.folder.glob("results/runs/TOY/gcn/teacher/*/fold1.npz")
    teacher.write_bytes(teacher.read_bytes()[:999])
    shutil.rmtree(project.folder / "results/runs/TOY/gcn/student")
    (project.folder / "results/tables/scores.csv").unlink()
    assert "fold1.npz: is damaged" in project.run("scores", succeeds=False)
    assert trained(project) == {"TOY/gcn/teacher": 1, "TOY/gcn/student": 2}
    assert project.predictions() == expected


def test_two_cores_give_the_same_result_as_one(finished, tmp_path):
    project = Project(tmp_path)
    assert "9 trainings to do" in project.run("scores", "--cores", "2")
    assert project.predictions() == finished.predictions()
    assert project.scores().equals(finished.scores())
