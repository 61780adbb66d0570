// Small comforts. Everything can be bought without this file.
"use strict";

const find = (selector) => document.querySelector(selector);

async function parsePage(reply) {
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  page.querySelectorAll("noscript").forEach((each) => each.remove()); // this parser runs no script, so it reads them
  return page;
}

// Requests about the cart go one at a time, so that the last change is the one that stays.
let lastRequest = Promise.resolve();
const inTurn = (task) => (lastRequest = lastRequest.then(task, task));

// Resolves to null if there is no answer.
function post(form, more, submitter) {
  const body = new URLSearchParams([...new FormData(form), ...Object.entries(more)]);
  if (submitter?.name) body.append(submitter.name, submitter.value);
  return fetch(form.action, { method: "POST", body, keepalive: true, signal: AbortSignal.timeout?.(15000) }).catch(() => null);
}

// Says after `place` that the shop did not answer, or takes that back. Without the words, as in an older theme, it returns false.
const unanswered = document.currentScript.dataset.unanswered;
function sayUnanswered(place, { scroll = true } = {}) {
  find(".unanswered")?.remove();
  if (!place || !unanswered) return false;
  const words = Object.assign(document.createElement("p"), { className: "error unanswered", textContent: unanswered });
  words.setAttribute("role", "alert");
  place.after(words);
  if (scroll) words.scrollIntoView({ block: "nearest" });
  return true;
}

// The answer to a tap can come before the second half of a double tap, which would then press whatever took its place.
let lastTap = null;
const afterRedrawing = () => lastTap && (lastTap.redrawn = true);
function ignoreStrayTap(event) {
  if (!event.detail) return; // the keyboard
  const { clientX: x, clientY: y, timeStamp: time } = event;
  const id = event.target.closest("button")?.id;
  const isSecondHalf = lastTap?.redrawn && time - lastTap.time < 500 && Math.hypot(x - lastTap.x, y - lastTap.y) < 24;
  if (isSecondHalf && !(id && id === lastTap.id)) {
    event.preventDefault();
    event.stopPropagation();
  } else lastTap = { x, y, time, id };
}

// Cached pages are the same for everyone, so the cart's count comes from a cookie.
function showCartCount() {
  const count = Number(document.cookie.match(/(?:^|; )cart_count=(\d+)/)?.[1] ?? 0);
  for (const badge of document.querySelectorAll("[data-cart-count]")) {
    badge.textContent = count;
    badge.hidden = !count;
  }
}

// Another tab may have changed the cart, and another device an account's.
function refreshCartCount() {
  showCartCount();
  if (document.hidden || !/(^|; )cart_shared=/.test(document.cookie)) return;
  inTurn(() => fetch("/cart/count", { signal: AbortSignal.timeout?.(5000) }).then(showCartCount, () => {}));
}

// A cookie says that this browser has an unpaid order, and the server says whether it still has.
async function showUnpaidOrder() {
  const notice = find("[data-unpaid]");
  if (!notice) return;
  notice.hidden = !/(?:^|; )unpaid_order=/.test(document.cookie);
  if (notice.hidden) return;
  const reply = await fetch(`${notice.href}/notice`).catch(() => null);
  if (!reply?.ok) return;
  notice.textContent = await reply.text();
  notice.hidden = !notice.textContent;
}

function showPicture(slide) {
  const slides = slide.parentElement;
  slides.scrollBy({ left: slide.getBoundingClientRect().x - slides.getBoundingClientRect().x });
}

function followGallery() {
  for (const thumb of document.querySelectorAll(".thumbs a")) {
    thumb.addEventListener("click", (event) => {
      event.preventDefault();
      showPicture(find(thumb.hash));
    });
  }
}

