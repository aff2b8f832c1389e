"""Turns cells into runs. A run is named by what determines it, so experiments share equal ones."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from ladgnn.catalog import BACKBONES, METHODS, TEACHERS, BackboneEntry, MethodEntry
from ladgnn.cells import Cell
from ladgnn.files import fingerprint
from ladgnn.planning.config import Config
from ladgnn.planning.sources import PUBLISHED, Source, SplitFile, plan_source, plan_splits
from ladgnn.runs import Run
from ladgnn.training.job import training_code

SOUND_TRAINER = "ladgnn.training.trainer:Trainer"
SMALL_DATASET, SMALL_DATASET_SEEDS = 700, 3
LARGE_DATASET = 1_000_000  # nodes and edges, past which each fold is a job of its own
OWN_COST = 10  # a guess at a user's backbone, relative to GCN


@dataclass(frozen=True)
class Protocol:
    """How an experiment departs from the config's main settings."""

    inputs: str = "standard"
    schedule: dict[str, Any] | None = None
    rate: float | None = None  # one rate for all folds, in place of plain training's choice
    grid: list[float] | None = None
    tau: float | None = None
    audit: bool = False  # random re-splits, with runs kept in a folder of their own
    published: bool = False  # the folds of Errica et al.
    trainers: dict[str, str] = field(default_factory=dict)  # by stage


MAIN = Protocol()


@dataclass(frozen=True)
class PlannedRun:
    run: Run
    stage: str
    cost: float  # per step, relative to plain GCN
    setup: float  # seconds per fold
    splits: SplitFile
    parts: list[str]  # its jobs: "all", or one per fold
    parents: list[str]  # the folders of the runs that it needs
    recipe: str  # its name less the code, by which a snapshot of another release knows it

    def markers(self) -> list[str]:
        return [f"{self.run.folder}/{part}.done" for part in self.parts]

    def folds(self, part: str) -> list[int]:
        return list(range(self.splits.folds)) if part == "all" else [int(part)]


