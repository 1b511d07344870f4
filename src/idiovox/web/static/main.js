// Keeps a card for each exhibit, takes files in, and runs the comparison.

import { Card } from "./card.js";
import { complain, element, named, tell } from "./elements.js";
import "./heading.js";
import { showResult } from "./result.js";
import { queue, upload, work } from "./server.js";
import { change, onState, refresh, state } from "./store.js";

const SIDES = ["known", "questioned"];
const [button, progress, status, problem, asOne] =
  ["#compare", "progress", "#status", "#problem", "#as-one input"].map((name) => document.querySelector(name));
const cards = new Map(); // by the exhibit's key
const copying = queue();
let [busy, copies, revision] = [false, 0, null];

onState(() => {
  for (const [key, card] of cards) {
    if (state.exhibits.some((exhibit) => exhibit.key === key)) continue;
    cards.delete(key);
    card.remove();
  }
  for (const side of SIDES) {
    const list = document.querySelector(`#${side} .cards`);
    state.exhibits.filter((exhibit) => exhibit.side === side).forEach((exhibit, place) => {
      const card = cards.get(exhibit.key) ?? new Card(exhibit.key, showReadiness);
      cards.set(exhibit.key, card);
      if (list.children[place] !== card.element) list.insertBefore(card.element, list.children[place] ?? null);
      card.show(exhibit);
    });
  }
  asOne.checked = state.questioned_as_one;
  if (revision !== state.revision) tell(problem, null);
  revision = state.revision;
  showReadiness();
  return showResult(state.result, [...cards.values()]);
});

function showReadiness() {
  if (busy) return;
  const empty = SIDES.find((name) => !state.exhibits.some(({ side }) => side === name));
  const waiting = [...cards.values()].find((card) => card.obstacle);
  const words = copies ? ["Copying…"] : waiting ? [named(waiting.exhibit.name), ` ${waiting.obstacle}.`] : empty ? [`Add a recording of the ${empty} speaker.`] : [];
  status.replaceChildren(...words);
  button.disabled = words.length > 0;
}

function add(section, files) {
  const refused = section.querySelector(".refused");
  refused.replaceChildren();
  for (const file of files) {
    const note = element("p", ["Copying ", named(file.name), "…"], { className: "note" });
    refused.append(note);
    copies += 1;
    copying(async () => {
      try {
        await change("POST", "exhibits", { query: { side: section.id, upload: await upload(file) } });
        note.remove();
      } catch (error) {
        complain(Object.assign(note, { className: "problem", role: "alert" }), error);
      }
      copies -= 1;
      showReadiness();
    });
  }
  showReadiness();
}

button.onclick = async () => {
  busy = button.disabled = true;
  progress.hidden = false;
  tell(problem, null);
  try {
    await refresh();
    const blocked = [...cards.values()].find((card) => card.mistyped || card.exhibit.problem);
    if (blocked) throw new Error(`${blocked.exhibit.name} ${blocked.obstacle}.`);
    await work((step) => (status.textContent = `${step}…`));
    await refresh();
    if (!state.result) throw new Error("The case changed during the comparison. Compare again.");
    document.getElementById("result").scrollIntoView();
  } catch (error) {
    complain(problem, error);
    if (error.message.includes("“I hear only one person”")) cards.forEach((card) => card.offerVouching());
  }
  busy = false;
  progress.hidden = true;
  showReadiness();
};

asOne.onchange = () => change("POST", "case/questioned-as-one", { query: { one: asOne.checked } }).catch((error) => complain(problem, error));
for (const section of SIDES.map((side) => document.getElementById(side))) {
  section.querySelector(".drop input").onchange = ({ target }) => {
    add(section, [...target.files]);
    target.value = "";
  };
  section.ondragover = () => section.classList.add("over");
  section.ondragleave = () => section.classList.remove("over");
  section.ondrop = (event) => {
    section.classList.remove("over");
    add(section, [...event.dataTransfer.files]);
  };
}
// A file that misses its side must not replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());

const caseProblem = document.getElementById("case-problem");
const look = () => refresh().then(() => tell(caseProblem, null), (error) => complain(caseProblem, error));
for (const name of ["focus", "hashchange"]) addEventListener(name, look); // the file may have been edited meanwhile
look();
