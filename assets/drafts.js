// Keeps what a person has typed and not yet sent in their browser, through reloads and redrawn cards.
// A form with `data-draft` is kept under that name, and of its fields those with `data-kept`.

const PREFIX = "draft ";
const OWN = `${PREFIX}${document.body.dataset.person} `;
const KEPT_MS = 30 * 86_400_000;

/** @typedef {Record<string, string | boolean>} Draft */

/** @type {(name: string) => Draft | undefined} */
export const load = (name) => JSON.parse(localStorage.getItem(OWN + name) ?? "{}").draft;

/**
 * @param {string} name
 * @param {Draft} draft
 */
export function save(name, draft) {
  try {
    localStorage.setItem(OWN + name, JSON.stringify({ draft, at: Date.now() }));
  } catch {
    // With storage full, an older draft must not come back in the place of this one.
    localStorage.removeItem(OWN + name);
  }
}

/** @param {(key: string) => boolean} isOver */
function remove(isOver) {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX) && isOver(key)) localStorage.removeItem(key);
  }
}

/** @param {string} name The draft of this name goes, and those whose names begin with this word. */
export const forget = (name) => remove((key) => `${key} `.startsWith(`${OWN}${name} `));

/** @param {HTMLFormElement} form */
function keptFields(form) {
  const fields = [...form.elements].filter((field) => field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement);
  return fields.filter((field) => field.hasAttribute("data-kept"));
}

/** @param {HTMLFormElement} form */
function keep(form) {
  const values = keptFields(form).map((field) => [field.name, field.matches("[type=checkbox]") ? field.matches(":checked") : field.value]);
  if (form.dataset.draft) save(form.dataset.draft, Object.fromEntries(values));
}

/** @param {HTMLFormElement} form */
function fill(form) {
  const draft = load(form.dataset.draft ?? "") ?? {};
  for (const field of keptFields(form)) {
    const value = draft[field.name];
    if (typeof value === "string") field.value = value;
    else if (value !== undefined && field instanceof HTMLInputElement) field.checked = value;
  }
}

/** @param {Element} part What the hub has sent back with a refusal is newer than any draft. */
export function restoreDrafts(part) {
  for (const form of part.querySelectorAll("form")) {
    if (form.hasAttribute("data-refused")) keep(form);
    else fill(form);
  }
}

export function keepDrafts() {
  remove((key) => JSON.parse(localStorage.getItem(key) ?? "{}").at < Date.now() - KEPT_MS);
  for (const done of document.querySelectorAll("[data-forget]")) forget(done.getAttribute("data-forget") ?? "");
  restoreDrafts(document.body);

  document.addEventListener("input", ({ target }) => {
    const isField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
    if (isField && target.form && target.hasAttribute("data-kept")) keep(target.form);
  });
  const discard = document.querySelector("[data-discards]");
  discard?.addEventListener("click", () => forget(discard.closest("form")?.dataset.draft ?? ""));
  document.querySelector("#sign-out")?.addEventListener("submit", () => remove((key) => key.startsWith(OWN)));
}
