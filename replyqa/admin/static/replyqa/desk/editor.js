// The reply's editor: a transparent textarea over a copy of its text, in which the server marks what the gate found.

import { fetchParts, redraw } from "./parts.js";

const PAUSE_MS = 200;

export function startEditor(box) {
  if (!box) return;
  const marks = document.getElementById("desk-marks");
  const gate = document.getElementById("desk-gate");
  let timer;

  async function check() {
    const text = box.value;
    const body = new URLSearchParams({ text, csrfmiddlewaretoken: box.form.csrfmiddlewaretoken.value });
    const parts = await fetchParts(box.dataset.check, { method: "POST", body }).catch(() => null);
    if (text !== box.value) return;
    gate.removeAttribute("aria-busy");
    if (parts) parts.forEach(redraw);
    else gate.textContent = box.dataset.unchecked;
  }

  function changed(event) {
    marks.textContent = box.value;
    gate.setAttribute("aria-busy", "true");
    clearTimeout(timer);
    // Pinyin that is still being composed is not the reply.
    if (!event?.isComposing) timer = setTimeout(check, PAUSE_MS);
  }

  box.addEventListener("input", changed);
  box.addEventListener("compositionend", changed);
  if (box.value !== box.defaultValue) changed(); // The browser restored it, or typing began before this script ran.
}
