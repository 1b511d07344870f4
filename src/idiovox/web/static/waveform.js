// A recording's waveform, its overview, and the selection on it. It is drawn from the server's peaks.

import { clock, gaps, tidy } from "./spans.js";
import Hover from "./wavesurfer/hover.esm.js";
import Minimap from "./wavesurfer/minimap.esm.js";
import Regions from "./wavesurfer/regions.esm.js";
import WaveSurfer from "./wavesurfer/wavesurfer.esm.js";
import Zoom from "./wavesurfer/zoom.esm.js";

const SLIP_PX = 10; // a press that moves less than this is a click
const MOST_PX_PER_S = 2000;
const MOST_PX = 16e6; // browsers lay out nothing much wider

export class Waveform {
  #stretches = new Map(); // each region that shows a span, and that span

  /** Tells `onDrag(span, deselect)`, `onResize(old, span)`, `onClick(seconds)` and `onView(start, end)`. */
  constructor(container, overview, sound, { onDrag, onResize, onClick, onView }) {
    const tone = getComputedStyle(container).getPropertyValue("--tone");
    const colours = { waveColor: tone, progressColor: tone, cursorColor: "#d55e00" };
    this.duration = sound.duration_s;
    this.closest = Math.min(MOST_PX_PER_S, MOST_PX / this.duration);
    this.regions = Regions.create();
    this.surfer = WaveSurfer.create({
      ...colours,
      container,
      height: 84,
      peaks: [Float32Array.from(atob(sound.peaks), (letter) => letter.charCodeAt(0) / 255)],
      duration: this.duration,
      interact: false,
      autoScroll: false,
      hideScrollbar: true,
      plugins: [
        this.regions,
        Hover.create({ formatTimeCallback: clock, lineColor: "#636363", labelBackground: "#222", labelColor: "#fff" }),
        Zoom.create({ exponentialZooming: true, maxZoom: this.closest, deltaThreshold: 40 }),
      ],
    });
    const minimap = this.surfer.registerPlugin(
      Minimap.create({ container: overview, height: 22, waveColor: "#999", progressColor: "#999", cursorWidth: 0, overlayColor: "#0072b233", dragToSeek: true }));
    for (const name of ["click", "drag"]) minimap.on(name, (share) => this.centre(share * this.duration));
    for (const name of ["scroll", "redrawcomplete"]) this.surfer.on(name, () => onView(...this.view));
    this.ready = new Promise((resolve) => this.surfer.once("ready", resolve));

    // The library draws a drag as it happens. What it means is settled here, from where the press began and ended.
    this.regions.enableDragSelection({ id: "dragged", color: "#0072b233" }, SLIP_PX);
    this.regions.on("region-created", (region) => region.id === "dragged" && region.remove());
    this.regions.on("region-updated", (region) => onResize(this.#stretches.get(region), tidy([region.start, region.end])));
    this.surfer.getWrapper().addEventListener("pointerdown", (press) => {
      if (press.button || press.target.part.contains("region-handle")) return;
      const [from, ended] = [this.#timeAt(press), new AbortController()];
      addEventListener("pointercancel", () => ended.abort(), { signal: ended.signal });
      addEventListener("pointerup", (release) => {
        ended.abort();
        if (Math.abs(release.clientX - press.clientX) <= SLIP_PX) onClick(from);
        else onDrag(tidy([from, this.#timeAt(release)].sort((a, b) => a - b)), press.shiftKey || release.shiftKey);
      }, { signal: ended.signal });
    });
  }

  #timeAt({ clientX }) {
    const { left, width } = this.surfer.getWrapper().getBoundingClientRect();
    return this.duration * Math.min(Math.max((clientX - left) / width, 0), 1);
  }

  get #pxPerS() {
    return this.surfer.getWrapper().clientWidth / this.duration;
  }

  /** The first and the last second in sight. */
  get view() {
    const left = this.surfer.getScroll();
    return [left, left + this.surfer.getWidth()].map((px) => px / this.#pxPerS);
  }

  /** Gives each of `spans` edges to drag, and dims all but what is `used`. */
  select(spans, used) {
    this.regions.clearRegions();
    for (const [start, end] of gaps(used, this.duration)) {
      this.regions.addRegion({ id: "unused", start, end, drag: false, resize: false, color: "#ffffffb0" });
    }
    this.#stretches = new Map(spans.map((span) => [
      this.regions.addRegion({ id: "stretch", start: span[0], end: span[1], drag: false, minLength: 0.02, color: "#0072b214" }),
      span,
    ]));
  }

  show(start, end) {
    const pxPerS = this.surfer.getWidth() / (end - start);
    this.surfer.zoom(end - start < this.duration ? Math.min(pxPerS, this.closest) : 0);
    this.centre((start + end) / 2);
  }

  centre(seconds) {
    this.surfer.setScroll(seconds * this.#pxPerS - this.surfer.getWidth() / 2);
  }

  /** Multiplies the time in sight, around the cursor if that is in sight. */
  zoom(factor) {
    const [[start, end], cursor] = [this.view, this.surfer.getCurrentTime()];
    const [middle, reach] = [start < cursor && cursor < end ? cursor : (start + end) / 2, ((end - start) * factor) / 2];
    this.show(middle - reach, middle + reach);
  }

  /** Moves the cursor, and the view with it. */
  follow(seconds) {
    const [start, end] = this.view;
    this.surfer.setTime(seconds);
    if (seconds < start || seconds > end) this.centre(seconds + 0.4 * (end - start));
  }

  destroy() {
    this.surfer.destroy();
  }
}
