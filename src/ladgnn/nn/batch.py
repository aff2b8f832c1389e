"""What a model receives: several graphs side by side, as one disconnected graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ladgnn.data.graphs import concatenated_ranges, pointers


def on_device(values: np.ndarray, device: torch.device) -> Tensor:
    """Copy to the device without making the host wait for it."""
    tensor = torch.from_numpy(values)
    if device.type == "cpu":
        return tensor
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def owners(counts: Tensor, length: int) -> Tensor:
    """[length]: index i, counts[i] times. Giving the length spares a GPU a sync."""
    return torch.repeat_interleave(counts, output_size=length).long()


@dataclass
class Adjacency:
    """A symmetric 0/1 matrix without a diagonal, in CSR form. With weights, it is any matrix."""

    arc_ptr: Tensor  # [N + 1] int64
    neighbours: Tensor  # [E] int32
    weights: Tensor | None = None  # [E], which only neighbour sums take into account

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """Both on the host, for kernels."""
        return self.arc_ptr.cpu().numpy(), self.neighbours.cpu().numpy()

    @cached_property
    def degrees(self) -> Tensor:
        return self.arc_ptr.diff()

    @cached_property
    def edge_index(self) -> Tensor:
        """[2, E] as PyG has it: messages flow from row 0 to row 1, which is sorted."""
        return torch.stack(
            [self.neighbours.long(), owners(self.arc_ptr.diff(), len(self.neighbours))]
        )

    @cached_property
    def mean_scale(self) -> Tensor:
        """1 / degree, and 1 for an isolated node."""
        return self.degrees.clamp(min=1).reciprocal()

    @cached_property
    def closed_scale(self) -> Tensor:
        """1 / (degree + 1)."""
        return (self.degrees + 1).reciprocal()

    @cached_property
    def symmetric_scale(self) -> Tensor:
        """1 / sqrt(degree + 1)."""
        return (self.degrees + 1).rsqrt()


@dataclass
class Segments:
    """Which rows belong to which graph. Sizes stay on the host, so shapes need no sync."""

    sizes: np.ndarray  # [B], none of them zero
    device: torch.device

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def ptr(self) -> np.ndarray:
        return pointers(self.sizes)

    @cached_property
    def counts(self) -> Tensor:
        """[B, 1]: the sizes, on the device."""
        return on_device(self.sizes[:, None].astype(np.float32), self.device)

    @cached_property
    def shares(self) -> Tensor:
        """[N]: 1 / the size of each row's graph."""
        return on_device((1 / self.sizes).astype(np.float32).repeat(self.sizes), self.device)

    @cached_property
    def index(self) -> Tensor:
        """[N]: each row's graph, PyG's `batch` vector."""
        return on_device(np.repeat(np.arange(len(self)), self.sizes), self.device)

    def leading(self, counts: np.ndarray) -> Tensor:
        """The positions of the first counts[g] rows of each graph g."""
        return on_device(concatenated_ranges(self.ptr[:-1], counts), self.device)

    def pad(self, rows: Tensor, length: int) -> Tensor:
        """[N, D] -> [B, length, D], with zero rows after each graph's own."""
        slots = concatenated_ranges(np.arange(len(self)) * length, self.sizes)
        padded = rows.new_zeros(len(self) * length, rows.shape[1])
        return padded.index_copy_(0, on_device(slots, self.device), rows).view(
            len(self), length, -1
        )


@dataclass
class Batch:
    x: Tensor  # [N, in_channels]
    adjacency: Adjacency
    graphs: Segments
    node_ids: Tensor  # [N] positions in the whole dataset
    graph_ids: Tensor  # [B] likewise
    y: Tensor  # [B] classes; -1 where the label is withheld, as it is for test graphs
