// Everything here is a convenience: each decision is a plain form post, and works without it.

import { startEditor } from "./editor.js";
import { startKeys } from "./keys.js";
import { startRefreshing } from "./refresh.js";

const desk = document.querySelector(".desk");
let leaving = false;

desk.addEventListener("submit", (event) => {
  // Only this form carries what was typed. Any other leaves the page as a link does.
  if (event.target.id !== "decision") return;
  // A second click would reach the server after the first, and be told that somebody had already decided.
  if (leaving) event.preventDefault();
  leaving = true;
  setTimeout(() => (leaving = false), 3000);
});

addEventListener("beforeunload", (event) => {
  const unsent = (box) => box.value !== box.defaultValue || "kept" in box.dataset;
  if (!leaving && [...desk.querySelectorAll("textarea")].some(unsent)) event.preventDefault();
});

desk.addEventListener("click", ({ target }) => {
  if (target.closest("[data-help]")) document.getElementById("desk-help").showModal();
  if (target.closest("[data-select-all]")) {
    const ticks = [...desk.querySelectorAll(".desk-tick input")];
    const select = ticks.some((tick) => !tick.checked);
    for (const tick of ticks) tick.checked = select;
  }
});

// A decision opens below the other buttons, which on a phone is often below the screen.
desk.addEventListener("toggle", ({ target }) => target.matches("details[open]") && target.scrollIntoView({ block: "nearest" }), true);

const transcript = desk.querySelector(".desk-transcript");
const focus = transcript?.querySelector(".is-focus");
if (focus && new URLSearchParams(location.search).has("message")) focus.scrollIntoView({ block: "nearest" });
desk.querySelector("[data-refusal]")?.scrollIntoView({ block: "nearest" });

startEditor(desk.querySelector("[data-check]"));
startKeys(desk);
if (desk.dataset.refresh) startRefreshing(desk);
