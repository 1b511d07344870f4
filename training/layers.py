"""The layers that both networks share. Maps are (batch, channels, time, frequency)."""

import torch
from torch import nn
from torch.nn import functional


class _Convolution(nn.Conv2d):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """Maps of one band train twice as fast as a matrix product over their shifted copies."""
        if not self.training or x.shape[3] > 1 or self.kernel_size[0] == 1:
            return super().forward(x)
        padded = functional.pad(x.permute(0, 2, 3, 1), (0, 0, 0, 0, self.padding[0], self.padding[0]))
        starts = range(0, 2 * self.padding[0] + 1, self.dilation[0])
        shifted = torch.cat([padded[:, start : start + x.shape[2]] for start in starts], 3)
        return functional.linear(shifted, self.weight.permute(0, 2, 3, 1).flatten(1)).permute(0, 3, 1, 2)


def convolution(
    inputs: int, outputs: int, size: tuple[int, int], stride: tuple[int, int] = (1, 1), dilation: int = 1
) -> nn.Sequential:
    """A convolution over (time, frequency) with batch normalisation."""
    padding = (dilation * (size[0] // 2), size[1] // 2)
    return nn.Sequential(
        _Convolution(inputs, outputs, size, stride, padding, (dilation, 1), bias=False),
        nn.BatchNorm2d(outputs),
    )


class Residual(nn.Sequential):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(x + super().forward(x))


def regrouped(maps: torch.Tensor, *, bands: int, channels: int) -> torch.Tensor:
    """The same values with frequencies folded into channels, or out of them. It costs nothing at run time."""
    return maps.permute(0, 2, 3, 1).reshape(maps.shape[0], -1, bands, channels).permute(0, 3, 1, 2)
