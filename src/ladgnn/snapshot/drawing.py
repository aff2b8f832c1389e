"""Draws every table and figure from a snapshot's numbers."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ladgnn.figures.job import save_figure
from ladgnn.files import write_text
from ladgnn.ownership import OutputDirectory
from ladgnn.planning.outputs import CAPTIONS, OUTPUTS
from ladgnn.snapshot.folder import REFERENCE, Snapshot, refuse_results
from ladgnn.tables.job import save_table


def redraw(snapshot: Snapshot, output_directory: Path) -> list[str]:
    """Draw into `output_directory`, replacing only an earlier redraw of the same snapshot."""
    refuse_results(output_directory)
    is_reference = snapshot.folder.resolve() == REFERENCE.resolve()
    origin = ["reference snapshot" if is_reference else str(snapshot.folder.resolve())]
    output = OutputDirectory(output_directory)
    paths = [path for path in snapshot.outputs() if OUTPUTS[path].drawing]
    names = [f"{path}.{suffix}" for path in paths for suffix in OUTPUTS[path].suffixes]
    output.check_replaceable(names, origin)
    with TemporaryDirectory() as temporary:
        draw_outputs(snapshot, Path(temporary))
        for name in names:
            output.publish_file(Path(temporary, name), name, origin)
    return paths


def draw_outputs(snapshot: Snapshot, output_directory: Path) -> None:
    """Write each table and figure, with its numbers beside it."""
    for path in snapshot.outputs():
        output, numbers = OUTPUTS[path], Snapshot(output_directory).file(path)
        if not output.drawing:
            continue
        write_text(numbers, snapshot.file(path).read_text(encoding="utf-8"))
        if output.is_figure:
            save_figure(output.drawing, numbers)
        else:
            save_table(output.drawing, numbers, CAPTIONS[path])
