// One finding's reasons: its report, and its classes and phones to listen to.

import { download, element, named, withNames } from "./elements.js";
import { answer } from "./server.js";
import { play, stop } from "./sound.js";
import { clock } from "./spans.js";

const part = (selector) => document.querySelector(selector);
const [finding, drawing, playing] = ["#finding", "#drawing", "#playing"].map(part);
let wanted, sounding;

export function hideFinding() {
  if (sounding) stop();
  wanted = null;
  finding.hidden = drawing.hidden = true;
}

/** `cardOf(name)` gives an exhibit's card. Resolves to the finding's element, if it is then shown. */
export async function showFinding(address, cardOf, onError) {
  hideFinding();
  [wanted, drawing.hidden] = [address, false];
  const found = await answer(address).catch(onError);
  if (wanted !== address) return;
  drawing.hidden = true;
  if (!found) return;
  const button = ({ way, tokens }, content) => element("button", content, {
    className: way > 0 ? "for" : way < 0 ? "against" : "",
    onclick: ({ currentTarget }) => listen(currentTarget, tokens, cardOf).catch(onError),
  });
  const row = (line) => element("tr", [
    element("td", line.tokens.length ? button(line, line.name) : line.name, { className: "label" }),
    element("td", line.shown),
  ]);
  part("#sides").replaceChildren(...withNames(found.sides, found.names));
  part("#report").innerHTML = found.body; // the server's template has escaped the user's text
  part("#classes tbody").replaceChildren(...[...found.classes, ...found.closing].map(row));
  const [heard, others] = [true, false].map((wish) => found.phones.filter((line) => line.tokens.length > 0 === wish));
  part("#phones .buttons").replaceChildren(...heard.map((line) => button(line, [line.name, element("small", line.shown)])));
  part("#phones tbody").replaceChildren(...[...others, ...found.closing].map(row));
  part("#unnamed .buttons").replaceChildren(...found.unnamed.map((line) => button(line, line.name)));
  part("#own-download").replaceChildren(download("report.html", () => new Blob([found.report], { type: "text/html" }), onError));
  finding.hidden = false;
  return finding;
}

/** `pairs` are [known, questioned] tokens. */
async function listen(button, pairs, cardOf) {
  if (sounding === button) return stop();
  const stretches = pairs.flat().map((token) => {
    const { viewer } = cardOf(token.name);
    if (!viewer) throw new Error(`${token.name} is still being read.`);
    return { ...token, viewer, sound: viewer.sound, rest: token.side === "known" ? 0.2 : 0.6 };
  });
  sounding = button;
  button.ariaPressed = true;
  await play(stretches, ({ side, name, ipa, start, viewer }, seconds) => {
    playing.className = `from-${side}`;
    playing.replaceChildren(`/${ipa}/ ${side}: `, named(name), ` at ${clock(start)}`);
    viewer.waveform.follow(seconds);
  }).finally(() => {
    button.ariaPressed = false;
    if (sounding === button) [sounding, playing.textContent] = [null, ""];
  });
}
