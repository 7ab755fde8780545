// The keyboard. A key presses the same button that a thumb would, so it can do nothing that the page does not offer.

import { restoreDrafts } from "./drafts.js";
import { read, refresh } from "./live.js";
import { restoreTicks } from "./ticks.js";

const root = document.body.dataset.root ?? "/";

/**
 * @param {string} selector
 * @param {ParentNode | null | undefined} within
 */
const all = (selector, within = document) => [...(within?.querySelectorAll(selector) ?? [])].filter((found) => found instanceof HTMLElement);
/** @type {(selector: string, within?: ParentNode | null) => HTMLElement | undefined} */
const one = (selector, within) => all(selector, within)[0];
const dialogs = () => [...document.querySelectorAll("dialog")];

/** @param {HTMLElement | undefined} row */
function select(row) {
  if (!row || row.classList.contains("selected")) return;
  one(".row .card")?.remove();
  one(".selected")?.classList.remove("selected");
  row.classList.add("selected");
  one("a", row)?.focus();
}

/** @param {number} by */
function move(by) {
  const rows = all(".row");
  select(rows[Math.max(0, rows.findIndex((row) => row.classList.contains("selected")) + by)]);
}

/** Shows the chosen row's card inside it. */
async function preview() {
  const id = one(".selected")?.dataset.id;
  const link = one(".selected > a")?.getAttribute("href");
  const card = link && (await read(link))?.querySelector(".card");
  // The list may have been drawn again meanwhile.
  const row = one(`.selected[data-id="${id}"]`);
  if (!card || !row || one(".card", row)) return;
  all("[data-live]", card).forEach((part) => part.removeAttribute("id"));
  row.append(card);
  restoreDrafts(card);
  restoreTicks(card);
  card.scrollIntoView({ block: "nearest" });
}

/** @param {string} act */
async function press(act) {
  if (!one(".card")) {
    await preview();
    // Nothing is approved unseen.
    if (act === "approve") return;
  }
  const buttons = all(`.card [data-act=${act}]`);
  const panel = buttons[0]?.closest("details");
  if (buttons.length > 1 || buttons[0]?.tagName === "SUMMARY") {
    panel?.setAttribute("open", "");
    (buttons.length > 1 ? buttons[0] : one("textarea, input:not([type=hidden]), button", panel))?.focus();
  } else buttons[0]?.click();
}

/** It is sent as a form, so that the hub's answer is shown, a refusal too. */
function undo() {
  const { action, fields } = JSON.parse(sessionStorage.getItem("undo") ?? "{}");
  sessionStorage.removeItem("undo");
  if (!action) return;
  const form = Object.assign(document.createElement("form"), { method: "post", action, hidden: true });
  for (const [name, value] of fields) form.append(Object.assign(document.createElement("input"), { name, value }));
  document.body.appendChild(form).submit();
}

