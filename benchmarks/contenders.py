"""The three ways to train a workload. Each lives in a process of its own."""

import logging
import resource
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.peers.script import PEERS, Script, Tuning
from benchmarks.workloads import RATE, STAGES, Workload
from ladgnn import catalog
from ladgnn.training.adam import FlatAdam
from ladgnn.training.allocator import keep_freed_memory
from ladgnn.training.device import open_device
from ladgnn.training.loop import fit
from ladgnn.training.schedule import Schedule

OURS, PLAIN = "ladgnn", "plain PyG"
TUNINGS = {
    "edge_index": Tuning(csr=False, compiled=False),
    "CSR": Tuning(csr=True, compiled=False),
    "compiled": Tuning(csr=False, compiled=True),
}


def tunings(backbone: str, with_compile: bool) -> list[str]:
    return [
        name
        for name, tuning in TUNINGS.items()
        if (PEERS[backbone].takes_csr or not tuning.csr) and (with_compile or not tuning.compiled)
    ]


class Contender:
    """Only training is timed: not imports, reading, compiling, or a tuned script's collating."""

    def __init__(self, name: str, workload: Workload) -> None:
        warnings.filterwarnings("ignore", "Sparse")
        self.workload = workload
        self.fold, self.schedule, self.test_labels = workload.load()
        self.script, self.seconds = None, 0.0
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        if name == OURS:
            open_device(workload.device)
            keep_freed_memory()
        else:
            tuning = TUNINGS.get(name)
            self.script = Script(self.fold, workload.backbone, workload.architecture, tuning)
            if tuning and tuning.compiled:
                torch._dynamo.config.recompile_limit = 64
                torch._logging.set_logs(dynamo=logging.ERROR)
            if tuning:
                keep_freed_memory()

    def run(self, epochs: int | None = None) -> dict[str, float]:
        self.seconds = 0.0
        schedule = replace(self.schedule, epochs=epochs or self.schedule.epochs)
        torch.manual_seed(self.workload.fold)
        classes = self._train_peer(self.script, schedule) if self.script else self._train(schedule)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return {
            "seconds": self.seconds,
            "epochs": schedule.epochs,
            "megabytes": peak / (2**20 if sys.platform == "darwin" else 2**10),
            "accuracy": float((classes == self.test_labels).mean()),
        }

    def count_operations(self) -> float:
        """The arithmetic in the matrix products of our models' definitions, which float64 takes."""
        table = self.fold.features.table.astype(np.float64)
        self.fold = replace(self.fold, features=replace(self.fold.features, table=table))
        torch.set_default_dtype(torch.float64)
        with FlopCounterMode(display=False) as counter:
            self.run(epochs=1)
        return counter.get_total_flops() * self.schedule.epochs

    @contextmanager
    def _timed(self) -> Iterator[None]:
        start = time.perf_counter()
        yield  # both loops end by copying to the host, which waits for a GPU
        self.seconds += time.perf_counter() - start

    def _train(self, schedule: Schedule) -> np.ndarray:
        workload, fold, teacher = self.workload, self.fold, None
        for stage, settings in STAGES[workload.method].items():
            backbone = resolve_name(catalog.BACKBONES[workload.backbone].definition)
            method = resolve_name((catalog.METHODS | catalog.TEACHERS)[stage].definition)
            model = method(backbone(fold.task, **workload.architecture), fold.task, *settings)
            model.to(fold.device)
            with self._timed():
                model.prepare(fold, schedule, teacher)
                optimiser, rng = FlatAdam(model, schedule.weight_decay), np.random.default_rng(0)
                result = fit(model, optimiser, fold, schedule, RATE, rng, stage)
                model.load_state_dict(result.weights)
            teacher = model
        return result.test_probabilities.argmax(axis=1)

    def _train_peer(self, script: Script, schedule: Schedule) -> np.ndarray:
        teacher = None
        for stage, settings in STAGES[self.workload.method].items():
            setting = sum(settings)
            net = script.build(stage, setting, teacher)
            loaders = script.loaders(net, schedule.batch_size)
            with self._timed():
                classes = script.fit(net, loaders, schedule, RATE, setting, teacher)
            teacher = net
        return classes
