// A control names its own shortcut in data-key, and a box names the decision that submits it in data-submit.

const TYPING = "textarea, select, [contenteditable], input:not([type=checkbox])";

export function startKeys(desk) {
  document.addEventListener("keydown", (event) => {
    // Safari ends a composition before its last key, which then shows only as code 229.
    if (event.isComposing || event.keyCode === 229 || document.querySelector("dialog[open]")) return;
    const box = event.target.closest?.(TYPING);
    if (box ? inBox(box, event) : onPage(desk, event)) event.preventDefault();
  });
}

function inBox(box, event) {
  if (event.key === "Escape") {
    box.blur();
    box.closest("details")?.removeAttribute("open");
  }
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat || !box.dataset.submit) return false;
  box.form.querySelector(`button[value="${box.dataset.submit}"]`).click();
  return true;
}

function onPage(desk, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return false;
  const key = event.key.normalize("NFKC").toLowerCase();
  if (key === "j" || key === "k") return move(desk, key === "j" ? 1 : -1);
  // A key that is held down must not go on to approve the next draft.
  if (event.repeat) return false;
  if (key === "?") document.getElementById("desk-help").showModal();
  else if (key === "x") event.target.closest(".desk-item")?.querySelector(".desk-tick input")?.click();
  else return use([...desk.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key && one.offsetParent));
  return true;
}

function use(control) {
  if (!control) return false;
  if (control.matches("summary")) {
    control.parentElement.open = true;
    control.parentElement.querySelector(TYPING).focus();
  } else if (control.matches("textarea")) {
    control.focus();
    control.setSelectionRange(control.value.length, control.value.length);
  } else {
    control.click();
  }
  return true;
}

function move(desk, step) {
  const rows = [...desk.querySelectorAll(".desk-item")];
  const next = rows[Math.max(rows.findIndex((row) => row.contains(document.activeElement)) + step, 0)];
  next?.querySelector(".desk-item-link").focus();
  return rows.length > 0;
}
