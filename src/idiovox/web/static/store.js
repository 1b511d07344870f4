// The case as the server last gave it. The page shows nothing that the server has not saved.

import { answer, queue, request } from "./server.js";

const inTurn = queue();
const listeners = [];
let pending = 0;
export let state;

export const onState = (listener) => listeners.push(listener);

async function fetchState() {
  state = await answer("case");
  await Promise.all(listeners.map((listener) => listener()));
}

/** Resolves when every change so far has been saved or refused, and the page shows the outcome. */
export const refresh = () => inTurn(fetchState);

/** `json` may be a function, so that it builds on the changes that are still on their way. */
export function change(method, address, { query, json } = {}) {
  document.body.ariaBusy = ++pending > 0;
  return inTurn(async () => {
    try {
      await request(address, { method, query: { ...query, revision: state.revision }, json: json?.call ? json() : json });
    } finally {
      await fetchState().finally(() => (document.body.ariaBusy = --pending > 0));
    }
  });
}