class RunPlanner:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.backbones = BACKBONES | {
            name: BackboneEntry(name, definition, OWN_COST)
            for name, definition in config["own_backbones"].items()
        }
        self.methods = METHODS | TEACHERS
        for name, definition in config["own_methods"].items():
            tuned = "setting" if name in config["grids"] else None
            self.methods[name] = MethodEntry(name, definition, "rival", tuned, cost=2)
        self.sources: dict[str, Source] = {}
        self.split_files: dict[tuple[str, bool, bool], SplitFile] = {}
        self.runs: dict[str, PlannedRun] = {}  # by folder
        self.hash_training_code = cache(training_code)  # per plan, so that a later edit counts

    def source(self, dataset: str) -> Source:
        if dataset not in self.sources:
            self.sources[dataset] = plan_source(dataset, self.config)
        return self.sources[dataset]

    def splits(self, dataset: str, protocol: Protocol = MAIN) -> SplitFile:
        if (key := (dataset, protocol.audit, protocol.published)) not in self.split_files:
            config = self.config
            if protocol.published:
                config = config | {"split_files": {dataset: PUBLISHED}}
            self.split_files[key] = plan_splits(self.source(dataset), config, protocol.audit)
        return self.split_files[key]

    def cells(
        self, dataset: str, backbone: str, method: str, arm: str, protocol: Protocol
    ) -> list[Cell]:
        """One cell per seed, or a single one that says why it cannot run."""
        source = self.source(dataset)
        cell = Cell(dataset, backbone, method, arm)
        if skip_reason := self.find_skip_reason(source, backbone, method):
            return [replace(cell, refusal=skip_reason)]
        split_file = self.splits(dataset, protocol)
        cell = replace(
            cell, graphs=source.store, splits=split_file.path, split_origin=split_file.description
        )
        seeds = self.config["seeds"] or (
            SMALL_DATASET_SEEDS if source.facts.graphs < SMALL_DATASET else 1
        )
        cells = []
        for seed in range(seeds):
            runs = self._candidates(replace(cell, seed=seed), protocol)
            teacher = self.runs[runs[0]].run.teacher or ""
            recipe = fingerprint(self._recipes(runs))
            cells.append(replace(cell, seed=seed, runs=runs, teacher=teacher, recipe=recipe))
        return cells

    def _recipes(self, folders: Iterable[str]) -> list[str]:
        return [self.runs[folder].recipe for folder in folders]

    def find_skip_reason(self, source: Source, backbone: str, method: str) -> str:
        net, entry, facts = self.backbones[backbone], self.methods[method], source.facts
        if net.max_nodes and not entry.network and facts.max_nodes > net.max_nodes:
            return (
                f"{net.title}'s cost grows with the square of a graph's size; its limit is "
                f"{net.max_nodes} nodes, and the largest graph has {facts.max_nodes}"
            )
        if entry.stage == "mtrl" and facts.node_labels < 2:
            return (
                "MTRL needs node labels, such as a TU file of them, a node column of categories, "
                "or an integer or one-hot x in PyG graphs"
            )
        if entry.gin_only and backbone != "gin":
            return f"{entry.title} needs {entry.gin_only}, which only GIN takes"
        return ""

    def _candidates(self, cell: Cell, protocol: Protocol) -> list[str]:
        config, entry = self.config, self.methods[cell.method]
        rates = config["grids"]["rate"]
        if cell.method in TEACHERS:
            tau = protocol.tau or config["teacher"]["tau"]
            return [self._run(cell, protocol, {"tau": float(tau)}, config["teacher"]["rate"])]
        if not entry.tuned and (entry.network or cell.method == "plain"):
            return [self._run(cell, protocol, {}, rate) for rate in rates]

        rate = entry.rate or protocol.rate
        baselines = [] if rate else self._candidates(replace(cell, method="plain"), protocol)
        teacher = None
        if entry.teacher:
            (teacher,) = self._candidates(replace(cell, method=entry.teacher), protocol)
        choices: list[dict[str, float]] = [{}]
        if entry.tuned:
            grid = protocol.grid or config["grids"].get(cell.method) or config["grids"][entry.tuned]
            values = grid if entry.fixed is None else [entry.fixed]
            choices = [{entry.tuned: float(value)} for value in values]
        return [self._run(cell, protocol, choice, rate, baselines, teacher) for choice in choices]

    def _run(
        self,
        cell: Cell,
        protocol: Protocol,
        settings: dict[str, float],
        rate: float | None,
        baselines: list[str] | None = None,
        teacher: str | None = None,
    ) -> str:
        config, entry = self.config, self.methods[cell.method]
        splits = self.splits(cell.dataset, protocol)
        name = "none" if entry.network else cell.backbone
        net = BackboneEntry(name, entry.network, 1) if entry.network else self.backbones[name]
        trainer = protocol.trainers.get(entry.stage, SOUND_TRAINER)
        special = config["architecture_by_dataset"].get(cell.dataset, {}).get(name, {})
        identity: dict[str, Any] = {
            "inputs": protocol.inputs,
            "backbone": net.definition,
            "architecture": config["architecture"].get(name, {}) | special,
            "method": entry.definition,
            "settings": settings,
            "schedule": protocol.schedule or config["training"],
            "seed": cell.seed,
            "code": self.hash_training_code(trainer, net.definition, entry.definition),
            "trainer": trainer,
            "rate": rate and float(rate),
        }
        parents = [*(baselines or []), teacher or ""]
        chosen = settings or ({"rate": rate} if rate else {})
        words = [*(f"{key}{value:g}" for key, value in chosen.items()), f"seed{cell.seed}"]
        root, stage = config["results"], entry.stage
        if protocol.audit or stage == "rival":
            words.insert(0, cell.method)
        if protocol.audit:
            root, stage = f"{root}/audit", "audit"
        leaves = [PurePosixPath(folder).name for folder in parents]
        leaf = "-".join([*words, fingerprint(identity, splits.key, leaves)])
        folder = f"{root}/runs/{cell.dataset}/{name}/{stage}/{leaf}"
        if folder not in self.runs:
            title = " ".join([cell.dataset, name, stage, *words])
            links: dict[str, Any] = {"baselines": baselines or [], "teacher": teacher}
            run = Run(title, folder, cell.graphs, cell.splits, **links, **identity)
            facts = splits.source.facts
            by_fold = facts.nodes + facts.edges > LARGE_DATASET and not protocol.audit
            parts = [str(k) for k in range(splits.folds)] if by_fold else ["all"]
            # Names take the place of module paths, which a later release may move.
            names = {"backbone": name, "method": cell.method, "trainer": trainer.partition(":")[2]}
            parents, cost = list(filter(None, parents)), net.cost * entry.cost
            uncoded = identity | names | {"code": ""}
            recipe = fingerprint(uncoded, splits.recipe, self._recipes(parents))
            self.runs[folder] = PlannedRun(
                run, entry.stage, cost, entry.setup, splits, parts, parents, recipe
            )
        return folder
