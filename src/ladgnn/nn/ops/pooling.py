"""Means, maxima and softmaxes over the nodes of each graph."""

from typing import Any

import torch
from torch import Tensor

from ladgnn.nn.batch import Segments
from ladgnn.nn.ops.bridge import Result, apply, array, has_kernel
from ladgnn.nn.ops.product import NOTHING
from ladgnn.nn.ops.rows import empty, if_positive, per_width, put, row, total, zeros


def mean_pool(x: Tensor, graphs: Segments, weights: Tensor | None = None) -> Tensor:
    """[N, D] -> [B, D]: the mean of x, or of x times constant weights [N, 1]."""
    if has_kernel(x):
        return apply(
            _mean, (x,), graphs.ptr, NOTHING if weights is None else array(weights).ravel()
        )
    x = x if weights is None else x * weights
    return x.new_zeros(len(graphs), x.shape[1]).index_add(0, graphs.index, x) / graphs.counts


def max_and_mean_pool(x: Tensor, graphs: Segments) -> Tensor:
    """[N, D] -> [B, 2 D]. Nodes that tie for a maximum share its gradient."""
    if has_kernel(x):
        return apply(_max_and_mean, (x,), graphs.ptr)
    return torch.cat([_grouped_max(x, graphs.index, len(graphs)), mean_pool(x, graphs)], dim=1)


def outer_pool(s: Tensor, x: Tensor, graphs: Segments) -> Tensor:
    """S^T X within each graph: [N, K], [N, D] -> [B * K, D]."""
    if has_kernel(x):
        return apply(_outer, (s, x), graphs.ptr)
    length = int(graphs.sizes.max())
    return (graphs.pad(s, length).mT @ graphs.pad(x, length)).flatten(0, 1)


def to_nodes(values: Tensor, graphs: Segments) -> Tensor:
    """[B, D] -> [N, D]: each graph's row, once per node."""
    return values.index_select(0, graphs.index)


def grouped_softmax(scores: Tensor, group: Tensor, groups: int) -> Tensor:
    """Softmax of scores [N, K] over the rows that share a group [N]."""
    weights = (scores - _grouped_max(scores.detach(), group, groups)[group]).exp()
    sums = weights.new_zeros(groups, scores.shape[1]).index_add(0, group, weights)
    return weights / sums.index_select(0, group)


def _grouped_max(x: Tensor, group: Tensor, groups: int) -> Tensor:
    lowest = x.new_full((groups, x.shape[1]), -torch.inf)
    return lowest.scatter_reduce(0, group[:, None].expand_as(x), x, "amax")


def _mean(x: Any, ptr: Any, weights: Any) -> Result:
    width = x.shape[1]
    out = _mean_kernel(width)(x, ptr, weights)
    return out, lambda grad: [_mean_gradient_kernel(width)(grad, ptr, weights)]


def _max_and_mean(x: Any, ptr: Any) -> Result:
    out = _max_and_mean_kernel(x.shape[1])(x, ptr)
    return out, lambda grad: [_max_and_mean_gradient_kernel(x.shape[1])(grad, x, out, ptr)]


def _outer(s: Any, x: Any, ptr: Any) -> Result:
    out = _outer_kernel(x.shape[1])(s, x, ptr)
    return out, lambda grad: _outer_gradient_kernel(x.shape[1])(grad, s, x, ptr)


@per_width
def _outer_kernel(width: int) -> Any:
    def run(s: Any, x: Any, ptr: Any) -> Any:
        graphs, columns = len(ptr) - 1, s.shape[1]
        out = empty(graphs * columns, width)
        for g in range(graphs):
            for k in range(columns):
                result = zeros(width)
                for i in range(ptr[g], ptr[g + 1]):
                    result += row(x, i, width) * s[i, k]
                put(out, g * columns + k, result)
        return out

    return run


@per_width
def _outer_gradient_kernel(width: int) -> Any:
    def run(grad: Any, s: Any, x: Any, ptr: Any) -> Any:
        grad_s, grad_x, columns = empty(len(s), s.shape[1]), empty(len(x), width), s.shape[1]
        for g in range(len(ptr) - 1):
            for i in range(ptr[g], ptr[g + 1]):
                result = zeros(width)
                for k in range(columns):
                    result += row(grad, g * columns + k, width) * s[i, k]
                    grad_s[i, k] = total(row(grad, g * columns + k, width) * row(x, i, width))
                put(grad_x, i, result)
        return grad_s, grad_x

    return run


@per_width
def _mean_kernel(width: int) -> Any:
    def run(x: Any, ptr: Any, weights: Any) -> Any:
        out = empty(len(ptr) - 1, width)
        for g in range(len(out)):
            result = zeros(width)
            for i in range(ptr[g], ptr[g + 1]):
                result += row(x, i, width) * weights[i] if len(weights) else row(x, i, width)
            put(out, g, result / (ptr[g + 1] - ptr[g]))
        return out

    return run


@per_width
def _mean_gradient_kernel(width: int) -> Any:
    def run(grad: Any, ptr: Any, weights: Any) -> Any:
        grad_x = empty(ptr[-1], width)
        for g in range(len(grad)):
            share = row(grad, g, width) / (ptr[g + 1] - ptr[g])
            for i in range(ptr[g], ptr[g + 1]):
                put(grad_x, i, share * weights[i] if len(weights) else share)
        return grad_x

    return run


@per_width
def _max_and_mean_kernel(width: int) -> Any:
    def run(x: Any, ptr: Any) -> Any:
        out = empty(len(ptr) - 1, 2 * width)
        for g in range(len(out)):
            top = sums = row(x, ptr[g], width)
            for i in range(ptr[g] + 1, ptr[g + 1]):
                top = if_positive(row(x, i, width) - top, row(x, i, width), top)
                sums += row(x, i, width)
            put(out, 2 * g, top)
            put(out, 2 * g + 1, sums / (ptr[g + 1] - ptr[g]))
        return out

    return run


@per_width
def _max_and_mean_gradient_kernel(width: int) -> Any:
    def run(grad: Any, x: Any, out: Any, ptr: Any) -> Any:
        grad_x = empty(len(x), width)
        for g in range(len(out)):
            top, ties = row(out, 2 * g, width), zeros(width)
            for i in range(ptr[g], ptr[g + 1]):
                ties += if_positive(top - row(x, i, width), 0, 1)
            of_mean = row(grad, 2 * g + 1, width) / (ptr[g + 1] - ptr[g])
            of_both = of_mean + row(grad, 2 * g, width) / ties
            for i in range(ptr[g], ptr[g + 1]):
                put(grad_x, i, if_positive(top - row(x, i, width), of_mean, of_both))
        return grad_x

    return run
