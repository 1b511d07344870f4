// The case as a whole: where it is saved, its details, and undo and redo.

import { complain, fill, tell } from "./elements.js";
import { change, onState, state } from "./store.js";

const [saved, saving, undo, redo, seal, close, details, problem] =
  ["saved", "saving", "undo", "redo", "seal", "close", "details", "case-problem"].map((id) => document.getElementById(id));
const path = saving.querySelector("input");

function attempt(method, address, parts) {
  tell(problem, null);
  change(method, address, parts).catch((error) => complain(problem, error));
}

onState(() => {
  document.title = state.details.title ? `${state.details.title} · idiovox` : "idiovox";
  [saved.hidden, saving.hidden] = [!state.file, Boolean(state.file)];
  saved.querySelector("bdi").textContent = state.file;
  fill(path, state.suggested_file);
  [undo.disabled, redo.disabled] = [!state.steps.undo, !state.steps.redo];
  [seal.disabled, seal.textContent] = [state.sealed || !state.exhibits.length, state.sealed ? "Sealed" : "Seal"];
  for (const field of details.querySelectorAll("[name]")) fill(field, state.details[field.name]);
});

for (const field of details.querySelectorAll("[name]")) {
  field.onchange = () => attempt("PATCH", "case", { json: { [field.name]: field.value.trim() } });
}
saving.onsubmit = (event) => {
  event.preventDefault();
  attempt("POST", "case/save", { query: { path: path.value } });
};
undo.onclick = () => attempt("POST", "case/undo");
redo.onclick = () => attempt("POST", "case/redo");
seal.onclick = () => attempt("POST", "case/seal");
close.onclick = () => {
  const kept = state.file || !(state.steps.undo || state.steps.redo);
  if (kept || confirm("This case has not been saved. Delete it?")) attempt("POST", "case/close");
};
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  if (event.target.matches("textarea, input:not([type=checkbox], [type=file])")) return; // a text has its own undo
  event.preventDefault();
  (key === "y" || event.shiftKey ? redo : undo).click();
});
// What is being typed is saved when its field is left, and a reload or a closed tab does not leave it.
addEventListener("beforeunload", (event) => {
  document.activeElement?.blur();
  if (document.body.ariaBusy === "true") event.preventDefault();
});
