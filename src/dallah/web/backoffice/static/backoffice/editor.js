// Turns each description's textarea into a small editor. The server cleans whatever it sends.
const TAG = /<\/?[a-z][a-z0-9]*(\s[^<>]*)?\/?>/i;
const UNSAFE = "script, style, link, meta, base, iframe, object, embed, img, svg, form";

function nodesOf(text) {
  if (TAG.test(text)) {
    const { body } = new DOMParser().parseFromString(text, "text/html");
    body.querySelectorAll(UNSAFE).forEach((element) => element.remove());
    return [...body.childNodes];
  }
  return text.split(/\n{2,}/).map((lines) => {
    const paragraph = document.createElement("p");
    paragraph.innerText = lines || "\n";
    return paragraph;
  });
}

function enhance(box) {
  const textarea = box.querySelector("textarea");
  const toolbar = box.querySelector(".toolbar");
  const buttons = [...toolbar.querySelectorAll("button")];
  const page = document.createElement("div");
  Object.assign(page, { contentEditable: "true", className: "page", dir: textarea.dir });
  page.setAttribute("role", "textbox");
  page.setAttribute("aria-multiline", "true");
  page.setAttribute("aria-labelledby", `${textarea.id}_label`);
  page.append(...nodesOf(textarea.value));
  textarea.labels[0].addEventListener("click", () => page.focus());
  textarea.hidden = true;
  toolbar.hidden = false;
  box.append(page);

  const showState = () => {
    for (const button of buttons) {
      const on = document.activeElement === page && document.queryCommandState(button.dataset.command);
      button.setAttribute("aria-pressed", on);
    }
  };
  document.addEventListener("selectionchange", showState);
  page.addEventListener("input", () => {
    textarea.value = page.textContent.trim() ? page.innerHTML : "";
    showState();
  });
  page.addEventListener("paste", (event) => {
    event.preventDefault(); // another page's fonts and colours are not wanted
    document.execCommand("insertText", false, event.clipboardData.getData("text/plain"));
  });
  for (const button of buttons) {
    button.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
    button.addEventListener("click", () => {
      page.focus();
      document.execCommand(button.dataset.command);
      showState();
    });
  }
}

document.execCommand("defaultParagraphSeparator", false, "p");
document.querySelectorAll(".rich-text").forEach(enhance);
