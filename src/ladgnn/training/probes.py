"""Run a custom backbone or method on synthetic graphs, to detect what would go wrong silently."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from ladgnn.data.graphs import pack
from ladgnn.errors import LadgnnError
from ladgnn.logs import log
from ladgnn.methods.base import Method
from ladgnn.nn.backbones.base import Backbone, Task
from ladgnn.nn.batch import Batch, Segments
from ladgnn.nn.ops.collate import Collator

MAX_NODE_COUNT = 12
TOLERANCE = 1e-3  # relative to the largest output


def make_probe_batch(task: Task, graph_seeds: list[tuple[int, int]]) -> Batch:
    """Return one tree per (feature seed, edge seed), with random inputs like the dataset's."""
    size = int(np.clip(task.graph_sizes.max(), 4, MAX_NODE_COUNT))
    node_count, features, edge_keys = size * len(graph_seeds), [], []
    for index, (feature_seed, edge_seed) in enumerate(graph_seeds):
        # RandomState's streams are frozen, so a stored signature stays valid.
        rng = np.random.RandomState(feature_seed)
        x = rng.uniform(size=(size, task.in_channels)).astype(np.float32)
        x[:, : task.label_channels], start = 0, 0
        for vocabulary in task.vocabularies:
            x[np.arange(size), start + rng.permutation(size) % len(vocabulary)] = 1
            start += len(vocabulary)
        features.append(x)
        children = np.arange(1, size)
        # Even seeds give a path, whose degrees differ from those of any other tree.
        parents = children // 3 if edge_seed % 2 else children - 1
        edge_keys.append((parents + index * size) * node_count + children + index * size)
    sizes, cpu = np.full(len(graph_seeds), size), torch.device("cpu")
    node_ids, adjacency = Collator(pack(sizes, np.concatenate(edge_keys)), cpu)(
        np.arange(len(sizes))
    )
    x_tensor, graph_ids = torch.from_numpy(np.vstack(features)), torch.arange(len(sizes))
    return Batch(x_tensor, adjacency, Segments(sizes, cpu), node_ids, graph_ids, graph_ids * 0 - 1)


@contextmanager
def _use_fixed_seed(seed: int = 0) -> Iterator[None]:
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.default_generator.manual_seed(seed)
        yield


def _are_close(first: Tensor, second: Tensor) -> bool:
    if first.shape != second.shape:
        return False
    tolerance = TOLERANCE * float(first.nan_to_num().abs().max()) + 1e-6
    return torch.allclose(first, second, rtol=0, atol=tolerance, equal_nan=True)


def compute_signature(model: Method, task: Task) -> list[float]:
    """Return a trained model's outputs on fixed graphs, which identify the code that it ran."""
    with _use_fixed_seed():
        return model.eval()(make_probe_batch(task, [(0, 0), (1, 1)])).logits.flatten().tolist()


def matches_signature(model: Method, task: Task, signature: list[float]) -> bool:
    return _are_close(torch.tensor(signature), torch.tensor(compute_signature(model, task)))


def check_backbone(build_backbone: Callable[[], Backbone], task: Task, name: str) -> None:
    """Raise if the backbone caches edges, mixes graphs, or takes one-hot inputs for indices."""

    def build_probe() -> Backbone:
        with _use_fixed_seed():
            backbone = build_backbone().eval()
            for parameter in backbone.parameters():  # a zero-initialized gate would hide a branch
                if parameter.is_floating_point():
                    parameter.add_(torch.rand_like(parameter) * 0.01)
        return backbone

    def encode_first_graph(backbone: Backbone, batch: Batch, seed: int = 0) -> list[Tensor]:
        with _use_fixed_seed(seed):
            h = backbone.encode(replace(batch, x=batch.x.clone()))
            z = backbone.readout(h, batch)[0]
            return [h[: batch.graphs.sizes[0]], z[:1], backbone.head(z)[:1]]

    def are_equal(first: list[Tensor], second: list[Tensor]) -> bool:
        return all(_are_close(a, b) for a, b in zip(first, second, strict=True))

    batch, rewired = (make_probe_batch(task, [(0, seed), (1, 0)]) for seed in (0, 1))
    backbone = build_probe()
    _check_index_inputs(backbone, batch, task, name)
    expected = encode_first_graph(backbone, batch)
    after_rewiring = encode_first_graph(backbone, rewired)
    has_cache = any(getattr(module, "cached", False) is True for module in backbone.modules())
    if has_cache or not are_equal(after_rewiring, encode_first_graph(build_probe(), rewired)):
        raise LadgnnError(
            f"{name}: reuses the edges of an earlier batch instead of the given edge_index. Remove "
            "cached=True from its layers, or whatever else keeps state between calls."
        )
    if are_equal(expected, after_rewiring):
        log.warning("Warning: the output of %s does not depend on edge_index.", name)

    other_batches = [make_probe_batch(task, [(0, 0), (2, 1)])]
    other_batches[0].x[batch.graphs.sizes[0] :] *= 3
    if are_equal(expected, encode_first_graph(backbone, batch, seed=1)):  # it is deterministic
        other_batches.append(make_probe_batch(task, [(0, 0)]))
    if not all(are_equal(expected, encode_first_graph(backbone, b)) for b in other_batches):
        raise LadgnnError(
            f"{name}: a graph's output depends on the other graphs in its batch. Add a parameter "
            "`batch` to forward, and pass it to each normalization, pooling or attention layer."
        )


def _check_index_inputs(backbone: Backbone, batch: Batch, task: Task, name: str) -> None:
    """An embedding whose indices are a column of x would see only 0 and 1."""
    if task.label_channels < 2 or getattr(backbone, "takes_node_labels", False):
        return

    def check_indices(module: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        indices = arguments[0] if arguments else batch.x[:0]
        if len(indices) == len(batch.x) and indices.any():
            columns = indices.reshape(len(indices), -1)[:, :1]
            if (columns == batch.x[:, : task.label_channels]).all(dim=0).any():
                raise LadgnnError(
                    f"{name}: passes a column of x to an Embedding, but x is one-hot. For the "
                    "integer labels, add a parameter `node_labels` to forward."
                )

    embeddings = [module for module in backbone.modules() if isinstance(module, nn.Embedding)]
    handles = [module.register_forward_pre_hook(check_indices) for module in embeddings]
    with _use_fixed_seed():
        backbone.encode(replace(batch, x=batch.x.clone()))
    for handle in handles:
        handle.remove()
