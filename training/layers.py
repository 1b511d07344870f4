"""The layers that both networks share. Maps are (batch, channels, time, frequency)."""

import torch
from torch import nn


def convolution(
    inputs: int, outputs: int, size: tuple[int, int], stride: tuple[int, int] = (1, 1), dilation: int = 1
) -> nn.Sequential:
    """A convolution over (time, frequency) with batch normalisation."""
    padding = (dilation * (size[0] // 2), size[1] // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, (dilation, 1), bias=False),
        nn.BatchNorm2d(outputs),
    )


class Residual(nn.Sequential):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(x + super().forward(x))


def regrouped(maps: torch.Tensor, *, bands: int, channels: int) -> torch.Tensor:
    """The same values with frequencies folded into channels, or out of them. It costs nothing at run time."""
    return maps.permute(0, 2, 3, 1).reshape(maps.shape[0], -1, bands, channels).permute(0, 3, 1, 2)
