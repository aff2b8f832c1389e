"""GAT's softmax-weighted neighbour sum."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ladgnn.nn.batch import Adjacency
from ladgnn.nn.ops.bridge import Result, apply, has_kernel
from ladgnn.nn.ops.pooling import grouped_softmax
from ladgnn.nn.ops.rows import block_totals, empty, if_positive, per_width, put, row, spread, zeros

SLOPE = 0.2


def attend_to_neighbours(x: Tensor, source: Tensor, target: Tensor, adjacency: Adjacency) -> Tensor:
    """out_ih = sum_j softmax_j(LeakyReLU(source_h . x_jh + target_h . x_ih)) x_jh.

    j runs over N(i) and i. x and the result are [N, heads * D]; source and target are [heads, D].
    """
    if has_kernel(x):
        return apply(_attend, (x, source, target), *adjacency.arrays)
    x = x.unflatten(1, source.shape)
    source, target = (x * source).sum(dim=2), (x * target).sum(dim=2)
    loops = torch.arange(len(x), device=x.device).expand(2, -1)
    j, i = torch.cat([adjacency.edge_index, loops], dim=1)
    weights = grouped_softmax(functional.leaky_relu(source[j] + target[i], SLOPE), i, len(x))
    return torch.zeros_like(x).index_add(0, i, x[j] * weights[:, :, None]).flatten(1)


def _attend(x: Any, source: Any, target: Any, arc_ptr: Any, ends: Any) -> Result:
    """Per-arc arrays have one more row per node than A has arcs: node i's loop is row E + i."""
    heads, width = source.shape
    scores, weights = np.empty((2, len(x), heads), np.float32), empty(len(ends) + len(x), heads)
    _score_kernel(width, heads)(x, source, target, *scores)
    _logit_kernel(heads)(*scores, arc_ptr, ends, weights)
    np.exp(weights, out=weights)
    out = empty(*x.shape)
    _forward_kernel(width, heads)(x, weights, arc_ptr, ends, out)

    def pullback(grad: np.ndarray) -> Any:
        grads = empty(*x.shape), empty(heads, width), empty(heads, width)
        grads[0].fill(0)
        grad_scores = np.zeros_like(scores)
        arcs = weights, arc_ptr, ends
        _backward_kernel(width, heads)(grad, x, out, *scores, *arcs, grads[0], *grad_scores)
        _score_grad_kernel(width, heads)(*grad_scores, x, source, target, *grads)
        return grads

    return out, pullback


@per_width
def _score_kernel(width: int, heads: int) -> Any:
    full = width * heads

    def run(x: Any, source: Any, target: Any, as_source: Any, as_target: Any) -> None:
        for i in range(len(x)):
            put(as_source, i, block_totals(row(x, i, full) * row(source, 0, full), heads))
            put(as_target, i, block_totals(row(x, i, full) * row(target, 0, full), heads))

    return run


@per_width
def _score_grad_kernel(width: int, heads: int) -> Any:
    full = width * heads

    def run(
        as_source: Any,
        as_target: Any,
        x: Any,
        source: Any,
        target: Any,
        grad_x: Any,
        grad_source: Any,
        grad_target: Any,
    ) -> None:
        source_sum = target_sum = zeros(full)
        for i in range(len(x)):
            by_source = spread(row(as_source, i, heads), width)
            by_target = spread(row(as_target, i, heads), width)
            source_sum += by_source * row(x, i, full)
            target_sum += by_target * row(x, i, full)
            through = by_source * row(source, 0, full) + by_target * row(target, 0, full)
            put(grad_x, i, row(grad_x, i, full) + through)
        put(grad_source, 0, source_sum)
        put(grad_target, 0, target_sum)

    return run


@per_width
def _logit_kernel(heads: int) -> Any:
    def run(source: Any, target: Any, arc_ptr: Any, ends: Any, logits: Any) -> None:
        """Each logit less the largest of its node, ready for exp."""
        for i in range(len(source)):
            arcs = range(np.uint64(arc_ptr[i]), np.uint64(arc_ptr[i + 1]))
            top = row(source, i, heads)
            for arc in arcs:
                other = row(source, ends[arc], heads)
                top = if_positive(other - top, other, top)
            top += row(target, i, heads)
            top = if_positive(top, top, top * SLOPE)
            for arc in arcs:
                raw = row(source, ends[arc], heads) + row(target, i, heads)
                put(logits, arc, if_positive(raw, raw, raw * SLOPE) - top)
            raw = row(source, i, heads) + row(target, i, heads)
            put(logits, len(ends) + i, if_positive(raw, raw, raw * SLOPE) - top)

    return run


@per_width
def _forward_kernel(width: int, heads: int) -> Any:
    full = width * heads

    def run(x: Any, weights: Any, arc_ptr: Any, ends: Any, out: Any) -> None:
        """Normalises the weights in place, and applies them."""
        for i in range(len(x)):
            arcs = range(np.uint64(arc_ptr[i]), np.uint64(arc_ptr[i + 1]))
            loop = len(ends) + i
            sums = row(weights, loop, heads)
            for arc in arcs:
                sums += row(weights, arc, heads)
            scale = 1 / sums
            put(weights, loop, row(weights, loop, heads) * scale)
            result = spread(row(weights, loop, heads), width) * row(x, i, full)
            for arc in arcs:
                weight = row(weights, arc, heads) * scale
                put(weights, arc, weight)
                result += spread(weight, width) * row(x, ends[arc], full)
            put(out, i, result)

    return run


@per_width
def _backward_kernel(width: int, heads: int) -> Any:
    full = width * heads

    def run(
        grad: Any,
        x: Any,
        out: Any,
        source: Any,
        target: Any,
        weights: Any,
        arc_ptr: Any,
        ends: Any,
        grad_x: Any,
        grad_source: Any,
        grad_target: Any,
    ) -> None:
        for i in range(len(x)):
            incoming = row(grad, i, full)
            expected = block_totals(incoming * row(out, i, full), heads)
            target_sum = zeros(heads)
            for place in range(arc_ptr[i] - 1, arc_ptr[i + 1]):
                is_loop = place < arc_ptr[i]
                j = i if is_loop else ends[np.uint64(place)]
                weight = row(weights, len(ends) + i if is_loop else place, heads)
                put(grad_x, j, row(grad_x, j, full) + spread(weight, width) * incoming)
                change = weight * (block_totals(incoming * row(x, j, full), heads) - expected)
                raw = row(source, j, heads) + row(target, i, heads)
                change = if_positive(raw, change, change * SLOPE)
                put(grad_source, j, row(grad_source, j, heads) + change)
                target_sum += change
            put(grad_target, i, target_sum)

    return run
