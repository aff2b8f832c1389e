"""The loop, and the methods of the two papers."""

import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from made_up import dataset_of, fold_of, random_graphs, train_cell, tu_files
from models import build
from torch.nn import functional
from torch.testing import assert_close

from ladgnn.catalog import BACKBONES, METHODS
from ladgnn.data.features import build_features
from ladgnn.errors import LadgnnError
from ladgnn.runs import FoldResult, best_on_validation
from ladgnn.training.device import claim_gpu, open_device


def awkward_graphs():
    """Single nodes, graphs without edges, and 33 to train on, so that a last batch holds one."""
    graphs = random_graphs(99, sizes=(1, 5))
    for graph in graphs[::3]:
        graph.remove_edges_from(list(graph.edges))
    return graphs


@pytest.mark.parametrize(
    ("backbone", "method"),
    [(backbone, method) for backbone in BACKBONES for method in ("lad", "mtrl")]
    + [("gin", method) for method, entry in METHODS.items() if entry.stage == "rival"],
)
def test_awkward_graphs_train(tmp_path, backbone, method):
    settings = {"training": {"epochs": 2}, "grids": {"rate": [0.01]}}
    settings["sources"] = {"TOY": {"group_duplicates": False}}  # for a last batch of one graph
    cell = train_cell(tmp_path, tu_files(awkward_graphs()), backbone, method, **settings)
    result = best_on_validation(cell.runs, 0)
    assert len(result.record["task"]["graph_sizes"]) == 33
    np.testing.assert_allclose(result["probabilities"].sum(axis=1), np.ones(33))


@pytest.mark.parametrize("backbone", BACKBONES)
def test_a_dataset_without_any_edge_or_label_trains(tmp_path, backbone):
    files = tu_files(random_graphs(12)) | {"A": ""}
    del files["node_labels"]
    cell = train_cell(tmp_path, files, backbone, "lad", training={"epochs": 1, "batch_size": 1})
    assert np.isfinite(best_on_validation(cell.runs, 0)["probabilities"]).all()


def test_a_nan_stops_the_run_and_names_the_loss(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "ladgnn.methods.lad.mean_squared_error",
        lambda h, *_: h.new_tensor(math.nan, requires_grad=True),
    )
    with pytest.raises(LadgnnError, match="fold 0: the distillation loss became NaN in epoch 1"):
        train_cell(tmp_path, tu_files(random_graphs(30)), "gcn", "lad")
    assert not list(tmp_path.glob("runs/*/*/student/*/*"))


def test_the_kept_epoch_has_the_lowest_validation_loss_and_patience_stops_it(tmp_path):
    schedule = {"epochs": 200, "patience": 4}
    cell = train_cell(tmp_path, tu_files(random_graphs(30)), "gin", "plain", training=schedule)
    for result in (FoldResult(run, 0) for run in cell.runs):
        best = result["curves/validation loss"].argmin()
        assert (result.record["best_epoch"], result.record["epochs"]) == (
            best + 1,
            min(200, best + 5),
        )
        assert (result["epoch_classes"][best] == result["probabilities"].argmax(axis=1)).all()


def test_the_student_takes_the_teachers_head_and_matches_its_nodes():
    fold = fold_of(dataset_of(random_graphs(30)))
    teacher = build(fold, "sage", "teacher", tau=1).eval()
    student = build(fold, "sage", "lad", weight=3)
    student.prepare(fold, None, teacher)
    assert_close(student.backbone.head.state_dict(), teacher.backbone.head.state_dict())
    assert not torch.equal(student.backbone.last.own, teacher.backbone.last.own)
    batch = fold.batch(fold.split.train[::-2].copy())
    expected = functional.mse_loss(student.encode(batch), teacher.encode(batch))
    assert_close(student.losses(batch)["distillation"], expected)
    assert student.loss_weights == {"distillation": 3}


def test_the_pooled_student_matches_normalised_graph_vectors():
    fold = fold_of(dataset_of(random_graphs(30)))
    teacher, student = (
        build(fold, "gcn", "teacher", tau=1),
        build(fold, "gcn", "lad-pooled", weight=1),
    )
    student.prepare(fold, None, teacher)
    batch = fold.batch(fold.split.train)
    cosines = functional.cosine_similarity(student(batch).z, teacher(batch).z)
    assert_close(student.losses(batch)["distillation"], (2 - 2 * cosines).mean() / 64)


@pytest.mark.parametrize(("method", "listens"), [("teacher", True), ("constant-teacher", False)])
def test_only_the_real_teacher_listens_to_the_label(method, listens):
    fold = fold_of(dataset_of(random_graphs(30)))
    teacher, batch = build(fold, "gcn", method, tau=5), fold.batch(fold.split.train)
    assert torch.equal(teacher(batch).z, teacher(replace(batch, y=1 - batch.y)).z) != listens


def test_mtrl_never_predicts_a_node_label_that_it_is_given(monkeypatch):
    fold = fold_of(dataset_of(random_graphs(30, attributes=2)))
    model, batch = build(fold, "gcn", "mtrl", alpha=1), fold.batch(fold.split.train)
    model.prepare(fold, None, None)
    seen, encode = [], model.backbone.encode
    monkeypatch.setattr(model.backbone, "encode", lambda b: seen.append(b) or encode(b))
    loss = model.losses(batch)["node"]
    hidden = seen[0].x[:, :3].sum(dim=1) == 0
    assert hidden.sum() == math.ceil(0.15 * len(hidden))
    assert torch.equal(seen[0].x[:, 3:], batch.x[:, 3:])
    logits = model.node_head(encode(seen[0]))
    assert_close(loss, functional.cross_entropy(logits[hidden], batch.x[hidden, :3]))


def test_features_are_fitted_on_training_graphs_alone():
    graphs = random_graphs(10, attributes=1)
    for node in graphs[9].nodes.values():
        node.update(type=7, attributes=np.array([1000.0]))
    packed = dataset_of(graphs).graphs
    features = build_features(packed, np.arange(9), "standard")
    train, test = (features.table[packed.nodes_of(np.array(g))] for g in (range(9), [9]))
    assert (train[:, 3].mean(), train[:, 3].std()) == pytest.approx((0, 1), abs=1e-5)
    assert test.shape[1] == 4 and not test[:, :3].any()


def test_adjacency_rows_and_their_shuffled_control():
    graphs = random_graphs(4, sizes=(9, 10))
    packed, matrix = dataset_of(graphs).graphs, nx.to_numpy_array(graphs[1])
    rows, shuffled = (
        build_features(packed, np.arange(4), kind).table[9:18]
        for kind in ("adjacency", "shuffled-adjacency")
    )
    assert (rows == matrix).all() and (shuffled != matrix).any()
    assert sorted(shuffled.T.tolist()) == sorted(matrix.T.tolist())


def test_cuda_without_a_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(LadgnnError, match="finds no GPU"):
        open_device("cuda")


def test_jobs_spread_over_gpus(tmp_path):
    claims = [claim_gpu(3, tmp_path) for _ in range(5)]
    assert [gpu for gpu, _ in claims] == [0, 1, 2, 0, 1]
    claims[2][1].close()
    assert claim_gpu(3, tmp_path)[0] == 2


def test_training_on_a_gpu(tmp_path, device):
    for method in METHODS:
        cell = train_cell(tmp_path, tu_files(random_graphs(30)), "gin", method, device=device)
        assert best_on_validation(cell.runs, 0).record["device"] == torch.cuda.get_device_name()
