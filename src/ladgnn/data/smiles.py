"""Read molecules as graphs: heavy atoms are nodes, and bonds are edges."""

import re
from array import array

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem.Scaffolds.MurckoScaffold import GetScaffoldForMol

from ladgnn.data.duplicates import find_first_indices, merge_groups
from ladgnn.data.graphs import Dataset, Graphs, pack
from ladgnn.data.label_columns import find_label_column, read_labels, read_parts
from ladgnn.data.molecule_files import read_molecule_table
from ladgnn.data.parent_molecules import find_parent
from ladgnn.data.reading import NO_LABEL, Columns, Notes, Reading, Request
from ladgnn.errors import LadgnnError
from ladgnn.logs import log

ID_NAMES = ("id", "mol_id", "molecule_id", "compound_id", "name", "molecule", "compound")
COLUMNS = Columns("smiles", ["element", "formal charge", "aromatic", "hydrogens"], [])
MAX_MOLECULES, MAX_LENGTH = 2_000_000, 10_000
# RDKit stops at the first space or non-ASCII character, and would parse only the part before it.
SMILES_PATTERN = re.compile(r"[!-~]+( +\|[^|]*\|)?")


def read(request: Request) -> Reading:
    with rdBase.BlockLogs():
        return _read_molecules(request)


def _read_molecules(request: Request) -> Reading:
    table, smiles_column, errors = read_molecule_table(request.path, request.smiles_column)
    if len(table.rows) > MAX_MOLECULES:
        raise LadgnnError(
            f"{table.path}: has {len(table.rows)} rows; the limit is {MAX_MOLECULES}."
        )
    if request.id_column:
        id_column = table.get_column_name([request.id_column], "the ids")
    else:
        label_columns = table.find_columns([request.label_column or ""])
        id_column = next((c for c in table.find_columns(ID_NAMES) if c not in label_columns), "")
    split_column = request.split_column and table.get_column_name(
        [request.split_column], "the split"
    )
    used_columns = [smiles_column, id_column, split_column]
    label_column = ""
    if not request.for_model:
        label_column = find_label_column(table, request.label_column, used_columns)
    labels, classes = read_labels(table, label_column)

    builder, skipped = _GraphBuilder(), []
    parents, scaffolds = [], []
    for index, (line, text) in enumerate(table.rows[smiles_column].items()):
        molecule, error = parse_smiles(text)
        builder.add_molecule(molecule)
        if not request.for_model:
            parent, parent_smiles = find_parent(molecule)
            parents.append(parent_smiles)
            if request.scaffold_split:
                scaffolds.append(Chem.MolToSmiles(GetScaffoldForMol(parent), isomericSmiles=False))
        if error or (label_column and labels[index] < 0):
            skipped.append((index, f"{table.row_unit} {line}", errors.get(line, error or NO_LABEL)))
        if index % 1000 == 999:
            log.debug("%s: read %d molecules", table.path, index + 1)

    groups = [find_first_indices(scaffolds)] if scaffolds else []
    if parents and request.group_duplicates is not False:
        groups.append(find_first_indices(parents))
    notes = Notes(
        COLUMNS,
        list(table.rows[id_column]) if id_column else [str(row + 1) for row in range(len(labels))],
        skipped,
        groups=merge_groups(groups).tolist() if groups else [],
        parts=read_parts(table, split_column),
        ignored_columns=table.get_unused_columns([*used_columns, label_column]),
        label_column=label_column,
        ignored=[*table.ignored, "bond types, stereochemistry, isotopes and atom map numbers"],
        encodings=[table.encoding],
    )
    return Dataset(builder.pack_graphs(), labels, classes), notes


def parse_smiles(text: str) -> tuple[Chem.Mol, str]:
    """Return the molecule and "", or an empty molecule and the error message."""
    if not text:
        return Chem.Mol(), "has no SMILES"
    if len(text) > MAX_LENGTH:
        return Chem.Mol(), f"its SMILES is longer than {MAX_LENGTH} characters"
    if not SMILES_PATTERN.fullmatch(text):
        return Chem.Mol(), "its SMILES is invalid: it contains a space or a non-ASCII character"
    if (molecule := Chem.MolFromSmiles(text)) is not None:
        if ":" in text:
            for atom in molecule.GetAtoms():
                atom.SetAtomMapNum(0)
        return molecule, ""
    unsanitized = Chem.MolFromSmiles(text, sanitize=False)
    problems = Chem.DetectChemistryProblems(unsanitized) if unsanitized else []
    cause = problems[0].Message() if problems else "bad syntax"
    return Chem.Mol(), f"its SMILES does not parse: {cause}"


class _GraphBuilder:
    def __init__(self) -> None:
        self.sizes, self.atom_labels, self.bond_atoms = array("q"), array("q"), array("q")

    def add_molecule(self, molecule: Chem.Mol) -> None:
        offset = len(self.atom_labels) // len(COLUMNS.labels)
        self.sizes.append(molecule.GetNumAtoms())
        for atom in map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())):
            charge, hydrogens = atom.GetFormalCharge(), atom.GetTotalNumHs()
            self.atom_labels.extend((atom.GetAtomicNum(), charge, atom.GetIsAromatic(), hydrogens))
        for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
            self.bond_atoms.extend((offset + bond.GetBeginAtomIdx(), offset + bond.GetEndAtomIdx()))

    def pack_graphs(self) -> Graphs:
        atom_labels = np.array(self.atom_labels).reshape(-1, len(COLUMNS.labels))
        i, j = np.sort(np.array(self.bond_atoms).reshape(-1, 2)).T
        return pack(np.array(self.sizes), i * len(atom_labels) + j, atom_labels)
