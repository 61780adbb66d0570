// The button of parts/copy.html stays hidden unless it can work.
for (const button of document.querySelectorAll("[data-copied]")) {
  const field = button.previousElementSibling;
  button.hidden = !navigator.clipboard;
  field.addEventListener("focus", () => field.select());
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(field.value);
    button.textContent = button.dataset.copied;
  });
}
