"""Copies of a graph are detected, and share a fold."""

import re

import networkx as nx
import numpy as np
import pytest
from made_up import dataset_of, random_graphs, tu_files, write_tu
from test_user_tables import molecules

from ladgnn.data import duplicates, folding, formats
from ladgnn.data.graphs import compute_dataset_checksum
from ladgnn.data.reading import Request
from ladgnn.data.summary import compute_copy_fraction
from ladgnn.errors import LadgnnError
from ladgnn.inspection import inspect_dataset


def permute_nodes(graph, rng):
    copy = nx.Graph(**graph.graph)
    copy.add_nodes_from((node, dict(graph.nodes[node])) for node in rng.permutation(len(graph)))
    copy.add_edges_from(graph.edges)
    return copy


def make_graphs_with_copies(count=40):
    graphs, rng = random_graphs(count, attributes=1), np.random.default_rng(0)
    return graphs + [permute_nodes(graph, rng) for graph in graphs]


@pytest.mark.parametrize("chunk_size", [20, 2**20])
def test_duplicates_equal_isomorphism_classes(monkeypatch, chunk_size):
    monkeypatch.setattr(duplicates, "CHUNK_SIZE", chunk_size)
    graphs = random_graphs(150, sizes=(2, 6))
    match = nx.isomorphism.categorical_node_match("type", None)
    expected = [
        next(i for i, other in enumerate(graphs) if nx.is_isomorphic(graph, other, match))
        for graph in graphs
    ]
    assert duplicates.find_duplicates(dataset_of(graphs).graphs).tolist() == expected
    assert 30 < len(set(expected)) < 140


def test_attributes_and_distant_structure_count():
    graphs = make_graphs_with_copies(3)
    graphs[5].nodes[0]["attributes"] = graphs[5].nodes[0]["attributes"] + 0.001
    for marked_node in (20, 21, 39):  # 20 and 39 mirror each other
        path = nx.path_graph(60)
        path.graph["label"] = 0
        for node, values in path.nodes.items():
            values.update(type=int(node == marked_node), attributes=np.zeros(1))
        graphs.append(path)
    assert duplicates.find_duplicates(dataset_of(graphs).graphs).tolist() == [
        *(0, 1, 2, 0, 1, 5),
        *(6, 7, 6),
    ]


@pytest.mark.parametrize(
    ("is_benchmark", "option", "is_grouped"),
    [(False, None, True), (False, False, False), (True, None, False), (True, True, True)],
)
def test_copies_share_a_fold(tmp_path, monkeypatch, is_benchmark, option, is_grouped):
    path = str(write_tu(tmp_path / "TOY", tu_files(make_graphs_with_copies())))
    if is_benchmark:
        checksum = compute_dataset_checksum(formats.read(Request(path))[0])
        monkeypatch.setattr(formats, "BENCHMARK_CHECKSUMS", {checksum})
    dataset, notes = formats.read(Request(path, group_duplicates=option))
    splits = folding.make_splits(dataset, notes, 5, 0, None, "TOY")
    expected = np.mean([(g + 40) % 80 in split.train for split in splits for g in split.test])
    assert compute_copy_fraction(notes, splits) == expected
    assert (expected == 0) == is_grouped
    summary = inspect_dataset(path, 5, None, group_duplicates=option)
    assert ("with copies in one fold" in summary["split"]) == is_grouped
    assert summary["part_sizes"] == {"train": 48, "validation": 16, "test": 16}


def test_validation_split_keeps_copies_together():
    labels, groups = np.arange(180) % 2, [*range(90)] * 2
    train, validation = folding.hold_out(labels, np.arange(180), 9, 0, groups)
    assert len(validation) == 20 and not set(train % 90) & set(validation % 90)


def test_large_groups_name_the_option(tmp_path):
    path = str(write_tu(tmp_path / "TOY", tu_files(random_graphs(4) * 10)))
    with pytest.raises(LadgnnError, match=r"4 group\(s\) of up to 10.*--no-group-duplicates"):
        folding.make_splits(*formats.read(Request(path)), 5, 0, None, "TOY")


def read_groups(directory, smiles, **options):
    rows = "".join(f"{text},{index % 2}\n" for index, text in enumerate(smiles))
    return molecules(directory, f"smiles,label\n{rows}", **options)[1].groups


def test_salt_forms_share_a_group(tmp_path):
    tosylate = "Cc1ccc(cc1)S(=O)(=O)[O-]"
    amines = ["CCCN", "CCCN.Cl", f"CCC[NH3+].{tosylate}", "O.NCCC.OC(=O)/C=C\\C(=O)O"]
    acids = ["CCCC(=O)O", "CCCC(=O)[O-].[Na+]", "CCCC(=O)O[K]"]
    smiles = [*amines, *acids, f"CC[NH3+].{tosylate}", "[Na+].[Cl-]"]
    assert read_groups(tmp_path, smiles) == [0, 0, 0, 0, 4, 4, 4, 7, 8]
    assert read_groups(tmp_path, smiles, group_duplicates=False) == []


@pytest.mark.parametrize("scaffold_split", [False, True])
def test_atom_maps_change_no_group(tmp_path, scaffold_split):
    mapped = [
        "[CH3:1][c:2]1ccccc1",
        "[CH3:7][c:3]1ccccc1.[ClH:2]",
        "[OH:1][c:9]1ccccc1",
        "[CH3:4][CH:5]1CC1",
    ]
    groups = read_groups(tmp_path, mapped, scaffold_split=scaffold_split)
    unmapped = [re.sub(r":\d", "", text) for text in mapped]
    assert groups == read_groups(tmp_path, unmapped, scaffold_split=scaffold_split)
    assert groups == ([0, 0, 0, 3] if scaffold_split else [0, 0, 2, 3])
