"""The optimisation loop that both networks share."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn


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
    model.to(memory_format=torch.channels_last).train()
    trained = [p for p in model.parameters() if p.requires_grad]
    kernels = [p for p in trained if p.ndim == 4 and p.shape[0] > 1 and p.shape[1] > 1]
    matrices = [p.data.permute(0, 2, 3, 1).view(len(p), -1) for p in kernels]  # the same memory, as 2-D
    others = [p for p in trained if all(p is not kernel for kernel in kernels)]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=decay / 4, fused=True),
    ]
    first = 0
    if checkpoint.exists():
        first, weights = torch.load(checkpoint, weights_only=True)
        model.load_state_dict(weights)
    recent, started = 0.0, time.monotonic()
    for step in range(first, steps):
        for optimiser in optimisers:
            schedule = min((step - first + 1) / 100, 1, 0.01 + (1 - step / steps) / 0.7)
            optimiser.param_groups[0]["lr"] = rate * schedule
        model.zero_grad()
        loss = loss_at(step / steps)
        loss.backward()
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = (
                kernel.grad.permute(0, 2, 3, 1).reshape(matrix.shape) if kernel.requires_grad else None
            )
        for optimiser in optimisers:
            optimiser.step()
        recent += loss.item() / 200
        if (step + 1) % 200 == 0 or step + 1 == steps:
            torch.save((step + 1, model.state_dict()), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            print(
                f"{checkpoint.stem}, step {step + 1}: loss {recent:.3f}, {time.monotonic() - started:.0f} s",
                file=sys.stderr,
            )
            recent = 0.0
    model.eval()
