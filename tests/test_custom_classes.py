"""Custom backbones: what they receive, what is refused, and how they are loaded."""

from functools import partial

import numpy as np
import pytest
import torch
from made_up import make_pyg_graphs
from torch import nn
from torch_geometric.data import Data
from torch_geometric.nn import GCNConv, GraphConv, GraphNorm

from ladgnn import GraphClassifier, LadgnnError

GRAPHS = make_pyg_graphs(24)
ATOMS = [Data(g.x.argmax(1, keepdim=True) + 6, g.edge_index, y=g.y) for g in GRAPHS]


def fit(backbone, graphs=GRAPHS, method="plain", **parameters):
    config = {"grids": {"rate": [0.01], "alpha": [1], "lambda": [1]}}
    return GraphClassifier(backbone, method, epochs=2, config=config, **parameters).fit(graphs)


class Net(nn.Module):
    def __init__(self, in_channels, activation=torch.relu, conv=GraphConv):
        super().__init__()
        self.conv, self.norm, self.activation = conv(in_channels, 8), GraphNorm(8), activation

    def forward(self, x, edge_index):
        return self.activation(self.conv(x, edge_index))


class NormalizedNet(Net):
    def forward(self, x, edge_index, batch):
        return self.norm(self.conv(x, edge_index), batch)


class MixingNet(Net):
    def forward(self, x, edge_index):
        return self.norm(self.conv(x, edge_index))


class FirstEdgesNet(Net):
    def forward(self, x, edge_index):
        if len(x) > 3:
            edge_index = vars(self).setdefault("edges", edge_index)
        return self.conv(x, edge_index)


class EmbeddingNet(nn.Module):
    def __init__(self, in_channels):
        super().__init__()
        self.embedding, self.conv = nn.Embedding(9, 8), GraphConv(8, 8)

    def forward(self, x, edge_index, node_labels):
        return self.conv(self.embedding(node_labels[:, 0]), edge_index)


class CastingNet(EmbeddingNet):
    def forward(self, x, edge_index):
        return self.embedding(x[:, 0].long())


class IndexingNet(EmbeddingNet):
    def forward(self, x, edge_index):
        return self.embedding(x[:, 0])


class FailingNet(Net):
    def forward(self, x, edge_index):
        return {}["absent"]


def test_batch_is_passed_to_a_forward_that_names_it():
    model = fit(NormalizedNet)
    separate = np.vstack([model.predict_proba(graph) for graph in GRAPHS])
    np.testing.assert_allclose(model.predict_proba(GRAPHS), separate, atol=1e-5)


def test_custom_backbone_on_a_gpu(device):
    for backbone in (NormalizedNet, EmbeddingNet):
        probabilities = fit(backbone, ATOMS, "lad", device=device).predict_proba(ATOMS)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("backbone", "message"),
    [
        (MixingNet, "depends on the other graphs in its batch"),
        (partial(Net, activation=lambda h: h / len(h)), "depends on the other graphs"),
        (partial(Net, conv=partial(GCNConv, cached=True)), "reuses the edges of an earlier batch"),
        (FirstEdgesNet, "reuses the edges of an earlier batch"),
        (CastingNet, "x is one-hot.*node_labels"),
        (IndexingNet, "uses x as indices.*node_labels"),
        (FailingNet, r"test_custom_classes.py, line \d+, in forward: KeyError: 'absent'$"),
    ],
)
def test_faulty_backbone_is_refused(backbone, message):
    with pytest.raises(LadgnnError, match=message):
        fit(backbone, ATOMS)


def test_random_backbone_is_accepted():
    model = fit(partial(Net, activation=lambda h: h + torch.randn_like(h)))
    assert model.predict_proba(GRAPHS).shape == (24, 2)


def test_backbone_that_ignores_edges_is_reported(monkeypatch):
    messages = []
    monkeypatch.setattr("ladgnn.logs.log.warning", lambda text, *values: messages.append(text))
    fit(Net)
    assert not messages
    fit(partial(Net, activation=torch.zeros_like))
    assert "does not depend on edge_index" in messages[0]


@pytest.mark.parametrize(("method", "expected"), [("plain", {6, 7, 8}), ("mtrl", {0, 6, 7, 8})])
def test_node_labels_are_the_given_integers(method, expected):
    values = set()

    class RecordingNet(EmbeddingNet):
        def forward(self, x, edge_index, node_labels):
            if self.training:  # MTRL masks the labels that it predicts
                values.update(node_labels.flatten().tolist())
                assert torch.equal(node_labels[:, 0], (x.argmax(1) + 6) * x.any(1))
            return super().forward(x, edge_index, node_labels)

    fit(RecordingNet, ATOMS, method)
    assert values == expected


def test_loaded_model_never_runs_another_class_of_the_same_name(tmp_path):
    relu, tanh = partial(Net, activation=torch.relu), partial(Net, activation=torch.tanh)
    (model := fit(relu)).save(path := tmp_path / "model.npz")
    fit(tanh)
    for code in ([relu], [relu, tanh], [tanh, relu]):
        loaded = GraphClassifier.load(path, code)
        np.testing.assert_array_equal(loaded.predict_proba(GRAPHS), model.predict_proba(GRAPHS))
        assert loaded.backbone is relu
    with pytest.raises(LadgnnError, match="uses the class partial"):
        GraphClassifier.load(path)
    with pytest.raises(LadgnnError, match="not the code that it was trained with"):
        GraphClassifier.load(path, [tanh])


def test_class_from_a_module_loads_with_its_file(tmp_path):
    config = {"own_backbones": {"mine": f"{__name__}:Net"}}
    model = GraphClassifier("mine", epochs=1, config=config).fit(GRAPHS)
    model.save(path := tmp_path / "model.npz")
    loaded = GraphClassifier.load(path, [__file__])
    np.testing.assert_array_equal(loaded.predict_proba(GRAPHS), model.predict_proba(GRAPHS))
