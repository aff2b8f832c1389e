"""The training loop that every method shares."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ladgnn.errors import LadgnnError
from ladgnn.logs import log
from ladgnn.methods.base import Method, Objective
from ladgnn.nn.batch import Batch, on_device
from ladgnn.training.adam import FlatAdam
from ladgnn.training.fold import Fold
from ladgnn.training.schedule import Schedule


@dataclass
class Fit:
    """A finished training, taken at the epoch of lowest validation cross-entropy."""

    best_epoch: int
    weights: dict[str, Tensor]
    curves: dict[str, np.ndarray]  # one value per epoch
    test_probabilities: np.ndarray  # [test graphs, classes]
    epoch_test_classes: np.ndarray  # [epochs, test graphs]


def fit(
    model: Method,
    optimiser: FlatAdam,
    fold: Fold,
    schedule: Schedule,
    rate: float,
    rng: np.random.Generator,
    name: str,
) -> Fit:
    """Train `model`, leaving it as it is after the last epoch. `name` goes into messages."""
    validation, test = fold.split.validation, fold.split.test[: 0 if model.reads_label else None]
    held_out = np.concatenate([validation, test])
    # Batches of a sparse table are dense and large, so those are collated again in each epoch.
    cached_batches = [] if fold.features.is_sparse else list(fold.batches(held_out))
    validation_labels = on_device(fold.labels[validation], fold.device)
    stream = fold.shuffled_batches(schedule.batch_size, rng)
    steps = schedule.steps_per_epoch or math.ceil(len(fold.split.train) / schedule.batch_size)
    if not optimiser.size:  # its own stage has fitted it, so it is only evaluated
        schedule, steps = replace(schedule, epochs=1), 0
    curves: dict[str, list[float]] = defaultdict(list)
    test_classes = []
    best_epoch, best_loss = 0, math.inf

    for epoch in range(schedule.epochs):
        halvings = epoch // schedule.halve_rate_every if schedule.halve_rate_every else 0
        measures = train_epoch(model, optimiser, islice(stream, steps), rate / 2**halvings)
        held_out_logits = predict(model, cached_batches or fold.batches(held_out))
        logits, test_logits = held_out_logits.split([len(validation), len(test)])
        measures["validation loss"] = functional.cross_entropy(logits, validation_labels)
        measures["validation accuracy"] = (logits.argmax(dim=1) == validation_labels).float().mean()
        test_classes.append(test_logits.argmax(dim=1))

        # The host waits for the device here, once per epoch, to decide whether to go on.
        for measure, value in finite_values(measures, name, epoch).items():
            curves[measure].append(value)
        loss = curves["validation loss"][-1]
        log.debug("%s: epoch %d/%d, validation loss %.3f", name, epoch + 1, schedule.epochs, loss)
        if loss < best_loss:
            best_epoch, best_loss, best_logits = epoch, loss, test_logits
            weights = {key: value.clone() for key, value in model.state_dict().items()}
        elif schedule.patience is not None and epoch - best_epoch >= schedule.patience:
            break

    return Fit(
        best_epoch,
        weights,
        {measure: np.array(values) for measure, values in curves.items()},
        best_logits.double().softmax(dim=1).numpy(force=True),
        torch.stack(test_classes).short().numpy(force=True),
    )


def train_epoch(
    model: Objective, optimiser: FlatAdam, batches: Iterable[Batch], rate: float
) -> dict[str, Tensor]:
    """One step per batch. Returns the mean of each loss term, still on the device."""
    model.train()
    history = defaultdict(list)
    weights: list[Tensor] = []
    for batch in batches:
        losses = model.losses(batch)
        weights = weights or [
            x.new_full((), model.loss_weights.get(n, 1)) for n, x in losses.items()
        ]
        torch.autograd.backward(list(losses.values()), weights)
        optimiser.step(rate)
        for term, loss in losses.items():
            history[f"{term} loss"].append(loss.detach())
    return {term: torch.stack(values).mean() for term, values in history.items()}


def finite_values(measures: dict[str, Tensor], name: str, epoch: int) -> dict[str, float]:
    values = dict(zip(measures, torch.stack([*measures.values()]).tolist(), strict=True))
    for measure, value in values.items():
        if not math.isfinite(value):
            raise LadgnnError(
                f"{name}: the {measure} became {'NaN' if math.isnan(value) else 'infinite'} "
                f"in epoch {epoch + 1}. Try a lower learning rate or loss weight."
            )
    return values


@torch.no_grad()
def predict(model: Method, batches: Iterable[Batch]) -> Tensor:
    """Logits [graphs, classes]."""
    model.eval()
    # One growing buffer: small tensors kept between large batches would fragment the heap.
    buffer, count = torch.empty(0), 0
    for batch in batches:
        logits = model(batch).logits
        end = count + len(logits)
        if end > len(buffer):
            grown = logits.new_empty(2 * end, logits.shape[1])
            if count:
                grown[:count] = buffer[:count]
            buffer = grown
        buffer[count:end], count = logits, end
    return buffer[:count]
