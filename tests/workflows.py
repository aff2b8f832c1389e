"""Runs the real workflow on a made-up dataset, in a folder of the test's."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from made_up import random_graphs, tu_files, write_tu

from ladgnn.planning.config import merged

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
SMALL = {
    "datasets": ["TOY"],
    "backbones": ["gcn"],
    "methods": ["plain", "lad"],
    "sources": {"TOY": "TOY"},
    "folds": 3,
    "seeds": 1,
    "training": {"epochs": 3},
    "grids": {"rate": [0.01], "lambda": [0.1], "alpha": [1]},
}


@cache
def start_fork_server():
    """Return the environment variables that make Python commands use it, and its resources."""
    source_directory, directory = ROOT / "tests/fork_server", tempfile.TemporaryDirectory()
    command = [sys.executable, source_directory / "server.py", f"{directory.name}/socket"]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen(command, env=environment, **pipes)
    server.stdout.readline()
    variables = {"PYTHONPATH": str(source_directory), "LADGNN_TEST_FORK_SERVER": command[-1]}
    return variables, server, directory


def run(command, folder, succeeds=True, preload=True, **environment):
    """Return all that `command` printed. Without `preload`, each job starts its own interpreter."""
    if preload and sys.platform == "linux":
        environment = start_fork_server()[0] | environment
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


class Project:
    def __init__(self, folder, **settings):
        self.folder, self.snakefile = folder, ROOT / "Snakefile"
        write_tu(folder / "TOY", tu_files(random_graphs(30)))
        self.settings, self.preload = SMALL, True
        self.configure(**settings)

    def configure(self, **settings):
        self.settings = merged(self.settings, settings)
        (self.folder / "small.yaml").write_text(yaml.safe_dump(self.settings))

    def use_own_checkout(self):
        """So that a test can edit the code."""
        for name in ("config", "envs", "scripts", "src", "workflow"):
            shutil.copytree(ROOT / name, self.folder / "checkout" / name)
        self.snakefile = self.folder / "checkout/workflow/Snakefile"

    def command(self, *arguments):
        options = ["--snakefile", self.snakefile, "--configfile", "small.yaml", "--cores", "1"]
        return [BIN / "snakemake", *options, "--scheduler", "greedy", *arguments]

    def run(self, *arguments, succeeds=True):
        return run(self.command(*arguments), self.folder, succeeds, self.preload)

    def folds(self):
        """When each fold was written, by its path below the runs."""
        runs = self.folder / "results/runs"
        return {str(p.relative_to(runs)): p.stat().st_mtime_ns for p in runs.rglob("fold*.npz")}

    def scores(self):
        """Without the time taken, which no two runs share."""
        return pd.read_csv(self.folder / "results/tables/scores.csv").drop(columns="seconds")

    def predictions(self):
        runs = self.folder / "results/runs"
        return {name: np.load(runs / name)["probabilities"].tolist() for name in self.folds()}

    def read(self, name):
        return (self.folder / "results" / name).read_text()


def read_tree(directory):
    """Return each file's content by relative path, without Snakemake's own files."""
    files = (path for path in directory.rglob("*") if path.is_file())
    return {
        path.relative_to(directory): path.read_bytes()
        for path in files
        if ".snakemake" not in path.parts
    }
