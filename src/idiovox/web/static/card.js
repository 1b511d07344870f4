// One recording on the page, with its channel and its selection.

import { element, tell } from "./elements.js";
import { forget, request, upload } from "./server.js";
import { play, stop } from "./sound.js";
import { clock, merged, parsed, without, written } from "./spans.js";
import { Waveform } from "./waveform.js";

export class Card {
  /** What still keeps it from a comparison; null when nothing does. */
  obstacle = "is being read";

  /** `onChange` is told whenever the card changes what would be compared. */
  constructor(file, onChange) {
    Object.assign(this, { name: file.name, onChange });
    this.element = document.querySelector("#card").content.firstElementChild.cloneNode(true);
    this.part(".name").textContent = file.name;
    this.waveform = new Waveform(this.part("canvas"), {
      onDrag: (span, deselect) => this.select(deselect ? without(this.used, span) : merged([...this.spans, span])),
      onClick: (seconds) => this.listen([[seconds, this.found.duration_s]]),
    });
    this.part(".remove").onclick = () => this.remove();
    this.part(".play").onclick = () => (this.playing ? stop() : this.listen(this.used));
    this.part(".zoom-in").onclick = () => this.zoom(1 / 3);
    this.part(".zoom-out").onclick = () => this.zoom(3);
    this.part(".scroll").oninput = ({ target }) => this.look(Number(target.value), this.waveform.length);
    this.part(".clear").onclick = () => this.select([]);
    this.part(".spans input").onchange = ({ target }) => {
      try {
        this.select(parsed(target.value));
      } catch (error) {
        this.settle("has a selection that cannot be read", error.message);
      }
    };
    this.part(".vouch input").onchange = onChange;
    this.load(file);
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  get spans() {
    return this.waveform.spans;
  }

  get used() {
    return this.spans.length ? this.spans : [[0, this.found.duration_s]];
  }

  get selection() {
    const channel = this.found.channels > 1 ? this.found.channel : null;
    return { key: this.key, channel, spans: this.spans, one_voice: this.part(".vouch input").checked };
  }

  async load(file) {
    this.part(".facts").textContent = "Copying…";
    try {
      this.key = await upload(file);
    } catch (error) {
      return this.fail(error);
    }
    if (this.removed) forget(this.key);
    else this.read();
  }

  async read(channel) {
    stop();
    this.part(".facts").textContent = "Finding the phones…";
    for (const button of this.part(".channels").children) button.disabled = true;
    this.settle("is being read");
    try {
      this.found = await (await request(`recordings/${this.key}${channel ? `?channel=${channel}` : ""}`)).json();
    } catch (error) {
      return this.fail(error);
    }
    const { found } = this;
    const channels = Array.from({ length: found.channels > 1 ? found.channels : 0 }, (_, place) => place + 1);
    this.part(".channels").replaceChildren(...channels.map((number) =>
      element("button", `Channel ${number}`, { ariaPressed: number === found.channel, onclick: () => this.read(number) })));
    this.part(".facts").textContent = "";
    if (found.ask) this.settle("needs a channel", found.ask);
    else this.describe(found);
  }

  describe(found) {
    this.part(".facts").textContent = [
      `Length ${clock(Math.round(found.duration_s))}`,
      `${found.speech_s.toFixed(0)} s of speech`,
      found.bandwidth_hz && `up to ${found.bandwidth_hz / 1000} kHz`,
      found.snr_db !== null && `SNR ${found.snr_db.toFixed(0)} dB`,
    ].filter(Boolean).join(" · ");
    this.part(".doubts").replaceChildren(...found.cautions.map((caution) => element("li", caution)));
    const turnsOf = (voice) => merged(found.voices.filter((turn) => turn.voice === voice).map((turn) => [turn.start, turn.end]));
    this.part(".voices").replaceChildren(...[...new Set(found.voices.map((turn) => turn.voice))].map((voice) =>
      element("button", `Select ${voice}`, { onclick: () => this.select(turnsOf(voice)) })));
    this.part(".vouch input").checked = false;
    this.part(".vouch").hidden = !found.voices.length;
    this.part(".view").hidden = false;
    this.waveform.show(found);
    this.zoom(1);
    this.select(this.spans);
  }

  fail(error) {
    this.part(".facts").textContent = "";
    this.part(".view").hidden = true;
    this.settle("cannot be used: remove it", error.message);
  }

  settle(obstacle, message) {
    this.obstacle = obstacle;
    tell(this.part(".problem"), message);
    this.onChange();
  }

  select(spans) {
    this.waveform.spans = spans;
    this.waveform.draw();
    this.part(".spans input").value = written(spans);
    if (!this.part(".channels :disabled")) this.settle(null);
  }

  zoom(factor) {
    const { start, length, cursor } = this.waveform;
    const centre = start < cursor && cursor < start + length ? cursor : start + length / 2;
    this.look(centre - (length * factor) / 2, length * factor);
  }

  look(start, length) {
    const { waveform } = this;
    waveform.look(start, length);
    const max = this.found.duration_s - waveform.length;
    Object.assign(this.part(".scroll"), { max, value: waveform.start, disabled: !max });
  }

  /** Moves the cursor, and the view with it. */
  follow(seconds) {
    const { start, length } = this.waveform;
    this.waveform.cursor = seconds;
    this.look(start <= seconds && seconds < start + length ? start : seconds - length / 10, length);
  }

  async listen(spans) {
    const playing = (this.playing = {});
    this.part(".play").textContent = "Stop";
    const stretches = spans.map(([start, end]) => ({ card: this, start, end: Math.min(end, this.found.duration_s) }));
    await play(stretches, (_, seconds) => this.follow(seconds)).catch((error) => tell(this.part(".problem"), error.message));
    if (this.playing !== playing) return;
    this.playing = null;
    this.part(".play").textContent = "Play";
  }

  remove() {
    stop();
    if (this.key) forget(this.key);
    this.removed = true;
    this.element.remove();
    this.onChange();
  }
}
