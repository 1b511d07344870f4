// Plays stretches of the recordings, one sequence at a time.

import { request } from "./server.js";

const PIECE_S = 30;
const FADE_S = 0.005;
let context, current;

export function stop() {
  current?.abort();
}

/**
 * Plays each `{sound, start, end, rest}` in turn, at an even level and with `rest` seconds of silence after it.
 * `onTime(stretch, seconds)` follows it. Resolves when it has ended, or when something else takes over.
 */
export async function play(stretches, onTime) {
  stop();
  const { signal } = (current = new AbortController());
  context ??= new AudioContext();
  for (const stretch of stretches) {
    for (let start = stretch.start; start < stretch.end - 2 * FADE_S && !signal.aborted; start += PIECE_S) {
      const buffer = await fetched(stretch.sound, start, Math.min(start + PIECE_S, stretch.end));
      if (signal.aborted) return;
      const source = new AudioBufferSourceNode(context, { buffer });
      const began = context.currentTime;
      const timer = setInterval(() => signal.aborted || onTime(stretch, start + context.currentTime - began), 50);
      onTime(stretch, start);
      source.connect(context.destination);
      source.start();
      signal.onabort = () => source.stop();
      await new Promise((resolve) => (source.onended = resolve));
      clearInterval(timer);
    }
    if (signal.aborted) return;
    await new Promise((resolve) => setTimeout(resolve, 1000 * (stretch.rest ?? 0)));
  }
}

async function fetched({ key, rate_hz: rate }, start, end) {
  const [first, after] = [start, end].map((seconds) => 2 * Math.round(seconds * rate));
  const response = await request(`sounds/${key}/samples`, { headers: { Range: `bytes=${first}-${after - 1}` } });
  const samples = new Int16Array(await response.arrayBuffer());
  const gain = 0.5 / samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 500);
  const fade = (place) => Math.min(1, Math.min(place, samples.length - place) / (FADE_S * rate));
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: rate });
  buffer.copyToChannel(Float32Array.from(samples, (sample, place) => sample * gain * fade(place)), 0);
  return buffer;
}
