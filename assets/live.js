// Keeps a page as the hub would draw it now, without touching what a person is in the middle of.

import { restoreDrafts } from "./drafts.js";
import { restoreTicks } from "./ticks.js";

/** @typedef {{pressing: number}} Marks */

const root = document.body.dataset.root ?? "/";
/** A form that was refused is shown at the address that it was sent to. */
const here = location.pathname.replace(/(\/(?:decisions|proposals)\/\d+)\/(?!changes|revert).*/, "$1");
const query = new URLSearchParams(location.search);
for (const once of ["done", "undo", "saved", "changed"]) query.delete(once);
// The address says which edition of a card has been read, so that neither a refresh nor a reload passes a newer off as that.
const seen = document.querySelector("main > .card")?.getAttribute("data-seen");
if (seen) query.set("seen", seen);
const address = `${here}?${query}`.replace(/\?$/, "");

/** @param {string} path */
export async function read(path) {
  const response = await fetch(path);
  if (response.status === 401) location.assign(address);
  return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
}

/**
 * What was typed, unticked or opened stays so, and the cursor stays in the reason.
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function replaceCard(old, fresh) {
  const [typed, field] = [old, fresh].map((card) => card.querySelector("textarea"));
  const isTyping = typed === document.activeElement;
  for (const panel of old.querySelectorAll("[data-panel][open]")) {
    fresh.querySelector(`[data-panel="${panel.getAttribute("data-panel")}"]`)?.setAttribute("open", "");
  }
  old.replaceWith(fresh);
  restoreDrafts(fresh);
  restoreTicks(fresh, old);
  if (!typed || !field) return;
  field.value = typed.value;
  field.setSelectionRange(typed.selectionStart, typed.selectionEnd);
  if (isTyping) field.focus({ preventScroll: true });
}

/** @param {Document} page */
function apply(page) {
  document.title = page.title;
  const [card, fresh] = [document, page].map((within) => within.querySelector("main > .card"));
  if (card instanceof HTMLElement && fresh instanceof HTMLElement && card.dataset.state !== fresh.dataset.state) replaceCard(card, fresh);

  const selected = document.querySelector(".selected");
  const focused = document.activeElement;
  for (const part of page.querySelectorAll("[data-live]")) {
    const old = document.getElementById(part.id);
    if (old?.innerHTML !== part.innerHTML) old?.replaceWith(part);
  }
  if (!(selected instanceof HTMLElement) || selected.isConnected) return;
  // The chosen row keeps its preview, unless its entry has changed. What was typed in it is kept as a draft.
  const row = document.querySelector(`.row[data-id="${selected.dataset.id}"]`);
  const preview = selected.querySelector(".card");
  row?.classList.add("selected");
  if (preview && row?.getAttribute("data-state") === selected.dataset.state) row?.append(preview);
  const next = focused?.isConnected ? focused : row?.querySelector("a");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/** Refreshes go one at a time, so an old page never replaces a newer one. */
let last = Promise.resolve();
let isQueued = false;
export function refresh() {
  if (isQueued) return;
  isQueued = true;
  last = last
    .then(async () => {
      isQueued = false;
      const page = await read(address);
      if (page) apply(page);
    })
    .catch(() => {});
}

function alertPerson() {
  const audio = new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: 880 });
  tone.connect(new GainNode(audio, { gain: 0.1 })).connect(audio.destination);
  tone.addEventListener("ended", () => audio.close());
  tone.start();
  tone.stop(audio.currentTime + 0.2);
  if (window.Notification?.permission !== "granted") return;
  const notice = new Notification("Adjutant", { body: document.querySelector("#alerts")?.getAttribute("data-says") ?? "", tag: "pressing" });
  notice.addEventListener("click", () => window.focus());
}

function offerAlerts() {
  const button = document.querySelector("#alerts");
  if (!(button instanceof HTMLElement)) return;
  button.hidden = window.Notification?.permission !== "default";
  button.addEventListener("click", () => Notification.requestPermission().then(() => (button.hidden = true)));
}

/** A browser allows few connections to one host, so the tab last looked at listens for all of them. */
export function stayLive() {
  const tabs = new BroadcastChannel("adjutant");
  /** @type {EventSource | undefined} */
  let source;
  let since = 0;
  let pressing = Infinity;
  let isHeard = false;

  /** @param {Marks} marks */
  const hear = (marks) => {
    if (source && document.hidden && marks.pressing > pressing) alertPerson();
    [pressing, isHeard] = [marks.pressing, true];
    refresh();
  };
  const stop = () => {
    source?.close();
    source = undefined;
  };
  const listen = () => {
    if (source && source.readyState !== EventSource.CLOSED) return;
    [source, since] = [new EventSource(`${root}events`), Date.now() + Math.random()];
    source.addEventListener("error", refresh);
    source.addEventListener("message", (event) => {
      tabs.postMessage({ marks: JSON.parse(event.data) });
      hear(JSON.parse(event.data));
    });
    tabs.postMessage({ since });
  };
  tabs.addEventListener("message", ({ data }) => {
    if (data.marks) hear(data.marks);
    else if (data.left) listen();
    else if (data.since > since) stop();
  });
  addEventListener("pagehide", () => {
    if (source) tabs.postMessage({ left: true });
    stop();
  });
  addEventListener("pageshow", listen);
  document.addEventListener("visibilitychange", () => document.hidden || listen());

  // The time left moves on by itself, and some tunnels pass no events at all.
  let ticks = 0;
  setInterval(() => {
    if (source) listen();
    if (!document.hidden && (!isHeard || ++ticks % 6 === 0)) refresh();
  }, 5000);
  if (query.toString() !== location.search.slice(1) || here !== location.pathname) history.replaceState(null, "", address + location.hash);
  listen();
  offerAlerts();
}
