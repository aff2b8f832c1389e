"""Prepares a process for training."""

import fcntl
import os
import tempfile
from functools import cache
from itertools import count
from pathlib import Path
from typing import IO, Any

import torch
from llvmlite.binding import get_host_cpu_name

from ladgnn.errors import LadgnnError


def open_device(name: str) -> torch.device:
    torch.set_num_threads(1)  # sums then run in one order, whatever --cores says
    torch.set_flush_denormal(True)  # decayed weights underflow, which slows a CPU many times over
    if name != "cuda":
        return torch.device(name)
    if not torch.cuda.is_available():
        raise LadgnnError(
            f"The device is cuda, but torch {torch.__version__} finds no GPU here. "
            "Install a CUDA build of torch on a machine with a GPU, or set device: cpu."
        )
    torch.cuda.set_device(_own_gpu()[0])
    return torch.device(name)


def describe_device(device: torch.device) -> str:
    """Names the processor too, since the kernels' rounding and speed depend on it."""
    return torch.cuda.get_device_name() if device.type == "cuda" else f"cpu ({get_host_cpu_name()})"


@cache
def _own_gpu() -> tuple[int, IO[Any]]:
    return claim_gpu(torch.cuda.device_count(), Path(tempfile.gettempdir()))


def claim_gpu(gpus: int, folder: Path) -> tuple[int, IO[Any]]:
    """The GPU of the first free seat, and that seat's lock, which ends with the file or process.

    Seats go round the GPUs, so jobs that run side by side spread over them.
    """
    for seat in count():
        lock = (folder / f"ladgnn-{os.getuid()}-gpu-seat{seat}.lock").open("a")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
        else:
            break
    return seat % gpus, lock
