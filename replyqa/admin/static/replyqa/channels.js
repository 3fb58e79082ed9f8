// Counts the reply's bytes as it is typed, on a channel whose limit is in bytes.
document.addEventListener("input", ({ target }) => {
  if (!target.matches("#desk-text")) return;
  const counter = document.querySelector("[data-most-bytes]");
  const bytes = new TextEncoder().encode(target.value.trim()).length;
  counter.querySelector("span").textContent = bytes;
  counter.classList.toggle("bad", bytes > Number(counter.dataset.mostBytes));
});
