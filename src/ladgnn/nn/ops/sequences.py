"""DGCNN's steps along each graph's sequence of ranked nodes."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ladgnn.nn.batch import Segments
from ladgnn.nn.ops.bridge import Result, apply, has_kernel
from ladgnn.nn.ops.rows import empty, if_positive, per_width, put, row, zeros


def pair_maxima(x: Tensor, kept: Tensor, top: Segments, length: int) -> Tensor:
    """Pads each graph's rows x[kept] to `length` with zeros, and pools neighbours in pairs.

    [N, D] -> [B * length / 2, D]. The first of a pair wins a tie.
    """
    if has_kernel(x):
        return apply(_pair_maxima, (x,), kept.numpy(), top.ptr, length // 2)
    first, second = top.pad(x.index_select(0, kept), length).view(-1, 2, x.shape[1]).unbind(1)
    return torch.where(second > first, second, first)


def windows(x: Tensor, sequences: int, size: int) -> Tensor:
    """Each run of `size` rows as one row: [B * L, D] -> [B * (L - size + 1), size * D]."""
    if has_kernel(x):
        return apply(_windows, (x,), sequences, size)
    width = x.shape[1]
    return x.view(sequences, -1).unfold(1, size * width, width).flatten(0, 1)


def _pair_maxima(x: Any, kept: Any, ptr: Any, pairs: int) -> Result:
    out, run = empty((len(ptr) - 1) * pairs, x.shape[1]), _pair_kernel(x.shape[1])
    run(x, kept, ptr, pairs, out, x[:0])

    def pullback(grad: np.ndarray) -> Any:
        run(x, kept, ptr, pairs, grad, grad_x := np.zeros_like(x))
        return [grad_x]

    return out, pullback


def _windows(x: Any, sequences: int, size: int) -> Result:
    width, run = x.shape[1], _window_kernel(x.shape[1])
    out = empty(len(x) - sequences * (size - 1), size * width)
    run(x, out, sequences, size, False)

    def pullback(grad: np.ndarray) -> Any:
        run(grad_x := np.zeros_like(x), grad, sequences, size, True)
        return [grad_x]

    return out, pullback


@per_width
def _pair_kernel(width: int) -> Any:
    def run(x: Any, kept: Any, ptr: Any, pairs: int, pooled: Any, grad_x: Any) -> None:
        """Fills `pooled`. Given a `grad_x`, it sends `pooled` back to the winners instead."""
        for g in range(len(ptr) - 1):
            for pair in range(pairs):
                at, slot = ptr[g] + 2 * pair, g * pairs + pair
                has_first, has_second = at < ptr[g + 1], at + 1 < ptr[g + 1]
                first = row(x, kept[at], width) if has_first else zeros(width)
                second = row(x, kept[at + 1], width) if has_second else zeros(width)
                if not len(grad_x):
                    put(pooled, slot, if_positive(second - first, second, first))
                    continue
                if has_first:
                    put(grad_x, kept[at], if_positive(second - first, 0, row(pooled, slot, width)))
                if has_second:
                    put(
                        grad_x,
                        kept[at + 1],
                        if_positive(second - first, row(pooled, slot, width), 0),
                    )

    return run


@per_width
def _window_kernel(width: int) -> Any:
    def run(x: Any, out: Any, sequences: int, size: int, backward: bool) -> None:
        for window in range(len(out)):
            start = window + window // (len(out) // sequences) * (size - 1)
            for k in range(size):
                if backward:
                    put(x, start + k, row(x, start + k, width) + row(out, window * size + k, width))
                else:
                    put(out, window * size + k, row(x, start + k, width))

    return run
