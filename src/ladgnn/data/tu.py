"""The reader of the TU text format (Morris et al. 2020)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ladgnn.data.archive import REQUIRED_PARTS, STRUCTURE_PARTS, Member, open_parts
from ladgnn.data.graphs import Dataset, merge_edges, pack
from ladgnn.data.numbers import read_all, read_chunks
from ladgnn.data.reading import Columns, Notes, Reading, Request, empty_graphs, numbered
from ladgnn.errors import LadgnnError
from ladgnn.logs import log

MAX_GRAPHS = 20_000_000


def read(request: Request) -> Reading:
    """Read a TU folder or zip. Edges become undirected and distinct; self-loops are left out."""
    required = STRUCTURE_PARTS if request.for_model else REQUIRED_PARTS
    with open_parts(Path(request.path), required) as parts:
        labels = None
        if not request.for_model:
            labels = read_all(parts["graph_labels"], whole=True, columns=1)[1][:, 0]
        graph_of_node = _read_indicator(parts, labels)
        order = np.argsort(graph_of_node, kind="stable")
        arcs = _read_arcs(parts["A"], graph_of_node, np.argsort(order))
        edges = merge_edges(arcs, len(order))
        node_labels = _read_per_node(parts, "node_labels", order)
        attributes = _read_per_node(parts, "node_attributes", order)

    graphs = pack(np.bincount(graph_of_node), edges.keys, node_labels, attributes)
    dataset = Dataset(graphs, np.full(len(graphs), -1), [], edges.self_loop_count)
    if labels is not None:
        classes, indices = np.unique(labels, return_inverse=True)
        dataset = Dataset(graphs, indices, [str(name) for name in classes], edges.self_loop_count)
    label_names = numbered("label ", graphs.type_labels.shape[1])
    columns = Columns("tu", label_names, numbered("attribute ", graphs.attributes.shape[1]))
    ids = numbered("", len(graphs))
    label_file = "" if labels is None else Path(parts["graph_labels"].name).name
    skipped = empty_graphs(graphs.sizes, ids)
    return dataset, Notes(columns, ids, skipped, label_column=label_file, ignored=edges.ignored)


def _read_indicator(parts: dict[str, Member], labels: np.ndarray | None) -> np.ndarray:
    indicator = parts["graph_indicator"]
    lines, values = read_all(indicator, whole=True, columns=1)
    graph_ids, last = values[:, 0], MAX_GRAPHS if labels is None else len(labels)
    for row in np.flatnonzero((graph_ids < 1) | (graph_ids > last))[:1]:
        limit = "this reader takes" if labels is None else f"{parts['graph_labels'].name} labels"
        raise LadgnnError(
            f"{indicator.name}, line {lines[row]}: names graph {graph_ids[row]}, "
            f"but {limit} graphs 1 to {last}."
        )
    if labels is not None and graph_ids.max() < last:
        # A stray line among the labels would look the same, and shift all that follow it.
        raise LadgnnError(
            f"{parts['graph_labels'].name}: has {last} labels, but the last graph in "
            f"{indicator.name} is number {graph_ids.max()}."
        )
    return graph_ids - 1


def _read_per_node(parts: dict[str, Member], part: str, order: np.ndarray) -> np.ndarray | None:
    if part not in parts:
        return None
    _, values = read_all(parts[part], whole=part == "node_labels")
    if len(values) != len(order):
        raise LadgnnError(
            f"{parts[part].name}: has {len(values)} rows, but {parts['graph_indicator'].name} "
            f"lists {len(order)} nodes."
        )
    return values[order]


def _read_arcs(
    member: Member, graph_of_node: np.ndarray, packed_id: np.ndarray
) -> Iterator[np.ndarray]:
    nodes = len(graph_of_node)
    for lines, ends in read_chunks(member, whole=True, columns=2):
        log.debug("%s: read %d lines", member.name, lines.max(initial=0))
        if ends.min(initial=1) < 1 or ends.max(initial=1) > nodes:
            row, column = np.argwhere((ends < 1) | (ends > nodes))[0]
            raise LadgnnError(
                f"{member.name}, line {lines[row]}: there is no node {ends[row, column]}; "
                f"nodes are numbered 1 to {nodes}."
            )
        i, j = ends.T - 1
        for row in np.flatnonzero(graph_of_node[i] != graph_of_node[j])[:1]:
            raise LadgnnError(
                f"{member.name}, line {lines[row]}: the edge joins node {i[row] + 1} of graph "
                f"{graph_of_node[i[row]] + 1} to node {j[row] + 1} of graph "
                f"{graph_of_node[j[row]] + 1}."
            )
        yield packed_id[ends.T - 1]
