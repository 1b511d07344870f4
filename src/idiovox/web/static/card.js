// One exhibit on the page: its name, its channel, its files, and what was found in it.

import { complain, element, fill, fromTemplate, named, tell } from "./elements.js";
import { voiceColour } from "./lanes.js";
import { answer, queue, upload } from "./server.js";
import { clock, merged, tidy } from "./spans.js";
import { change } from "./store.js";
import { Viewer } from "./viewer.js";

const HEARD = ["selection", "speaker"];
const [decoding, inspecting] = [queue(), queue()]; // a browser has few connections, and changes need one

export class Card {
  #fault = null; // {obstacle, message}, about the audio

  /** `onChange` is told whenever `obstacle` may have changed. */
  constructor(key, onChange) {
    Object.assign(this, { address: `exhibits/${key}`, onChange, element: fromTemplate("card") });
    this.part(".remove").onclick = () => this.#attempt(change("DELETE", this.address));
    for (const field of this.element.querySelectorAll("[name]")) {
      field.onchange = () => this.#edit({ [field.name]: field.type === "checkbox" ? field.checked : field.value.trim() });
    }
    this.part(".name").onkeydown = (event) => { // it wraps, so that a long name is seen whole, but is one line
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      event.target.blur();
    };
    for (const role of ["turns", "labels"]) {
      this.part(`.${role} .detach`).onclick = () => this.#attempt(change("DELETE", `${this.address}/${role}`));
      this.part(`.${role} [type=file]`).onchange = ({ target }) => {
        const attach = (key) => change("POST", `${this.address}/${role}`, { query: { upload: key }, json: role === "turns" ? this.#channel : {} });
        this.#attempt(upload(target.files[0]).then(attach));
        target.value = "";
      };
    }
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  /** What still keeps it from a comparison; null when nothing does. */
  get obstacle() {
    if (this.#fault) return this.#fault.obstacle;
    if (this.mistyped) return "has a selection that cannot be read";
    return this.exhibit.problem ? "has turns that cannot be used yet" : null;
  }

  /** A selection fixes the channel that it was made on. */
  get #channel() {
    return this.viewer?.sound.channels > 1 ? { channel: this.viewer.sound.channel } : {};
  }

  #edit(values) {
    const json = () => {
      const made = values.call ? values() : values;
      return HEARD.some((field) => field in made) ? { ...this.#channel, ...made } : made;
    };
    return this.#attempt(change("PATCH", this.address, { json }));
  }

  async #attempt(changing) {
    tell(this.part(".mishap"), null);
    await changing.catch((error) => complain(this.part(".mishap"), error));
  }

  async #select(edit) {
    this.mistyped = false;
    await this.#edit(() => ({ selection: edit(this.exhibit.selection) }));
    this.viewer?.show(this.exhibit, true);
  }

  show(exhibit) {
    if (JSON.stringify(exhibit.selection) !== JSON.stringify(this.exhibit?.selection)) this.mistyped = false;
    this.exhibit = exhibit;
    this.element.ariaLabel = exhibit.name;
    this.part(".file").replaceChildren(named(exhibit.files.audio.name));
    this.part(".speaker").hidden = !exhibit.speakers.length;
    this.part("[name=speaker]").replaceChildren(...[...new Set(["", exhibit.speaker ?? "", ...exhibit.speakers])].map((name) => new Option(name)));
    for (const field of this.element.querySelectorAll("[name]")) {
      if (field.type === "checkbox") field.checked = exhibit[field.name];
      else if (field.type === "select-one") field.value = exhibit[field.name] ?? "";
      else fill(field, exhibit[field.name]);
    }
    for (const role of ["turns", "labels"]) {
      this.part(`.${role} .attached`).hidden = !exhibit.files[role];
      this.part(`.${role} bdi`).textContent = exhibit.files[role]?.name ?? "";
    }
    if (exhibit.problem) this.part("details").open = true;
    const sound = this.viewer?.sound;
    const source = `${exhibit.files.audio.stamp} ${exhibit.channel}`;
    const pinned = this.source === `${exhibit.files.audio.stamp} null` && exhibit.channel === sound?.channel;
    if (source !== this.source && !pinned) this.#load();
    this.source = source;
    this.viewer?.show(exhibit);
    this.#inspect();
    this.#settle();
  }

  /** A selection can seem to hold several voices where the whole file did not. */
  offerVouching() {
    this.part(".vouch").hidden = false;
  }

  #settle() {
    tell(this.part(".fault"), this.#fault?.message ?? this.exhibit.problem ?? this.labelsProblem);
    if (this.exhibit.one_voice) this.offerVouching();
    this.onChange();
  }

  async #load() {
    const loading = (this.loading = {});
    this.#clear();
    this.#fault = { obstacle: "is being read" };
    this.part(".facts").textContent = "Reading…";
    const sound = await decoding(() => this.loading === loading && answer(`${this.address}/sound`)).catch((error) => ({ error }));
    if (this.loading !== loading) return;
    const channels = Array.from({ length: sound.channels > 1 ? sound.channels : 0 }, (_, place) => place + 1);
    this.part(".channels").replaceChildren(...channels.map((channel) =>
      element("button", `Channel ${channel}`, { ariaPressed: channel === sound.channel, onclick: () => this.#edit({ channel }) })));
    this.part(".facts").textContent = "";
    if (sound.peaks) {
      this.part(".view").hidden = false;
      const viewer = new Viewer(this.part(".view"), sound, {
        select: (edit) => this.#select(edit),
        onError: (error) => complain(this.part(".mishap"), error),
        onMistyped: (error) => {
          this.mistyped = true;
          complain(this.part(".mishap"), error);
          this.onChange();
        },
      });
      await viewer.waveform.ready;
      if (this.loading !== loading) return viewer.destroy();
      [this.viewer, this.#fault] = [viewer, null];
    } else this.#fault = sound.ask ? { obstacle: "needs a channel", message: sound.ask } : { obstacle: "cannot be used", message: sound.error.message };
    this.show(this.exhibit);
  }

  async #inspect() {
    const { viewer, exhibit } = this;
    const wanted = JSON.stringify([exhibit.files.labels && [exhibit.files.labels, exhibit.tier, exhibit.alphabet, exhibit.speaker]]);
    if (!viewer || viewer.inspected === wanted) return;
    viewer.inspected = wanted;
    const current = () => this.viewer === viewer && viewer.inspected === wanted;
    const length = `Length ${clock(viewer.sound.duration_s, 0)}`;
    this.part(".facts").textContent = `${length} · finding the phones and voices…`;
    const query = { sound: viewer.sound.key };
    const found = await inspecting(() => current() && answer(`${this.address}/inspection`, { query })).catch((error) => ({ error }));
    if (!current()) return;
    this.labelsProblem = found.error?.message;
    this.part(".facts").textContent = length;
    if (found.error) this.part("details").open = true;
    else this.#describe(found);
    Object.assign(viewer.lanes, { phones: found.phones ?? [], voices: found.voices ?? viewer.lanes.voices }).draw();
    this.#settle();
  }

  #describe(found) {
    this.part(".facts").textContent += [
      ` · ${clock(found.speech_s, 0)} of speech`,
      found.bandwidth_hz && `up to ${found.bandwidth_hz / 1000} kHz`,
      found.snr_db !== null && `SNR ${found.snr_db.toFixed(0)} dB`,
    ].filter(Boolean).join(" · ");
    this.part(".doubts").replaceChildren(...found.cautions.map((caution) => element("li", caution)));
    const voices = [...Map.groupBy(found.voices, (turn) => turn.voice)].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
    this.part(".voices").replaceChildren(...(voices.length > 1 ? voices : []).map(([voice, turns]) => {
      const spans = merged(turns.map((turn) => tidy([turn.start, turn.end])));
      const button = element("button", `Select ${voice}`, { onclick: () => this.#select(() => spans) });
      button.style.background = voiceColour(voice);
      return button;
    }));
    if (voices.length > 1) this.offerVouching();
  }

  #clear() {
    this.viewer?.destroy();
    this.viewer = this.labelsProblem = this.mistyped = null;
    this.part(".view").hidden = this.part(".vouch").hidden = true;
    for (const list of [".doubts", ".voices"]) this.part(list).replaceChildren();
  }

  remove() {
    this.loading = null;
    this.#clear();
    this.element.remove();
  }
}
