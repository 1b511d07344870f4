// Requests to the server. Every failure becomes an Error with a message for the user.

const LOST = "The server did not answer. Check the terminal in which idiovox serve runs.";

export async function request(address, options) {
  const response = await fetch(address, options).catch(() => null);
  if (response?.ok) return response;
  throw new Error((await response?.json().catch(() => null))?.error ?? LOST);
}

export async function upload(file) {
  const settings = await (await request("settings")).json();
  if (file.size > settings.most_bytes) {
    const limit = (settings.most_bytes / 1e6).toLocaleString("en");
    throw new Error(`${file.name} is larger than ${limit} MB. Start idiovox serve with a higher --limit-mb.`);
  }
  const response = await request(`recordings?${new URLSearchParams({ name: file.name })}`, { method: "PUT", body: file });
  return (await response.json()).key;
}

export function forget(key) {
  fetch(`recordings/${key}`, { method: "DELETE", keepalive: true }).catch(() => {}); // a stopped server has deleted it
}

/** The result of a comparison. `onStep` is told of each step as it begins. */
export async function compare(sides, onStep) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(sides) };
  const reader = (await request("compare", options)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value } = await reader.read().catch(() => ({}));
    if (value === undefined) throw new Error(LOST);
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const { step, result, error } of lines.map((line) => JSON.parse(line))) {
      if (error) throw new Error(error);
      if (result) return result;
      onStep(step);
    }
  }
}
