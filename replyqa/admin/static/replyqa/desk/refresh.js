// Keeps an open page current. Asking also renews the reviewer's claim, unless they have walked away.

import { fetchParts, redraw } from "./parts.js";

const EVERY_MS = 4000;
const HIDDEN_EVERY_MS = 20000;
const IDLE_AFTER_MS = 180000;

export function startRefreshing(desk) {
  const title = document.title;
  let lastUsed = Date.now();
  let timer;

  function showCount() {
    const waiting = desk.querySelector("[data-waiting]").dataset.waiting;
    document.title = waiting === "0" ? title : `(${waiting}) ${title}`;
    const badge = document.querySelector(`#nav-sidebar a[href="${desk.dataset.queue}"] [data-count]`);
    if (badge) badge.textContent = badge.dataset.count = waiting;
  }

  async function refresh() {
    const url = new URL(desk.dataset.refresh, location);
    url.searchParams.set("refresh", document.hidden || Date.now() - lastUsed > IDLE_AFTER_MS ? "idle" : "active");
    const parts = await fetchParts(url).catch(() => null);
    document.getElementById("desk-offline").hidden = parts !== null;
    parts?.filter((part) => !isInUse(part.id)).forEach(redraw);
    showCount();
    refreshIn(document.hidden ? HIDDEN_EVERY_MS : EVERY_MS);
  }

  function refreshIn(delay) {
    clearTimeout(timer);
    timer = setTimeout(refresh, delay);
  }

  for (const name of ["keydown", "pointermove", "pointerdown"]) addEventListener(name, () => (lastUsed = Date.now()));
  document.addEventListener("visibilitychange", () => document.hidden || refreshIn(0));
  showCount();
  refreshIn(EVERY_MS);
}

/** Rows must not move under somebody who is choosing among them. The counts above them still do. */
function isInUse(id) {
  const shown = document.getElementById(id);
  return shown?.matches("[data-keep-while-used]:is(:focus-within, :has(input:checked, .desk-tick:hover))");
}
