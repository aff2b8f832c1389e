"""Adam on one flat buffer."""

from typing import Any

import numpy as np
import torch
from torch import nn
from torch.optim.adam import adam

from ladgnn.nn.ops.kernel_cache import kernel

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


class FlatAdam:
    """Adam, applied to all of a model's trainable parameters as a single tensor.

    These models are so small that torch.optim.Adam's work per parameter, and the compiler that it
    imports, cost more than the update.
    """

    def __init__(self, model: nn.Module, weight_decay: float) -> None:
        self.weight_decay = weight_decay
        parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        self.size = sum(parameter.numel() for parameter in parameters)
        if not self.size:
            return
        start = nn.utils.parameters_to_vector(parameters).detach()
        # The rows hold the values, the gradient, and the running means of it and of its square.
        self.state = torch.stack([start, *torch.zeros_like(start).expand(3, -1)])
        self.steps = 0
        sizes = [parameter.numel() for parameter in parameters]
        for parameter, values, gradient in zip(
            parameters, self.state[0].split(sizes), self.state[1].split(sizes), strict=True
        ):
            parameter.data = values.view_as(parameter)
            parameter.grad = gradient.view_as(parameter)

    def step(self, rate: float) -> None:
        """Apply the gradient, then clear it."""
        self.steps += 1
        if self.state.is_cpu and self.state.dtype is torch.float32:
            _step_kernel(self.state.numpy(), self.steps, rate, self.weight_decay)
            return
        values, gradient, mean, square = self.state
        adam(
            [values],
            [gradient],
            [mean],
            [square],
            [],
            [values.new_full((), self.steps - 1, dtype=torch.float32)],
            fused=True,
            amsgrad=False,
            beta1=BETA1,
            beta2=BETA2,
            lr=rate,
            weight_decay=self.weight_decay,
            eps=EPSILON,
            maximize=False,
        )
        gradient.zero_()


@kernel
def _step_kernel(state: Any, steps: int, rate: float, weight_decay: float) -> None:
    f32 = np.float32
    size, unbias = f32(rate / (1 - BETA1**steps)), f32((1 - BETA2**steps) ** -0.5)
    values, gradient, mean, square = state[0], state[1], state[2], state[3]
    for i in range(len(values)):
        total = gradient[i] + f32(weight_decay) * values[i]
        mean[i] += f32(1 - BETA1) * (total - mean[i])
        square[i] = f32(BETA2) * square[i] + f32(1 - BETA2) * total * total
        values[i] -= size * mean[i] / (np.sqrt(square[i]) * unbias + f32(EPSILON))
        gradient[i] = 0