function followChoices(form, variants) {
  const radios = [...form.querySelectorAll("[type=radio]")];
  const variantOf = (choices) => variants.find((v) => v.choices.every((c, i) => c === choices[i]));
  const update = () => {
    const chosen = radios.filter((radio) => radio.checked).map((radio) => radio.value);
    const variant = variantOf(chosen);
    const stock = find("[data-stock]");
    find("[data-price]").textContent = variant?.price ?? "";
    find("[data-was]").textContent = variant?.was ?? "";
    find("[data-sku]").textContent = variant?.sku ?? "";
    find("[data-vat]")?.toggleAttribute("hidden", !variant?.taxable);
    find("[data-with-vat]")?.replaceChildren(variant?.withVat ?? "");
    stock.dataset.stock = variant?.stock ?? "out";
    stock.textContent = variant?.stockText ?? form.dataset.unavailable;
    find("[data-add]").disabled = stock.dataset.stock === "out";
    for (const radio of radios) {
      const place = Number(radio.name.at(-1));
      const other = variantOf(chosen.map((value, i) => (i === place ? radio.value : value)));
      radio.parentElement.classList.toggle("gone", !other || other.stock === "out");
    }
    const slide = document.getElementById(`picture-${variant?.picture}`);
    if (slide) showPicture(slide);
  };
  form.addEventListener("change", (event) => event.target.type === "radio" && update());
  addEventListener("pageshow", update); // the browser may have restored earlier choices
  update();
}

// A cached page can hold no key, so the script makes one for each addition. A resent one then counts once.
function attemptField(form) {
  const field = Object.assign(document.createElement("input"), { type: "hidden", name: "attempt", value: newAttempt() });
  return form.elements.attempt ?? form.appendChild(field);
}

const newAttempt = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

// The browser sends the form itself, and shows the shop's reason or its own error.
function submitPlainly(form, submitter) {
  if (submitter?.name) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: submitter.name, value: submitter.value }));
  }
  form.submit();
}

async function addToCart(form, submitter) {
  if (form.dataset.sending) return; // a double tap
  const attempt = attemptField(form);
  form.dataset.sending = "1";
  submitter?.setAttribute("aria-busy", "true");
  sayUnanswered(null);
  // It is false if the shop refused, and null if no whole answer came.
  const page = await inTurn(async () => {
    const reply = await post(form, { drawer: 1 }, submitter);
    return reply && reply.ok && parsePage(reply).catch(() => null);
  });
  delete form.dataset.sending;
  submitter?.removeAttribute("aria-busy");
  if (page === null && sayUnanswered(form)) return; // the key stays, so another try counts once
  if (!page) return submitPlainly(form, submitter);
  attempt.value = newAttempt();
  showCartCount();
  openDrawer(page);
  const added = find(".drawer [data-added]");
  if (added) document.dispatchEvent(new CustomEvent("cart-added", { detail: JSON.parse(added.textContent) }));
}

// A modal <dialog> keeps the focus inside, closes on Escape, and gives the focus back.
function openDrawer(page) {
  find(".drawer")?.remove();
  const drawer = Object.assign(document.createElement("dialog"), { className: "drawer" });
  drawer.setAttribute("aria-labelledby", "drawer-title");
  drawer.append(...page.body.childNodes);
  drawer.addEventListener("close", () => drawer.remove());
  drawer.addEventListener("submit", afterRedrawing); // its × uncovers the page
  drawer.addEventListener("click", (event) => {
    const { left, right } = drawer.getBoundingClientRect();
    const isOutside = event.target === drawer && (event.clientX < left || event.clientX > right);
    if (!isOutside && !event.target.closest("[data-close]")) return;
    event.preventDefault();
    drawer.close();
    afterRedrawing();
  });
  document.body.append(drawer);
  drawer.showModal();
  afterRedrawing();
}

// The button is looked up when its turn comes, so that quick taps on + each add one.
async function changeCart(buttonId) {
  const button = document.getElementById(buttonId);
  if (!button) return;
  const cart = button.closest("[data-cart]");
  cart.ariaBusy = "true";
  const reply = await post(button.form, cart.closest(".drawer") ? { drawer: 1 } : {}, button);
  const page = reply && (await parsePage(reply).catch(() => null));
  const fresh = page?.querySelector("[data-cart]");
  cart.ariaBusy = null;
  if (!page && sayUnanswered(button.form)) return;
  if (!fresh) return submitPlainly(button.form, button);
  const focused = cart.contains(document.activeElement) && (document.activeElement.id || buttonId);
  cart.replaceChildren(...fresh.childNodes);
  afterRedrawing();
  if (focused) (cart.querySelector("[aria-invalid]") ?? document.getElementById(focused) ?? cart).focus();
  showCartCount();
}

