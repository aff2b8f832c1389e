"""`ladgnn compare` and `ladgnn predict`, as a user runs them."""

import io
import json
import os
import random
import re
import shutil
import signal
import subprocess
import time

import numpy as np
import pandas as pd
import pytest
from made_up import random_graphs, train_cell, tu_files, write_tu
from workflows import BIN, read_tree, run

from ladgnn import compare
from ladgnn.ensemble import Ensemble
from ladgnn.errors import LadgnnError
from ladgnn.evaluation.choice import comparison
from ladgnn.model_file import read_model
from ladgnn.sheets import read_sheet, write_sheet
from ladgnn.tables.choice import lay_out, verdict

pytestmark = pytest.mark.xdist_group("compare")
AMINE, OTHER = "=amine", "<b>$x_$"
DATA, OUT = "my {data}; <logs> $(x).csv", "an {out} <x>"
OPTIONS = ["--out", OUT, "--configfile", "grids.yaml", "--folds", "3", "--seeds", "1"]


def ladgnn(folder, *arguments, succeeds=True):
    return run([BIN / "ladgnn", *arguments], folder, succeeds)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One molecule in four is an amine. Row 5 does not parse, and short chains repeat."""
    folder, rng = tmp_path_factory.mktemp("compare"), random.Random(0)
    chains = ["C".join(rng.choices(["C", "CO", "C(C)"], k=rng.randint(1, 4))) for _ in range(80)]
    rows = [
        (f"m{i}", c + "CN" * (i % 4 == 0), OTHER if i % 4 else AMINE) for i, c in enumerate(chains)
    ]
    rows[5] = ("m5", "C(C", OTHER)
    pd.DataFrame(rows, columns=["Name", "SMILES", "kind"]).to_csv(folder / DATA, index=False)
    options = "--backbones gcn --methods lad,wl-oa --epochs 25 --cores 2"
    for name in ("results/models/mine.npz", "results/figures/mine.pdf", "config/config.yaml"):
        (folder / OUT / name).parent.mkdir(parents=True)
        (folder / OUT / name).write_text("mine: 1")
    (folder / "grids.yaml").write_text("grids: {rate: [0.01], lambda: [0.1], wl-oa: [1]}")
    said = ladgnn(folder, "compare", DATA, *OPTIONS, *options.split())
    (folder / "said.txt").write_text(said)
    return folder


def test_it_prints_a_verdict_on_auc_and_writes_every_file(folder):
    said, results = (folder / "said.txt").read_text(), folder / OUT / "results"
    for text in ["Verdict: ", "are imbalanced", "Gain in AUC", "Recommended model: ", "steps"]:
        assert text in said
    assert {path.stem for path in results.glob("figures/*.png")} == {
        "confusion",
        "gains",
        "roc",
        "tsne",
    }
    assert {path.stem for path in results.glob("models/*.npz")} == {
        "mine",
        "gcn-plain",
        "gcn-lad",
        "wl-oa",
    }
    assert (results / "models" / re.search(r"Recommended model: (\S+),", said)[1]).is_file()
    assert "Confusion" in (results / "report.html").read_text()
    data = (results / "tables/data.html").read_text()
    assert "line 7" in data and "duplicates" in data and "<b>" not in data
    for text in (said, data):
        assert re.search(r"label column\s+(</td><td>)?kind", text)
        assert all(part in text for part in ("copies and salt forms", "validation: ", "bond types"))


def test_predictions_line_up_with_the_input_and_duplicates_share_a_fold(folder):
    given = pd.read_csv(folder / DATA)
    rows = pd.read_csv(folder / OUT / "results/tables/predictions.csv").query("method == 'plain'")
    assert sorted(rows["graph"]) == [g for g in range(80) if g != 5]
    inputs = given.iloc[rows["graph"]]
    assert rows["id"].tolist() == inputs["Name"].tolist()
    assert rows["label"].str.lstrip("'").tolist() == inputs["kind"].tolist()
    assert ((rows[f"p_{AMINE}"] > 0.5) == (rows["predicted"] == f"'{AMINE}")).all()
    folds = rows.groupby(inputs["SMILES"].to_numpy())["fold"]
    assert folds.size().max() > 1 and folds.nunique().max() == 1


def test_the_best_score_is_chosen_within_each_fold(folder):
    scores, table = (
        pd.read_csv(folder / OUT / f"results/tables/{n}.csv") for n in ("scores", "comparison")
    )
    chosen = scores.sort_values("validation_loss").drop_duplicates("fold")
    assert table["accuracy"].iloc[-1] == pytest.approx(chosen["accuracy"].mean(), abs=1e-5)


@pytest.mark.parametrize("model", ["gcn-lad", "wl-oa"])
def test_predict_keeps_every_row_and_answers_alike_alone_or_in_bulk(folder, model):
    def predict(lines):
        (folder / "new.csv").write_text("id,smiles\n" + "\n".join(lines))
        said = ladgnn(folder, "predict", f"{OUT}/results/models/{model}.npz", "new.csv")
        return pd.read_csv(io.StringIO(said), dtype={"id": str, "note": str}).fillna(
            {"note": "", "predicted": ""}
        )

    bulk = predict(["007,CCCCN", "bad,C(", "none,", "new,CC[Se]C", *["x,CCOCC"] * 10_000])
    assert bulk["id"][:5].tolist() == ["007", "bad", "none", "new", "x"] and len(bulk) == 10_004
    assert bulk["predicted"][[0, 1, 2, 4]].tolist() == [f"'{AMINE}", "", "", OTHER]
    notes = ["does not parse", "has no SMILES", "1 node(s) with a label never seen"]
    assert all(text in note for text, note in zip(notes, bulk["note"][1:], strict=False))
    np.testing.assert_allclose(
        predict(["007,CCCCN"])[f"p_{AMINE}"], bulk[f"p_{AMINE}"][0], atol=1e-5
    )


def test_what_does_not_fit_is_refused(folder):
    write_tu(folder / "TOY", tu_files(random_graphs(4)))
    model = f"{OUT}/results/models/gcn-lad.npz"
    assert "the model takes molecules" in ladgnn(folder, "predict", model, "TOY", succeeds=False)
    assert "is not a ladgnn model" in ladgnn(folder, "predict", DATA, DATA, succeeds=False)
    said = ladgnn(folder, "compare", "TOY", "--out", "small", succeeds=False)
    assert said.splitlines()[-1].startswith(
        "Error: TOY: these classes have fewer graphs than the 10 folds: 0 (2), 1 (2)"
    )
    assert json.loads(ladgnn(folder, "inspect", DATA, "--json"))["skipped"] == 1


def test_a_model_that_predicts_one_class_is_flagged(tmp_path):
    """Equal graphs leave it no choice."""
    files = tu_files(random_graphs(12, sizes=(1, 2))) | {"node_labels": "0\n" * 12}
    sources = {"TOY": {"group_duplicates": False}}
    numbers = comparison([train_cell(tmp_path, files, "gcn", "plain", range(3), sources=sources)])
    write_sheet(numbers, tmp_path / "comparison.csv")
    rows = lay_out(read_sheet(tmp_path / "comparison.csv"))[0].rows
    assert rows["Warning"].tolist() == ["predicts one class only in every fold"]


def test_a_model_file_cannot_choose_the_code_that_runs(folder):
    stored = read_model(folder / OUT / "results/models/gcn-lad.npz")
    for definition in ("builtins:print", f"{folder}/other.py:Net"):
        stored.records[0]["run"]["backbone"] = definition
        with pytest.raises(LadgnnError, match="--code"):
            Ensemble(stored)


def test_the_sentence_names_clear_differences_only():
    rows = pd.DataFrame(
        [
            ("gin", "lad", 0.03, 0.01, 0.05, "gain"),
            ("gin", "kd", 0.0, -0.02, 0.02, "no clear difference"),
        ],
        columns=["backbone", "method", "gain", "low", "high", "outcome"],
    )
    assert (
        verdict(rows, "AUC")
        == "LAD is 3.0 points of AUC above plain GIN; no other difference is clear."
    )
    assert verdict(rows[1:], "AUC").endswith("anything from -2.0 to +2.0 points.")


@pytest.fixture
def project_directory(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "copy")


def test_second_compare_adds_models_and_lists_the_kernel_once(project_directory):
    results = project_directory / OUT / "results"
    before = read_tree(results / "models")
    options = ["--backbones", "sage,gcn", "--methods", "wl-oa", "--epochs", "25"]
    output = ladgnn(project_directory, "compare", DATA, *OPTIONS, *options)
    after = read_tree(results / "models")
    assert {path.stem for path in after.keys() - before.keys()} == {"sage-plain"}
    assert all(after[path] == before[path] for path in before if path.stem in ("mine", "gcn-lad"))
    assert (results / "figures/mine.pdf").read_text() == "mine: 1"
    assert len(re.findall(r"\| none +\| WL-OA", output)) == output.count("| WL-OA") == 1
    assert "- sage" in (project_directory / OUT / "compare.yaml").read_text()


def test_other_data_a_lock_and_a_dry_run_change_nothing(project_directory):
    (project_directory / "other.csv").write_text(
        (project_directory / DATA).read_text().replace("m1,", "m1,O")
    )
    before = read_tree(project_directory)
    with pytest.raises(LadgnnError, match=r"models/gcn-.*written for other data|scores.csv.*other"):
        compare(
            project_directory / "other.csv", project_directory / OUT, backbones=["sage"], folds=3
        )
    ladgnn(project_directory, "compare", DATA, *OPTIONS, "--backbones", "sage", "-np")
    assert read_tree(project_directory) == before
    (project_directory / OUT / ".snakemake/locks").mkdir(exist_ok=True)
    (project_directory / OUT / ".snakemake/locks/0.output.lock").touch()
    with pytest.raises(LadgnnError, match=r"is locked by another run.*--unlock"):
        compare(project_directory / DATA, project_directory / OUT, folds=4)
    assert read_tree(project_directory) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "a.csv", "--out", "o", "--epoch", "3"], "--epoch. Did you mean --epochs?"),
        (["inspect", "a.csv", "--label", "y"], "unrecognized argument --label. Did you mean"),
        (["compare", "a.csv", "b.csv", "--out", "o"], "unexpected argument b.csv"),
    ],
)
def test_unknown_argument_gives_one_line(tmp_path, arguments, message):
    (line,) = ladgnn(tmp_path, *arguments, succeeds=False).splitlines()
    assert message in line and not list(tmp_path.iterdir())


def test_unwritable_cache_gives_one_line(tmp_path):
    (tmp_path / "file").touch()
    output = run([BIN / "ladgnn", "run"], tmp_path, False, XDG_CACHE_HOME=f"{tmp_path}/file/cache")
    assert len(output.splitlines()) == 1 and "Set XDG_CACHE_HOME" in output


FAILING_BACKBONE = """import torch
class Net(torch.nn.Module):
    def __init__(self, in_channels):
        raise ValueError("no such width")
