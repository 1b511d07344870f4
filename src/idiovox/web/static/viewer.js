// The part of a card in which a recording is seen, heard and selected.

import { Lanes } from "./lanes.js";
import { play, stop } from "./sound.js";
import { clock, merged, parsed, seconds, without, written } from "./spans.js";
import { Waveform } from "./waveform.js";

const GO_TO_S = 20; // the most that is in sight after going to a time

export class Viewer {
  /**
   * `select(edit)` saves the selection that `edit` makes of the present one, or shows why it threw.
   * `onMistyped(error)` is told of a typed selection that cannot be read, and `onError(error)` of all else.
   */
  constructor(root, sound, { select, onMistyped, onError }) {
    const part = (this.part = (selector) => root.querySelector(selector));
    Object.assign(this, { sound, onError, lanes: new Lanes(part(".lanes"), sound) });
    const whole = [[0, sound.duration_s]];
    const deselect = (span) => (spans) => {
      const rest = without(spans.length ? this.#within(spans) : whole, span).filter(([start, end]) => end - start >= 0.02);
      if (rest.length) return rest;
      throw new Error("That would leave nothing selected, so the selection stays. Select other speech first, or remove the recording.");
    };
    const waveform = (this.waveform = new Waveform(part(".waveform"), part(".overview"), sound, {
      onDrag: (span, away) => select(away ? deselect(span) : (spans) => merged([...spans, span])),
      onResize: (old, span) => select((spans) => merged([...without(this.#within(spans), old), span])),
      onClick: (time) => this.listen([[time, sound.duration_s]]),
      onView: (start, end) => this.lanes.look(start, end),
    }));
    part(".play").onclick = () => (this.playing ? stop() : this.listen(this.used));
    part(".zoom-in").onclick = () => waveform.zoom(1 / 3);
    part(".zoom-out").onclick = () => waveform.zoom(3);
    part(".zoom-all").onclick = () => waveform.show(...whole[0]);
    part(".zoom-selection").onclick = () => {
      const [start, end] = [this.used[0]?.[0] ?? 0, this.used.at(-1)?.[1] ?? sound.duration_s];
      waveform.show(start - (end - start) / 20, end + (end - start) / 20);
    };
    part(".go-to").onkeydown = ({ key, target }) => key === "Enter" && this.#goTo(target.value.trim());
    part(".clear").onclick = () => select(() => []);
    part(".spans input").onchange = ({ target }) => {
      try {
        const spans = parsed(target.value, sound.duration_s);
        select(() => spans);
      } catch (error) {
        onMistyped(error);
      }
    };
  }

  #within(spans) {
    return without(spans, [this.sound.duration_s, Infinity]);
  }

  #goTo(text) {
    const [time, [start, end]] = [seconds(text), this.waveform.view];
    if (!(time <= this.sound.duration_s)) {
      return this.onError(new Error(`“${text}” is not a time between 0:00 and ${clock(this.sound.duration_s)}.`));
    }
    const reach = Math.min(end - start, GO_TO_S) / 2;
    this.waveform.show(time - reach, time + reach);
    this.waveform.follow(time);
  }

  /** `again` also undoes whatever was typed or dragged without being saved. */
  show(exhibit, again) {
    const [selection, field, shown] = [this.#within(exhibit.selection), this.part(".spans input"), JSON.stringify([exhibit.selection, exhibit.used])];
    if (shown === this.shown && !again) return;
    [this.shown, this.used] = [shown, this.#within(exhibit.used)];
    field.value = written(selection.length ? selection : exhibit.selection);
    this.waveform.select(selection, this.used);
  }

  async listen(spans) {
    const playing = (this.playing = {});
    this.part(".play").textContent = "Stop";
    const stretches = spans.map(([start, end]) => ({ sound: this.sound, start, end }));
    await play(stretches, (_, time) => this.waveform.follow(time)).catch(this.onError);
    if (this.playing !== playing) return;
    this.playing = null;
    this.part(".play").textContent = "Play";
  }

  destroy() {
    stop();
    this.waveform.destroy();
  }
}
