"""How long and in what steps a model trains."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    weight_decay: float
    patience: int | None = None  # epochs without a better validation loss; None never stops early
    steps_per_epoch: int | None = None  # None makes an epoch one pass over the training graphs
    halve_rate_every: int | None = None
