// A proposal's tick boxes. The hub stores each tick, and until it has said so the tick is kept as a draft.

import { forget, load, save } from "./drafts.js";

/** @type {(form: HTMLFormElement) => HTMLInputElement[]} */
const boxes = (form) => [...form.querySelectorAll("input")].filter((box) => box.name === "take" && !box.disabled);
/** @type {(form: HTMLFormElement) => string} */
const draftOf = (form) => `${form.closest(".card")?.getAttribute("data-id")} ticks`;
/** @type {(one: HTMLInputElement, other: HTMLInputElement) => boolean} */
const needs = (one, other) => one.dataset.needs?.split(" ").includes(other.value) ?? false;

/**
 * The hub accepts a change with all that it needs, so the ticks show that beforehand. Returns the boxes that it set.
 * @param {HTMLFormElement} form
 * @param {HTMLInputElement} box
 * @returns {HTMLInputElement[]}
 */
function followNeeds(form, box) {
  const set = [box];
  for (const other of boxes(form)) {
    if (other.checked === box.checked || !(box.checked ? needs(box, other) : needs(other, box))) continue;
    other.checked = box.checked;
    set.push(...followNeeds(form, other));
  }
  return set;
}

/** @param {HTMLFormElement} form */
function showCount(form) {
  const count = boxes(form).filter((box) => box.checked).length;
  form.closest(".card")?.querySelector(".count .scripted")?.replaceChildren(String(count));
}

/** @param {HTMLFormElement} form */
async function post(form) {
  const name = draftOf(form);
  const ticks = load(name);
  if (!ticks) return;
  const body = new URLSearchParams({ csrf: String(new FormData(form).get("csrf")), offered: Object.keys(ticks).join(" ") });
  for (const id of Object.keys(ticks)) if (ticks[id]) body.append("take", id);
  const response = await fetch(form.dataset.ticks ?? "", { method: "POST", body, keepalive: true });
  if (response.ok && JSON.stringify(load(name)) === JSON.stringify(ticks)) forget(name);
}

/** Ticks go one request at a time, so an earlier one never lands on a later. */
let last = Promise.resolve();
/** @param {HTMLFormElement} form */
function send(form) {
  last = last.then(() => post(form)).catch(() => {});
}

/**
 * Lays the ticks that the hub may not have yet over a card. What is unticked on the card that it replaces stays so.
 * @param {Element} card
 * @param {Element} [replaced]
 */
export function restoreTicks(card, replaced) {
  const form = card.querySelector("form[data-ticks]");
  if (!(form instanceof HTMLFormElement)) return;
  const unsent = load(draftOf(form)) ?? {};
  for (const box of boxes(form)) {
    if (box.value in unsent) box.checked = unsent[box.value] === true;
    if (replaced?.querySelector(`[name=take][value="${box.value}"]:not(:checked, :disabled)`)) box.checked = false;
  }
  for (const box of boxes(form)) if (!box.checked) followNeeds(form, box);
  showCount(form);
  send(form);
}

export function followTicks() {
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.name !== "take" || !target.form) return;
    const form = target.form;
    const set = followNeeds(form, target).map((box) => [box.value, box.checked]);
    save(draftOf(form), { ...load(draftOf(form)), ...Object.fromEntries(set) });
    showCount(form);
    send(form);
  });
  restoreTicks(document.body);
}
