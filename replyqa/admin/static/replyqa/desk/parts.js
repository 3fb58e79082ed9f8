// The server draws every part of a page, so no text is ever turned into markup here.

/** The top-level elements of the server's answer. Throws if there is none, or the session has ended. */
export async function fetchParts(url, options = {}) {
  const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(15000), ...options });
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  return [...template.content.children];
}

/** Bring the page's element of the same id up to date. It stays in place, so it keeps its focus and scroll position. */
export function redraw(part) {
  const shown = document.getElementById(part.id);
  if (!shown || shown.isEqualNode(part)) return;
  if (part.dataset.version && part.dataset.version === shown.dataset.version) return;
  for (const { name, value } of part.attributes) shown.setAttribute(name, value);
  shown.replaceChildren(...part.childNodes);
}