function followCart() {
  addEventListener("click", ignoreStrayTap, true);
  document.addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    const isAddition = form.matches("[data-buy], [data-quick-add]");
    if (event.defaultPrevented || !(isAddition || (submitter?.id && form.closest("[data-cart]")))) return;
    event.preventDefault();
    if (isAddition) addToCart(form, submitter);
    else inTurn(() => changeCart(submitter.id));
  });
  addEventListener("pagehide", () => find(".drawer")?.remove()); // Back must not show an old cart
  addEventListener("pageshow", () => document.querySelectorAll("[name=attempt]").forEach((field) => field.remove()));
  addEventListener("pageshow", refreshCartCount);
  document.addEventListener("visibilitychange", refreshCartCount);
  addEventListener("focus", showCartCount);
  showCartCount();
}

function addStepper(input) {
  const stepper = Object.assign(document.createElement("span"), { className: "stepper" });
  const button = (textContent, ariaLabel, step) =>
    Object.assign(document.createElement("button"), {
      type: "button",
      textContent,
      ariaLabel,
      onclick() {
        const digits = input.value.replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16);
        input.value = Math.min(Math.max((Number(digits) || 0) + step, 1), input.dataset.max);
      },
    });
  input.replaceWith(stepper);
  stepper.append(button("−", input.dataset.fewer, -1), input, button("+", input.dataset.more, 1));
}

// The server counts the filters' values: when the panel opens on a long list, and after each change.
function followFilters(form) {
  let latest = 0;
  const recount = async () => {
    const mine = ++latest;
    const query = new URLSearchParams([...new FormData(form), ["counts", "1"]]);
    const reply = await fetch(`${form.action}?${query}`).catch(() => null);
    if (!reply?.ok) return; // the form still works without counts
    const fresh = await parsePage(reply);
    const facets = fresh.querySelector("[data-facets]");
    if (mine !== latest || !facets || fresh.querySelector(".refine .alert")) return;
    const old = form.querySelector("[data-facets]");
    const wasOpen = new Map([...old.querySelectorAll("details")].map((d) => [d.dataset.facet, d.open]));
    for (const facet of facets.querySelectorAll("details")) {
      facet.open = wasOpen.get(facet.dataset.facet) ?? facet.open;
    }
    const { name, value } = document.activeElement;
    old.replaceWith(facets);
    const same = [...facets.querySelectorAll("input")].find((i) => i.name === name && i.value === value);
    same?.focus({ preventScroll: true });
  };
  form.addEventListener("change", (event) => event.target.name !== "sort" && recount());
  form.closest("details").addEventListener("toggle", () => form.elements.counts && recount());
}

// The server prices every choice, so the page asks it and swaps in the parts that came back.
function followCheckout(form) {
  let latest = 0;
  const reprice = () => {
    const mine = ++latest;
    inTurn(async () => {
      if (mine !== latest) return;
      const reply = await post(form, { update: 1 });
      sayUnanswered(!reply && form.querySelector("[data-part=totals]"), { scroll: false });
      if (!reply) addEventListener("online", reprice, { once: true });
      if (!reply?.ok || reply.redirected) return; // sending the form will explain
      const fresh = await parsePage(reply);
      if (mine === latest) swapParts(form, fresh);
    });
  };
  form.addEventListener("change", (event) => event.target.matches("[data-reprice]") && reprice());
  const apply = (event) => {
    event.preventDefault();
    reprice();
  };
  form.querySelector(".coupon button").addEventListener("click", apply);
  form.elements.coupon.addEventListener("keydown", (event) => event.key === "Enter" && apply(event));
  showSending(form);
  form.addEventListener("input", (event) => withdrawComplaint(event.target));
  keepDraft(form);
}

