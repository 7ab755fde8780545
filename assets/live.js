// Keeps a page as the hub would draw it now, without touching what a person is in the middle of.

/** @typedef {{pressing: number}} Marks */

const root = document.body.dataset.root ?? "/";
/** A form that was refused is shown at the address that it was sent to. */
const here = location.pathname.replace(/(\/(?:decisions|proposals)\/\d+)\/(?!changes).*/, "$1");
const query = new URLSearchParams(location.search);
query.delete("done");
query.delete("undo");
const address = `${here}?${query}`.replace(/\?$/, "");

/** @param {string} path */
export async function read(path) {
  const response = await fetch(path);
  if (response.status === 401) location.assign(address);
  return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
}

/**
 * A card that has changed under the reader says so, and cannot be pressed for a moment. What was unticked stays so.
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function replaceCard(old, fresh) {
  const problem = fresh.querySelector(".problem");
  if (problem instanceof HTMLElement && old.dataset.revision !== fresh.dataset.revision) {
    problem.textContent = problem.dataset.revised ?? "";
    problem.hidden = false;
    fresh.inert = true;
    setTimeout(() => (fresh.inert = false), 1500);
  }
  for (const box of old.querySelectorAll("[name=take]:not(:checked, :disabled)")) {
    fresh.querySelector(`[name=take][value="${box.getAttribute("value")}"]`)?.removeAttribute("checked");
  }
  old.replaceWith(fresh);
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
  // The chosen row keeps its preview, and what was typed in it, unless its entry has changed.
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
  if (query.toString() !== location.search.slice(1) || here !== location.pathname) history.replaceState(null, "", address);
  listen();
  offerAlerts();
}
