"""G-Mixup (Han et al. 2022): new graphs, drawn from mixtures of the classes' graphons."""

import math
from typing import Any

import numpy as np

from ladgnn.data.graphs import concatenated_ranges, pack
from ladgnn.methods.base import Losses, Method, graph_losses
from ladgnn.methods.shared.synthetic import with_graphs
from ladgnn.methods.shared.views import side_stream
from ladgnn.nn.batch import Batch, on_device
from ladgnn.training.fold import Fold
from ladgnn.training.schedule import Schedule

MIXTURES = 10
MIXING = (0.1, 0.2)
THRESHOLD = 0.2  # times sqrt(resolution): smaller singular values count as noise
MAX_RESOLUTION = 1000
CHUNK_NODES = 4096


def estimate_graphon(fold: Fold, graph_ids: np.ndarray, resolution: int) -> tuple[Any, Any]:
    """Edge probabilities [R, R] and mean inputs [R, channels], with nodes ranked by degree."""
    graphs = fold.graphs
    nodes, sizes = graphs.nodes_of(graph_ids), graphs.sizes[graph_ids]
    first, degrees = np.repeat(np.cumsum(sizes) - sizes, sizes), graphs.degrees[nodes]
    rank = np.argsort(np.lexsort((-degrees, first))) - first
    rank = rank.clip(max=resolution)  # one spare row and column take what is cut off
    ends = graphs.neighbours[concatenated_ranges(graphs.arc_ptr[nodes], degrees)]
    cells = rank.repeat(degrees) * (resolution + 1) + rank[ends + first.repeat(degrees)]
    counts = np.bincount(cells, minlength=(resolution + 1) ** 2).reshape(resolution + 1, -1)
    u, values, v = np.linalg.svd(counts[:-1, :-1] / len(graph_ids))
    values[values < THRESHOLD * math.sqrt(resolution)] = 0

    inputs = np.zeros((resolution + 1, fold.features.table.shape[1]), np.float32)
    for start in range(0, len(nodes), CHUNK_NODES):
        chunk = slice(start, start + CHUNK_NODES)
        np.add.at(inputs, rank[chunk], fold.features.gather_rows(nodes[chunk]))
    nodes_of_rank = np.bincount(rank, minlength=resolution + 1).clip(min=1)
    return (u * values @ v).clip(0, 1), (inputs / nodes_of_rank[:, None])[:-1]


class GraphonMixup(Method):
    """Adds `setting` times as many graphs as the fold trains on, with soft labels."""

    def prepare(self, fold: Fold, schedule: Schedule, teacher: Any) -> Fold:
        rng, train, labels = side_stream(), fold.split.train, fold.labels
        resolution = int(np.clip(np.median(fold.graphs.sizes[train]), 2, MAX_RESOLUTION))
        classes, one_hot = np.unique(labels[train]), np.eye(fold.classes)
        estimates = {
            c: (*estimate_graphon(fold, train[labels[train] == c], resolution), one_hot[c])
            for c in classes
        }
        count, pairs = (
            math.ceil(self.setting * len(train) / MIXTURES),
            np.triu_indices(resolution, 1),
        )
        edges, inputs, soft = [], [], []
        for mixture in range(MIXTURES):
            share, (a, b) = rng.uniform(*MIXING), rng.choice(classes, 2, replace=False)
            both = zip(estimates[a], estimates[b], strict=True)
            graphon, x, label = (share * first + (1 - share) * second for first, second in both)
            graph, pair = np.nonzero(
                rng.random((count, len(pairs[0])), np.float32) < graphon[pairs]
            )
            edges.append(np.stack(pairs)[:, pair] + (mixture * count + graph) * resolution)
            inputs.append(np.tile(x, (count, 1)))
            soft.append(np.tile(label, (count, 1)))

        # Isolated nodes are left out, and with them any graph that drew no edge.
        nodes, ends = np.unique(np.hstack(edges), return_inverse=True)
        drawn, sizes = np.unique(nodes // resolution, return_counts=True)
        targets = np.vstack([one_hot[labels], np.vstack(soft)[drawn]])
        self.targets = on_device(targets.astype(np.float32), fold.device)
        if not len(drawn):
            return fold
        i, j = ends.reshape(2, -1)
        return with_graphs(fold, pack(sizes, i * len(nodes) + j), np.vstack(inputs)[nodes], train)

    def losses(self, batch: Batch) -> Losses:
        return graph_losses(self(batch), self.targets.index_select(0, batch.graph_ids))
