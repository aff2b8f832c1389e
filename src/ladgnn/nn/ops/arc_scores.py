"""A one-layer network on each arc, without a hidden vector per arc in memory."""

from typing import Any

import numpy as np
from torch import Tensor

from ladgnn.nn.batch import Adjacency
from ladgnn.nn.ops.bridge import Result, apply, has_kernel
from ladgnn.nn.ops.rows import if_positive, per_width, put, row, total, zeros


def arc_scores(target: Tensor, source: Tensor, weight: Tensor, adjacency: Adjacency) -> Tensor:
    """weight . ReLU(target_i + source_j) for each arc j -> i: [N, D], [N, D], [D] -> [E]."""
    if has_kernel(target):
        return apply(_scores, (target, source, weight), *adjacency.arrays)
    j, i = adjacency.edge_index
    return (target[i] + source[j]).relu() @ weight


def _scores(*inputs: Any) -> Result:
    width = len(inputs[2])
    return _forward_kernel(width)(*inputs), lambda grad: _backward_kernel(width)(grad, *inputs)


@per_width
def _forward_kernel(width: int) -> Any:
    def run(target: Any, source: Any, weight: Any, arc_ptr: Any, ends: Any) -> Any:
        out = np.empty(len(ends), np.float32)
        for i in range(len(target)):
            for arc in range(np.uint64(arc_ptr[i]), np.uint64(arc_ptr[i + 1])):
                hidden = row(target, i, width) + row(source, ends[arc], width)
                out[arc] = total(if_positive(hidden, hidden, 0) * row(weight, 0, width))
        return out

    return run


@per_width
def _backward_kernel(width: int) -> Any:
    def run(grad: Any, target: Any, source: Any, weight: Any, arc_ptr: Any, ends: Any) -> Any:
        grad_target, grad_source = np.empty_like(target), np.zeros_like(source)
        grad_weight, weight_sum = np.empty_like(weight), zeros(width)
        for i in range(len(target)):
            target_sum = zeros(width)
            for arc in range(np.uint64(arc_ptr[i]), np.uint64(arc_ptr[i + 1])):
                hidden = row(target, i, width) + row(source, ends[arc], width)
                passed = if_positive(hidden, grad[arc], 0)
                weight_sum += passed * hidden
                passed *= row(weight, 0, width)
                target_sum += passed
                put(grad_source, ends[arc], row(grad_source, ends[arc], width) + passed)
            put(grad_target, i, target_sum)
        put(grad_weight, 0, weight_sum)
        return grad_target, grad_source, grad_weight

    return run
