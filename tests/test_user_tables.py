"""Tables of SMILES, and of nodes and edges."""

import numpy as np
import pytest

from ladgnn.data import containers, formats
from ladgnn.data.reading import Request
from ladgnn.data.summary import summarise
from ladgnn.errors import LadgnnError

MOLECULES = """name,smiles,activity
ethanol,CCO,active
broken,C1CC,active
salt,[Na+].[Cl-],inactive
again,OCC,inactive
phenol,c1ccccc1O,Active
unknown,CN,
toluene,Cc1ccccc1,active
"""
NODES = """graph_id,node_id,element,mass,label,batch
g1,a,C,12.5,yes,7
g2,a,N,14.5,no,8
g1,b,O,16.5,yes,7
g2,b,C,12.5,no,8
g2,c,C,13.5,no,8
"""
EDGES = "graph_id,source,target\ng1,a,b\ng2,c,a\ng2,a,c\n"
AS_SAVED = [
    lambda text: text.replace(",", ";"),
    lambda text: text.replace(",", "\t"),
    lambda text: text.replace(",", ", "),
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r"),
    lambda text: text.replace("\n", "\n\n,,\n"),
    lambda text: text.replace("\n", ",\n"),
    lambda text: "Our SMILES and graph_id export\n\n" + text,
    lambda text: text.partition("\n")[0].upper().replace("_", " ") + "\n" + text.partition("\n")[2],
]


def molecules(folder, text=MOLECULES, **options):
    (folder / "molecules.csv").write_bytes(text.encode())
    return formats.read(Request(str(folder / "molecules.csv"), **options))


def tables(folder, nodes=NODES, edges=EDGES, labels=None, **options):
    for name, text in [("nodes", nodes), ("edges", edges), ("labels", labels)]:
        if text:
            (folder / f"{name}.csv").write_bytes(text.encode())
    return formats.read(Request(str(folder), **options))


def content(reading):
    dataset, notes = reading
    fields = ["node_ptr", "arc_ptr", "neighbours", "node_types", "type_labels", "attributes"]
    return (
        [getattr(dataset.graphs, f).tolist() for f in fields],
        list(dataset.labels),
        dataset.classes,
        notes.ids,
    )


def test_molecules_keep_their_rows_and_labels(tmp_path):
    dataset, notes = molecules(tmp_path)
    assert dataset.classes == ["active", "inactive"]
    assert dataset.labels.tolist() == [0, -1, 1, 1, 0, -1, 0]
    assert dataset.graphs.sizes.tolist() == [3, 0, 2, 3, 7, 2, 7]
    assert [place for _, place, _ in notes.skipped] == ["line 3", "line 7"]
    atoms = dataset.graphs.type_labels[dataset.graphs.node_types]
    assert atoms[:5].tolist() == [
        [6, 0, 0, 3],
        [6, 0, 0, 2],
        [8, 0, 0, 1],
        [11, 1, 0, 0],
        [17, -1, 0, 0],
    ]
    summary = summarise(dataset, notes)
    assert (summary["graphs"], summary["edges"]) == (5, 18)
    assert (summary["duplicates"], summary["conflicting_labels"]) == (1, 1)
    assert notes.groups == [0, 1, 2, 0, 4, 5, 6]
    assert molecules(tmp_path, scaffold_split=True)[1].groups[4:] == [4, 0, 4]


def test_node_and_edge_tables(tmp_path):
    dataset, notes = tables(tmp_path)
    assert (notes.ids, dataset.classes, dataset.labels.tolist()) == (
        ["g1", "g2"],
        ["no", "yes"],
        [1, 0],
    )
    assert (notes.columns.labels, notes.columns.attributes) == (["element"], ["mass"])
    assert notes.ignored_columns == ["batch"]
    assert dataset.graphs.attributes[:, 0].tolist() == [12.5, 16.5, 14.5, 12.5, 13.5]
    assert dataset.graphs.arcs_of(1).tolist() == [[0, 2], [2, 0]]


