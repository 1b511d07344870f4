// A selection is a list of [start, end] in seconds, in order and without overlap.

const rounded = (seconds) => Math.round(seconds * 100) / 100;

export function merged(spans) {
  const result = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (start < end) result.push([start, end]);
  }
  return result;
}

export function without(spans, [from, to]) {
  return merged(spans.flatMap(([start, end]) => [[start, Math.min(end, from)], [Math.max(start, to), end]]));
}

/** What lies between the spans, and before and after them. */
export const gaps = (spans, duration) => merged([...spans, [duration]].map(([start], place) => [spans[place - 1]?.[1] ?? 0, start]));

/** A span from the pointer, to the hundredth of a second. */
export const tidy = (span) => span.map(rounded);

/** m:ss, or h:mm:ss, with as many of `digits` decimals as it needs. */
export function clock(seconds, digits = 2) {
  const [whole, decimals = ""] = seconds.toFixed(digits).split(".");
  const [hours, minutes, rest] = [whole / 3600, (whole / 60) % 60, whole % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(rest)}${`.${decimals}`.replace(/\.?0*$/, "")}`;
}

export const written = (spans) => spans.map((span) => span.map((time) => clock(time, 3)).join("-")).join("  ");

/** The spans that a user typed, as in "14:40-14:52,15:01-15:10" or "5-20; 31-45,5". */
export function parsed(text, duration) {
  const words = text
    .replace(/\s*[-–—]\s*/g, "-")
    .replace(/(?<=-[\d:.]+),(?=[\d:.]+-)/g, " ") // the one comma between two dashes cannot be a decimal one
    .split(/,?\s+|;|,$/);
  return merged(words.filter(Boolean).map((word) => {
    const span = word.split("-").map(seconds);
    if (span.length !== 2 || !(span[0] < span[1])) {
      throw new Error(`“${word}” is not a stretch of time. Write START-END, as in 1:05-2:30, with spaces between stretches.`);
    }
    if (span[0] >= duration || span[1] > duration + 0.01) {
      throw new Error(`“${word}” runs past the end of the recording, at ${clock(duration)}.`);
    }
    return span;
  }));
}

/** NaN if the text is not a time. */
export function seconds(text) {
  if (!/^\d{1,6}(:[0-5]?\d){0,2}([.,]\d+)?$/.test(text)) return NaN;
  return Number(text.replace(",", ".").split(":").reduce((total, part) => total * 60 + Number(part), 0).toFixed(6));
}
