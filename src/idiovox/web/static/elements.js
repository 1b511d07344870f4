// Small pieces of the page. Text is only ever set as text.

export function element(tag, textContent, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent }, properties);
}

/** Shows a message in a box, or hides the box if there is none. */
export function tell(box, message) {
  Object.assign(box, { textContent: message ?? "", hidden: !message });
}
