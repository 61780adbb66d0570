// Conveniences only: each control stays hidden unless it can work.
for (const label of document.querySelectorAll("[data-tick-all]")) {
  const all = label.querySelector("input");
  label.hidden = false;
  all.addEventListener("change", () => {
    for (const box of all.form.querySelectorAll("[name=order]")) box.checked = all.checked;
  });
}

for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => print());
}
