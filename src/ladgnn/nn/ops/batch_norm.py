"""Batch normalisation, ReLU and dropout in one operation."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ladgnn.nn.ops.activation import drop_in_place
from ladgnn.nn.ops.bridge import Result, apply, has_kernel
from ladgnn.nn.ops.product import NOTHING
from ladgnn.nn.ops.rows import empty, if_positive, per_width, put, row, zeros

MOMENTUM = 0.1
EPSILON = 1e-5


class NormReLU(nn.Module):
    """Dropout(ReLU(BatchNorm(x))), [N, D] -> [N, D].

    A single node has no variance, so it is normalised by the running statistics.
    """

    running: Tensor  # [2, D] mean and variance

    def __init__(self, channels: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = dropout
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))
        self.register_buffer("running", torch.stack([torch.zeros(channels), torch.ones(channels)]))

    def forward(self, x: Tensor, repeats: np.ndarray = NOTHING) -> Tensor:
        """On the CPU, row i may stand for repeats[i] equal rows."""
        from_batch = self.training and (len(x) > 1 or bool(repeats.sum() > 1))
        dropout = self.dropout if self.training else 0.0
        if has_kernel(x):
            tensors = x, self.weight, self.bias
            return apply(_norm_relu, tensors, self.running.numpy(), repeats, from_batch, dropout)
        mean, variance = self.running if from_batch else self.running.clone()
        x = functional.batch_norm(
            x, mean, variance, self.weight, self.bias, from_batch, MOMENTUM, EPSILON
        )
        return functional.dropout(torch.relu(x), dropout)


def _norm_relu(
    x: Any, weight: Any, bias: Any, running: Any, repeats: Any, from_batch: bool, dropout: float
) -> Result:
    out, *saved = _forward_kernel(len(bias))(x, weight, bias, running, repeats, from_batch)
    drop_in_place(out, dropout)
    backward, scale = _backward_kernel(len(bias)), 1 / (1 - dropout)
    return out, lambda grad: backward(grad, x, out, weight, repeats, scale, *saved)


@per_width
def _forward_kernel(width: int) -> Any:
    def run(x: Any, weight: Any, bias: Any, running: Any, repeats: Any, from_batch: bool) -> Any:
        """Also returns the mean and 1 / deviation that it used, and each node's share in them."""
        count = repeats.sum() if len(repeats) else len(x)
        mean, variance = row(running, 0, width), row(running, 1, width)
        if from_batch:
            sums = squares = zeros(width)
            for i in range(len(x)):
                sums += row(x, i, width) * repeats[i] if len(repeats) else row(x, i, width)
            batch_mean = sums / count
            for i in range(len(x)):
                centred = row(x, i, width) - batch_mean
                squares += centred * (centred * repeats[i] if len(repeats) else centred)
            put(running, 0, mean + MOMENTUM * (batch_mean - mean))
            put(running, 1, variance + MOMENTUM * (squares / (count - 1) - variance))
            mean, variance = batch_mean, squares / count
        out, statistics = empty(len(x), width), empty(2, width)
        put(statistics, 0, mean)
        put(statistics, 1, variance + EPSILON)
        for c in range(width):
            statistics[1, c] = np.float32(1) / np.sqrt(statistics[1, c])
        gain, shift = row(statistics, 1, width) * row(weight, 0, width), row(bias, 0, width)
        for i in range(len(x)):
            value = (row(x, i, width) - mean) * gain + shift
            put(out, i, if_positive(value, value, 0))
        return out, statistics, 1 / count if from_batch else 0.0

    return run


@per_width
def _backward_kernel(width: int) -> Any:
    def run(
        grad: Any,
        x: Any,
        out: Any,
        weight: Any,
        repeats: Any,
        scale: float,
        statistics: Any,
        share: float,
    ) -> Any:
        grad_x, grads = empty(len(x), width), empty(2, width)
        mean, inverse = row(statistics, 0, width), row(statistics, 1, width)
        sums = products = zeros(width)
        for i in range(len(x)):
            passed = if_positive(row(out, i, width), row(grad, i, width), 0)
            put(grad_x, i, passed)
            sums += passed
            products += passed * (row(x, i, width) - mean)
        put(grads, 0, products * inverse * scale)
        put(grads, 1, sums * scale)
        gain = row(weight, 0, width) * inverse * scale
        offset, slope = sums * share, products * inverse * inverse * share
        for i in range(len(x) - 1, -1, -1):  # the last rows are still in the cache
            pull = offset + (row(x, i, width) - mean) * slope
            pull = pull * repeats[i] if len(repeats) else pull
            put(grad_x, i, (row(grad_x, i, width) - pull) * gain)
        return grad_x, grads[0], grads[1]

    return run
