"""Rough time and memory of a training job, from the size of its dataset."""

import math
from collections.abc import Iterable

from ladgnn.planning.runs import PlannedRun
from ladgnn.runs import FoldResult

# Plain GCN on one core of a busy machine, as in the reference snapshot. A run's cost scales these.
SECONDS_PER_STEP, SECONDS_PER_NODE, SECONDS_PER_EDGE = 5.5e-4, 4e-7, 1.75e-8
LAUNCHING = 3e-3  # seconds per step on a GPU, which waits for its host
USUAL_EPOCHS = 120  # with early stopping
MARGIN = 2.5  # runs without early stopping have taken up to 1.9 times their estimate
SLOWER_CPU = 2  # without AVX-512, an epoch has taken 1.7 times its estimate


def seconds_per_epoch(planned: PlannedRun, per_step: float = SECONDS_PER_STEP) -> float:
    facts, schedule = planned.splits.source.facts, planned.run.schedule
    per_graph = (facts.nodes * SECONDS_PER_NODE + facts.edges * SECONDS_PER_EDGE) / facts.graphs
    steps = schedule.get("steps_per_epoch") or 0.8 * facts.graphs / schedule["batch_size"]
    training = steps * (per_step + schedule["batch_size"] * per_graph)
    evaluation = 0.2 * facts.graphs * per_graph / 2
    return planned.cost * (training + evaluation)


def usual_seconds(planned: PlannedRun) -> float:
    """Of one fold."""
    schedule = planned.run.schedule
    epochs = min(schedule["epochs"], USUAL_EPOCHS if schedule.get("patience") else math.inf)
    return planned.setup + epochs * seconds_per_epoch(planned)


def minutes(planned: PlannedRun, part: str, attempt: int, device: str) -> int:
    """Enough for every fold to reach the last epoch, or to take much longer than usual."""
    if device == "cuda":
        epoch = seconds_per_epoch(planned, LAUNCHING)
    else:
        epoch = SLOWER_CPU * seconds_per_epoch(planned)
    training = planned.run.schedule["epochs"] * epoch
    seconds = len(planned.folds(part)) * max(
        planned.setup + training, MARGIN * usual_seconds(planned)
    )
    return attempt * (3 + math.ceil(seconds / 60))


def megabytes(planned: PlannedRun, attempt: int, device: str) -> int:
    """The libraries, the arcs, a batch of the largest graphs, and a student's targets."""
    facts, architecture = planned.splits.source.facts, planned.run.architecture
    row = 4 * architecture.get("width", 64) * architecture.get("layers", 2)
    batch = 12 * row * min(facts.nodes, planned.run.schedule["batch_size"] * facts.max_nodes // 2)
    targets = row * facts.nodes if planned.stage != "plain" else 0
    columns = facts.max_nodes if "adjacency" in planned.run.inputs else 16 + 4 * facts.attributes
    data = 24 * facts.edges + batch + targets + 4 * facts.nodes * columns
    return attempt * ((4000 if device == "cuda" else 1500) + data // 10**6)


def forecast(jobs: Iterable[tuple[PlannedRun, str]]) -> str:
    """How many trainings these jobs still need, and roughly how long they take."""
    seconds = []
    for planned, part in jobs:
        left = [
            k for k in planned.folds(part) if not FoldResult(planned.run.folder, k).path.exists()
        ]
        seconds += [usual_seconds(planned)] * len(left)
    if not seconds:
        return "Nothing needs training."
    total = sum(seconds) / 60
    time = f"{total / 60:.0f} hours" if total > 120 else f"{math.ceil(total)} min"
    return f"{len(seconds):,} trainings to do, which take roughly {time} on one CPU core."
