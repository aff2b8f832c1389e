"""PyG containers, tensor shapes, labels and scikit-learn's conventions."""

import numpy as np
import pytest
import torch
from made_up import make_pyg_graphs
from sklearn.model_selection import GridSearchCV, cross_val_score
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.loader import DataLoader
from torch_geometric.transforms import ToDense, ToSparseTensor

from ladgnn import GraphClassifier, LadgnnError
from ladgnn.data.graphs import compute_dataset_checksum
from ladgnn.data.pyg import read_graphs, read_labeled_graphs

GRAPHS = make_pyg_graphs(24)
Y = np.arange(24) % 2
EDGE = torch.tensor([[0], [1]])


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize(
    "convert",
    [
        iter,
        Batch.from_data_list,
        lambda graphs: DataLoader(graphs, batch_size=5, shuffle=True, drop_last=True),
        lambda graphs: list(DataLoader(graphs, batch_size=5)),
        lambda graphs: [ToDense(20)(graph) for graph in graphs],
        lambda graphs: [ToSparseTensor(layout=torch.sparse_csr)(graph) for graph in graphs],
        lambda graphs: [Data(g.x.to_sparse(), g.edge_index.int(), y=g.y.float()) for g in graphs],
    ],
)
def test_containers_and_edge_formats_give_the_same_dataset(convert):
    actual, expected = (read_labeled_graphs(data)[0] for data in (convert(GRAPHS), GRAPHS))
    assert compute_dataset_checksum(actual) == compute_dataset_checksum(expected)
    assert len(actual.graphs.neighbours) == sum(graph.num_edges for graph in GRAPHS)


def test_loader_with_a_sampler_gives_only_its_graphs():
    loader = DataLoader(GRAPHS, sampler=torch.utils.data.SubsetRandomSampler([5, 2, 7]))
    assert read_graphs(loader)[0].graphs.sizes.tolist() == [GRAPHS[i].num_nodes for i in (5, 2, 7)]


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (
            Data(torch.ones(3, 1), torch.tensor([[0, 1], [1, 2], [2, 0]])),
            r"shape \[2, edge_count\]",
        ),
        (Data(torch.ones(2, 1), torch.tensor([[0.5], [1]])), "edge_index must hold integers"),
        (
            Data(torch.ones(1, 4), EDGE, num_nodes=4),
            r"x must be numeric with shape \[4, channels\]",
        ),
        (Data(torch.ones(2, 2, 2), EDGE), "x must be numeric with shape"),
        (Data(torch.ones(2, 1), edges=EDGE), "has edges, but no edges in edge_index"),
        (HeteroData(), "HeteroData is not supported"),
        ((torch.ones(2, 1), EDGE), "expected a PyG Data object, got tuple"),
    ],
)
def test_malformed_graph_is_refused(graph, message):
    with pytest.raises(LadgnnError, match=f"graph 0: .*{message}"):
        read_graphs([graph])


def test_unused_attributes_are_listed():
    graph = Data(torch.ones(2, 1), EDGE, edge_attr=torch.ones(1, 2), pos=torch.ones(2, 3))
    assert read_graphs(graph)[1].ignored == [
        "edge_attr",
        "pos",
        "the direction of 1 edge(s) that are listed one way only",
    ]


@pytest.mark.parametrize("missing", [None, float("nan"), "NULL"])
def test_missing_labels_are_left_out(missing):
    y = [missing, *(10 - 8 * Y[1:]).tolist()]
    dataset, notes = read_labeled_graphs(GRAPHS, y)
    assert dataset.classes == ["2", "10"] and dataset.labels[:3].tolist() == [-1, 0, 1]
    assert notes.skipped == [(0, "graph 0", "has no label")]


def test_fit_warns_of_unlabeled_graphs_and_score_skips_them():
    y = np.where(np.arange(24) < 2, np.nan, Y)
    with pytest.warns(UserWarning, match="2 graph.* left out, such as graph 0"):
        model = GraphClassifier("gcn", epochs=2).fit(GRAPHS, y)
    assert model.score(GRAPHS, y) == (model.predict(GRAPHS) == Y)[2:].mean()


def test_integer_labels_as_floats():
    integers = [Data(g.x.argmax(1, keepdim=True) + 6, g.edge_index, y=g.y) for g in GRAPHS]
    floats = [Data(g.x.float(), g.edge_index, y=g.y) for g in integers]
    model = GraphClassifier("gcn", epochs=1).fit(integers)
    np.testing.assert_array_equal(model.predict_proba(floats), model.predict_proba(integers))
    with pytest.raises(LadgnnError, match="integer or one-hot x"):
        GraphClassifier("gcn", "mtrl").fit(floats)


def test_numpy_parameters_and_labels_in_the_graphs():
    model = GraphClassifier("gcn", epochs=1, config={"grids": {"rate": np.array([0.01])}})
    search = GridSearchCV(model, {"epochs": np.arange(1, 3)}, cv=2, error_score="raise")
    assert search.fit(GRAPHS, Y).best_params_["epochs"] in (1, 2)
    folds = [(np.arange(16), np.arange(16, 24))]
    assert cross_val_score(model, GRAPHS, cv=folds) == cross_val_score(model, GRAPHS, Y, cv=folds)


@pytest.mark.parametrize("y", [Y, Y == 1, np.array(["b", "a"])[Y]])
def test_loaded_model_keeps_parameters_and_label_type(tmp_path, y):
    model = GraphClassifier("gcn", "wl-oa", 2, config={"grids": {"wl-oa": [1]}}).fit(GRAPHS, y)
    model.save(tmp_path / "model.npz")
    loaded = GraphClassifier.load(tmp_path / "model.npz")
    assert loaded.get_params() == model.get_params()
    assert loaded.classes_.dtype == y.dtype
    assert loaded.score(GRAPHS, y) == (loaded.predict(GRAPHS) == y).mean() > 0.7


def test_save_never_replaces_a_directory(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(LadgnnError, match="could not be written: Is a directory"):
        GraphClassifier("gcn", epochs=1).fit(GRAPHS).save(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"
