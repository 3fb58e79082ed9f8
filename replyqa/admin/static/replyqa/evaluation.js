// A run's page follows its progress, and loads again when its status changes.

const EVERY_MS = { running: 1500, waiting: 10000 };

function watch(panel) {
  async function look() {
    const answer = await fetch(panel.dataset.watch).catch(() => null);
    if (answer?.redirected || answer?.status === 404) return location.reload(); // Signed out, or deleted.
    if (answer?.ok) {
      const { status, done, total } = await answer.json();
      if (status !== panel.dataset.status) return location.reload();
      const bar = panel.querySelector("progress");
      if (bar && total) Object.assign(bar, { max: total, value: done }).nextElementSibling.value = `${done} / ${total}`;
    }
    watch(panel);
  }
  setTimeout(look, EVERY_MS[panel.dataset.status] ?? EVERY_MS.waiting);
}

document.querySelectorAll("[data-watch]").forEach(watch);
for (const select of document.querySelectorAll("[data-submits]")) {
  select.addEventListener("change", () => select.form.requestSubmit());
}
