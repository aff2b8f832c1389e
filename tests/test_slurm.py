"""Against a real one-node SLURM, which `.ci/run` installs."""

import os
import re
import shlex
from pathlib import Path

import pytest
from workflows import BIN, Project, run

pytestmark = pytest.mark.skipif(
    not os.environ.get("LADGNN_TEST_SLURM"), reason="needs SLURM and root"
)
WITH_SLURM = Path(__file__).with_name("with-slurm")
# This cluster keeps no accounts, and a test cannot wait as long as a shared cluster should.
QUICK = """--slurm-status-command squeue --slurm-init-seconds-before-status-checks 1
--seconds-between-status-checks 1 --latency-wait 5"""
QUEUE = "squeue -h -t all -o 'JOB %P %T %m %k'; scontrol -o show jobs | grep -o 'TresPerJob=[^ ]*'"


def on_cluster(project, arguments, meanwhile=":", succeeds=True):
    """As an installed user would: `ladgnn init`, then `ladgnn run` with its profile."""
    run([BIN / "ladgnn", "init"], project.folder)
    command = ["ladgnn", "run", "scores", "--workflow-profile", "workflow/profiles/slurm"]
    command += ["--configfile", "small.yaml", *QUICK.split(), *arguments]
    script = f"({meanwhile}) & {shlex.join(command)}; status=$?; {QUEUE}; exit $status"
    said = run([WITH_SLURM, "bash", "-c", script], project.folder, succeeds, preload=False)
    return said, sorted(re.findall(r"^JOB (\S+) (\S+) (\d+)", said, re.MULTILINE))


def test_a_cancelled_job_is_retried_and_the_result_equals_a_local_one(tmp_path):
    settings = {"methods": ["plain"], "grids": {"rate": [0.01, 0.001]}, "training": {"epochs": 300}}
    local, remote = (Project(tmp_path / name, **settings) for name in ("local", "remote"))
    local.run("scores")
    cancel = "until ls results/logs/plain/*/*/* 2>/dev/null; do sleep 0.1; done; scancel -u root"
    _, jobs = on_cluster(remote, ["--config", "device=cpu"], cancel)
    # Both runs share one submission, and its second attempt has more memory.
    assert [job[:2] for job in jobs] == [("cpu", "CANCELLED"), ("cpu", "COMPLETED")]
    assert int(jobs[1][2]) > int(jobs[0][2])
    assert remote.predictions() == local.predictions()
    assert remote.scores().equals(local.scores())


def test_training_asks_the_gpu_partition_for_one_gpu_and_never_falls_back(tmp_path):
    project = Project(tmp_path, methods=["plain"], grids={"rate": [0.01, 0.001]})
    said, jobs = on_cluster(
        project, ["--retries", "0", "--cores", "8", "--config", "seeds=1"], succeeds=False
    )
    assert [job[:2] for job in jobs] == [("gpu", "FAILED")]  # its GPUs are not real
    assert re.findall(r"TresPerJob=gres.gpu:(\d)", said) == ["1"]
    logs = [path.read_text() for path in tmp_path.glob("results/logs/plain/*/*/*")]
    assert any("finds no GPU" in text for text in logs) and not project.folds()
