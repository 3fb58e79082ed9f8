// A turn takes as long as the model does, so the button says that it is running.

const say = document.getElementById("say");
const run = say.querySelector("[data-busy]");
const idle = run.textContent;

say.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing && !run.disabled) say.requestSubmit();
});
say.addEventListener("submit", () => Object.assign(run, { disabled: true, textContent: run.dataset.busy }));
window.addEventListener("pageshow", () => Object.assign(run, { disabled: false, textContent: idle }));

// The page is hidden until unfold's scripts have run, which is too late for the browser's own jump to the fragment.
window.addEventListener("load", () => {
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
  say.elements.message.focus({ preventScroll: true });
});
