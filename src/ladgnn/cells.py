"""The unit that tables and figures ask for."""

from dataclasses import dataclass, field
from typing import Any

KEY = ["dataset", "backbone", "arm", "method"]


@dataclass(frozen=True)
class Cell:
    """A method on a backbone and dataset, with one seed: the runs that each fold chooses among."""

    dataset: str
    backbone: str
    method: str
    arm: str = ""  # tells apart cells of one experiment that agree in all of the above
    seed: int = 0
    runs: list[str] = field(default_factory=list)  # their folders
    graphs: str = ""
    splits: str = ""
    split_origin: str = ""  # the file, column or scaffolds that define the folds, if any
    refusal: str = ""  # why there are no runs
    teacher: str = ""  # the folder of the runs' teacher
    recipe: str = ""  # a fingerprint of all that determines the runs, but for their code
    stored: str = ""  # a snapshot's sheet, whose rows stand in for the runs

    @property
    def key(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in KEY}
