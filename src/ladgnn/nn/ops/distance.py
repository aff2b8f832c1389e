"""The distillation loss."""

from typing import Any

import numpy as np
from torch import Tensor
from torch.nn import functional

from ladgnn.nn.ops.bridge import Result, apply, has_kernel
from ladgnn.nn.ops.rows import empty, per_width, put, row, total, zeros


def mean_squared_error(x: Tensor, targets: Tensor, rows: Tensor) -> Tensor:
    """mean((x - targets[rows])^2), for x [N, D] and constant targets."""
    if has_kernel(x):
        return apply(_error, (x,), targets.numpy(), rows.numpy())
    return functional.mse_loss(x, targets.index_select(0, rows))


def _error(x: Any, targets: Any, rows: Any) -> Result:
    errors, squares = _error_kernel(x.shape[1])(x, targets, rows)
    loss = np.array(squares / x.size, np.float32)
    return loss, lambda grad: [np.multiply(errors, grad * (2 / x.size), out=errors)]


@per_width
def _error_kernel(width: int) -> Any:
    def run(x: Any, targets: Any, rows: Any) -> Any:
        errors, squares = empty(len(x), width), zeros(width)
        for i in range(len(x)):
            error = row(x, i, width) - row(targets, rows[i], width)
            put(errors, i, error)
            squares += error * error
        return errors, total(squares)

    return run
