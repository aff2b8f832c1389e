"""Activations, each with the bias before it."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ladgnn.nn.ops.bridge import Result, apply, has_kernel
from ladgnn.nn.ops.kernel_cache import kernel
from ladgnn.nn.ops.rows import empty, if_positive, per_width, put, row, zeros


def relu_dropout(x: Tensor, bias: Tensor, dropout: float = 0.0) -> Tensor:
    """Dropout(ReLU(x + bias)), for x [N, D]."""
    if has_kernel(x):
        return apply(_relu_dropout, (x, bias), dropout)
    return functional.dropout(torch.relu(x + bias), dropout)


def scaled_tanh(x: Tensor, bias: Tensor, scale: Tensor) -> Tensor:
    """tanh((x + bias) * scale), for x [N, D] and a constant scale [N]."""
    if has_kernel(x):
        return apply(_scaled_tanh, (x, bias), scale.numpy())
    return ((x + bias) * scale[:, None]).tanh()


def _relu_dropout(x: Any, bias: Any, dropout: float) -> Result:
    out = empty(*x.shape)
    activate(out, x, bias, dropout)
    return out, lambda grad: activation_gradients(grad, out, True, dropout)


def _scaled_tanh(x: Any, bias: Any, scale: Any) -> Result:
    out = _scale_kernel(len(bias))(x, bias, scale)
    np.tanh(out, out=out)
    return out, lambda grad: _tanh_gradient_kernel(len(bias))(grad, out, scale)


def activate(out: np.ndarray, x: np.ndarray, bias: np.ndarray, dropout: float) -> None:
    """out = Dropout(ReLU(x + bias)). An empty bias adds nothing."""
    _relu_kernel(x.shape[1])(x, bias, out)
    drop_in_place(out, dropout)


def activation_gradients(grad: np.ndarray, out: np.ndarray, relu: bool, dropout: float) -> Any:
    """The gradient before `activate`, or unchanged without `relu`, and its column sums."""
    return _relu_gradient_kernel(grad.shape[1])(grad, out, relu, 1 / (1 - dropout))


def drop_in_place(values: np.ndarray, dropout: float) -> None:
    """Dropout, seeded from torch's generator. Drawing each entry from it would be 50x slower."""
    if dropout:
        _drop_kernel(values.reshape(-1), torch.randint(2**31, ()).item(), dropout)


@per_width
def _relu_kernel(width: int) -> Any:
    def run(x: Any, bias: Any, out: Any) -> None:
        shift = row(bias, 0, width) if len(bias) else zeros(width)
        for i in range(len(x)):
            value = row(x, i, width) + shift
            put(out, i, if_positive(value, value, 0))

    return run


@per_width
def _relu_gradient_kernel(width: int) -> Any:
    def run(grad: Any, out: Any, relu: bool, scale: float) -> Any:
        passed, grad_bias = empty(len(grad), width) if relu else grad, np.empty(width, np.float32)
        sums = zeros(width)
        for i in range(len(grad)):
            value = row(grad, i, width)
            if relu:
                value = if_positive(row(out, i, width), value * scale, 0)
                put(passed, i, value)
            sums += value
        put(grad_bias, 0, sums)
        return passed, grad_bias

    return run


@per_width
def _scale_kernel(width: int) -> Any:
    def run(x: Any, bias: Any, scale: Any) -> Any:
        out = empty(len(x), width)
        for i in range(len(x)):
            put(out, i, (row(x, i, width) + row(bias, 0, width)) * scale[i])
        return out

    return run


@per_width
def _tanh_gradient_kernel(width: int) -> Any:
    def run(grad: Any, out: Any, scale: Any) -> Any:
        passed, grad_bias, sums = empty(len(grad), width), np.empty(width, np.float32), zeros(width)
        for i in range(len(grad)):
            value = row(grad, i, width) * (1 - row(out, i, width) * row(out, i, width)) * scale[i]
            put(passed, i, value)
            sums += value
        put(grad_bias, 0, sums)
        return passed, grad_bias

    return run


@kernel
def _drop_kernel(values: Any, seed: int, dropout: float) -> None:
    """Entry k is kept if a hash of k and the seed, MurmurHash3's finaliser, is large enough."""
    u32 = np.uint32  # Numba widens to 64 bits after every operation, which would not vectorise
    threshold, scale = u32(dropout * 2**32), np.float32(1 / (1 - dropout))
    for k in range(len(values)):
        bits = u32(u32(k) * u32(0x9E3779B9) + u32(seed))
        bits = u32(u32(bits ^ (bits >> u32(16))) * u32(0x85EBCA6B))
        bits = u32(u32(bits ^ (bits >> u32(13))) * u32(0xC2B2AE35))
        values[k] *= scale if bits >= threshold else np.float32(0)
