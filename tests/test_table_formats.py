"""File formats, encodings and malformed files."""

import bz2
import gzip
import io
import lzma
import zipfile

import pandas as pd
import pytest
from rdkit import Chem
from test_user_tables import EDGES, MOLECULES, NODES, content, molecules, tables

from ladgnn.data import containers, formats
from ladgnn.data.reading import Request
from ladgnn.data.smiles import COLUMNS
from ladgnn.errors import LadgnnError

ACCENTED = MOLECULES.replace("inactive", "señal ± µ")


def read_file(path, data=None, **options):
    if data is not None:
        path.write_bytes(data.encode() if isinstance(data, str) else data)
    return formats.read(Request(str(path), **options))


def write_zip(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def parse_csv(text):
    return pd.read_csv(io.StringIO(text))


def format_sdf(text):
    records = []
    for row in parse_csv(text).fillna("").itertuples():
        molecule = Chem.MolFromSmiles(row.smiles)
        block = Chem.MolToMolBlock(Chem.AddHs(molecule)) if molecule else "\n\n\nbroken\nM  END\n"
        records.append(f"{row.name}{block}> <activity>\n{row.activity}\n\n$$$$\n")
    return "".join(records)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16", "utf-32"])
def test_excel_encodings(tmp_path, encoding):
    reading = read_file(tmp_path / "a.csv", ACCENTED.encode(encoding))
    assert reading[0].classes == ["active", "señal ± µ"]
    assert content(reading) == content(molecules(tmp_path, ACCENTED))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_compressed_tables(tmp_path, suffix, module):
    compressed = module.compress(MOLECULES.encode())
    path = tmp_path / f"a.csv.{suffix}"
    assert content(read_file(path, compressed)) == content(molecules(tmp_path))
    with pytest.raises(LadgnnError, match=f"a.csv.{suffix}: "):
        read_file(path, compressed[:-20])


def test_size_limit_applies_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr(containers, "MAX_BYTES", 1000)
    with pytest.raises(LadgnnError, match="a table's limit is"):
        read_file(tmp_path / "a.csv.gz", gzip.compress(MOLECULES.encode() + b"\n" * 1000))


def test_zipped_tables(tmp_path):
    members = {"t/nodes.csv": NODES, "t/Edges.tsv": EDGES, "__MACOSX/t/._nodes.csv": "x"}
    reading = read_file(write_zip(tmp_path / "a.zip", members | {"t/weights.csv": "a"}))
    assert content(reading) == content(tables(tmp_path))
    assert "file weights.csv" in reading[1].ignored
    single = write_zip(tmp_path / "b.zip", {"m.csv": MOLECULES, "README.txt": ""})
    assert content(read_file(single)) == content(molecules(tmp_path))
    with pytest.raises(LadgnnError, match=r"holds a.csv, b.csv. Expected one table"):
        read_file(write_zip(tmp_path / "c.zip", {"a.csv": MOLECULES, "b.csv": MOLECULES}))


def test_spreadsheets(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as writer:
        pd.DataFrame({"note": ["exported"]}).to_excel(writer, sheet_name="About")
        parse_csv(MOLECULES).to_excel(writer, sheet_name="Data", startrow=2)
    reading = read_file(path)
    assert content(reading) == content(molecules(tmp_path))
    assert [location for _, location, _ in reading[1].skipped] == ["row 5", "row 9"]
    assert reading[1].ignored[:2] == ["a.xlsx: column 1, which has no name", "a.xlsx: sheet About"]
    with pd.ExcelWriter(path, mode="a") as writer:
        parse_csv(MOLECULES).to_excel(writer, sheet_name="More")
    with pytest.raises(LadgnnError, match="the sheets Data and More each have a column smiles"):
        read_file(path)
    with pytest.raises(LadgnnError, match="is not a spreadsheet"):
        read_file(path, MOLECULES)

    (directory := tmp_path / "graphs").mkdir()
    parse_csv(NODES).to_excel(directory / "nodes.xlsx", index=False)
    parse_csv(EDGES).to_excel(directory / "edges.xlsx", index=False)
    assert content(read_file(directory)) == content(tables(tmp_path))


def test_sd_files(tmp_path):
    dataset, notes = read_file(tmp_path / "a.sdf", text := format_sdf(MOLECULES))
    expected, expected_notes = molecules(tmp_path)
    assert dataset.labels.tolist() == expected.labels.tolist()
    assert dataset.graphs.sizes.tolist() == expected.graphs.sizes.tolist()
    assert dataset.graphs.type_labels.tolist() == expected.graphs.type_labels.tolist()
    assert notes.duplicate_of == expected_notes.duplicate_of and notes.ids[4] == "phenol"
    assert [location for _, location, _ in notes.skipped] == ["record 2", "record 6"]
    with pytest.raises(LadgnnError, match=r"has 7 structure\(s\) .* but 6 record"):
        read_file(tmp_path / "a.sdf", text.replace("$$$$\n", "", 1))


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("CCO\n\nCN\n", ["1", "2"]),
        ("CCO ethyl alcohol\nCN amine\n", ["ethyl alcohol", "amine"]),
        ("CCO |$;;$| a\nCN\tb\n", ["a", "b"]),
        ("SMILES Name\nCCO a\nCN b\n", ["a", "b"]),
    ],
)
def test_smi_files(tmp_path, text, ids):
    dataset, notes = read_file(tmp_path / "a.smi", text, for_model=COLUMNS)
    assert (dataset.graphs.sizes.tolist(), notes.ids) == ([3, 2], ids)


