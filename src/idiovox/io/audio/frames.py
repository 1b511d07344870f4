"""FFmpeg's frames as arrays."""

import av
import numpy as np


class Batch:
    """Joins small frames inside FFmpeg, and converts them together to one layout and rate."""

    def __init__(self, layout: av.AudioLayout, rate_hz: int) -> None:
        self.length = 0.0
        self._layout, self._rate_hz = layout, rate_hz
        self._chunks: list[np.ndarray] = []
        self._form: tuple[str, int, int] | None = None
        self._renew()

    def _renew(self) -> None:
        self._fifo, self._converter = av.AudioFifo(), av.AudioResampler("flt", self._layout, self._rate_hz)

    def add(self, frame: av.AudioFrame) -> None:
        form = frame.format.name, frame.layout.nb_channels, frame.sample_rate
        if self._form and form != self._form:  # as in files that were joined end to end
            self._convert(last=True)
            self._renew()
        self._form, frame.pts = form, None
        self._fifo.write(frame)
        self.length += frame.samples * self._rate_hz / frame.sample_rate

    def add_silence(self, length: int) -> None:
        self._convert(last=False)
        channels = self._layout.nb_channels
        for start in range(0, length, self._rate_hz):
            self._chunks.append(
                np.broadcast_to(np.float32(0), (min(self._rate_hz, length - start), channels))
            )
        self.length += length

    def take(self, *, last: bool = False) -> list[np.ndarray]:
        self._convert(last=last)
        chunks, self._chunks = self._chunks, []
        self.length -= sum(map(len, chunks))
        return chunks

    def _convert(self, *, last: bool) -> None:
        frames = self._converter.resample(frame) if (frame := self._fifo.read()) else []
        if last and self._form:
            frames += self._converter.resample(None)
        self._chunks += [frame.to_ndarray().reshape(frame.samples, -1) for frame in frames]
