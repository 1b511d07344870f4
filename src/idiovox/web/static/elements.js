// Small pieces of the page. Text is only ever set as text.

/** `content` is a text, an element, or a list of them. */
export function element(tag, content, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...[content].flat());
  return made;
}

/** A user's name for something, kept apart from the writing direction of the words around it. */
export const named = (name) => element("bdi", name, { dir: "ltr" });

/** A text as a list of pieces, in which each of `names` is `named`. */
export function withNames(text, names) {
  const literals = names.toSorted((a, b) => b.length - a.length).map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return text.split(new RegExp(`(${literals.join("|")})`)).map((piece, place) => (place % 2 ? named(piece) : piece));
}

/** Shows a message in a box, or hides the box if there is none. */
export function tell(box, message) {
  Object.assign(box, { textContent: message ?? "", hidden: !message });
}

/** Tells why something that the user just did failed, where they can see it. */
export function complain(box, error) {
  tell(box, error.message);
  box.scrollIntoView({ block: "nearest" });
}

/** Gives a field its saved value, and leaves alone what is being typed while that value stays the same. */
export function fill(field, value) {
  if (field.dataset.saved !== (value ?? "")) field.value = field.dataset.saved = value ?? "";
}

export const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

/** A button that saves what `blob()` gives under this name. */
export function download(name, blob, onError) {
  const button = element("button", named(name), { className: "download" });
  button.onclick = async () => {
    button.disabled = true;
    try {
      const href = URL.createObjectURL(await blob());
      element("a", "", { download: name, href }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      onError(error);
    }
    button.disabled = false;
  };
  return button;
}