"""


def test_exception_in_a_custom_class_gives_a_few_lines(project_directory):
    (project_directory / "net.py").write_text(FAILING_BACKBONE)
    (project_directory / "grids.yaml").write_text("own_backbones: {net: 'net.py:Net'}")
    options = ["--backbones", "net", "--methods", "plain"]
    output = ladgnn(project_directory, "compare", DATA, *OPTIONS, *options, succeeds=False)
    errors = output[output.index("Error: ") :].splitlines()
    assert errors[0].endswith("net.py, line 4, in __init__: ValueError: no such width")
    assert len(errors) <= 3 and "resume" not in output


def test_interrupt_gives_one_line_and_releases_the_lock(project_directory):
    (project_directory / "grids.yaml").write_text("training: {epochs: 1000000, patience: null}")
    command = [BIN / "ladgnn", "compare", DATA, *OPTIONS, "--backbones", "gat", "--cores", "1"]
    process = subprocess.Popen(
        command,
        cwd=project_directory,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not any(
        (project_directory / OUT).glob("results/logs/*/*/gat/*.log")
    ):
        time.sleep(0.1)
    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate()[1]
    assert process.returncode == 130 and "Traceback" not in output
    assert output.endswith("Interrupted. Finished folds are kept, and the same command resumes.\n")
    assert not any((project_directory / OUT).glob(".snakemake/locks/*"))
