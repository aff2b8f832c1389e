"""What the workflow takes from Snakemake's command line, and hands to its jobs."""

import argparse
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ladgnn.bundle import BUNDLE
from ladgnn.errors import LadgnnError
from ladgnn.files import fingerprint

# If this variable is set, the workflow does not read config/config.yaml in its working directory.
IGNORE_LOCAL_CONFIG = "LADGNN_IGNORE_LOCAL_CONFIG"


def make_snakemake_safe(directory: str) -> str:
    """Return `directory`, or a symlink to it if Snakemake would expand `{a}` or `<a>` in it."""
    path = Path(directory).expanduser()
    if not re.search("[{}<>]", str(path)):
        return str(path)
    link = Path(".snakemake/ladgnn", f"results-{fingerprint(str(path.resolve()))}")
    path.mkdir(parents=True, exist_ok=True)
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(path.resolve())
    return str(link)


def check_profile(arguments: list[str], snakefile: Path) -> None:
    """Snakemake ignores a missing workflow profile, and would then train on the login node."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--workflow-profile", default="none")
    name = parser.parse_known_args(arguments)[0].workflow_profile
    start = Path(os.environ.get("PWD", "."))  # --directory has already changed the current one
    places = [start / name, start / "profiles" / name, snakefile.parent / "profiles" / name]
    if name != "none" and not any(place.exists() for place in [Path(name), *places]):
        raise LadgnnError(f"--workflow-profile {name}: there is no such folder.")


def profile_resources(workflow: Any) -> dict[str, Any]:
    """The profile's default resources. Unlike its `config`, they survive a user's --config."""
    defaults = workflow.resource_settings.default_resources or {}
    return {name: resource.raw for name, resource in defaults.items()}


def export_to_jobs(mirror: str | None) -> None:
    """Jobs learn of these through the environment, because a changed parameter reruns a job."""
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ["LADGNN_SCRIPTS"] = str(BUNDLE / "scripts")
    if mirror:
        os.environ.setdefault("LADGNN_MIRROR", mirror)


def limit_gpus_per_submission(workflow: Any) -> None:
    """Give each submission one GPU. Otherwise `--cores N` makes it ask for up to N."""
    if "gpu" not in workflow.global_resources:
        workflow.register_resource("gpu", 1)
        workflow.resource_scopes["gpu"] = "local"
