"""Format 1 files, which fixtures/format1/generate.py wrote, and damaged model files."""

from pathlib import Path

import numpy as np
import pytest

from ladgnn import GraphClassifier
from ladgnn.data import formats
from ladgnn.data.graphs import compute_dataset_checksum, stored_checksum
from ladgnn.data.reading import Request
from ladgnn.ensemble import Ensemble
from ladgnn.errors import LadgnnError
from ladgnn.model_file import read_model
from ladgnn.planning.config import read_config
from ladgnn.planning.plan import Plan
from ladgnn.runs import FoldResult
from ladgnn.snapshot.drawing import redraw
from ladgnn.snapshot.folder import open_snapshot
from ladgnn.training.saved import load_model

FIXTURES = Path(__file__).with_name("fixtures") / "format1"
MODEL_NAMES = sorted(path.stem for path in FIXTURES.glob("models/*.npz"))


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_format1_model_predicts_as_it_did(name):
    dataset, notes = formats.read(Request(str(FIXTURES / "TOY")))
    model = Ensemble(read_model(FIXTURES / f"models/{name}.npz"))
    expected = np.load(FIXTURES / "probabilities.npz")[name]
    np.testing.assert_allclose(model.probabilities(dataset.graphs, notes, ""), expected, atol=1e-5)


def test_format1_model_has_its_parameters():
    model = GraphClassifier.load(FIXTURES / "models/gin-kd.npz")
    assert (model.backbone, model.method, model.epochs) == ("gin", "kd", 3)
    assert GraphClassifier.load(FIXTURES / "models/gcn-plain.npz").backbone == "gcn"


def test_format1_packed_dataset_opens():
    for name in ("packed", "TOY"):
        dataset, notes = formats.read(Request(str(FIXTURES / name)))
        assert compute_dataset_checksum(dataset) == stored_checksum(FIXTURES / "packed")
        assert notes.duplicate_of == [*range(24)]


@pytest.mark.parametrize("stage", ["plain", "teacher", "student"])
def test_format1_fold_opens(stage):
    result = FoldResult(str(FIXTURES / "runs" / stage), 1)
    assert load_model(result).reads_label == (stage == "teacher")
    assert result["probabilities"].shape == (0 if stage == "teacher" else 8, 2)


def test_format1_snapshot_redraws_and_pairs(tmp_path, monkeypatch):
    redraw(open_snapshot(FIXTURES / "snapshot"), tmp_path / "redrawn")
    drawn, stored = (
        (directory / "tables/table1.md").read_text().split("\n\n")[1]
        for directory in (tmp_path / "redrawn", FIXTURES / "snapshot")
    )
    assert "| LAD" in drawn and drawn == stored
    monkeypatch.chdir(FIXTURES)
    config = read_config(Path("config.yaml")) | {"results": str(tmp_path), "snapshot": "snapshot"}
    assert [bool(cell.stored) for cell in Plan(config).cells["tables/table1"]] == [True, True]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda weights: weights["backbone.last.bias"].fill(np.nan), "last.bias hold NaN"),
        (lambda weights: weights.pop("backbone.last.bias"), "Missing key.*last.bias"),
        (lambda weights: weights.update({"backbone.last.bias": np.zeros(1)}), "size mismatch"),
        (dict.clear, "weights are missing"),
    ],
)
def test_damaged_weights_are_named(tmp_path, edit, message):
    stored = read_model(FIXTURES / "models/gcn-plain.npz")
    edit(stored.weights[0])
    stored.save(tmp_path / "model.npz")
    with pytest.raises(LadgnnError, match=f"model.npz: .*{message}"):
        GraphClassifier.load(tmp_path / "model.npz")
