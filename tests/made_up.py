"""Small datasets and runs that the tests make for themselves."""

import zipfile
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import torch

from ladgnn.data import jobs
from ladgnn.data.features import build_features
from ladgnn.data.folding import stratified_splits
from ladgnn.data.graphs import Dataset, pack
from ladgnn.planning.config import complete_config, merged
from ladgnn.planning.runs import Protocol, RunPlanner
from ladgnn.training.fold import Fold, without_test_labels
from ladgnn.training.job import train_folds


def random_graphs(count, seed=0, attributes=0, sizes=(4, 16)):
    """Graphs of class 1 hold more nodes of type 1. Some nodes are isolated."""
    rng = np.random.default_rng(seed)
    graphs = []
    for number in range(count):
        label = number % 2
        graph = nx.gnp_random_graph(int(rng.integers(*sizes)), 0.3, seed=int(rng.integers(2**31)))
        graph.graph["label"] = label
        for node in graph.nodes.values():
            node["type"] = rng.choice(3, p=[0.15, 0.7, 0.15] if label else [0.7, 0.15, 0.15])
            node["attributes"] = rng.normal(size=attributes)
        graphs.append(graph)
    return graphs


def dataset_of(graphs):
    union = nx.disjoint_union_all(graphs)
    ends = np.sort(np.array(union.edges, np.int64).reshape(-1, 2), axis=1)
    nodes = union.nodes.values()
    packed = pack(
        np.array([len(graph) for graph in graphs]),
        ends[:, 0] * len(union) + ends[:, 1],
        np.array([[node["type"]] for node in nodes]),
        np.array([node["attributes"] for node in nodes]),
    )
    labels = np.array([graph.graph["label"] for graph in graphs])
    return Dataset(packed, labels, [str(label) for label in np.unique(labels)])


def make_pyg_graphs(count):
    from torch_geometric.data import Data

    return [
        Data(
            x=torch.eye(3)[[node["type"] for node in graph.nodes.values()]],
            edge_index=torch.tensor([*graph.to_directed().edges]).long().reshape(-1, 2).T,
            y=torch.tensor([graph.graph["label"]]),
        )
        for graph in random_graphs(count)
    ]


def fold_of(dataset, device="cpu", double=False, recipe="standard"):
    split = stratified_splits(dataset, 5, 0)[0]
    features = build_features(dataset.graphs, split.train, recipe)
    if double:
        features = replace(features, table=features.table.astype(np.float64))
    labels = without_test_labels(dataset, split)
    return Fold(dataset.graphs, features, split, labels, len(dataset.classes), torch.device(device))


def tu_files(graphs):
    """The text of each file, by part name."""
    union = nx.disjoint_union_all(graphs)
    files = {
        "A": [f"{i + 1}, {j + 1}" for i, j in union.to_directed().edges],
        "graph_indicator": [g + 1 for g, graph in enumerate(graphs) for _ in graph],
        "graph_labels": [graph.graph["label"] for graph in graphs],
        "node_labels": [node["type"] for node in union.nodes.values()],
        "node_attributes": [", ".join(map(str, n["attributes"])) for n in union.nodes.values()],
    }
    return {
        part: "".join(f"{line}\n" for line in lines)
        for part, lines in files.items()
        if any(line != "" for line in lines) or part == "A"
    }


def write_tu(path, files):
    """A zip if the path says so, and otherwise a folder."""
    named = {f"{path.stem}_{part}.txt": text for part, text in files.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in named.items():
                archive.writestr(f"{path.stem}/{name}", text)
        return path
    path.mkdir(exist_ok=True)
    for name, text in named.items():
        (path / name).write_bytes(text.encode())
    return path


def train_cell(folder, files, backbone, method, folds=(0,), splits=None, **settings):
    """Reads, plans and trains in this process, as the workflow's jobs do. Returns the cell."""
    config = {
        "results": str(folder),
        "sources": {"TOY": {"path": str(write_tu(folder / "TOY", files))}},
        "split_files": {"TOY": str(splits)} if splits else {},
        "folds": 3,
        "seeds": 1,
        "training": {"epochs": 3},
        "grids": {name: grid[:2] for name, grid in complete_config({})["grids"].items()},
    }
    planner = RunPlanner(complete_config(merged(config, settings)))
    (cell,) = planner.cells("TOY", backbone, method, "", Protocol())
    planned = planner.splits("TOY")
    jobs.split(Path(cell.graphs), planned.kind, planned.folds, 0, splits, Path(cell.splits))
    for run in planner.runs.values():
        train_folds(run.run, list(folds), settings.get("device", "cpu"))
    return cell
