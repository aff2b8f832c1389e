"""One query per graph, attending over that graph's layer-normalised nodes."""

from typing import Any

import numpy as np
from torch import Tensor, nn

from ladgnn.nn.batch import Segments
from ladgnn.nn.ops.bridge import Result, apply, has_kernel
from ladgnn.nn.ops.pooling import grouped_softmax, mean_pool, to_nodes
from ladgnn.nn.ops.rows import empty, per_width, put, row, total, zeros


def attention_weights(nodes: Tensor, queries: Tensor, graphs: Segments) -> Tensor:
    """softmax_i(nodes_i . query) within each graph: [N, D], [B, D] -> [N, 1]."""
    scores = (nodes * to_nodes(queries, graphs)).sum(dim=1, keepdim=True)
    return grouped_softmax(scores, graphs.index, len(graphs))


def attention_pool(x: Tensor, norm: nn.LayerNorm, queries: Tensor, graphs: Segments) -> Tensor:
    """The sum of norm(x) under those weights: [N, D], [B, D] -> [B, D]."""
    if has_kernel(x):
        return apply(_pool, (x, norm.weight, norm.bias, queries), graphs.ptr, norm.eps)
    nodes = norm(x)
    return mean_pool(nodes * attention_weights(nodes, queries, graphs), graphs) * graphs.counts


def _pool(x: Any, weight: Any, bias: Any, queries: Any, ptr: Any, epsilon: float) -> Result:
    out, *saved = _forward_kernel(len(bias))(x, weight, bias, queries, ptr, epsilon)
    return out, lambda grad: _backward_kernel(len(bias))(grad, x, weight, queries, ptr, *saved)


@per_width
def _forward_kernel(width: int) -> Any:
    def run(x: Any, weight: Any, bias: Any, queries: Any, ptr: Any, epsilon: float) -> Any:
        """The norm's bias shifts all of a graph's scores alike, so it only joins at the end."""
        out, pooled = empty(len(queries), width), empty(len(queries), width)
        means, inverses, shares = empty(3, len(x))
        share, floor = np.float32(1 / width), np.float32(epsilon)
        for g in range(len(queries)):
            query = row(queries, g, width) * row(weight, 0, width)
            top = np.float32(-np.inf)
            for i in range(ptr[g], ptr[g + 1]):
                means[i] = total(row(x, i, width)) * share
                centred = row(x, i, width) - means[i]
                inverses[i] = np.float32(1) / np.sqrt(total(centred * centred) * share + floor)
                shares[i] = total(centred * query) * inverses[i]
                top = max(top, shares[i])
            mass, result = np.float32(0), zeros(width)
            for i in range(ptr[g], ptr[g + 1]):
                shares[i] = np.exp(shares[i] - top)
                mass += shares[i]
            for i in range(ptr[g], ptr[g + 1]):
                shares[i] /= mass
                result += (row(x, i, width) - means[i]) * (inverses[i] * shares[i])
            put(pooled, g, result)
            put(out, g, result * row(weight, 0, width) + row(bias, 0, width))
        return out, pooled, means, inverses, shares

    return run


@per_width
def _backward_kernel(width: int) -> Any:
    def run(
        grad: Any,
        x: Any,
        weight: Any,
        queries: Any,
        ptr: Any,
        pooled: Any,
        means: Any,
        inverses: Any,
        shares: Any,
    ) -> Any:
        grad_x, grads, grad_queries = empty(len(x), width), empty(2, width), empty(len(grad), width)
        share, gain = np.float32(1 / width), row(weight, 0, width)
        weight_sum = bias_sum = zeros(width)
        for g in range(len(grad)):
            incoming, query = row(grad, g, width) * gain, row(queries, g, width) * gain
            expected, query_sum = total(incoming * row(pooled, g, width)), zeros(width)
            for i in range(ptr[g], ptr[g + 1]):
                normal = (row(x, i, width) - means[i]) * inverses[i]
                grad_score = shares[i] * (total(incoming * normal) - expected)
                query_sum += normal * grad_score
                inner = incoming * shares[i] + query * grad_score
                inner -= normal * (total(inner * normal) * share) + total(inner) * share
                put(grad_x, i, inner * inverses[i])
            put(grad_queries, g, query_sum * gain)
            weight_sum += row(grad, g, width) * row(pooled, g, width)
            weight_sum += query_sum * row(queries, g, width)
            bias_sum += row(grad, g, width)
        put(grads, 0, weight_sum)
        put(grads, 1, bias_sum)
        return grad_x, grads[0], grads[1], grad_queries

    return run
