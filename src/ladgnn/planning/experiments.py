"""The cells of each experiment."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from ladgnn.audit.rungs import RUNGS
from ladgnn.catalog import has_backbone
from ladgnn.cells import Cell
from ladgnn.planning.runs import MAIN, Protocol, RunPlanner

# These draw on Table 1's runs, so they can follow the user's own selection at no cost.
FOLLOW_SELECTION = ("roc", "alignment", "tsne", "attention")
MTRL_TSNE_ALPHA = 1


class Experiments:
    def __init__(self, planner: RunPlanner) -> None:
        self.planner = planner
        self.config = planner.config

    def table1(self) -> list[Cell]:
        return self._cells(
            "table1", self._beside_plain(self.config["methods"] or self._own("table1"))
        )

    def table2(self) -> list[Cell]:
        methods = self._beside_plain([name for name in self._own("table2") if self._wanted(name)])
        return self._cells("table2", methods) if set(methods) - {"plain", "lad"} else []

    def verdicts(self) -> list[Cell]:
        if not self._wanted("lad"):
            return []
        variants = [method for method in ("lad-pooled", "lad-constant") if self._wanted(method)]
        return _distinct(
            self._cells("table1", ["plain", "lad"])
            + self._cells("variants", ["plain", "lad", *variants] if variants else [])
        )

    def head_to_head(self) -> list[Cell]:
        methods = ["plain", "lad", "mtrl-control", "mtrl"]
        return self._cells("head_to_head", methods) if self._wanted("lad", "mtrl") else []

    def scores(self) -> list[Cell]:
        """All that shares the main protocol and inputs."""
        return _distinct(self.table1() + self.verdicts() + self.head_to_head() + self.table2())

    def roc(self) -> list[Cell]:
        return self._cells("roc", self._beside_plain(self.config["methods"] or ["lad"]))

    def tsne(self) -> list[Cell]:
        methods = ["plain", "lad"] if self._wanted("lad") else ["plain"]
        return _first_seed(self._cells("tsne", methods))

    def alignment(self) -> list[Cell]:
        cells = self._cells("alignment", ["plain", "lad", "teacher"]) if self._wanted("lad") else []
        return _first_seed(cells)

    def attention(self) -> list[Cell]:
        return _first_seed(self._cells("attention", ["teacher"] if self._wanted("lad") else []))

    def sensitivity(self) -> list[Cell]:
        if not self._wanted("lad"):
            return []
        settings = self.config["experiments"]["sensitivity"]
        cells = self._cells("sensitivity", ["plain"])
        for value in settings["lambdas"]:
            cells += self._cells("sensitivity", ["lad"], f"lambda={value}", Protocol(grid=[value]))
        for value in settings["taus"]:
            cells += self._cells("sensitivity", ["lad"], f"tau={value}", Protocol(tau=value))
        return cells

    def mtrl(self) -> list[Cell]:
        settings = self.config["experiments"]["mtrl"]
        cells = self._mtrl_cells("mtrl", settings["alphas"])
        if settings["shuffled_control"]:
            cells += self._mtrl_cells("mtrl", settings["alphas"], shuffled=True)
        return cells

    def mtrl_datasets(self) -> list[Cell]:
        """Cells without runs: the statistics need only the graphs."""
        datasets = self._selected("mtrl", "datasets") if self.mtrl() else []
        return [Cell(name, "", "", graphs=self.planner.source(name).store) for name in datasets]

    def mtrl_tsne(self) -> list[Cell]:
        return _first_seed(self._mtrl_cells("mtrl_tsne", [MTRL_TSNE_ALPHA]))

    def curves(self) -> list[Cell]:
        return self._mtrl_cells("curves", self.config["experiments"]["mtrl"]["alphas"])

    def audit(self) -> list[Cell]:
        methods = ["plain", "lad"] if self._wanted("lad") else []
        return [
            cell
            for name, rung in RUNGS.items()
            for cell in self._cells(
                "audit", methods, name, Protocol(audit=rung.resplit, trainers=rung.trainers)
            )
        ]

    def errica(self) -> list[Cell]:
        methods = ["plain", "lad"] if self._wanted("lad") else ["plain"]
        return self._cells("errica", methods, "errica", Protocol(published=True))

    def duplicates(self) -> list[Cell]:
        """Cells without runs: counting copies needs only the graphs and folds."""
        inputs = {c.dataset: (c.graphs, c.splits) for c in self.scores() if c.graphs}
        return [
            Cell(name, "", "", graphs=graphs, splits=splits)
            for name, (graphs, splits) in inputs.items()
        ]

    def provenance(self) -> list[Cell]:
        cells = self.scores() + self.roc() + self.sensitivity() + self.errica()
        return cells + self.mtrl() + self.mtrl_tsne()

    def _mtrl_cells(
        self, experiment: str, alphas: list[float], shuffled: bool = False
    ) -> list[Cell]:
        """The paper's own set-up: attributes if there are several, otherwise adjacency rows."""
        if not self._wanted("mtrl"):
            return []
        settings = self.config["experiments"]["mtrl"]
        protocol = Protocol(schedule=settings["training"], rate=settings["rate"], grid=alphas)
        cells = []
        for dataset, backbone in self._pairs(experiment):
            inputs = "shuffled-adjacency" if shuffled else "adjacency"
            if self.planner.source(dataset).facts.attributes > 1:
                if shuffled:
                    continue
                inputs = "attributes"
            for method in ("mtrl-control", "mtrl"):
                cells += self.planner.cells(
                    dataset, backbone, method, inputs, replace(protocol, inputs=inputs)
                )
        return cells

    def _cells(
        self, experiment: str, methods: Sequence[str], arm: str = "", protocol: Protocol = MAIN
    ) -> list[Cell]:
        return [
            cell
            for (dataset, backbone), method in product(self._pairs(experiment), methods)
            # A method without a backbone is listed once, beside the first one that can run.
            if has_backbone(method) or backbone == self._find_baseline_backbone(experiment, dataset)
            for cell in self.planner.cells(dataset, backbone, method, arm, protocol)
        ]

    def _find_baseline_backbone(self, experiment: str, dataset: str) -> str:
        backbones = self._selected(experiment, "backbones")
        source = self.planner.source(dataset)
        usable = (b for b in backbones if not self.planner.find_skip_reason(source, b, "plain"))
        return next(usable, backbones[0])

    def _pairs(self, experiment: str) -> list[tuple[str, str]]:
        datasets, backbones = (self._selected(experiment, key) for key in ("datasets", "backbones"))
        return list(product(datasets, backbones))

    def _selected(self, experiment: str, key: str) -> list[str]:
        own, chosen = self.config["experiments"][experiment][key], self.config[key]
        if chosen is None or experiment == "table1":
            added = [*self.config["own_backbones"]] if key == "backbones" else []
            return chosen or (own + added if experiment == "table1" else own)
        kept = [name for name in own if name in chosen]
        return kept or (chosen[: len(own)] if experiment in FOLLOW_SELECTION else [])

    def _own(self, experiment: str) -> list[str]:
        """An experiment's own list of methods, and the user's."""
        return [*self.config["experiments"][experiment]["methods"], *self.config["own_methods"]]

    def _beside_plain(self, methods: list[str]) -> list[str]:
        return list(dict.fromkeys(["plain", *methods]))

    def _wanted(self, *methods: str) -> bool:
        return set(methods) <= set(self.config["methods"] or methods)


def _first_seed(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.seed == 0 and cell.runs]


def _distinct(cells: list[Cell]) -> list[Cell]:
    return list({(c.dataset, c.backbone, c.method, c.seed): c for c in cells}.values())
