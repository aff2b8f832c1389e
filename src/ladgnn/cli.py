"""The `ladgnn` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import json
import signal
import sys
from pathlib import Path
from typing import Any

from ladgnn import __version__, launch
from ladgnn.bundle import BUNDLE
from ladgnn.logs import reporting

DATA_HELP = (
    "a TU dataset's name, directory or zip; a table, .smi or .sdf file of molecules; or a "
    "directory or zip with tables named nodes, edges and perhaps labels"
)
READER_OPTIONS = (
    *("edges", "labels", "label_column", "smiles_column", "id_column", "split_column"),
    *("scaffold_split", "min_class_size", "group_duplicates"),
)


def main() -> None:
    arguments, others = _parser().parse_known_args()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # so that `| head` ends quietly
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    with reporting():
        runs_workflow = arguments.command in (_run, _compare)
        try:
            if others and runs_workflow:
                launch.parse_snakemake_arguments(others, arguments.option_names)
            elif others:
                raise launch.make_option_error(others[0], arguments.option_names)
            arguments.command(arguments, others)
        except KeyboardInterrupt:
            hint = (
                " Finished folds are kept, and the same command resumes." if runs_workflow else ""
            )
            print(f"Interrupted.{hint}", file=sys.stderr)
            raise


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ladgnn", description="Test whether a training method helps graph classification."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(function: Any, text: str, epilog: str | None = None) -> Any:
        name = function.__name__.strip("_")
        sub = commands.add_parser(
            name, help=text, description=text, epilog=epilog, allow_abbrev=False
        )
        sub.set_defaults(command=function, option_names=sub._option_string_actions)
        return sub.add_argument

    def data_options(add: Any) -> None:
        add("data", metavar="DATA", help=DATA_HELP)
        add("--label-column", metavar="NAME", help="the column of graph labels")
        add("--smiles-column", metavar="NAME", help="the column of SMILES")
        add("--id-column", metavar="NAME", help="the column of molecule or graph ids")
        add(
            "--edges", metavar="FILE", help="a table of edges, for which DATA is the table of nodes"
        )
        add("--labels", metavar="FILE", help="a table with a row for each of those graphs")

    def split_options(add: Any) -> None:
        add("--folds", type=int, metavar="K", help="default: 10")
        add("--splits", metavar="FILE", help="folds in the JSON layout of Errica et al.")
        add("--split-column", metavar="NAME", help="a column of train/validation/test, or of folds")
        add("--scaffold-split", action="store_true", help="keep each scaffold in one fold")
        add("--min-class-size", type=int, metavar="N", help="leave out classes with fewer graphs")
        add(
            "--group-duplicates",
            action=argparse.BooleanOptionalAction,
            help="keep copies and salt forms in one fold; default: all but the papers' datasets",
        )

    passed_on = "Other arguments go to Snakemake."
    add = command(_run, "run the workflow in the current folder", passed_on)
    add("--demo", action="store_true", help="a few minutes on MUTAG")
    add("--configfile", nargs="+", default=[], metavar="FILE", help="settings to change")
    command(_init, "write an editable config and SLURM profile in the current folder")

    add = command(_inspect, "show what is read from a dataset")
    data_options(add)
    split_options(add)
    add("--json", action="store_true", help="print JSON")

    add = command(_compare, "test which methods help on a dataset, and save the models", passed_on)
    data_options(add)
    add("--out", required=True, metavar="DIR", help="results go to DIR/results")
    add("--backbones", type=_names, metavar="A,B", help="default: gcn,gin")
    add("--methods", type=_names, metavar="A,B", help="default: plain,lad,mtrl")
    add("--epochs", type=int, metavar="N", help="at most; default: 300")
    add("--seeds", type=int, metavar="N", help="default: 3 under 700 graphs, and otherwise 1")
    split_options(add)
    add("--cores", metavar="N", help="default: all")
    add("--configfile", type=Path, metavar="FILE", help="further settings, such as your own models")

    add = command(_predict, "print classes and probabilities as CSV")
    add("model", type=Path, metavar="MODEL", help="a file from DIR/results/models")
    data_options(add)
    add("--code", type=Path, action="append", default=[], metavar="FILE", help="your own model's")

    def snapshot_option(add: Any) -> None:
        add("--snapshot", default=True, metavar="DIR", help="default: the reference snapshot")

    def run_options(add: Any) -> None:
        add("results", nargs="?", metavar="RESULTS", help="the run's folder; default: the config's")
        add("--configfile", type=Path, action="append", default=[], metavar="FILE", help="its own")

    add = command(_redraw, "draw every table and figure from a snapshot, without data or training")
    snapshot_option(add)
    add("--out", type=Path, default="results/redrawn", metavar="DIR", help="default: %(default)s")

    add = command(_check, "say which finished cells of a run agree with a snapshot")
    run_options(add)
    snapshot_option(add)

    add = command(_snapshot, "add the finished cells of a run to a snapshot")
    run_options(add)
    add("--to", type=Path, required=True, metavar="DIR", help="a snapshot, or a new folder")
    return parser


def _names(text: str) -> list[str]:
    return [name.strip().lower() for name in text.split(",") if name.strip()]


def _reading(arguments: argparse.Namespace) -> dict[str, Any]:
    options = {key: getattr(arguments, key, None) for key in READER_OPTIONS}
    return {key: value for key, value in options.items() if value is not None}


def _run(arguments: argparse.Namespace, others: list[str]) -> None:
    files = [str(BUNDLE / "config/demo.yaml")] * arguments.demo + arguments.configfile
    options = [*others, "--configfile", *files] if files else others
    sys.exit(launch.run_snakemake(options, brief=arguments.demo))


def _init(arguments: argparse.Namespace, others: list[str]) -> None:
    for path in launch.init(Path()):
        print(f"Wrote {path}")


def _inspect(arguments: argparse.Namespace, others: list[str]) -> None:
    from ladgnn.data.summary import format_summary
    from ladgnn.inspection import inspect_dataset

    summary = inspect_dataset(
        arguments.data, arguments.folds, arguments.splits, **_reading(arguments)
    )
    print(json.dumps(summary, indent=1) if arguments.json else format_summary(summary))


def _compare(arguments: argparse.Namespace, others: list[str]) -> None:
    from ladgnn.comparing import compare
    from ladgnn.planning.config import read_config

    config = arguments.configfile and read_config(arguments.configfile)
    names = ["backbones", "methods", "folds", "epochs", "seeds", "splits", "cores"]
    options = {name: getattr(arguments, name) for name in names} | _reading(arguments)
    results = compare(arguments.data, arguments.out, config=config, snakemake=others, **options)
    if launch.is_executing(others):
        print((results / "tables" / "comparison.md").read_text(encoding="utf-8"))
        print(f"The report, tables, figures and models are in {results}")


def _predict(arguments: argparse.Namespace, others: list[str]) -> None:
    from ladgnn.data.formats import read_named
    from ladgnn.data.reading import Request
    from ladgnn.model_file import read_model
    from ladgnn.sheets import as_csv

    stored = read_model(arguments.model)
    reading = read_named(Request(arguments.data, **_reading(arguments), for_model=stored.columns))

    from ladgnn.ensemble import Ensemble  # torch takes a while, so faults in the files come first
    from ladgnn.training.allocator import keep_freed_memory
    from ladgnn.training.device import open_device

    open_device("cpu")
    keep_freed_memory()
    sys.stdout.write(as_csv(Ensemble(stored, arguments.code).table(reading, arguments.data)))


def _redraw(arguments: argparse.Namespace, others: list[str]) -> None:
    from ladgnn.snapshot.drawing import redraw
    from ladgnn.snapshot.folder import open_snapshot

    drawn = redraw(open_snapshot(arguments.snapshot), arguments.out)
    print(f"Drew {len(drawn)} tables and figures in {arguments.out}")


def _check(arguments: argparse.Namespace, others: list[str]) -> None:
    from ladgnn.planning.plan import plan_of_run
    from ladgnn.snapshot.agreement import agreement
    from ladgnn.snapshot.folder import open_snapshot
    from ladgnn.tables.agreement import lay_out
    from ladgnn.tables.job import as_markdown

    plan = plan_of_run(arguments.results, arguments.configfile)
    cells = agreement(plan, open_snapshot(arguments.snapshot))
    print(as_markdown(lay_out(cells)))
    sys.exit(int((cells["outcome"] == "differs").any()))


def _snapshot(arguments: argparse.Namespace, others: list[str]) -> None:
    from ladgnn.planning.plan import plan_of_run
    from ladgnn.snapshot.saving import save_snapshot

    saved = save_snapshot(plan_of_run(arguments.results, arguments.configfile), arguments.to)
    print(f"{arguments.to} holds {', '.join(saved)}")
