"""Read a `Table` of molecules from a table of SMILES, a `.smi` file or an SD file."""

import re
from collections.abc import Sequence

import pandas as pd
from rdkit import Chem

from ladgnn.data.containers import read_text, split_file_name
from ladgnn.data.table import Table, normalize_column_name
from ladgnn.data.table_files import parse_delimited_text, read_table
from ladgnn.errors import LadgnnError

SMILES_NAMES = ("smiles", "canonical_smiles", "isomeric_smiles", "smile", "mol")
REMEDY = "Name the SMILES column with --smiles-column, or give a table of nodes with --edges."
# A SMILES string with an optional CXSMILES block, then the other fields.
SMI_LINE_PATTERN = re.compile(r"(\S+(?: +\|[^|]*\|)?)\s*(.*)")


def read_molecule_table(path: str, smiles_column: str | None) -> tuple[Table, str, dict[int, str]]:
    """Return the table, the name of its SMILES column, and the parse errors so far by row."""
    names = [smiles_column] if smiles_column else SMILES_NAMES
    suffix = split_file_name(path)[1]
    if suffix in (".sdf", ".sd"):
        return _read_sdf(path)
    table = _read_smi(path, names) if suffix == ".smi" else read_table(path, names, REMEDY)
    return table, table.get_column_name(names, "the SMILES"), {}


def _read_smi(path: str, header_names: Sequence[str]) -> Table:
    """The header is optional. Without one, the columns are smiles, name, column 3 and so on."""
    text, encoding = read_text(path)
    if table := parse_delimited_text(path, text, encoding, header_names):
        return table
    lines = enumerate(text.split("\n"), start=1)
    matches = {n: match for n, line in lines if (match := SMI_LINE_PATTERN.match(line.strip()))}
    if not matches:
        raise LadgnnError(f"{path}: is empty.")
    fields = [match[2].split("\t") for match in matches.values()]
    if "\t" not in text and len({len(match[2].split()) for match in matches.values()}) == 1:
        fields = [match[2].split() for match in matches.values()]  # otherwise names have spaces
    rows = pd.DataFrame(fields, index=list(matches), dtype=str).fillna("")
    rows.columns = [f"column {index + 2}" if index else "name" for index in rows]
    rows.insert(0, "smiles", [match[1] for match in matches.values()])
    rows = rows.apply(lambda column: column.str.strip())
    return Table(path, rows.loc[:, (rows != "").any()], encoding=encoding)


def _read_sdf(path: str) -> tuple[Table, str, dict[int, str]]:
    """Data fields become columns. The title line becomes `name`, unless a field has that name."""
    text, encoding = read_text(path)
    supplier = Chem.SDMolSupplier()
    supplier.SetData(text, sanitize=False, removeHs=False)
    supplier.SetProcessPropertyLists(False)
    records, titles, structures, errors = [], [], [], {}
    for number, molecule in enumerate(supplier, start=1):
        if molecule is None:
            errors[number], molecule = "its connection table does not parse", Chem.Mol()
        names = molecule.GetPropNames()
        records.append({name: molecule.GetProp(name).strip() for name in names})
        titles.append(molecule.GetProp("_Name").strip() if molecule.HasProp("_Name") else "")
        if problems := Chem.DetectChemistryProblems(molecule):
            errors[number] = f"its structure is invalid: {problems[0].Message()}"
        structures.append("" if number in errors else Chem.MolToSmiles(Chem.RemoveHs(molecule)))
    # RDKit skips whatever follows a structure until the next $$$$ line.
    structure_count = len(re.findall(r"^M  END", text, re.MULTILINE))
    if structure_count > len(records) or not structure_count:
        raise LadgnnError(
            f"{path}: has {structure_count} structure(s) ending in 'M  END', but {len(records)} "
            "record(s). Each record of an SD file has one structure and ends with a line '$$$$'."
        )
    rows = pd.DataFrame(records, index=range(1, len(records) + 1), dtype=str).fillna("")
    if any(titles):
        has_name = "name" in map(normalize_column_name, rows)
        rows["title line" if has_name else "name"] = titles
    column = "connection table"
    rows[column] = structures
    return Table(path, rows, encoding=encoding, row_unit="record"), column, errors
