// Suggestions under the search box, as an ARIA combobox. Without this file it is a plain form.
"use strict";

function suggestWhileTyping(form) {
  const input = form.elements.q;
  const list = form.querySelector("[role=listbox]");
  const status = form.querySelector("[aria-live]");
  let timer, asking, quietUntil = 0;

  const chosen = () => list.querySelector("[aria-selected=true]");
  const choose = (option) => {
    chosen()?.removeAttribute("aria-selected");
    input.removeAttribute("aria-activedescendant");
    if (!option) return;
    option.setAttribute("aria-selected", "true");
    input.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  };
  // A phone's keyboard covers the page without resizing it.
  const fit = () => {
    if (list.hidden) return;
    const room = visualViewport.offsetTop + visualViewport.height - list.getBoundingClientRect().top;
    list.style.maxHeight = `${Math.max(room - 8, 120)}px`;
  };
  const show = (wanted) => {
    choose(null);
    list.hidden = !wanted || !list.children.length;
    input.setAttribute("aria-expanded", !list.hidden);
    status.textContent = list.hidden ? "" : list.lastElementChild.dataset.status;
    fit();
  };
  const stopAsking = () => {
    clearTimeout(timer);
    asking?.abort();
  };
  const close = () => {
    stopAsking();
    show(false);
  };
  const ask = async () => {
    const q = input.value.trim().replace(/\s+/g, " ");
    const { signal } = (asking = new AbortController());
    let options = "";
    try {
      if (q.length > 1 && Date.now() > quietUntil) {
        const reply = await fetch(`${form.dataset.suggest}?${new URLSearchParams({ q })}`, { signal });
        if (reply.status === 429) quietUntil = Date.now() + 1000 * (reply.headers.get("Retry-After") || 5);
        if (reply.ok) options = await reply.text();
      }
    } catch {
      // Offline, or overtaken by the next letter. The form still works.
    }
    if (signal.aborted) return;
    list.innerHTML = options; // the shop's own markup, escaped by its templates
    show(true);
  };

  input.autocomplete = "off";
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  show(false);
  input.addEventListener("input", () => {
    stopAsking();
    choose(null);
    timer = setTimeout(ask, 150);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && list.children.length) {
      if (list.hidden) show(true);
      const stops = [null, ...list.children]; // the box itself comes between last and first
      choose(stops.at((stops.indexOf(chosen()) + step) % stops.length));
    } else if (event.key === "Enter" && chosen()) chosen().click();
    else if (event.key === "Escape" && !list.hidden) close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("click", () => show(true));
  input.addEventListener("keydown", (event) => event.key === "Tab" && close());
  // Not on blur: putting a phone's keyboard away to see more of the list must not close it.
  for (const name of ["pointerdown", "focusin"]) {
    document.addEventListener(name, (event) => form.contains(event.target) || close());
  }
  list.addEventListener("mousedown", (event) => event.preventDefault()); // focus stays in the box
  form.addEventListener("submit", close);
  addEventListener("pagehide", close);
  visualViewport.addEventListener("resize", fit);
}

document.querySelectorAll("[data-suggest]").forEach(suggestWhileTyping);
