"""Reduce salts, solvates and ions to their neutral parent molecule."""

import re

from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize

# Organic counterions and solvents, which can be larger than the parent.
COUNTERIONS = {
    Chem.CanonSmiles(smiles, useChiral=0)
    for smiles in (
        "OC=O",  # formate
        "CC(O)=O",  # acetate
        "OC(=O)C(F)(F)F",  # trifluoroacetate
        "OC(=O)C(O)=O",  # oxalate
        "CC(O)C(O)=O",  # lactate
        "OC(=O)C=CC(O)=O",  # maleate, fumarate
        "OC(=O)CCC(O)=O",  # succinate
        "OC(=O)CC(O)C(O)=O",  # malate
        "OC(=O)C(O)C(O)C(O)=O",  # tartrate
        "OC(=O)CC(O)(CC(O)=O)C(O)=O",  # citrate
        "OCC(O)C(O)C(O)C(O)C(O)=O",  # gluconate
        "OC(=O)c1ccccc1",  # benzoate
        "OC(=O)c1ccccc1O",  # salicylate
        "OC(=O)c1ccc2ccccc2c1O",  # xinafoate
        "OC(=O)c1cc2ccccc2c(Cc2c(O)c(cc3ccccc23)C(O)=O)c1O",  # pamoate
        "CCCCCCCCCCCCCCCCCC(O)=O",  # stearate
        "CS(O)(=O)=O",  # mesylate
        "COS(O)(=O)=O",  # methyl sulfate
        "OCCS(O)(=O)=O",  # isethionate
        "OS(=O)(=O)C(F)(F)F",  # triflate
        "OS(=O)(=O)c1ccccc1",  # besylate
        "Cc1ccc(cc1)S(O)(=O)=O",  # tosylate
        "OS(=O)(=O)c1ccc2ccccc2c1",  # napsylate
        "CC1(C)C2CCC1(CS(O)(=O)=O)C(=O)C2",  # camsylate
        "Oc1c(cc(cc1[N+]([O-])=O)[N+]([O-])=O)[N+]([O-])=O",  # picrate
        "CCN(CC)CC",  # triethylamine
        "C1CCC(CC1)NC1CCCCC1",  # dicyclohexylamine
        "NC(CO)(CO)CO",  # tromethamine
        "CNCC(O)C(O)C(O)C(O)CO",  # meglumine
        "C[N+](C)(C)CCO",  # choline
        "CCCC[N+](CCCC)(CCCC)CCCC",  # tetrabutylammonium
        "CO",  # methanol
        "CCO",  # ethanol
        "CS(C)=O",  # dimethyl sulfoxide
    )
}
_CARBON = Chem.MolFromSmarts("[#6]")
# These match canonical SMILES, which is faster than a substructure search.
_NITRO_PATTERN = re.compile(r"\[N\+\]\(=O\)\[O-\]|O=\[N\+\]\(\[O-\]\)")
_SALT_PATTERN = re.compile(r"\.|[+-]\d*\]|\[(H|Li|Na|K|Mg|Ca)\]")
with rdBase.BlockLogs():
    _DISCONNECTOR, _UNCHARGER = rdMolStandardize.MetalDisconnector(), rdMolStandardize.Uncharger()


def find_parent(molecule: Chem.Mol) -> tuple[Chem.Mol, str]:
    """Return the largest organic fragment that is not a counterion, neutralized, and its SMILES.

    A molecule without an organic fragment is its own parent. Stereochemistry is dropped.
    """
    smiles = _to_smiles(molecule)
    if not _SALT_PATTERN.search(_NITRO_PATTERN.sub("", smiles)):
        return molecule, smiles
    try:
        disconnected = _DISCONNECTOR.Disconnect(Chem.RemoveAllHs(molecule))
        fragments = [
            _UNCHARGER.uncharge(fragment)
            for fragment in Chem.GetMolFrags(disconnected, asMols=True)
            if fragment.HasSubstructMatch(_CARBON)
        ]
    except Chem.MolSanitizeException:  # some metal complexes are invalid once disconnected
        return molecule, smiles
    return max(
        ((fragment, _to_smiles(fragment)) for fragment in fragments),
        key=lambda pair: (pair[1] not in COUNTERIONS, pair[0].GetNumAtoms(), pair[1]),
        default=(molecule, smiles),
    )


def _to_smiles(molecule: Chem.Mol) -> str:
    return Chem.MolToSmiles(molecule, isomericSmiles=False)
