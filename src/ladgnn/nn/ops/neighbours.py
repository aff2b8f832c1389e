"""The neighbour sum behind every convolution but GAT's."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ladgnn.nn.batch import Adjacency
from ladgnn.nn.ops.bridge import Result, apply, has_kernel
from ladgnn.nn.ops.gather import gather_sum
from ladgnn.nn.ops.product import NOTHING
from ladgnn.nn.ops.rows import empty, per_width, put, row


def neighbour_sum(
    x: Tensor,
    adjacency: Adjacency,
    *,
    self_loops: bool = False,
    before: Tensor | None = None,
    after: Tensor | None = None,
) -> Tensor:
    """diag(after) (A + self_loops I) diag(before) x, for x [N, D] and constant scales [N]."""
    if has_kernel(x) and adjacency.weights is None:
        scales = [NOTHING if scale is None else scale.numpy() for scale in (before, after)]
        return apply(_neighbour_sum, (x,), (*adjacency.arrays, float(self_loops)), *scales)
    if before is not None:
        x = x * before[:, None]
    if has_kernel(x):
        out = gather_sum(x, *adjacency.arrays, adjacency.weights)
    else:
        sources, targets = adjacency.edge_index
        weights = adjacency.weights
        messages = x[sources] if weights is None else x[sources] * weights[:, None]
        out = torch.zeros_like(x).index_add(0, targets, messages)
    out = out + x if self_loops else out
    return out if after is None else out * after[:, None]


def _neighbour_sum(x: Any, matrix: Any, before: Any, after: Any) -> Result:
    multiply = _sum_kernel(x.shape[1])
    # A is symmetric, so the transpose only swaps the scales.
    return multiply(x, *matrix, before, after), lambda g: [multiply(g, *matrix, after, before)]


@per_width
def _sum_kernel(width: int) -> Any:
    def run(x: Any, arc_ptr: Any, ends: Any, own: float, before: Any, after: Any) -> Any:
        out = empty(len(x), width)
        for i in range(len(x)):
            result = row(x, i, width) * (own * before[i] if len(before) else own)
            for arc in range(np.uint64(arc_ptr[i]), np.uint64(arc_ptr[i + 1])):
                j = np.uint32(ends[arc])
                result += row(x, j, width) * before[j] if len(before) else row(x, j, width)
            put(out, i, result * after[i] if len(after) else result)
        return out

    return run
