// Lists the chosen pictures, and stops a selection so large that the whole form would be refused.
for (const box of document.querySelectorAll(".upload")) {
  const input = box.querySelector("input");
  const output = box.querySelector("output");
  box.classList.add("enhanced");
  input.addEventListener("change", () => {
    const files = [...input.files];
    const bytes = files.reduce((sum, file) => sum + file.size, 0);
    const tooMuch = files.length > box.dataset.mostFiles || bytes > box.dataset.mostBytes;
    output.classList.toggle("problem", tooMuch);
    output.textContent = tooMuch ? box.dataset.tooMuch : files.map((file) => file.name).join(" · ");
    if (tooMuch) input.value = "";
  });
}
