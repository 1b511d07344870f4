// A finished comparison: its report, its phones to listen to, and its downloads.

import { element, tell } from "./elements.js";
import { play, stop } from "./sound.js";
import { clock } from "./spans.js";

const MOST_TOKENS = 6; // from each side
const [result, report, phones, playing, downloads, problem] =
  ["result", "report", "phones", "playing", "downloads", "problem"].map((id) => document.getElementById(id));
let sounding;

export function hideResult() {
  if (sounding) stop();
  result.hidden = true;
  for (const link of downloads.children) URL.revokeObjectURL(link.href);
}

/** `cards` are the `{side, card}` that were compared, in the order of `found.recordings`. */
export function showResult(found, cards) {
  report.innerHTML = found.body; // the server's template has escaped the user's text
  const tokens = found.recordings.flatMap((recording, place) => recording.phones.map((phone) => ({ ...phone, ...cards[place] })));
  phones.replaceChildren(...found.terms.flatMap(([ipa, term]) => {
    const [known, questioned] = ["known", "questioned"].map((side) => longest(tokens.filter((t) => t.ipa === ipa && t.side === side)));
    if (!known.length || !questioned.length) return [];
    const button = element("button", ipa, { className: term < 0 ? "against" : "", onclick: () => listen(button, known, questioned) });
    button.append(element("small", term));
    return button;
  }));
  downloads.replaceChildren(
    download("report.html", "text/html", found.report),
    ...found.recordings.map((recording) => download(recording.textgrid_name, "application/octet-stream", recording.textgrid)),
  );
  result.hidden = false;
  result.scrollIntoView({ behavior: "smooth" });
}

const longest = (tokens) => tokens.sort((a, b) => b.end - b.start - (a.end - a.start)).slice(0, MOST_TOKENS);

const download = (name, type, text) => element("a", name, { download: name, href: URL.createObjectURL(new Blob([text], { type })) });

async function listen(button, known, questioned) {
  if (sounding === button) return stop();
  const pairs = Array.from({ length: Math.max(known.length, questioned.length) }, (_, turn) => [
    { ...known[turn % known.length], rest: 0.2 },
    { ...questioned[turn % questioned.length], rest: 0.6 },
  ]);
  sounding = button;
  button.ariaPressed = true;
  await play(pairs.flat(), ({ side, card, ipa, start }, seconds) => {
    playing.className = `from-${side}`;
    playing.textContent = `/${ipa}/ ${side}: ${card.name} at ${clock(start)}`;
    card.follow(seconds);
  }).catch((error) => tell(problem, error.message));
  button.ariaPressed = false;
  if (sounding === button) [sounding, playing.textContent] = [null, ""];
}
