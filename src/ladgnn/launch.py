"""Start the packaged workflow."""

import difflib
import re
import shutil
import signal
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

import platformdirs

from ladgnn.bundle import BUNDLE
from ladgnn.errors import LadgnnError
from ladgnn.files import make_writable_directory

PROGRESS_PATTERN = re.compile(r"\d+ of \d+ steps \(.*\) done")
SUPPRESSED_PATTERN = re.compile(
    r"\s*$|\[\w{3} \w{3} .*\]$|(Select jobs|Execute \d+ jobs|Finished jobid|Touching output|Using "
    r"(shell|workflow)|Building DAG|Provided (cores|resources)|Rules claiming|Conda environments|"
    r"Assuming unrestricted|Config file .* is extended|Complete log|Elapsed time)"
)
# Once a job has printed its own error, these lines and the indented ones below them repeat it.
JOB_FAILURE_PATTERN = re.compile(
    r"\s|Error in (rule|group)|RuleException|CalledProcessError|Command |WorkflowError|Logfile |"
    r"={10}|\d{4}-\d\d-\d\d |Exiting because|Shutting down|At least one job|Removing output|"
    r"Job failed|Will exit after|Traceback|[\w.]+(Error|Exception)\b"
)
PROGRESS_SECONDS = 5
INIT_FILES = ("config/config.yaml", "config/README.md", "workflow/profiles/slurm/config.yaml")
# Snakemake's options that make it do something other than run the jobs.
NON_EXECUTING_OPTIONS = (
    *("dryrun", "unlock", "touch", "lint", "report", "summary", "detailed_summary", "archive"),
    *("dag", "rulegraph", "filegraph", "d3dag", "list_rules", "list_target_rules", "list_changes"),
    *("list_input_changes", "list_params_changes", "list_untracked", "list_conda_envs"),
    *("cleanup_metadata", "conda_create_envs_only", "delete_all_output", "delete_temp_output"),
)


def parse_snakemake_arguments(
    arguments: Sequence[str], own_options: Iterable[str] = ()
) -> Namespace:
    """Parse with Snakemake's parser, but report an error without its hundred lines of usage."""
    from snakemake.cli import get_argument_parser  # slow to import

    def raise_error(message: str) -> None:
        raise LadgnnError(f"{message}.")

    parser = get_argument_parser()
    parser.error = raise_error
    parsed, unknown = parser.parse_known_args(list(arguments))
    if options := [word.partition("=")[0] for word in unknown if word.startswith("-")]:
        raise make_option_error(options[0], own_options)
    return parsed


def make_option_error(argument: str, known_options: Iterable[str]) -> LadgnnError:
    similar = difflib.get_close_matches(argument, [*known_options], n=1)
    hint = f"Did you mean {similar[0]}?" if similar else "--help lists the options."
    return LadgnnError(f"unrecognized argument {argument}. {hint}")


def is_executing(arguments: Sequence[str]) -> bool:
    """Return whether Snakemake runs jobs with these arguments, unlike in a dry run."""
    if not arguments:
        return True
    parsed = parse_snakemake_arguments(arguments)
    return not any(getattr(parsed, name) for name in NON_EXECUTING_OPTIONS)


def run_snakemake(
    arguments: Sequence[str], brief: bool = False, environment: dict[str, str] | None = None
) -> int:
    """Return the exit status. `brief` shows only progress, warnings and errors."""
    _check_cache_directory()
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(BUNDLE / "workflow/Snakefile")]
    if brief:
        command += ["--quiet", "rules", "host"]
    # An option that takes a list must not come last, or it would swallow the user's targets.
    has_profile = any("profile" in word for word in arguments if word.startswith("--"))
    command += ["--keep-going"] if has_profile else ["--cores", "all"]
    command += arguments
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, errors="replace", env=environment
    ) as process:
        assert process.stderr
        try:
            for line in _filter_log(process.stderr) if brief else process.stderr:
                print(line, end="", file=sys.stderr, flush=True)
        except KeyboardInterrupt:
            _wait_for_shutdown(process)
            raise
    return process.returncode


def _wait_for_shutdown(process: subprocess.Popen) -> None:
    """Let Snakemake end its jobs and release its lock, so that the same command resumes."""
    try:
        process.communicate(timeout=3)  # a terminal has sent SIGINT to Snakemake too
    except subprocess.TimeoutExpired:
        process.send_signal(signal.SIGINT)
        process.communicate()


def _filter_log(lines: Iterable[str]) -> Iterable[str]:
    last_progress_time, messages = 0.0, set()
    has_failed = is_continuation = False
    for line in lines:
        if line.startswith(("Error: ", "Warning: ")):
            has_failed = has_failed or line.startswith("Error: ")
            is_continuation = True
            if line not in messages:
                messages.add(line)
                yield line
        elif PROGRESS_PATTERN.match(line):
            if time.monotonic() - last_progress_time >= PROGRESS_SECONDS:
                last_progress_time = time.monotonic()
                yield line
        elif has_failed and is_continuation and re.match(r"  \S", line):
            yield line
        elif SUPPRESSED_PATTERN.match(line) or (has_failed and JOB_FAILURE_PATTERN.match(line)):
            is_continuation = False
        else:
            yield line


def _check_cache_directory() -> None:
    """Snakemake would end in a traceback without a writable cache directory."""
    directory = Path(platformdirs.user_cache_dir("snakemake"))
    try:
        make_writable_directory(directory)
    except OSError as error:
        raise LadgnnError(
            f"{directory}: Snakemake cannot write its cache there ({error.strerror}). Set "
            "XDG_CACHE_HOME to a writable directory."
        ) from error


def init(folder: Path) -> list[Path]:
    """Copies the files that a user edits. Returns those that were not there yet."""
    missing = [name for name in INIT_FILES if not (folder / name).exists()]
    if not missing:
        raise LadgnnError(f"{', '.join(INIT_FILES)} are here already. Delete one to get it anew.")
    for name in missing:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(BUNDLE / name, folder / name)
    return [folder / name for name in missing]
