"""How columns become labels, node labels and attributes."""

import unicodedata

import numpy as np
import pandas as pd
import pytest
from made_up import write_tu
from test_tu import TINY
from test_user_tables import EDGES, NODES, molecules, tables

from ladgnn.data import formats
from ladgnn.data.pyg import encode_label_values
from ladgnn.data.reading import Request
from ladgnn.errors import LadgnnError

ROW_COUNT = 24
RNG = np.random.default_rng(0)
COLUMN_VALUES = {
    "binary": [0, 1] * 12,
    "words": ["a", "b", "c"] * 8,
    "measurement": RNG.uniform(4, 9, ROW_COUNT).round(2),
    "counter": range(ROW_COUNT),
    "split": ["train", "test"] * 12,
}


def read_columns(directory, **columns):
    frame = pd.DataFrame({"smiles": ["C" * (index + 1) for index in range(ROW_COUNT)]} | columns)
    return molecules(directory, frame.to_csv(index=False))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"num": "counter", "p_np": "binary", "set": "split"}, "p_np"),
        ({"mass": "measurement", "activity": "words"}, "activity"),
        ({"label": "binary", "plate": "words", "pIC50": "measurement"}, "label"),
        ({"y": "binary", "mass": "measurement"}, "y"),
    ],
)
def test_label_column_is_named(tmp_path, columns, expected):
    _, notes = read_columns(tmp_path, **{k: COLUMN_VALUES[v] for k, v in columns.items()})
    assert notes.label_column == expected
    assert notes.ignored_columns == [name for name in columns if name != expected]


@pytest.mark.parametrize(
    "columns",
    [
        {"solubility": "measurement", "plate": "binary"},
        {"target": "words", "binds": "binary"},
        {"target": "words", "pKi": "measurement"},
        {"class": "words", "permeable": "binary"},
        {"label": "words", "toxic": "binary"},
    ],
)
def test_ambiguous_label_column_lists_candidates(tmp_path, columns):
    with pytest.raises(LadgnnError, match=f"could be in {' or '.join(columns)}.*--label-column"):
        read_columns(tmp_path, **{name: COLUMN_VALUES[kind] for name, kind in columns.items()})


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["0", "1", "NULL", "1.0", "None", "-"], [0, 1, -1, 1, -1, -1]),
        (["0", "True", "1", "FALSE", "?", "unknown"], [0, 1, 1, 0, -1, -1]),
        (["yes", "No.", "n/a", "NO\u200b", "\u2014", "null"], [1, 0, -1, 0, -1, -1]),
        (["+", "-", "+", "\u2212", "NA", "-"], [0, 1, 0, 1, -1, 1]),
        (
            ["é", unicodedata.normalize("NFD", "É"), "a b", "a\u00a0b", "a  b", ""],
            [1, 1, 0, 0, 0, -1],
        ),
        (["1", "2", "3+", "1.0", "3+", "2"], [0, 1, 2, 0, 2, 1]),
    ],
)
def test_tables_and_python_encode_labels_equally(tmp_path, values, expected):
    assert read_columns(tmp_path, label=values * 4)[0].labels[:6].tolist() == expected
    assert encode_label_values(pd.Series(values, dtype=object)).tolist() == expected


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["mild", "severe", "None"], "'None' could be a class or a missing label"),
        (["a", "b", "#DIV/0!"], "'#DIV/0!' could be a class or a missing label"),
        (["0", "1", "inconclusive"], "found 'inconclusive' among labels that are numbers"),
    ],
)
def test_ambiguous_label_value_is_named(tmp_path, values, message):
    with pytest.raises(LadgnnError, match=f"line 4, column label: {message}"):
        read_columns(tmp_path, label=values * 8)
    with pytest.raises(LadgnnError, match=f"graph 2, y: {message}"):
        encode_label_values(pd.Series(values, dtype=object))


def read_node_column(directory, name, values, separator=","):
    nodes = pd.DataFrame({"graph_id": np.arange(ROW_COUNT) // 6, "node_id": list("abcdef") * 4})
    nodes = nodes.assign(label=nodes["graph_id"] // 2, **{name: values})
    return tables(directory, nodes.to_csv(index=False, sep=separator), "graph,src,dst\n0,a,b\n")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Unnamed: 0", RNG.integers(1000, size=ROW_COUNT)),
        ("n", range(100, 100 + ROW_COUNT)),
        ("shuffled", RNG.permutation(30)[:ROW_COUNT]),
        ("filtered", np.sort(RNG.permutation(1000)[:ROW_COUNT])),
        ("position", [*range(6)] * 4),
        ("atomId", RNG.permutation(10**4)[:ROW_COUNT]),
        ("name", [f"atom-{index}" for index in range(ROW_COUNT)]),
    ],
)
def test_counters_and_identifiers_are_ignored(tmp_path, name, values):
    _, notes = read_node_column(tmp_path, name, values)
    assert notes.ignored_columns == [name]
    assert notes.columns.labels == notes.columns.attributes == []


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,904.5", "692.25", "12,345.75"], ",", [1904.5, 692.25, 12345.75]),
        (["1.904,5", "692,25", "-3"], ";", [1904.5, 692.25, -3]),
        (["1\u00a0904,5", "0,125", "\u22123"], "\t", [1904.5, 0.125, -3]),
        (["1'904.5", "2", "3"], ";", [1904.5, 2, 3]),
        (["1,904,000", "1,904", "3"], ",", [1904000, 1904, 3]),
        (["1,500", "2,250", "3"], ";", [1.5, 2.25, 3]),
    ],
)
def test_formatted_numbers(tmp_path, cells, separator, expected):
    dataset, _ = read_node_column(tmp_path, "mass", cells * 8, separator)
    assert dataset.graphs.attributes[:3, 0].tolist() == expected


@pytest.mark.parametrize(
    "cells", [["1,904", "692", "2,500"], ["12.5 kg", "3 kg", "1.5kg"], ["12%", "5%", "7 %"]]
)
def test_unreadable_number_is_named(tmp_path, cells):
    with pytest.raises(LadgnnError, match=f"line 2, column mass: .*{cells[0]!r}"):
        read_node_column(tmp_path, "mass", cells * 8)


def test_categories_with_digits_stay_node_labels(tmp_path):
    _, notes = read_node_column(tmp_path, "site", ["1A", "C.3", "2B"] * 8)
    assert notes.columns.labels == ["site"]


def test_unused_edge_data_is_listed(tmp_path):
    edges = "graph_id,source,target,weight\ng1,a,b,1\ng1,a,b,1\ng2,c,a,2\ng2,a,c,2\ng2,b,b,1\n"
    _, notes = tables(tmp_path, NODES, edges, "graph_id,label,site\ng1,x,1\ng2,y,1\n")
    assert notes.ignored == [
        "edges.csv: column weight",
        "the direction of 1 edge(s) that are listed one way only",
        "1 repeated edge(s)",
        "1 self-loop(s)",
        "labels.csv: column site",
    ]
    path = write_tu(tmp_path / "TOY.zip", TINY | {"edge_labels": "1\n" * 6})
    assert formats.read(Request(str(path)))[1].ignored[0] == "file TOY_edge_labels.txt"


def test_inapplicable_option_is_refused(tmp_path):
    with pytest.raises(LadgnnError, match="--label-column applies only to tables"):
        formats.read(Request(str(write_tu(tmp_path / "TOY", TINY)), label_column="y"))
    with pytest.raises(LadgnnError, match="--scaffold-split applies only to molecules"):
        tables(tmp_path, NODES, EDGES, scaffold_split=True)
