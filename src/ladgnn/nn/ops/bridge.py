"""Connects the CPU kernels to autograd.

A kernel works on NumPy arrays. It returns its result and a pullback: a function from the gradient
of that result to the gradients of its tensor arguments. A node of torch's autograd graph costs
more than a small kernel does, so all kernels within a `@fused` method share one.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

MAX_WIDTH = 512

Pullback = Callable[[np.ndarray], Sequence[np.ndarray | None]]
Result = tuple[np.ndarray, Pullback]


class Traced:
    """Stands for a tensor within a fused method. torch's own operations refuse it."""

    __slots__ = ("array", "grad", "requires_grad", "shape")
    is_cpu, dtype, device = True, torch.float32, torch.device("cpu")

    def __init__(self, array: np.ndarray, requires_grad: bool) -> None:
        self.array, self.shape, self.requires_grad = array, array.shape, requires_grad
        self.grad: np.ndarray | None = None

    def __len__(self) -> int:
        return self.shape[0]

    def __add__(self, other: Any) -> Tensor:
        """`other` has the same shape, or is one row."""
        return apply(
            lambda a, b: (a + b, lambda g: (g, g if b.ndim > 1 else g.sum(0))), (self, other)
        )

    def __mul__(self, number: float) -> Tensor:
        return apply(lambda a: (a * number, lambda g: [g * number]), (self,))

    def tanh(self) -> Tensor:
        return apply(lambda a: (out := np.tanh(a), lambda g: [g * (1 - out * out)]), (self,))


class _Tape:
    def __init__(self) -> None:
        self.recording = torch.is_grad_enabled()
        self.steps: list[tuple[Traced, list[Traced | None], Pullback]] = []
        self.tensors: list[Tensor] = []  # those from outside that need a gradient
        self.leaves: list[Traced] = []  # what stands for them

    def run(self, kernel: Callable[..., Result], tensors: Sequence[Any], constants: Any) -> Traced:
        inputs, arrays, needed = [], [], False
        for x in tensors:
            if x is not None and type(x) is not Traced:
                tensor, x = x, Traced(x.detach().contiguous().numpy(), x.requires_grad)
                if x.requires_grad:
                    self.tensors.append(tensor)
                    self.leaves.append(x)
            inputs.append(x)
            arrays.append(x if x is None else x.array)
            needed = needed or (x is not None and x.requires_grad)
        values, pullback = kernel(*arrays, *constants)
        out = Traced(values, needed and self.recording)
        if out.requires_grad:
            self.steps.append((out, inputs, pullback))
        return out

    def finish(self, out: Traced) -> Tensor:
        return (
            _attach((self, out), *self.tensors)
            if out.requires_grad
            else torch.from_numpy(out.array)
        )

    def backward(self) -> None:
        while self.steps:  # popping frees each step's arrays for the next to reuse
            out, inputs, pullback = self.steps.pop()
            if out.grad is not None:
                for x, grad in zip(inputs, pullback(out.grad), strict=True):
                    if x is not None and x.requires_grad:
                        x.grad = grad if x.grad is None else x.grad + grad


class _Node(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, finished: tuple[_Tape, Traced], *tensors: Tensor) -> Tensor:
        ctx.finished = finished
        return torch.from_numpy(finished[1].array)

    @staticmethod
    def backward(ctx: Any, grad: Any) -> Any:
        tape, out = ctx.finished
        del ctx.finished
        out.grad = grad.contiguous().numpy()
        tape.backward()
        return None, *[x.grad if x.grad is None else torch.from_numpy(x.grad) for x in tape.leaves]


# Function.apply first looks for functorch transforms, which takes as long as a small kernel runs.
_attach = super(torch.autograd.Function, _Node).apply
_open_tape: ContextVar[_Tape | None] = ContextVar("tape", default=None)
_watched: ContextVar[bool] = ContextVar("watched", default=False)


def has_kernel(x: Tensor) -> bool:
    return x.is_cpu and x.dtype is torch.float32 and x.shape[-1] <= MAX_WIDTH


def array(x: Tensor) -> np.ndarray:
    return x.array if isinstance(x, Traced) else x.detach().contiguous().cpu().numpy()


def apply(kernel: Callable[..., Result], tensors: Sequence[Any], *constants: Any) -> Tensor:
    """kernel(*tensors, *constants), differentiable once in the tensors, which may be None."""
    if tape := _open_tape.get():
        return cast(Tensor, tape.run(kernel, tensors, constants))
    tape = _Tape()
    return tape.finish(tape.run(kernel, tensors, constants))


def fused[Forward: Callable[..., Tensor]](method: Forward) -> Forward:
    """Marks a module's method that makes one tensor by the operations of this package alone."""

    @wraps(method)
    def run(module: nn.Module, *arguments: Any, **options: Any) -> Tensor:
        if "widest" not in vars(module):
            vars(module)["widest"] = max(module.parameters(), key=lambda p: max(p.shape))
        widest = vars(module)["widest"]
        if (
            _open_tape.get()
            or _watched.get()
            or not has_kernel(widest)
            or widest.shape[0] > MAX_WIDTH
        ):
            return method(module, *arguments, **options)
        token = _open_tape.set(tape := _Tape())
        try:
            return tape.finish(cast(Traced, method(module, *arguments, **options)))
        finally:
            _open_tape.reset(token)

    return cast(Forward, run)


@contextmanager
def watching(modules: Sequence[nn.Module], hook: Callable[..., None]) -> Iterator[None]:
    """Calls hook(module, arguments) before each module runs. Nothing is fused meanwhile."""
    handles = [module.register_forward_pre_hook(hook) for module in modules]
    token = _watched.set(True)
    try:
        yield
    finally:
        _watched.reset(token)
        for handle in handles:
            handle.remove()
