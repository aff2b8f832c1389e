"""Read a table of nodes with a table of edges, and optionally a table of graph labels."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ladgnn.data.graphs import Dataset, merge_edges, pack
from ladgnn.data.identifiers import is_identifier
from ladgnn.data.label_columns import LABEL_NAMES, find_label_column, read_labels, read_parts
from ladgnn.data.reading import NO_LABEL, Columns, Notes, Reading, Request, empty_graphs
from ladgnn.data.table import Table, map_distinct
from ladgnn.data.table_files import read_table
from ladgnn.errors import LadgnnError

GRAPH_NAMES = ("graph_id", "graph", "gid", "graph_name")
NODE_NAMES = ("node_id", "node", "nid", "id", "node_name")
SOURCE_NAMES = ("source", "src", "from", "u", "node1", "source_id", "src_id")
TARGET_NAMES = ("target", "dst", "to", "v", "node2", "target_id", "dst_id", "tgt")
CATEGORY_NAMES = ("node_label", "node_type", "type", "label")  # labels, even if they hold numbers
# A formatted quantity, such as 12.5 kg, 12 %, $5 or <0.1. A category such as 1A does not match.
QUANTITY_PATTERN = r"[-+<>~≤≥$€£¥(\s]*(\d[\d.,' ]*[.,]\d+\s*\D{0,8}|\d[\d.,' ]*(\s\D{1,8}|[%€)])?)"
REMEDY = "Name the column of graph ids with --id-column."


def read(request: Request) -> Reading:
    graph_names = [request.id_column] if request.id_column else GRAPH_NAMES
    nodes = read_table(request.path, graph_names, REMEDY)
    # Without a table of labels, the graph-level columns are in the table of nodes.
    graph_table = read_table(request.labels, graph_names, REMEDY) if request.labels else nodes
    graph_column = nodes.get_column_name(graph_names, "graph ids")
    node_column = nodes.get_column_name(NODE_NAMES, "node ids")
    id_column = graph_table.get_column_name(graph_names, "graph ids")
    graph_of_row, graph_keys = pd.factorize(_get_keys(graph_table, id_column))
    first_rows = np.unique(graph_of_row, return_index=True)[1]
    ids = list(graph_table.rows[id_column].iloc[first_rows])
    graph_of_node = graph_keys.get_indexer(_get_keys(nodes, graph_column))
    if len(lines := nodes.rows.index[graph_of_node < 0]):
        cause = f"graph {nodes.rows.at[lines[0], graph_column]} has no row in {graph_table.path}"
        raise nodes.make_error(lines[0], graph_column, cause)

    def reduce_to_graphs(values: np.ndarray, column: str) -> np.ndarray:
        if len(lines := graph_table.rows.index[values != values[first_rows][graph_of_row]]):
            cause = (
                f"differs from that of graph {graph_table.rows.at[lines[0], id_column]}'s first row"
            )
            raise graph_table.make_error(lines[0], column, cause)
        return values[first_rows]

    split_column, parts = None, []
    if request.split_column:
        split_column = graph_table.get_column_name([request.split_column], "the split")
        row_parts = np.array(read_parts(graph_table, split_column))
        parts = reduce_to_graphs(row_parts, split_column).tolist()
    expected = (
        request.for_model if request.for_model and request.for_model.kind == "tables" else None
    )
    # A column that is constant within each graph describes the graph, and may leak its label.
    varying = [] if expected else _find_varying_columns(nodes, graph_of_node)
    label_column = ""
    if not request.for_model:
        excluded = [id_column, split_column]
        if graph_table is nodes:
            named = nodes.find_columns(LABEL_NAMES)
            # If every column with a label's name varies, keep one, so that the error names it.
            is_reported = len(named) > 0 and set(named) <= set(varying)
            excluded += [c for c in varying if not (is_reported and c in named)]
        label_column = find_label_column(graph_table, request.label_column, excluded)
    row_labels, classes = read_labels(graph_table, label_column)
    labels = reduce_to_graphs(row_labels, label_column)

    graph_columns = [id_column, split_column, label_column]
    used_columns = [graph_column, node_column, *(graph_columns if graph_table is nodes else [])]
    if expected:
        columns = _find_model_columns(nodes, expected)
    else:
        candidates = [column for column in varying if column not in used_columns]
        columns = _classify_columns(nodes, candidates, graph_of_node)
    order = np.argsort(graph_of_node, kind="stable")
    edges = read_table(str(request.edges), SOURCE_NAMES, "An edge table has a source and a target.")
    edge_index, edge_columns = _read_edges(edges, nodes, graph_names, graph_of_node, graph_keys)
    merged_edges = merge_edges([np.argsort(order)[edge_index]], len(order))
    sizes = np.bincount(graph_of_node, minlength=len(ids))
    node_labels = [_encode_node_labels(nodes, name) for name in columns.labels]
    attributes = [nodes.read_finite_numbers(name) for name in columns.attributes]
    blocks = (np.column_stack(b)[order] if b else None for b in (node_labels, attributes))
    graphs = pack(sizes, merged_edges.keys, *blocks)

    skipped = empty_graphs(sizes, ids)
    if label_column:
        unlabeled = np.flatnonzero((labels < 0) & (sizes > 0)).tolist()
        skipped += [(index, f"graph {ids[index]}", NO_LABEL) for index in unlabeled]
    ignored = nodes.ignored + _describe_ignored(edges, edge_columns) + merged_edges.ignored
    if graph_table is not nodes:
        ignored += _describe_ignored(graph_table, graph_columns)
    notes = Notes(
        columns,
        ids,
        skipped,
        parts=parts,
        ignored_columns=nodes.get_unused_columns(
            [*used_columns, *columns.labels, *columns.attributes]
        ),
        label_column=label_column,
        ignored=ignored,
        encodings=[table.encoding for table in (nodes, edges, graph_table)],
    )
    return Dataset(graphs, labels, classes, merged_edges.self_loop_count), notes


def _describe_ignored(table: Table, used_columns: Sequence[str | None]) -> list[str]:
    columns = table.get_unused_columns(used_columns)
    return table.ignored + [f"{Path(table.path).name}: column {column}" for column in columns]


def _get_keys(table: Table, column: str) -> pd.Series:
    """Return the ids in the form that is compared. A spreadsheet may write 7 as 7.0."""
    return map_distinct(
        table.get_required_cells(column),
        lambda ids: ids.str.normalize("NFC").str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True),
    )


def _find_varying_columns(nodes: Table, graph_of_node: np.ndarray) -> list[str]:
    """Return the columns that have several values within some graph."""

    def encode_values(cells: pd.Series) -> pd.Series:
        keys = cells.str.normalize("NFC").str.casefold()
        numbers = pd.to_numeric(keys, errors="coerce")  # 1 and 1.0 are one value
        return pd.Series(pd.factorize(keys.where(numbers.isna(), numbers.astype(str)))[0])

    return [
        column
        for column, cells in nodes.rows.items()
        if map_distinct(cells, encode_values).groupby(graph_of_node).nunique().max() > 1
    ]


def _find_model_columns(nodes: Table, expected: Columns) -> Columns:
    labels, attributes = (
        [nodes.get_column_name([name], "one of the model's inputs") for name in names]
        for names in (expected.labels, expected.attributes)
    )
    return Columns("tables", labels, attributes)


def _classify_columns(nodes: Table, columns: list[str], graph_of_node: np.ndarray) -> Columns:
    """Divide `columns` into node labels and attributes. Identifiers become neither."""
    labels: list[str] = []
    attributes: list[str] = []
    for column in columns:
        if column in nodes.find_columns(CATEGORY_NAMES):
            labels.append(column)
            continue
        is_quantity = _holds_quantities(nodes, column)
        # Such a column stays an attribute, so that reading it names the invalid cell.
        has_invalid_cell = is_quantity and nodes.parse_numbers(column).isna().any()
        if has_invalid_cell or not is_identifier(nodes, column, graph_of_node):
            (attributes if is_quantity else labels).append(column)
    return Columns("tables", labels, attributes)


def _holds_quantities(nodes: Table, column: str) -> bool:
    cells = nodes.get_present_cells(column)
    words = cells[nodes.parse_numbers(column)[cells.index].isna()].value_counts()
    return words[~words.index.str.fullmatch(QUANTITY_PATTERN)].sum() < len(cells) / 2


def _encode_node_labels(nodes: Table, column: str) -> np.ndarray:
    """Keep integers and hash words, so that a label has the same code in every file."""

    def encode_label(name: str) -> int:
        if integer := re.fullmatch(r"(-?\d{1,15})(\.0+)?", name):
            return int(integer[1])
        key = unicodedata.normalize("NFC", name).casefold()
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:6])

    return map_distinct(nodes.rows[column], lambda names: names.map(encode_label)).to_numpy()


def _read_edges(
    edges: Table,
    nodes: Table,
    graph_names: Sequence[str],
    graph_of_node: np.ndarray,
    graph_keys: pd.Index,
) -> tuple[np.ndarray, list[str | None]]:
    """Return [2, edge_count] row indices of the node table, and the edge columns that were used.

    Without graph ids, the edges need node ids that are unique in the whole table.
    """
    node_column = nodes.get_column_name(NODE_NAMES, "node ids")
    codes, names = pd.factorize(_get_keys(nodes, node_column))
    graph_column = next(iter(edges.find_columns(graph_names)), None)
    node_keys = pd.Index(codes + (graph_of_node * len(names) if graph_column else 0))
    if len(lines := nodes.rows.index[node_keys.duplicated()]):
        scope = " in its graph" if graph_column else f", and {edges.path} has no graph ids"
        cause = f"node {nodes.rows.at[lines[0], node_column]} is listed twice{scope}"
        raise nodes.make_error(lines[0], node_column, cause)
    graph_of_edge = graph_keys.get_indexer(_get_keys(edges, graph_column)) if graph_column else 0

    columns = [
        edges.get_column_name(SOURCE_NAMES, "sources"),
        edges.get_column_name(TARGET_NAMES, "targets"),
    ]
    endpoints = []
    for column in columns:
        name_codes = names.get_indexer(_get_keys(edges, column))
        rows = node_keys.get_indexer(name_codes + graph_of_edge * len(names))
        if len(lines := edges.rows.index[(name_codes < 0) | (rows < 0)]):
            row = edges.rows.loc[lines[0]]
            owner = f"graph {row[graph_column]}" if graph_column else nodes.path
            raise edges.make_error(lines[0], column, f"{owner} has no node {row[column]}")
        endpoints.append(rows)
    source_graphs, target_graphs = graph_of_node[endpoints[0]], graph_of_node[endpoints[1]]
    if len(crossing := np.flatnonzero(source_graphs != target_graphs)):
        index = crossing[0]
        raise LadgnnError(
            f"{edges.path}, {edges.row_unit} {edges.rows.index[index]}: the edge joins graph "
            f"{graph_keys[source_graphs[index]]} to graph {graph_keys[target_graphs[index]]}."
        )
    return np.stack(endpoints), [graph_column, *columns]