function swapParts(form, fresh) {
  const focused = document.activeElement;
  const focusedPart = focused.closest("[data-part]")?.dataset.part;
  // Another country has another address form, and so another name for that part.
  const [address, other] = [form, fresh].map((page) => page.querySelector("[data-part^=address]"));
  if (address.dataset.part !== other.dataset.part) {
    for (const field of other.querySelectorAll(".field input, textarea")) {
      field.value = form.elements[field.name]?.value ?? field.value; // typed while the answer was on its way
    }
    address.replaceWith(other);
  }
  for (const part of fresh.querySelectorAll("[data-part]:not([data-part^=address])")) {
    const old = form.querySelector(`[data-part=${part.dataset.part}]`);
    const isNews = part.dataset.part === "notices" && part.textContent.trim() && !old.textContent.trim();
    old.className = part.className;
    old.toggleAttribute("disabled", part.hasAttribute("disabled"));
    if (old.innerHTML !== part.innerHTML) old.replaceChildren(...part.childNodes);
    if (isNews) old.scrollIntoView();
  }
  followRate(form.elements.short_address, fresh.getElementById("short_address"));
  showCartCount();
  if (focused.isConnected) return;
  const part = form.querySelector(`[data-part=${focusedPart}]`);
  const successor = document.getElementById(focused.id) ?? part?.querySelector(":checked") ?? part?.querySelector("input");
  (successor ?? form.elements.city ?? form.elements.name).focus({ preventScroll: true });
}

// The shop's own drivers need no national address.
function followRate(shortAddress, fresh) {
  if (!shortAddress || !fresh) return;
  shortAddress.required = fresh.required;
  if (!fresh.required && !shortAddress.value.trim()) withdrawComplaint(shortAddress);
}

// A field that is being corrected stops looking wrong. Sending the form checks it again.
function withdrawComplaint(field) {
  if (!field.hasAttribute("aria-invalid")) return;
  document.getElementById(field.getAttribute("aria-describedby"))?.remove();
  field.removeAttribute("aria-invalid");
  field.removeAttribute("aria-describedby");
}

// The server keeps what was typed with the cart. A link waits until it has, though not for long.
function keepDraft(form) {
  let timer = null;
  const save = () => {
    clearTimeout(timer);
    if (timer) inTurn(() => post(form, { keep: 1, update: 1 }));
    timer = null;
  };
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(save, 700);
  });
  form.addEventListener("change", save);
  form.addEventListener("submit", () => clearTimeout(timer));
  document.addEventListener("visibilitychange", save);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]:not([target], [href^='#'])");
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    save();
    const leave = () => location.assign(link.href);
    Promise.race([lastRequest, new Promise((done) => setTimeout(done, 2000))]).then(leave, leave);
  });
}

// Each country has its own places and fields, so the server draws the form again.
function followCountry(form) {
  form.elements.country_code.addEventListener("change", async () => {
    const reply = await post(form, { update: 1 });
    const fresh = reply?.ok && (await parsePage(reply)).querySelector("[data-address]");
    if (!fresh) return; // saving will explain
    form.replaceWith(fresh);
    fresh.elements.country_code.focus();
    followCountry(fresh);
  });
}

// Only a sign that the order is on its way: sending it twice is harmless.
function showSending(form) {
  form.addEventListener("submit", (event) => event.submitter?.setAttribute("aria-busy", "true"));
  addEventListener("pageshow", () => form.querySelector("[aria-busy]")?.removeAttribute("aria-busy"));
}

// A drop-down in the menu closes on Escape, and when the shopper turns to something else.
function dismissSubmenus(event) {
  for (const submenu of document.querySelectorAll(".site-menu details[open]")) {
    const isInside = submenu.contains(event.target);
    if (event.key === "Escape" && isInside) submenu.firstElementChild.focus();
    if (event.key === "Escape" || !isInside) submenu.open = false;
  }
}

// A page that answers a form becomes an ordinary entry of the history, or Back to it would show the browser's error.
function forgetSentForm(path) {
  if (path) history.replaceState(null, "", path === location.pathname ? location.href : path);
}

forgetSentForm(document.currentScript.dataset.pagePath);
for (const type of ["click", "keyup"]) addEventListener(type, dismissSubmenus);
addEventListener("pageshow", showUnpaidOrder);
followCart();
followGallery();
if (find("#variants")) followChoices(find("[data-buy]"), JSON.parse(find("#variants").textContent));
document.querySelectorAll("input[data-max]").forEach(addStepper);
document.querySelectorAll("[data-filters]").forEach(followFilters);
document.querySelectorAll("[data-checkout]").forEach(followCheckout);
document.querySelectorAll("[data-address]").forEach(followCountry);
