// A selection is a list of [start, end] in seconds, in order and without overlap.

const rounded = (seconds) => Math.round(seconds * 100) / 100;

export function merged(spans) {
  const result = [];
  for (const [start, end] of spans.map((span) => span.map(rounded)).sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (start < end) result.push([start, end]);
  }
  return result;
}

export function without(spans, [from, to]) {
  return merged(spans.flatMap(([start, end]) => [[start, Math.min(end, from)], [Math.max(start, to), end]]));
}

export function clock(seconds) {
  const hundredths = Math.round(seconds * 100);
  const rest = (hundredths % 6000) / 100;
  return `${Math.floor(hundredths / 6000)}:${rest < 10 ? "0" : ""}${rest}`;
}

export const written = (spans) => spans.map((span) => span.map(clock).join("-")).join("  ");

/** The spans that a user typed, as in "0:05-0:20, 31-45,5". */
export function parsed(text) {
  const words = text.replace(/\s*[-–]\s*/g, "-").split(/,?\s+|;/).filter(Boolean);
  return merged(words.map((word) => {
    const span = word.split("-").map(seconds);
    if (span.length === 2 && span[0] < span[1]) return span;
    throw new Error(`“${word}” is not a stretch of time. Write START-END, as in 1:05-2:30, with spaces between stretches.`);
  }));
}

function seconds(text) {
  if (!/^\d{1,6}(:[0-5]?\d){0,2}([.,]\d+)?$/.test(text)) return NaN;
  return text.replace(",", ".").split(":").reduce((total, part) => total * 60 + Number(part), 0);
}
