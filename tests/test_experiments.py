"""The whole DAG, on made-up data and as planned for the real datasets."""

import io
import re
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.image import imread
from workflows import BIN, ROOT, Project, run

from ladgnn.planning.outputs import OUTPUTS, outputs_of
from ladgnn.planning.plan import Plan


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ladgnn.planning.plan.export_to_jobs", lambda mirror: None)
    return Plan({})


def test_the_default_plan_covers_both_papers_without_any_data(plan):
    assert set(outputs_of(None)) <= set(plan.cells)
    table1 = plan.cells["tables/table1"]
    assert len({(cell.dataset, cell.backbone) for cell in table1}) == 11 * 7
    refused = {(cell.dataset, cell.backbone) for cell in table1 if cell.refusal}
    assert refused == {("REDDIT-BINARY", "mewispool"), ("REDDIT-MULTI-5K", "mewispool")}
    assert {cell.seed for cell in table1 if cell.dataset == "ENZYMES"} == {0, 1, 2}
    assert {cell.seed for cell in table1 if cell.dataset == "NCI1"} == {0}
    assert max(len(cell.runs) for cell in plan.cells["tables/table2"]) == 3
    assert len(plan.downloads()) == 12 + 5 and not list(Path().iterdir())


def test_a_figure_needs_only_its_own_runs_and_only_the_audit_uses_invalid_ones(plan):
    def runs(path):
        return {name for name in plan.cell_files(path) if name.endswith(".done")}

    assert runs("figures/roc") < runs("tables/table1")
    assert len(runs("figures/roc")) == 2 * 4 * 3 * (2 + 3)
    for path in plan.cells:
        assert any("/audit/" in name for name in runs(path)) == (OUTPUTS[path].target == "audit")


def test_only_erricas_table_uses_their_folds(plan):
    published = {file.path for file in plan.split_files.values() if file.origin}
    for path, cells in plan.cells.items():
        expected = OUTPUTS[path].target in ("errica", "provenance")
        assert any(cell.splits in published for cell in cells) == expected
    assert {cell.splits for cell in plan.cells["tables/errica"]} == published


def test_every_table_and_figure_and_the_report(tmp_path):
    toy = {"datasets": ["TOY"], "backbones": ["gin"]}
    names = [
        "variants",
        "head_to_head",
        "table2",
        "sensitivity",
        "mtrl",
        "mtrl_tsne",
        "curves",
        "audit",
    ]
    experiments = {name: dict(toy) for name in names}
    experiments["table2"]["methods"] = ["lad", "no-edges"]
    experiments["sensitivity"] |= {"lambdas": [0, 0.1], "taus": [0.1]}
    experiments["mtrl"] |= {"alphas": [1], "training": {"epochs": 2}}
    project = Project(tmp_path, backbones=["gin"], methods=None, experiments=experiments)
    project.run("--cores", "2")

    outputs = {path: out for path, out in outputs_of(None).items() if out.target != "errica"}
    for path, output in outputs.items():
        numbers = pd.read_csv(io.StringIO(project.read(f"{path}.csv")))
        assert len(numbers) and "notice" not in numbers
        if output.is_figure:
            assert imread(tmp_path / f"results/{path}.png").std() > 0.05
            assert (tmp_path / f"results/{path}.pdf").read_bytes().startswith(b"%PDF")
        elif output.drawing:
            assert not re.search(r"\bnan\b", project.read(f"{path}.md"))

    def table(name):
        return pd.read_csv(tmp_path / f"results/{name}.csv")

    scores = table("tables/scores")
    methods = {"plain", "lad", "lad-pooled", "lad-constant", "mtrl", "mtrl-control", "no-edges"}
    assert scores.groupby("method").size().to_dict() == dict.fromkeys(methods, 3)
    means = scores.groupby("method")["accuracy"].mean()
    gain = pytest.approx(means["lad"] - means["plain"], abs=1e-5)
    assert table("tables/table1")["gain"][1] == gain
    assert table("tables/verdicts")["gain"][0] == gain
    ladder = table("audit/table")
    assert ladder["gain"][0] == gain and ladder["lad"][2] >= ladder["lad"][1]
    assert ladder["protocol"].tolist() == ["valid"] * 2 + ["invalid"] * 3
    attention = table("figures/attention").groupby(["graph", "label"])["weight"].sum()
    assert attention.tolist() == pytest.approx([1] * 4, abs=1e-4)
    assert table("tables/mtrl")["arm"].unique().tolist() == ["adjacency", "shuffled-adjacency"]

    project.run("--report", "report.html")
    report = (tmp_path / "report.html").read_text()
    assert all(output.title in report for output in outputs.values())
    assert not re.search(r"<(script|link)[^>]*(src|href)=.http", report)


@pytest.fixture
def module_project(tmp_path):
    (tmp_path / "Snakefile").write_text(
        'configfile: "small.yaml"\n'
        f'module ladgnn:\n    snakefile: "{ROOT}/workflow/Snakefile"\n    config: config\n'
        "use rule * from ladgnn as ladgnn_*\n"
    )
    return Project(tmp_path)


def test_the_workflow_can_be_a_module(module_project, tmp_path):
    module_project.configure(methods=["plain"])
    run([BIN / "snakemake", "--cores", "1", "ladgnn_scores"], tmp_path)
    assert len(pd.read_csv(tmp_path / "results/tables/scores.csv")) == 3


def test_module_groups_audit_jobs_by_stage(module_project, tmp_path):
    module_project.configure(experiments={"audit": {"datasets": ["TOY"]}}, seeds=4)
    profile = ["--workflow-profile", ROOT / "workflow/profiles/slurm", "--cores", "8"]
    output = run([BIN / "snakemake", "ladgnn_audit", *profile, "--dry-run"], tmp_path)
    groups = output.split("Group job ")[1:]
    sizes = [(text.split()[0], text.count("\n    rule ")) for text in groups]
    assert sorted(sizes) == [("plain", 12), ("student", 4), ("student", 12), ("teacher", 8)]
