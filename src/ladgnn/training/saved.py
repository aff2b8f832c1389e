"""Builds models, and turns them into plain values and back."""

from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import torch

from ladgnn.data.features import Recipe
from ladgnn.definitions import resolve
from ladgnn.errors import LadgnnError
from ladgnn.methods.base import Method
from ladgnn.nn.backbones.base import Backbone, Task
from ladgnn.nn.backbones.pyg import PyGBackbone
from ladgnn.runs import FoldResult, Run
from ladgnn.training.fold import Fold


def build_backbone(run: Run, task: Task) -> Backbone:
    make = resolve(run.backbone)
    if Backbone not in getattr(make, "__mro__", ()):
        make = partial(PyGBackbone, make=make)
    return make(task, **run.architecture)


def build_model(run: Run, task: Task) -> Method:
    return resolve(run.method)(build_backbone(run, task), task, *run.settings.values())


def describe(fold: Fold) -> dict[str, Any]:
    """What a fold's record needs, beside its run, to rebuild the model and make its inputs."""
    task = vars(fold.task) | {"graph_sizes": np.sort(fold.task.graph_sizes).tolist()}
    del task["vocabularies"]  # the recipe has them
    return {"task": task, "recipe": asdict(fold.features.recipe)}


def restore_task(record: dict[str, Any]) -> Task:
    task = record["task"] | {"graph_sizes": np.array(record["task"]["graph_sizes"])}
    return Task(**task, vocabularies=record["recipe"]["vocabularies"])


def rebuild(record: dict[str, Any], weights: dict[str, np.ndarray]) -> tuple[Method, Recipe]:
    model = build_model(Run(**record["run"]), restore_task(record))
    try:
        model.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})
    except (RuntimeError, KeyError, TypeError) as error:
        cause = str(error).strip().splitlines()[-1].strip()[:200]
        raise LadgnnError(f"the stored weights do not fit the network: {cause}") from error
    return model.eval(), Recipe(**record["recipe"])


def load_model(result: FoldResult) -> Method:
    return rebuild(result.record, result.arrays("weights/"))[0]
