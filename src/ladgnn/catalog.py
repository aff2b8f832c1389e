"""Every backbone and method, by its name in the config. No torch.

Training code does not import this file, so a new line here retrains nothing.
"""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class BackboneEntry:
    title: str
    definition: str
    cost: float  # time per training step, relative to GCN's; it sizes cluster jobs
    max_nodes: int | None = None  # a dataset with a larger graph is refused


@dataclass(frozen=True)
class MethodEntry:
    title: str
    definition: str
    stage: str  # the workflow rule that trains it
    tuned: str | None = None  # its one setting, whose grid goes by the method's name or by this
    cost: float = 1  # of a training, relative to a plain one
    setup: float = 0  # seconds before a fold's first epoch that hardly grow with the dataset
    fixed: float | None = None  # a value to use in place of the grid
    rate: float | None = None  # a rate to use in place of plain training's choice
    teacher: str | None = None
    network: str | None = None  # what it uses whatever the backbone
    gin_only: str = ""  # what it needs that only GIN has
    remark: str = ""


_NETS, _METHODS = "ladgnn.nn.backbones", "ladgnn.methods"
_PLAIN, _STUDENT = f"{_METHODS}.base:Method", f"{_METHODS}.lad:Student"
_MULTI_TASK = f"{_METHODS}.mtrl:MultiTask"
_NO_LABELS, _NO_GRAPHS = "encoder sees no labels", "student sees no real graphs"
_WEIGHTS = "edge weights"

BACKBONES = {
    "gcn": BackboneEntry("GCN", f"{_NETS}.gcn:GCN", 1),
    "gat": BackboneEntry("GAT", f"{_NETS}.gat:GAT", 1.8),
    "sage": BackboneEntry("GraphSAGE", f"{_NETS}.sage:GraphSAGE", 1.3),
    "gin": BackboneEntry("GIN", f"{_NETS}.gin:GIN", 3.3),
    "dgcnn": BackboneEntry("DGCNN", f"{_NETS}.dgcnn:DGCNN", 2.6),
    "sagpool": BackboneEntry("SAGPool", f"{_NETS}.sagpool:SAGPool", 4.2),
    "mewispool": BackboneEntry("MEWISPool", f"{_NETS}.mewispool:MEWISPool", 9, max_nodes=1000),
    "diffpool": BackboneEntry("DiffPool", f"{_NETS}.diffpool:DiffPool", 8, max_nodes=1000),
}

TEACHERS = {
    "teacher": MethodEntry("Teacher", f"{_METHODS}.lad:Teacher", "teacher", cost=2.2),
    "constant-teacher": MethodEntry(
        "Teacher (constant label)",
        f"{_METHODS}.lad_constant:ConstantLabelTeacher",
        "teacher",
        cost=2.2,
    ),
}


def _rival(title: str, definition: str, tuned: str, cost: float, **others: Any) -> MethodEntry:
    return MethodEntry(title, f"{_METHODS}.{definition}", "rival", tuned, cost, **others)


def _pretrained(title: str, definition: str, tuned: str, cost: float, **others: Any) -> MethodEntry:
    """At a rate of 0.001, the linear classifier would not converge on a small dataset."""
    return _rival(title, definition, tuned, cost, **{"rate": 0.01, "remark": _NO_LABELS} | others)


METHODS = {
    "plain": MethodEntry("Plain", _PLAIN, "plain"),
    "lad": MethodEntry("LAD", _STUDENT, "student", "lambda", 1.5, teacher="teacher"),
    "lad-constant": MethodEntry(
        "LAD (constant label)", _STUDENT, "student", "lambda", 1.5, teacher="constant-teacher"
    ),
    "lad-pooled": MethodEntry(
        "LAD (pooled)",
        f"{_METHODS}.lad_pooled:PooledStudent",
        "student",
        "lambda",
        teacher="teacher",
    ),
    "mtrl": MethodEntry("MTRL", _MULTI_TASK, "mtrl", "alpha", 1.5),
    "mtrl-control": MethodEntry("MTRL (alpha 0)", _MULTI_TASK, "mtrl", "alpha", 1.5, fixed=0),
    "dropedge": _rival("DropEdge", "dropedge:DropEdge", "share", 1.5),
    "m-mixup": _rival("M-Mixup", "m_mixup:ManifoldMixup", "beta", 1),
    "g-mixup": _rival("G-Mixup", "g_mixup:GraphonMixup", "share", 1.5),
    "joaov2": _pretrained("JOAOv2", "joaov2:JOAOv2", "gamma", 1.5),
    "ad-gcl": _pretrained("AD-GCL", "ad_gcl:ADGCL", "lambda", 8, gin_only=_WEIGHTS),
    "autogcl": _pretrained("AutoGCL", "autogcl:AutoGCL", "temperature", 1.5),
    "kd": _rival("KD", "kd:LogitDistillation", "weight", 1),
    "gfkd": _rival(
        "GFKD",
        "gfkd:GraphFreeDistillation",
        "weight",
        1,
        setup=70,
        gin_only=_WEIGHTS,
        remark=_NO_GRAPHS,
    ),
    "dfad-gnn": _rival(
        "DFAD-GNN",
        "dfad_gnn:AdversarialDistillation",
        "degree",
        4,
        gin_only=_WEIGHTS,
        remark=f"{_NO_GRAPHS}; a reconstruction",
    ),
    "igsd": _pretrained(
        "IGSD",
        "igsd:IGSD",
        "teleport",
        3,
        gin_only=_WEIGHTS,
        remark=f"{_NO_LABELS}; a reconstruction",
    ),
    "wl-oa": _rival(
        "WL-OA kernel",
        "wl_oa:OptimalAssignment",
        "depth",
        0.3,
        network=f"{_METHODS}.wl_oa:NoNetwork",
        rate=1,  # never used, but it spares the plain runs
        remark="no neural network",
    ),
    "no-edges": MethodEntry(
        "No edges",
        _PLAIN,
        "rival",
        network=f"{_METHODS}.no_edges:NodeSet",
        remark="passes no messages",
    ),
}


def title(name: str) -> str:
    """How tables and figures spell a backbone or a method. A user's own keeps its name."""
    entry = BACKBONES.get(name) or (TEACHERS | METHODS).get(name)
    return entry.title if entry else name


def has_backbone(method: str) -> bool:
    return method not in METHODS or not METHODS[method].network


def get_backbone_title(backbone: str, method: str) -> str:
    """A method without a backbone has the backbone of its baseline in its cell."""
    return title(backbone) if has_backbone(method) else "none"


def get_model_name(backbone: str, method: str) -> str:
    return f"{backbone}-{method}" if has_backbone(method) else method


def versus(method: str, baseline: str) -> str:
    return f"{title(method)} over {title(baseline)}"