function close() {
  const [dialog, panel] = [dialogs().find((found) => found.open), one("details[open]")];
  if (dialog) dialog.close();
  else if (panel) panel.removeAttribute("open");
  else one(".row .card")?.remove();
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/** @param {string} id */
const show = (id) => dialogs().forEach((dialog) => (dialog.id === id ? dialog.showModal() : dialog.close()));

/** @typedef {{label: string, run?: () => unknown}} Choice */

/** @param {Choice[]} choices */
function drawChoices(choices) {
  const rows = choices.map(({ label, run }) => {
    const row = document.createElement("li");
    const button = row.appendChild(Object.assign(document.createElement("button"), { textContent: label }));
    button.addEventListener("click", () => {
      show("");
      run?.();
    });
    return row;
  });
  one("#palette ul")?.replaceChildren(...rows);
}

/**
 * The hub searches every entry, on whatever page of whatever list it is.
 * @param {string} words
 * @returns {Promise<Choice[]>}
 */
async function findEntries(words) {
  const page = await read(`${root}decisions?${new URLSearchParams({ view: "all", q: words })}`).catch(() => null);
  return [...(page?.querySelectorAll(".row > a") ?? [])].map((link) => ({
    label: `#${link.parentElement?.dataset.id} ${link.querySelector("strong")?.textContent}`,
    run: () => location.assign(link.getAttribute("href")?.split("?")[0] ?? ""),
  }));
}

/** How long typing has to pause before the hub is asked. */
const TYPING_MS = 150;

function palette() {
  const input = document.querySelector("#palette input");
  if (!(input instanceof HTMLInputElement)) return;
  const commands = [
    ...all("#help li").map((row) => ({ label: row.firstChild?.textContent ?? "", run: ACTIONS[row.dataset.action ?? ""]?.[1] })),
    ...all(".tabs a").map((link) => ({ label: link.textContent ?? "", run: () => link.click() })),
  ];
  const draw = () => {
    const words = input.value.trim();
    const isCurrent = () => words === input.value.trim();
    const found = commands.filter(({ label }) => label.toLowerCase().includes(words.toLowerCase())).slice(0, 12);
    drawChoices(found);
    setTimeout(async () => {
      if (!words || !isCurrent()) return;
      const entries = await findEntries(words);
      if (isCurrent()) drawChoices([...found, ...entries]);
    }, TYPING_MS);
  };
  Object.assign(input, { value: "", oninput: draw });
  draw();
  show("palette");
}

/** @type {Record<string, [string, () => unknown]>} */
const ACTIONS = {
  next: ["j", () => move(1)],
  previous: ["k", () => move(-1)],
  first: ["g", () => select(one(".row"))],
  last: ["G", () => select(all(".row").pop())],
  preview: ["Space", () => (one(".row .card") ? one(".row .card")?.remove() : preview())],
  open: ["Enter", () => one(".selected a, .card a.primary")?.click()],
  approve: ["a", () => press("approve")],
  reject: ["x", () => press("reject")],
  snooze: ["d", () => press("snooze")],
  hide: ["S", () => press("hide")],
  escalate: ["e", () => press("escalate")],
  handOver: ["h", () => press("handOver")],
  queue: ["i", () => location.assign(`${root}decisions`)],
  filter: ["/", () => one(".filter [name=q]")?.focus()],
  refresh: ["r", refresh],
  palette: ["Ctrl+k", palette],
  undo: ["Ctrl+z", undo],
  close: ["Escape", close],
  help: ["?", () => show("help")],
};

/** @returns {Record<string, string>} each action's key */
function keys() {
  const usual = Object.fromEntries(Object.entries(ACTIONS).map(([action, [key]]) => [action, key]));
  return { ...usual, ...JSON.parse(localStorage.getItem("keys") ?? "{}") };
}

/**
 * On a layout that is not Latin a key is named by its place. ⌘ counts as Ctrl.
 * @param {KeyboardEvent} event
 */
function nameOf({ key, code, shiftKey, ctrlKey, metaKey, altKey }) {
  const letter = /^[a-z]$/i.test(key) ? key : /^\p{L}$/u.test(key) && code.startsWith("Key") ? code.slice(3) : "";
  let name = key === " " ? "Space" : key;
  if (letter) name = shiftKey ? letter.toUpperCase() : letter.toLowerCase();
  else if (code === "Slash" && ".,".includes(key)) name = shiftKey ? "?" : "/";
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${name}`;
}

/** The action whose new key is being asked for. */
let remapping = "";

function drawKeys() {
  for (const row of all("#help li")) {
    const action = row.dataset.action ?? "";
    const button = one("button", row) ?? row.appendChild(document.createElement("button"));
    button.textContent = action === remapping ? "…" : (keys()[action] ?? "").replace(/^[A-Z]$/, (key) => `Shift+${key.toLowerCase()}`);
  }
}

/** @param {string} key A key that is taken is swapped with this action's. */
function remap(key) {
  const now = keys();
  const other = Object.keys(now).find((action) => now[action] === key) ?? remapping;
  if (key !== "Escape") localStorage.setItem("keys", JSON.stringify({ ...now, [other]: now[remapping], [remapping]: key }));
  remapping = "";
  drawKeys();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const [key, target] = [nameOf(event), event.target instanceof Element ? event.target : document.body];
  if (["Shift", "Control", "Meta", "Alt"].includes(event.key) || event.isComposing) return;
  const action = Object.entries(keys()).find(([, bound]) => bound === key)?.[0] ?? "";
  const isTyping = target.matches("input:not([type=checkbox]), textarea") || dialogs().some((dialog) => dialog.open);
  const isNative = ["Enter", "Space"].includes(key) && target.matches("button, summary, input, a:not(.body)");
  const isHeld = event.repeat && !["next", "previous"].includes(action);

  if (remapping) remap(key);
  else if (key === "Enter" && target.matches("#palette input")) one("#palette button")?.click();
  else if (key === "Ctrl+Enter" && target instanceof HTMLTextAreaElement) target.form?.requestSubmit();
  else if (key === "Escape" && isTyping) close();
  else if (!action || isTyping || isNative || isHeld || (action === "preview" && !one(".selected"))) return;
  else ACTIONS[action]?.[1]();
  event.preventDefault();
}

export function listenToKeys() {
  const form = one("#undo");
  if (form instanceof HTMLFormElement) sessionStorage.setItem("undo", JSON.stringify({ action: form.action, fields: [...new FormData(form)] }));
  else if (one(".toast")) sessionStorage.removeItem("undo");

  document.addEventListener("keydown", onKey);
  document.addEventListener("focusin", ({ target }) => target instanceof HTMLElement && target.matches(".row > a") && select(target.parentElement ?? undefined));
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    if (target.matches("[data-do=help]")) show("help");
    if (target.matches("#reset-keys")) localStorage.removeItem("keys");
    remapping = target.matches("#help li button") ? (target.parentElement?.dataset.action ?? "") : "";
    drawKeys();
  });
  drawKeys();
}
