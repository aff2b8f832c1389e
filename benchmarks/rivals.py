"""What each method of Table 2 costs, against plain training of GIN."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.workloads import CONFIG, RATE, Workload
from ladgnn.catalog import METHODS
from ladgnn.nn.backbones.gin import GIN
from ladgnn.training.adam import FlatAdam
from ladgnn.training.allocator import keep_freed_memory
from ladgnn.training.loop import train_epoch

EPOCHS = 4


def costs(workload: Workload) -> Iterator[dict[str, Any]]:
    """Per epoch: the method's own stage and the loop together, without evaluation.

    `passes` is how often a GIN runs, per training graph and epoch.
    """
    keep_freed_memory()
    rivals = [name for name, entry in METHODS.items() if entry.stage == "rival"]
    for method in ["plain", *rivals]:
        seconds, passes = min(_measure(workload, method) for _ in range(2))
        if method == "plain":
            plain = seconds
        yield {
            "dataset": workload.dataset,
            "method": method,
            "seconds_per_epoch": seconds,
            "over_plain": seconds / plain,
            "passes": passes,
            "over_plain_per_pass": seconds / plain / passes if passes else math.nan,
        }


def _measure(workload: Workload, method: str) -> tuple[float, float]:
    fold, schedule, _ = workload.load()
    schedule, real_graphs = replace(schedule, epochs=EPOCHS), len(fold.split.train)

    def build(name: str) -> Any:
        entry = METHODS[name]
        net = resolve_name(entry.network)(fold.task) if entry.network else None
        settings = CONFIG["grids"][name][1:2] if entry.tuned else []
        net = net or GIN(fold.task, **workload.architecture)
        return resolve_name(entry.definition)(net, fold.task, *settings).to(fold.device)

    model, teacher = build(method), build("plain").eval().requires_grad_(False)
    sizes, layers = [], GIN._layers

    def counted(net: GIN, batch: Any) -> Any:
        sizes.append(len(batch.graphs))
        return layers(net, batch)

    with patch.object(GIN, "_layers", counted):
        start = time.perf_counter()
        trained_on = model.prepare(fold, schedule, teacher)
        optimiser = FlatAdam(model, schedule.weight_decay)
        batches = trained_on.shuffled_batches(schedule.batch_size, np.random.default_rng(0))
        steps = math.ceil(len(trained_on.split.train) / schedule.batch_size) * bool(optimiser.size)
        for loss in train_epoch(model, optimiser, islice(batches, EPOCHS * steps), RATE).values():
            loss.item()  # waits for a GPU
        return (time.perf_counter() - start) / EPOCHS, sum(sizes) / real_graphs / EPOCHS
