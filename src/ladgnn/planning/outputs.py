"""Every table and figure: which cells it needs, what computes its numbers and what draws them."""

from dataclasses import dataclass

import yaml

from ladgnn.bundle import BUNDLE

CAPTIONS = yaml.safe_load((BUNDLE / "workflow/report/captions.yaml").read_bytes())
# By experiment.
SCORE_SHEETS = {
    **dict.fromkeys(["scores", "table1", "verdicts", "head_to_head", "table2"], "tables/scores"),
    "sensitivity": "tables/sensitivity_scores",
    "errica": "tables/errica_scores",
    "mtrl": "tables/mtrl_scores",
    "audit": "audit/scores",
}


@dataclass(frozen=True)
class Output:
    experiment: str  # a method of Experiments
    numbers: str  # a function in ladgnn.evaluation
    drawing: str | None  # a function in ladgnn.tables or ladgnn.figures
    target: str
    category: str = ""
    title: str = ""
    embeds: bool = False  # whether it looks inside trained models

    @property
    def is_figure(self) -> bool:
        return (self.drawing or "").startswith("figures.")

    @property
    def suffixes(self) -> list[str]:
        if not self.drawing:
            return ["csv"]
        return ["csv", "pdf", "png"] if self.is_figure else ["csv", "md", "tex", "html"]

    @property
    def sheet(self) -> str | None:
        """The per-fold rows that give its numbers without the runs, as in a snapshot."""
        if self.numbers.startswith("provenance:"):
            return "audit/trainings" if self.target == "audit" else "tables/trainings"
        return None if self.target == "compare" else SCORE_SHEETS.get(self.experiment)


_LAD, _MTRL, _VERDICTS = "2. LAD-GNN", "3. MTRL", "1. Verdicts"
_AUDIT = "4. Audit (invalid protocols)"

# By path under the results folder, without a suffix.
OUTPUTS = {
    "tables/scores": Output("scores", "scores:fold_scores", None, "scores"),
    "tables/table1": Output(
        "table1", "comparison:table1", "tables.comparison:lay_out", "table1", _LAD, "Table 1"
    ),
    "tables/verdicts": Output(
        "verdicts", "verdicts:verdicts", "tables.verdicts:lay_out", "verdicts", _VERDICTS, "Table"
    ),
    "figures/verdicts": Output(
        "verdicts", "verdicts:verdicts", "figures.forest:draw", "verdicts", _VERDICTS, "Forest plot"
    ),
    "figures/alignment": Output(
        "alignment",
        "projections:alignment",
        "figures.alignment:draw",
        "alignment",
        _LAD,
        "Fig. 1: alignment",
        embeds=True,
    ),
    "figures/roc": Output("roc", "roc:mean_curves", "figures.roc:draw", "roc", _LAD, "Fig. 3: ROC"),
    "figures/tsne": Output(
        "tsne",
        "projections:graphs",
        "figures.tsne:draw",
        "tsne",
        _LAD,
        "Fig. 4: t-SNE",
        embeds=True,
    ),
    "tables/sensitivity_scores": Output("sensitivity", "scores:fold_scores", None, "sensitivity"),
    "figures/sensitivity": Output(
        "sensitivity",
        "sensitivity:sweeps",
        "figures.sensitivity:draw",
        "sensitivity",
        _LAD,
        "Fig. 5: sensitivity",
    ),
    "figures/attention": Output(
        "attention",
        "attention:weights",
        "figures.attention:draw",
        "attention",
        _LAD,
        "Fig. 6: attention",
        embeds=True,
    ),
    "tables/head_to_head": Output(
        "head_to_head",
        "comparison:head_to_head",
        "tables.comparison:lay_out",
        "mtrl",
        _VERDICTS,
        "LAD against MTRL",
    ),
    "tables/mtrl_scores": Output("mtrl", "mtrl:fold_scores", None, "mtrl"),
    "tables/mtrl_datasets": Output(
        "mtrl_datasets", "mtrl:datasets", "tables.mtrl:datasets", "mtrl", _MTRL, "Table 2: datasets"
    ),
    "tables/mtrl": Output(
        "mtrl", "mtrl:accuracies", "tables.mtrl:accuracies", "mtrl", _MTRL, "Tables 3, 4: accuracy"
    ),
    "tables/mtrl_claims": Output(
        "mtrl", "mtrl_claims:claims", "tables.mtrl:claims", "mtrl", _VERDICTS, "MTRL's claims"
    ),
    "figures/mtrl_tsne": Output(
        "mtrl_tsne",
        "projections:nodes_and_graphs",
        "figures.mtrl_tsne:draw",
        "mtrl",
        _MTRL,
        "Fig. 3: t-SNE",
        embeds=True,
    ),
    "figures/curves": Output(
        "curves", "curves:by_alpha", "figures.curves:draw", "curves", _MTRL, "Figs. 4, 5: curves"
    ),
    "tables/errica_scores": Output("errica", "scores:fold_scores", None, "errica"),
    "tables/errica": Output(
        "errica", "comparison:errica", "tables.comparison:lay_out", "errica", _LAD, "Errica's folds"
    ),
    "audit/scores": Output("audit", "scores:fold_scores", None, "audit"),
    "audit/trainings": Output("audit", "provenance:trainings", None, "audit"),
    "audit/table": Output(
        "audit", "audit:ladder", "tables.audit:lay_out", "audit", _AUDIT, "Table"
    ),
    "audit/ladder": Output(
        "audit", "audit:ladder", "figures.ladder:draw", "audit", _AUDIT, "Ladder"
    ),
    "tables/table2": Output(
        "table2", "table2:table2", "tables.table2:lay_out", "table2", _LAD, "Table 2"
    ),
    "figures/ranks": Output(
        "table2", "table2:mean_ranks", "figures.ranks:draw", "table2", _LAD, "Table 2: mean ranks"
    ),
    "tables/comparison": Output(
        "table1", "choice:comparison", "tables.choice:lay_out", "compare", _VERDICTS, "Comparison"
    ),
    "figures/gains": Output(
        "table1", "choice:comparison", "figures.gains:draw", "compare", _VERDICTS, "Gains"
    ),
    "figures/confusion": Output(
        "table1",
        "predictions:confusion",
        "figures.confusion:draw",
        "compare",
        _VERDICTS,
        "Confusion",
    ),
    "tables/predictions": Output("table1", "predictions:predictions", None, "compare"),
    "tables/data": Output(
        "table1", "data:findings", "tables.data:lay_out", "compare", _VERDICTS, "Data and split"
    ),
    "tables/duplicates": Output(
        "duplicates",
        "data:count_copies",
        "tables.data:format_copies",
        "duplicates",
        "5. Provenance",
        "Copies of test graphs",
    ),
    "tables/trainings": Output("provenance", "provenance:trainings", None, "provenance"),
    "tables/provenance": Output(
        "provenance",
        "provenance:summary",
        "tables.provenance:lay_out",
        "provenance",
        "5. Provenance",
        "Data, code and cost",
    ),
}
TARGETS = sorted({output.target for output in OUTPUTS.values()})


def outputs_of(target: str | None) -> dict[str, Output]:
    """Those of one target. None stands for the reproduction, which is all but `compare`."""
    wanted = {target} if target else set(TARGETS) - {"compare"}
    if target == "compare":
        wanted |= {"scores", "roc", "tsne", "provenance"}
    return {path: output for path, output in OUTPUTS.items() if output.target in wanted}
