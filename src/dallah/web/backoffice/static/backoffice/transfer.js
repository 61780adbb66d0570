// Moves an import's progress bar, and loads the result when there is one.
const box = document.querySelector("[data-progress]");

async function follow() {
  const reply = await fetch(box.dataset.progress).catch(() => null);
  if (reply && reply.status < 500) {
    const now = reply.ok && !reply.redirected ? await reply.json() : { busy: false };
    if (!now.busy) return location.reload();
    if (now.total) Object.assign(box.querySelector("progress"), { max: now.total, value: now.done });
    box.querySelector("output").textContent = now.text;
  }
  setTimeout(follow, 700);
}

setTimeout(follow, 400);
