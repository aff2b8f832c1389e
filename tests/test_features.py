"""Node inputs with many distinct labels."""

import tracemalloc

import numpy as np
import pytest
from made_up import random_graphs, train_cell, tu_files

from ladgnn.data import features
from ladgnn.data.graphs import pack
from ladgnn.runs import best_on_validation


def make_graphs(labels, attribute_count):
    attributes = np.random.default_rng(0).normal(size=(len(labels), attribute_count))
    return pack(np.full(len(labels) // 10, 10), np.zeros(0, int), labels[:, None], attributes)


def test_many_labels_with_an_attribute_build_no_dense_table():
    graphs = make_graphs(labels := np.arange(200_000) % 5000, 1)
    tracemalloc.start()
    inputs = features.build_features(graphs, np.arange(len(graphs)), "standard")
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 100e6  # the dense table has 4 GB
    node_ids = np.array([3, 199_999, 5003])
    x = inputs.gather_rows(node_ids)
    assert np.array_equal(x[:, :-1], labels[node_ids, None] == np.arange(5000))
    np.testing.assert_allclose(x[:, -1], graphs.attributes[node_ids, 0], atol=0.02)


def test_rare_labels_share_a_column():
    graphs = make_graphs(np.concatenate([[7, 9] * 5, np.arange(10, 42_000)]), 0)
    inputs = features.build_features(graphs, np.arange(len(graphs) - 1), "standard")
    assert inputs.gather_rows(np.array([0, 1, 10, 41_999])).tolist() == [
        [0, 1, 0],
        [0, 0, 1],
        [1, 0, 0],
        [1, 0, 0],
    ]


def train_with_both_tables(directory, monkeypatch, method, **settings):
    graphs = random_graphs(30, attributes=1)
    for index, node in enumerate(node for graph in graphs for node in graph.nodes.values()):
        node["type"] = index % 40
    for limit in (2**24, 0):
        monkeypatch.setattr(features, "MAX_DENSE_ENTRIES", limit)
        cell = train_cell(directory / str(limit), tu_files(graphs), "gcn", method, **settings)
        yield best_on_validation(cell.runs, 0)["probabilities"]


@pytest.mark.parametrize("method", ["lad", "g-mixup"])
def test_sparse_table_trains_identically(tmp_path, monkeypatch, method):
    np.testing.assert_array_equal(*train_with_both_tables(tmp_path, monkeypatch, method))


def test_sparse_table_on_a_gpu(tmp_path, monkeypatch, device):
    results = train_with_both_tables(tmp_path, monkeypatch, "plain", device=device)
    np.testing.assert_allclose(*results, atol=0.01)