def test_a_third_table_gives_labels_and_order(tmp_path):
    dataset, notes = tables(tmp_path, labels="graph_id,kind\ng2,x\nempty,y\ng1,y\n")
    assert (notes.ids, dataset.labels.tolist()) == (["g2", "empty", "g1"], [0, -1, 1])
    assert notes.skipped == [(1, "graph empty", "has no nodes")]
    assert notes.ignored_columns == ["label", "batch"]


@pytest.mark.parametrize("saved", AS_SAVED)
def test_tables_as_people_save_them(tmp_path, saved):
    assert content(molecules(tmp_path, saved(MOLECULES))) == content(molecules(tmp_path))
    assert content(tables(tmp_path, saved(NODES), saved(EDGES))) == content(tables(tmp_path))


def test_decimal_commas(tmp_path):
    european = NODES.replace(",", ";").replace(".", ",")
    assert content(tables(tmp_path, european)) == content(tables(tmp_path))


def test_small_classes_can_be_left_out(tmp_path):
    dataset, notes = molecules(tmp_path, MOLECULES + "odd,CCCC,borderline\n", min_class_size=2)
    assert dataset.classes == ["active", "inactive"]
    assert np.array_equal(dataset.labels, [0, -1, 1, 1, 0, -1, 0, -1])
    assert notes.skipped[-1] == (7, "graph odd", "its class has fewer than 2 graphs")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "smiles,a,b\nC,0,1\nN,1,0\nO,0,0\nF,1,1\n",
            "the labels could be in a or b.*--label-column",
        ),
        ("smiles,label,y\nC,0,1\nN,1,0\n", "the labels could be in label or y"),
        ("smiles,logp\nC,1\nN,0.25\nO,3.5\n", "line 3, column logp: 0.25 .* look continuous"),
        ("smiles,label\nC,a\nN,A\n", "every usable graph has the label"),
        ("structure,label\nC,a\n", "no header names a column smiles.*--smiles-column"),
        ("smiles,label\nC,a\nN,b,c\n", "Expected 2 fields in line 3"),
        ("smiles,label,Label\nC,a,a\n", "line 1: two columns are named Label"),
        ("smiles,label\n", "has no rows"),
        ("smiles,y\n" + "C,0\nN,1\n" * 20 + "O,#REF!", "line 42, column y: found '#REF!' among"),
    ],
)
def test_faulty_molecule_tables(tmp_path, text, message):
    with pytest.raises(LadgnnError, match=f"molecules.csv.*{message}"):
        molecules(tmp_path, text)


UNIQUE = "graph,node,label\n1,a,x\n1,b,x\n2,c,y\n"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"edges": EDGES + "g1,a,c\n"}, "edges.csv, line 5, column target: graph g1 has no node c"),
        ({"edges": EDGES + "g9,b,a\n"}, "edges.csv, line 5, column source: graph g9 has no node b"),
        (
            {"nodes": UNIQUE, "edges": "src,dst\na,b\nb,c\n"},
            "edges.csv, line 3: .*graph 1 to graph 2",
        ),
        ({"edges": "src,dst\na,b\n"}, "nodes.csv, line 3, column node_id: node a is listed twice"),
        ({"nodes": NODES.replace("14.5", "NaN")}, "nodes.csv, line 3, column mass: .*found 'NaN'"),
        ({"nodes": NODES.replace("14.5", "")}, "nodes.csv, line 3, column mass: .*found nothing"),
        (
            {"nodes": NODES.replace("16.5,yes", "16.5,no")},
            "nodes.csv, line 4, column label: differs",
        ),
        (
            {"labels": "graph,label\ng1,x\n"},
            "nodes.csv, line 3, .*graph g2 has no row in .*labels.csv",
        ),
    ],
)
def test_faulty_graph_tables(tmp_path, changes, message):
    with pytest.raises(LadgnnError, match=message):
        tables(tmp_path, **changes)


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(containers, "MAX_BYTES", 20)
    with pytest.raises(LadgnnError, match="a table's limit is"):
        molecules(tmp_path)
