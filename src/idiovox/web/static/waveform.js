// Draws a recording: its turns, waveform, selection, phones and times.

import { clock } from "./spans.js";

const CLASS_COLOURS = {
  vowel: "#0072B2", fricative: "#D55E00", occlusive: "#009E73", nasal: "#CC79A7", liquid: "#E69F00", "semi-vowel": "#56B4E9",
};
const VOICE_COLOURS = { "voice 1": "#f6dca4", "voice 2": "#c3e3f7" };
const STEPS_S = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600];
const SHORTEST_VIEW_S = 0.5;
const LONGEST_PHONE_VIEW_S = 120;
const LANE = 18; // pixels

export class Waveform {
  spans = [];
  cursor = 0;

  /** `onDrag(span, deselect)` and `onClick(seconds)` are told what the pointer does. */
  constructor(canvas, { onDrag, onClick }) {
    this.canvas = canvas;
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      this.pressed = event;
    };
    canvas.onpointermove = (event) => {
      if (!this.pressed || Math.abs(event.clientX - this.pressed.clientX) < 4) return;
      this.dragged = [this.pressed, event].map((end) => this.timeAt(end)).sort((a, b) => a - b);
      this.draw();
    };
    canvas.onpointerup = (event) => {
      if (this.dragged) onDrag(this.dragged, event.shiftKey);
      else if (this.pressed) onClick(this.timeAt(event));
    };
    canvas.onlostpointercapture = () => {
      this.pressed = this.dragged = null;
      this.draw();
    };
  }

  show(found) {
    this.found = found;
    this.peaks = Uint8Array.from(atob(found.peaks), (letter) => letter.charCodeAt(0));
    this.look(this.start ?? 0, this.length ?? found.duration_s);
  }

  look(start, length) {
    this.length = Math.min(Math.max(length, SHORTEST_VIEW_S), this.found.duration_s);
    this.start = Math.min(Math.max(start, 0), this.found.duration_s - this.length);
    this.draw();
  }

  timeAt(event) {
    const box = this.canvas.getBoundingClientRect();
    return this.start + this.length * Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
  }

  draw() {
    const { canvas, found } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!found || !width) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: `12px ${getComputedStyle(canvas).fontFamily}`, textBaseline: "middle", textAlign: "center" });
    const x = (seconds) => ((seconds - this.start) / this.length) * width;
    const box = (start, end, y, tall, colour, label) => {
      const [left, right] = [Math.max(x(start), 0), Math.min(x(end), width)];
      if (right <= left) return;
      pen.fillStyle = colour;
      pen.fillRect(left, y, right - left, tall);
      pen.fillStyle = "#222";
      if (label && right - left > 7 && right - left > pen.measureText(label).width) pen.fillText(label, (left + right) / 2, y + tall / 2);
    };

    const top = found.voices.length ? LANE : 0;
    const tall = height - top - 2 * LANE;
    for (const turn of found.voices) box(turn.start, turn.end, 0, LANE, VOICE_COLOURS[turn.voice], turn.voice);
    box(0, found.duration_s, top, tall, "#f7f8f9");
    for (const span of this.spans) box(...span, top, tall, "#dde3e8");
    if (this.dragged) box(...this.dragged, top, tall, "#0072b233");

    const tone = getComputedStyle(canvas).getPropertyValue("--tone");
    for (let column = 0; column < width; column++) {
      const [from, to] = [column, column + 1].map((edge) => this.start + (edge / width) * this.length);
      const peaks = this.peaks.subarray(Math.floor(from * found.peaks_per_s), Math.ceil(to * found.peaks_per_s));
      const reach = Math.max((peaks.reduce((a, b) => Math.max(a, b), 0) / 255) * (tall - 4), 1);
      const used = !this.spans.length || this.spans.some(([start, end]) => start < to && from < end);
      pen.fillStyle = used ? tone : "#bbb";
      pen.fillRect(column, top + (tall - reach) / 2, 1, reach);
    }
    if (this.length > LONGEST_PHONE_VIEW_S) box(0, found.duration_s, top + tall, LANE, "#f7f8f9", "Zoom in to see the phones");
    else for (const phone of found.phones) box(phone.start, phone.end, top + tall, LANE, `${CLASS_COLOURS[phone.class]}55`, phone.ipa);

    const step = STEPS_S.find((seconds) => (seconds / this.length) * width > 60) ?? this.length;
    Object.assign(pen, { fillStyle: "#636363", textAlign: "left" });
    for (let tick = Math.ceil(this.start / step) * step; x(tick) < width - 40; tick += step) {
      pen.fillRect(x(tick), height - LANE, 1, 8);
      pen.fillText(clock(tick), x(tick) + 3, height - 7);
    }
    pen.fillStyle = "#D55E00";
    if (this.cursor) pen.fillRect(x(this.cursor), top, 1.5, tall);
  }
}
