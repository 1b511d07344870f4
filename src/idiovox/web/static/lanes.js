// What lies under a waveform, for the time in sight: the spectrogram, the voices, the phones and the times.

import { request } from "./server.js";
import { clock } from "./spans.js";

const CLASS_COLOURS = {
  vowel: "#0072B2", fricative: "#D55E00", occlusive: "#009E73", nasal: "#CC79A7", liquid: "#E69F00", "semi-vowel": "#56B4E9",
};
const STEPS_S = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600];
const LONGEST_PHONE_VIEW_S = 120;
const SETTLED_MS = 120;
const [PICTURE, LANE] = [96, 18]; // pixels

/** Hues a golden angle apart stay distinct however many voices there are. */
export const voiceColour = (voice) => `hsl(${42 + 137.5 * (voice.match(/\d+/) - 1)} 75% 82%)`;

export class Lanes {
  voices = [];
  phones = [];

  constructor(canvas, sound) {
    Object.assign(this, { canvas, key: sound.key, topHz: sound.top_hz });
  }

  look(start, end) {
    this.view = [start, end];
    this.draw();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.#fetchPicture(this.view).catch(() => {}), SETTLED_MS); // the old picture stays
  }

  async #fetchPicture(view) {
    const columns = this.canvas.clientWidth;
    const response = await request(`sounds/${this.key}/spectrogram`, { query: { start: view[0], end: view[1], columns } });
    const darkness = new Uint8Array(await response.arrayBuffer());
    const pixels = new ImageData(columns, darkness.length / columns);
    darkness.forEach((value, place) => (pixels.data[4 * place + 3] = value));
    const image = await createImageBitmap(pixels);
    if (view !== this.view) return;
    this.picture = { view, image };
    this.draw();
  }

  draw() {
    const { canvas, view, picture } = this;
    const [width, height] = [canvas.clientWidth, PICTURE + LANE * (this.voices.length ? 3 : 2)];
    if (!view || !width) return;
    [canvas.width, canvas.height, canvas.style.height] = [width * devicePixelRatio, height * devicePixelRatio, `${height}px`];
    canvas.ariaLabel = `Spectrogram and phones from ${clock(view[0])} to ${clock(view[1])}`;
    canvas.ariaBusy = picture?.view !== view;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: `12px ${getComputedStyle(canvas).fontFamily}`, textBaseline: "middle", textAlign: "center" });
    const length = view[1] - view[0];
    const x = (seconds) => ((seconds - view[0]) / length) * width;
    const box = (start, end, y, colour, label) => {
      const [left, right] = [Math.max(x(start), 0), Math.min(x(end), width)];
      if (right <= left) return;
      pen.fillStyle = colour;
      pen.fillRect(left, y, right - left, LANE);
      pen.fillStyle = "#222";
      if (right - left > 7 && right - left > pen.measureText(label).width) pen.fillText(label, (left + right) / 2, y + LANE / 2);
    };

    if (picture) pen.drawImage(picture.image, x(picture.view[0]), 0, x(picture.view[1]) - x(picture.view[0]), PICTURE);
    if (length > LONGEST_PHONE_VIEW_S) box(...view, PICTURE, "#f7f8f9", "Zoom in to see the phones");
    else for (const phone of this.phones) box(phone.start, phone.end, PICTURE, `${CLASS_COLOURS[phone.class] ?? "#999999"}55`, phone.ipa);
    for (const turn of this.voices) box(turn.start, turn.end, PICTURE + LANE, voiceColour(turn.voice), turn.voice);

    const step = STEPS_S.find((seconds) => (seconds / length) * width > 80) ?? length;
    Object.assign(pen, { fillStyle: "#636363", textAlign: "left" });
    for (let tick = Math.ceil(view[0] / step) * step; x(tick) < width - 50; tick += step) {
      pen.fillRect(x(tick), height - LANE, 1, 8);
      pen.fillText(clock(tick), x(tick) + 3, height - 7);
    }
    Object.assign(pen, { font: "10px sans-serif", fillStyle: "#222", strokeStyle: "#fff", lineWidth: 3 });
    for (let hz = 1000; hz < this.topHz; hz += this.topHz > 5000 ? 2000 : 1000) {
      for (const write of ["strokeText", "fillText"]) pen[write](`${hz / 1000} kHz`, 2, PICTURE * (1 - hz / this.topHz));
    }
  }
}