def test_smi_file_with_labels(tmp_path):
    dataset, notes = read_file(tmp_path / "a.smi", "CCO a 1\nCN b 0\nCC c 1\nC d 0\n")
    assert (dataset.labels.tolist(), notes.label_column) == ([1, 0, 1, 0], "column 3")


@pytest.mark.parametrize(
    "smiles", ["CCC OC", "CCC\tOC", "CCC\u00a0OC", "CCC\u2013OC", "CCC |$;;$| OC"]
)
def test_smiles_tail_is_never_dropped(tmp_path, smiles):
    dataset, notes = molecules(
        tmp_path, f"id,smiles\na,{smiles}\nb,CCC |$;;$|\n", for_model=COLUMNS
    )
    assert dataset.graphs.sizes.tolist() == [0, 3] and "is invalid" in notes.skipped[0][2]


def test_empty_line_is_a_row_in_a_single_column(tmp_path):
    dataset, _ = molecules(tmp_path, 'smiles\nCCO\n\nCN\n""\nC\n\n', for_model=COLUMNS)
    assert dataset.graphs.sizes.tolist() == [3, 0, 2, 0, 1]


@pytest.mark.parametrize("closing_row", ["phenol", '"phenol', 'phenol"'])
def test_stray_quote_is_refused(tmp_path, closing_row):
    text = MOLECULES.replace("salt", '"salt').replace("phenol", closing_row)
    with pytest.raises(LadgnnError, match=r"molecules.csv, line 4: a quote opens a cell"):
        molecules(tmp_path, text)


def test_multiline_cell_keeps_line_numbers(tmp_path):
    _, notes = molecules(tmp_path, '"Title\n' + MOLECULES.replace("ethanol", '"ethyl\nalcohol"'))
    assert notes.ids[0] == "ethyl\nalcohol" and len(notes.ids) == 7
    assert [location for _, location, _ in notes.skipped] == ["line 5", "line 9"]
    assert "molecules.csv: 1 line(s) above the header" in notes.ignored


def test_nul_character_is_refused(tmp_path):
    with pytest.raises(LadgnnError, match="is not text"):
        molecules(tmp_path, MOLECULES.replace("CCO", "CC\0O"))
