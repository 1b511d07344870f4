"""The optimisation loop that both networks share."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_SAVED_EVERY = 200  # steps
torch.backends.cudnn.benchmark = True


def on_device(values: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(values).to(DEVICE)


def in_16_bits() -> torch.autocast:
    """Where the processor has the instructions for them."""
    return torch.autocast(
        DEVICE.type, torch.bfloat16, DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    )


def drawn(cumulative: torch.Tensor, count: int) -> torch.Tensor:
    """Indices, each with the chance by which ``cumulative`` rises there."""
    draws = torch.rand(count, device=DEVICE, dtype=cumulative.dtype)
    return torch.searchsorted(cumulative, cumulative[-1] * draws)


def _evened(step: torch.Tensor) -> torch.Tensor:
    """With all its singular values alike, and of the size of Adam's steps.

    Torch's own Muon works in 16 bits, which takes longer than the gradient on a processor that lacks them.
    """
    if len(step) > step.shape[1]:
        return _evened(step.T).T.contiguous()
    step = step / (step.norm() + 1e-20)
    values, vectors = torch.linalg.eigh(step @ step.T)
    return 0.2 * step.shape[1] ** 0.5 * (vectors * (values + 1e-5).rsqrt()) @ vectors.T @ step


def optimise(
    model: nn.Module,
    loss_at: Callable[[float], torch.Tensor],
    *,
    steps: int,
    checkpoint: Path,
    rate: float,
    decay: float,
) -> None:
    """Minimise ``loss_at(share of the run done)``, resuming from ``checkpoint`` if it exists.

    Hidden convolutions take Muon steps, which need far fewer passes over the data than Adam's.
    """
    model.to(DEVICE, memory_format=torch.channels_last).train()
    trained = list(model.parameters())
    kernels = [p for p in trained if p.ndim == 4 and p.shape[0] > 1 and p.shape[1] > 1]
    momenta = [torch.zeros_like(kernel) for kernel in kernels]
    others = [p for p in trained if all(p is not kernel for kernel in kernels)]
    adam = torch.optim.AdamW(others, weight_decay=decay / 4, fused=True)
    first = 0
    if checkpoint.exists():
        first, weights = torch.load(checkpoint, DEVICE, weights_only=True)
        model.load_state_dict(weights)
    torch.manual_seed(steps + first)
    recent, started = 0.0, time.monotonic()
    for step in range(first, steps):
        now = adam.param_groups[0]["lr"] = rate * min(
            (step - first + 1) / 100, 1, 0.01 + (1 - step / steps) / 0.7
        )
        model.zero_grad()
        loss = loss_at(step / steps)
        loss.backward()
        adam.step()
        for kernel, momentum in zip(kernels, momenta, strict=True):
            if kernel.grad is not None:
                ahead = kernel.grad.lerp(momentum.lerp_(kernel.grad, 0.05), 0.95)
                kernel.data.mul_(1 - now * decay).sub_(now * _evened(ahead.flatten(1)).view(kernel.shape))
        recent += loss.detach() / _SAVED_EVERY
        if (step + 1) % _SAVED_EVERY == 0 or step + 1 == steps:
            torch.save((step + 1, model.state_dict()), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            print(
                f"{checkpoint.stem}, step {step + 1}: loss {float(recent):.3f}, {time.monotonic() - started:.0f} s",
                file=sys.stderr,
            )
            recent = 0.0
    model.eval()
