// Everything here is an addition: each page works without it.

import { listenToKeys } from "./keys.js";
import { stayLive } from "./live.js";

/** Opened as a Mini App, the page is given Telegram's signed data after the `#`. */
function signInFromTelegram() {
  const data = new URLSearchParams(location.hash.slice(1)).get("tgWebAppData");
  const form = document.querySelector("#mini-app");
  const field = form?.querySelector("[name=data]");
  /** @type {Window & {TelegramWebviewProxy?: {postEvent(name: string, data: string): void}}} */
  const host = window;
  host.TelegramWebviewProxy?.postEvent("web_app_expand", "{}");
  if (data) history.replaceState(null, "", location.pathname);
  if (data && form instanceof HTMLFormElement && field instanceof HTMLInputElement) {
    field.value = data;
    form.submit();
  }
}

/**
 * The hub accepts a change with all that it needs, so the ticks show that beforehand.
 * @param {HTMLInputElement} box
 */
function followNeeds(box) {
  const needs = (/** @type {HTMLInputElement} */ one, /** @type {HTMLInputElement} */ other) => one.dataset.needs?.split(" ").includes(other.value);
  for (const other of box.form?.querySelectorAll("input") ?? []) {
    if (other.name === "take" && other.checked !== box.checked && (box.checked ? needs(box, other) : needs(other, box))) {
      other.checked = box.checked;
      followNeeds(other);
    }
  }
}

document.addEventListener("change", ({ target }) => target instanceof HTMLInputElement && target.name === "take" && followNeeds(target));
document.body.classList.add("with-scripts");
signInFromTelegram();
if (document.querySelector("#marks")) {
  listenToKeys();
  stayLive();
}
