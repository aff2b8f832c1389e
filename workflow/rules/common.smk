import os
import re
import sys
from pathlib import Path

# In a checkout, the library beside the workflow is the one that belongs to it.
library = Path(str(workflow.current_basedir), "../../src").resolve()
if (library / "ladgnn").is_dir():
    sys.path.insert(0, str(library))

from ladgnn.errors import LadgnnError
from ladgnn.failures import remove_failed_markers
from ladgnn.planning import resources as needs
from ladgnn.planning.environment import (
    IGNORE_LOCAL_CONFIG,
    check_profile,
    limit_gpus_per_submission,
    profile_resources,
)
from ladgnn.planning.outputs import CAPTIONS, OUTPUTS, TARGETS
from ladgnn.planning.plan import Plan

if Path("config/config.yaml").exists() and IGNORE_LOCAL_CONFIG not in os.environ:

    configfile: "config/config.yaml"


try:
    check_profile(sys.argv[1:], Path(workflow.main_snakefile))
    plan = Plan(config)
except LadgnnError as error:
    raise SystemExit(f"Error: {error}")

RESULTS = plan.results
if workflow.is_main_process and not workflow.output_settings.dryrun:
    remove_failed_markers(Path(RESULTS))
PROFILE = profile_resources(workflow)
DEVICE = plan.config["device"] or ("cuda" if "gpu_partition" in PROFILE else "cpu")
ON_GPU = {"gpu": 1} if DEVICE == "cuda" else {}
if ON_GPU and "gpu_partition" in PROFILE:
    ON_GPU["slurm_partition"] = PROFILE["gpu_partition"]
    limit_gpus_per_submission(workflow)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    dataset="[^/]+",
    backbone="[^/]+",
    run="[^/]+",
    key="[0-9a-f]+",
    part="all|[0-9]+",
    model=one_of(plan.models),
    output=one_of(plan.cells),
    figure=one_of(path for path in plan.cells if OUTPUTS[path].is_figure),
    table=one_of(path for path in plan.cells if not OUTPUTS[path].is_figure),


def files_of(target):
    return lambda wildcards: plan.files(target)


def source_of(wildcards):
    return plan.planner.sources[wildcards.dataset]


def split_file_of(wildcards):
    return plan.split_files[wildcards.dataset, wildcards.key]


def run_of(wildcards):
    return plan.runs_by_name[wildcards.dataset, wildcards.run]


def training_inputs(wildcards):
    return plan.training_inputs(run_of(wildcards), wildcards.part)


def embeddings_of(wildcards):
    embeds = OUTPUTS[wildcards.output].embeds
    return [f"{RESULTS}/embeddings/{wildcards.output}.npz"] if embeds else []


def claim_files(path, *names):
    """Stop the workflow, before any job runs, if a job would replace a file that is not ours."""
    try:
        return plan.claim_files(path, list(names))
    except LadgnnError as error:
        raise SystemExit(f"Error: {error}")


def claim_drawn_files(path):
    return claim_files(path, *(f"{path}.{suffix}" for suffix in OUTPUTS[path].suffixes[1:]))


def get_downloads(source, path):
    """A user's own path is no input, because Snakemake would expand `{a}` and `<a>` in it."""
    return [path] if source.is_download else []


def get_group(wildcards):
    """Jobs of one stage do not depend on each other, so a submission holds a fixed number."""
    stage = run_of(wildcards).stage
    return "multi_task" if stage == "mtrl" else stage


def reported(path, wildcard):
    """Marks a file for the report, under its output's category and title."""
    return report(
        path,
        caption="../report/caption.rst",
        category=lambda wildcards: OUTPUTS[wildcards[wildcard]].category,
        labels=lambda wildcards: {"result": OUTPUTS[wildcards[wildcard]].title},
    )


def print_forecast():
    jobs = [job.wildcards for job in workflow.dag.needrun_jobs() if "run" in job.wildcards.keys()]
    print(needs.forecast((run_of(job), job.part) for job in jobs), file=sys.stderr)
