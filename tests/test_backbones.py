"""Each backbone against stock PyG, its kernels against its definition, and its invariances."""

import copy

import networkx as nx
import numpy as np
import pytest
import torch
from made_up import dataset_of, fold_of, random_graphs
from models import build, peer_of
from torch.testing import assert_close

from ladgnn.catalog import BACKBONES
from ladgnn.nn.ops import product
from ladgnn.training.loop import predict

every_backbone = pytest.mark.parametrize("backbone", BACKBONES)
SETTINGS = {"plain": {}, "teacher": {"tau": 2.0}}


def assert_near(actual, expected, tolerance=2e-3, scale=None):
    """To float32 rounding, relative to the largest entry."""
    atol = tolerance * float(scale or expected.detach().abs().max())
    assert_close(actual.to(expected), expected, rtol=0, atol=atol)


@pytest.mark.parametrize("backbone", [name for name in BACKBONES if name != "mewispool"])
@pytest.mark.parametrize("double", [False, True], ids=["kernels", "definition"])
def test_value_and_gradient_equal_pyg(backbone, double):
    fold = fold_of(dataset_of(random_graphs(20, attributes=2)), double=double)
    model, batch = build(fold, backbone), fold.batch(fold.split.train)
    peer, gradients = peer_of(backbone, model.backbone, fold)
    edges = batch.adjacency.edge_index
    h = peer.encode(batch.x, edges)
    z, pooling_loss = peer.readout(h, batch.x, edges, batch.graphs.index)
    logits = peer.head(z)
    (torch.nn.functional.cross_entropy(logits, batch.y) + (pooling_loss or 0)).backward()
    sum(model.losses(batch).values()).backward()

    tolerance = 1e-5 if double else 2e-3
    output = model(batch, nodes=True)
    assert_near(output.h, h, tolerance)
    assert_near(output.logits, logits, tolerance)
    for ours, theirs in gradients():
        assert_near(ours, theirs, tolerance, max(theirs.abs().max(), 1e-4))


def outputs_and_gradients(model, fold, nodes):
    batch = fold.batch(fold.split.train)
    output = model(batch, nodes)
    loss = torch.nn.functional.cross_entropy(output.logits, batch.y) + (output.pooling_loss or 0)
    loss.backward()
    gradient = torch.cat([parameter.grad.flatten() for parameter in model.parameters()])
    return output.logits, gradient, *model.buffers()


@every_backbone
@pytest.mark.parametrize("method", SETTINGS)
@pytest.mark.parametrize("attributes", [0, 2], ids=["with twins", "without"])
def test_kernels_and_shortcuts_equal_the_definition(backbone, method, attributes):
    dataset = dataset_of(random_graphs(20, attributes=attributes))
    fast, slow = fold_of(dataset), fold_of(dataset, double=True)
    model = build(fast, backbone, method, **SETTINGS[method])
    expected = outputs_and_gradients(copy.deepcopy(model).double(), slow, nodes=True)
    for nodes in (False, True):
        actual = outputs_and_gradients(copy.deepcopy(model), fast, nodes)
        for ours, theirs in zip(actual, expected, strict=True):
            assert_near(ours, theirs)


@every_backbone
def test_a_gpu_agrees_with_the_cpu(backbone, device):
    dataset = dataset_of(random_graphs(20, attributes=2))
    model = build(fold_of(dataset), backbone, "teacher", tau=2.0)
    actual = outputs_and_gradients(copy.deepcopy(model).to(device), fold_of(dataset, device), False)
    for ours, theirs in zip(
        actual, outputs_and_gradients(model, fold_of(dataset), False), strict=True
    ):
        assert_near(ours, theirs)


@pytest.mark.parametrize("backbone", [name for name in BACKBONES if name != "mewispool"])
@pytest.mark.parametrize("method", ["teacher", "lad", "lad-pooled", "mtrl"])
def test_a_step_stays_on_its_device_and_never_reads_from_it(backbone, method):
    """The meta device holds no values, and refuses to mix with the CPU."""
    fold = fold_of(dataset_of(random_graphs(20)), "meta")
    teacher = build(fold, backbone, "teacher", tau=1.0)
    setting = {"teacher": "tau", "mtrl": "alpha"}.get(method, "lambda")
    model = build(fold, backbone, method, **{setting: 1.0})
    model.prepare(fold, None, teacher)
    sum(model.losses(fold.batch(fold.split.train)).values()).backward()
    assert all(parameter.grad.is_meta for parameter in model.parameters())


@every_backbone
@pytest.mark.parametrize("attributes", [0, 2])
def test_a_prediction_ignores_batch_mates(backbone, attributes):
    fold = fold_of(dataset_of(random_graphs(60, attributes=attributes)))
    model, graph_ids = build(fold, backbone), np.arange(60)
    together = predict(model, [fold.batch(graph_ids)])
    alone = predict(model, [fold.batch(graph_ids[g : g + 1]) for g in graph_ids])
    backwards = predict(model, [fold.batch(graph_ids[::-1].copy())]).flip(0)
    assert_near(alone, together, 1e-5)
    assert_near(backwards, together, 1e-5)


@pytest.mark.parametrize("backbone", ["gcn", "gat", "sage", "gin", "diffpool"])
def test_a_prediction_ignores_node_order(backbone):
    graphs, shuffled = random_graphs(20), []
    for graph in graphs:
        other = nx.Graph(**graph.graph)
        order = np.random.default_rng(0).permutation(len(graph)).tolist()
        other.add_nodes_from((node, graph.nodes[node]) for node in order)
        other.add_edges_from(graph.edges)
        shuffled.append(other)
    folds = [fold_of(dataset_of(version)) for version in (graphs, shuffled)]
    batches = [fold.batch(np.arange(20)) for fold in folds]
    assert not torch.equal(batches[0].x, batches[1].x)
    model = build(folds[0], backbone)
    assert_near(predict(model, batches[1:]), predict(model, batches[:1]), 1e-5)


@pytest.mark.parametrize("backbone", ["gin", "sage"])
def test_inputs_wider_than_the_kernels_and_processors_without_avx512(backbone, monkeypatch):
    monkeypatch.setattr(product, "HAS_AVX512", False)
    dataset = dataset_of(random_graphs(20, attributes=600))
    model = build(fold_of(dataset), backbone)
    expected = outputs_and_gradients(
        copy.deepcopy(model).double(), fold_of(dataset, double=True), True
    )
    for ours, theirs in zip(
        outputs_and_gradients(model, fold_of(dataset), False), expected, strict=True
    ):
        assert_near(ours, theirs)
