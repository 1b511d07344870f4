// A worked case: its table of pairs, its cautions and its downloads.

import { complain, download, element, tell, withNames } from "./elements.js";
import { hideFinding, showFinding } from "./finding.js";
import { answer, request } from "./server.js";

const [result, tables, system, downloads, problem] =
  ["result", "tables", "system", "downloads", "result-problem"].map((id) => document.getElementById(id));
const fail = (error) => complain(problem, error);
let shown = null;

/** A result never stays beside a case that it does not belong to: then `key` is null. */
export async function showResult(key, cards) {
  if (key === shown) return;
  shown = key;
  hideFinding();
  tell(problem, null);
  result.hidden = true;
  if (!key) return;
  const found = await answer(`results/${key}`);
  if (key !== shown) return;
  const cardOf = (name) => cards.find((card) => card.exhibit.name === name);
  const words = (text) => withNames(text, cards.map((card) => card.exhibit.name));
  for (const { name, voices } of found.refusals) if (voices) cardOf(name).offerVouching();

  const open = (number) => {
    tell(problem, null);
    for (const button of buttons) button.ariaPressed = button === buttons[number];
    return showFinding(`results/${key}/findings/${number}`, cardOf, fail);
  };
  const buttons = found.refused.map((refused, number) =>
    element("button", "Show", { disabled: refused, onclick: async () => (await open(number))?.scrollIntoView() }));
  const unplaced = [...buttons];
  const messages = [found.barred, ...found.refusals.map(({ message }) => message)].filter(Boolean);
  tables.replaceChildren(
    ...messages.map((message) => element("p", words(message), { className: "problem", role: "alert" })),
    ...found.findings.flatMap((table) => grid(table, words, unplaced.splice(0, table.rows.length))),
    ...grid(found.consistency, words),
    element("ul", found.cautions.map((caution) => element("li", words(caution))), { className: "doubts" }),
  );
  system.textContent = found.system;
  downloads.replaceChildren(...found.files.map((name) =>
    download(name, async () => (await request(`results/${key}/files`, { query: { name } })).blob(), fail)));
  result.hidden = false;
  if (found.opened !== null) open(found.opened);
}

/** One of the report's tables, with a button at the end of each row if there are `buttons`; nothing if it is empty. */
function grid({ title, header, rows, note, labels }, words, buttons) {
  const row = (tag, cells, last) => element("tr", [
    ...cells.map((cell, column) => {
      const made = column < labels ? element(tag, element("span", words(cell)), { className: "label" }) : element(tag, cell);
      made.dataset.heading = header[column]; // a narrow screen shows it beside the cell
      return made;
    }),
    ...(buttons ? [element(tag, last)] : []),
  ]);
  const table = element("table", [
    element("caption", title),
    element("thead", row("th", header, "Reasons")),
    element("tbody", rows.map((cells, place) => row("td", cells, buttons?.[place]))),
  ]);
  return rows.length ? [element("div", [table, element("p", note, { className: "note" })], { className: "grid" })] : [];
}
