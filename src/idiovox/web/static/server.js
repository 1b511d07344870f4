// Requests to the server. Every failure becomes an Error with a message for the user.

const LOST = "The server did not answer. Check the terminal in which idiovox serve runs.";

/** `query` and `json` are objects; the other options are those of fetch. */
export async function request(address, { query, json, headers, ...options } = {}) {
  const response = await fetch(`api/${address}?${new URLSearchParams(query)}`, {
    ...(json && { body: JSON.stringify(json) }),
    ...options,
    headers: { "Idiovox-Key": location.hash.slice(1), ...(json && { "Content-Type": "application/json" }), ...headers },
  }).catch(() => null);
  if (response?.ok) return response;
  throw new Error((await response?.json().catch(() => null))?.error ?? LOST);
}

export const answer = async (address, options) => (await request(address, options)).json();

/** A function that runs the tasks it is given one after another, whether or not they fail. */
export function queue() {
  let last = Promise.resolve();
  return (task) => (last = last.catch(() => {}).then(task));
}

/** The key under which the server holds the file until a change takes it into the case. */
export async function upload(file) {
  const settings = await answer("settings");
  if (file.size > settings.most_bytes) {
    const limit = (settings.most_bytes / 1e6).toLocaleString("en");
    throw new Error(`${file.name} is larger than ${limit} MB. Start idiovox serve with a higher --limit-mb.`);
  }
  return (await answer("uploads", { method: "PUT", query: { name: file.name }, body: file })).upload;
}

/** Works the case. `onStep` is told of each step as it begins. */
export async function work(onStep) {
  const reader = (await request("results", { method: "POST" })).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value } = await reader.read().catch(() => ({}));
    if (value === undefined) throw new Error(LOST);
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const { step, done, error } of lines.map((line) => JSON.parse(line))) {
      if (error) throw new Error(error);
      if (done) return;
      onStep(step);
    }
  }
}
