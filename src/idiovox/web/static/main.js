// Takes the files in, and runs the comparison.

import { Card } from "./card.js";
import { tell } from "./elements.js";
import { hideResult, showResult } from "./result.js";
import { compare } from "./server.js";

const SIDES = ["known", "questioned"];
const [button, progress, status, problem] = ["#compare", "progress", "#status", "#problem"].map((name) => document.querySelector(name));
let cards = []; // {side, card}
let edits = 0;
let busy = false;

/** A result never stays beside a selection that it does not belong to. */
function changed() {
  edits += 1;
  cards = cards.filter(({ card }) => !card.removed);
  hideResult();
  tell(problem, null);
  showReadiness();
}

function showReadiness() {
  if (busy) return;
  const empty = SIDES.find((name) => !cards.some(({ side }) => side === name));
  const waiting = cards.find(({ card }) => card.obstacle)?.card;
  status.textContent = waiting ? `${waiting.name} ${waiting.obstacle}.` : empty ? `Add a recording of the ${empty} speaker.` : "";
  button.disabled = Boolean(waiting || empty);
}

function add(side, files) {
  for (const file of files) {
    const card = new Card(file, changed);
    cards.push({ side, card });
    document.querySelector(`#${side} .cards`).append(card.element);
  }
  changed();
}

button.onclick = async () => {
  changed();
  const [began, sides] = [edits, SIDES.map((name) => cards.filter(({ side }) => side === name))];
  const [known, questioned] = sides.map((side) => side.map(({ card }) => card.selection));
  busy = button.disabled = true;
  Object.assign(progress, { hidden: false, value: 0, max: cards.length + 2 });
  try {
    const result = await compare({ known, questioned }, (step) => {
      progress.value += 1;
      status.textContent = `${step}…`;
    });
    if (edits === began) showResult(result, sides.flat());
    else tell(problem, "The recordings changed during the comparison. Compare again.");
  } catch (error) {
    tell(problem, error.message);
    // A selection can seem to hold two voices where the whole file did not.
    for (const { card } of cards) if (error.message.startsWith(`${card.name}: it seems`)) card.part(".vouch").hidden = false;
  }
  busy = false;
  progress.hidden = true;
  showReadiness();
};

for (const side of SIDES) {
  const section = document.getElementById(side);
  section.querySelector(".drop input").onchange = ({ target }) => {
    add(side, [...target.files]);
    target.value = "";
  };
  section.ondragover = () => section.classList.add("over");
  section.ondragleave = () => section.classList.remove("over");
  section.ondrop = (event) => {
    section.classList.remove("over");
    add(side, [...event.dataTransfer.files]);
  };
}
// A file that misses its side must not replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
addEventListener("pagehide", () => cards.forEach(({ card }) => card.remove()));
showReadiness();
