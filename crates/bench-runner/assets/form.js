// The server renders everything that holds users' text; this only sends values and files to it.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @param {string} id */
const part = (id) => element(id, HTMLElement);

const upload = element("upload", HTMLFormElement);
const file = element("file", HTMLInputElement);
const answer = part("answer");

/** The id of the model whose fields are shown; empty if it is gone. */
const model = () => part("values").dataset.model ?? "";

/** The server's reason for turning a request away. */
class Refusal extends Error {
  /** @param {{error: string, column?: string}} body */
  constructor(body) {
    super(body.error);
    this.column = body.column;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [request]
 * @returns {Promise<string>} The body, or a rejection with the reason.
 */
async function send(path, request) {
  const response = await fetch(path, request).catch(() => {
    throw new Error("The form's server does not answer; start it again.");
  });
  if (response.ok) return response.text();
  throw new Refusal(await response.json().catch(() => ({ error: `The server answers: ${response.statusText}.` })));
}

/** @param {unknown} error */
const reason = (error) => (error instanceof Error ? error.message : String(error));

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/** @returns {Field[]} */
const fields = () => Array.from(document.querySelectorAll("[data-column]"));

/** @param {HTMLElement} field */
const columnOf = (field) => field.dataset.column ?? "";

/**
 * Whether the record is said to have no value here. A field that is only empty is unknown.
 * @param {Field} field
 */
function isMissing(field) {
  if (field instanceof HTMLSelectElement) return field.selectedOptions[0].hasAttribute("data-missing");
  return part(`${field.id}-missing`).getAttribute("aria-pressed") === "true";
}

/**
 * @param {Field} field
 * @param {string} value
 * @param {boolean} missing
 */
function fill(field, value, missing) {
  if (field instanceof HTMLSelectElement) {
    const fits = Array.from(field.options, (option) => option.value === value && "missing" in option.dataset === missing);
    field.selectedIndex = Math.max(0, fits.indexOf(true));
    return;
  }
  if (field.value !== value) field.value = value;
  field.placeholder = missing ? "(missing)" : (field.dataset.placeholder ?? "");
  part(`${field.id}-missing`).setAttribute("aria-pressed", String(missing));
}

/**
 * The server names one bad value at a time, so it is asked again without that one.
 * @param {string} id
 * @param {[string, string][]} typed
 * @param {string[]} missing
 * @param {Map<string, string>} faults Receives the reason for each bad value, by column.
 * @returns {Promise<string>}
 */
async function ask(id, typed, missing, faults) {
  const body = JSON.stringify({ values: Object.fromEntries(typed.filter(([column]) => !faults.has(column))), missing });
  try {
    return await send(`/answer?model=${id}`, { method: "POST", body, headers: { "Content-Type": "application/json" } });
  } catch (error) {
    if (!(error instanceof Refusal) || error.column === undefined || faults.has(error.column)) throw error;
    return ask(id, typed, missing, faults.set(error.column, error.message));
  }
}

/** @param {string} html */
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

/**
 * Moves each note of an answer to its field.
 * @param {Document} reply
 */
function showNotes(reply) {
  const notes = Array.from(reply.querySelectorAll("[data-note]"));
  const byColumn = new Map(notes.map((note) => [note.getAttribute("data-note"), note.textContent]));
  notes.forEach((note) => note.remove());
  for (const field of fields()) {
    const beside = part(`${field.id}-note`);
    const text = byColumn.get(columnOf(field)) ?? "";
    if (text !== beside.textContent) beside.textContent = text;
  }
}

/** @param {Document} reply */
function showAnswer(reply) {
  const open = Array.from(answer.querySelectorAll("details"), (product) => product.open);
  answer.replaceChildren(...reply.body.childNodes);
  answer.querySelectorAll("details").forEach((product, at) => (product.open = open[at] ?? false));
  part("headline").replaceChildren(...answer.querySelectorAll("#verdict"));
}

/**
 * @param {string} message Why the answer is out of date; empty if it is not.
 * @param {Map<string, string>} faults
 */
function showFaults(message, faults) {
  part("result").classList.toggle("stale", message !== "");
  part("value-error").textContent = message;
  for (const field of fields()) {
    const fault = faults.get(columnOf(field)) ?? "";
    const beside = part(`${field.id}-error`);
    const isNew = fault !== beside.textContent;
    beside.textContent = fault;
    field.setAttribute("aria-invalid", String(fault !== ""));
    if (fault && isNew && field === document.activeElement) beside.scrollIntoView({ block: "nearest" });
  }
}

// Answers can arrive out of order, and only the latest may be shown.
let latestQuestion = 0;
/** Settles when no click on a product is under way: replacing the product in mid-click would lose it. */
let clickEnded = Promise.resolve();

/** @returns {Promise<void>} */
async function refresh() {
  if (!model()) return;
  const turn = ++latestQuestion;
  /** @type {Map<string, string>} */
  const faults = new Map();
  try {
    const missing = fields().filter(isMissing).map(columnOf);
    const reply = parsed(await ask(model(), fields().map((field) => [columnOf(field), field.value]), missing, faults));
    await clickEnded;
    if (turn !== latestQuestion) return;
    showNotes(reply);
    if (faults.size === 0) showAnswer(reply);
    showFaults(faults.size === 0 ? "" : `No answer until you correct ${[...faults.keys()].join(", ")}.`, faults);
  } catch (error) {
    if (turn === latestQuestion) showFaults(reason(error), faults);
  }
}

/** Brings new fields to life, and puts their model in the address, where a reload finds it. */
function start() {
  if (!model()) return;
  history.replaceState(null, "", `/?model=${model()}`);
  const values = part("values");
  for (const field of fields().filter((field) => !(field instanceof HTMLSelectElement))) {
    field.addEventListener("input", () => fill(field, field.value, false));
    part(`${field.id}-missing`).addEventListener("click", () => {
      fill(field, "", !isMissing(field));
      refresh();
    });
  }
  values.addEventListener("input", refresh);
  values.addEventListener("reset", () => {
    fields().forEach((field) => fill(field, "", false));
    refresh();
  });
  values.addEventListener("submit", (event) => event.preventDefault());
  refresh();
}

/** @type {File | undefined} The file that the options apply to. Without one, the server reads the model's own again. */
let chosen;
/** The options that were last sent with it. */
let applied = new URLSearchParams();
/** @type {Set<string>} The options that the user has changed since then. */
const edited = new Set();
/** What the model that is shown was loaded from. */
let loaded = { file: chosen, applied, origin: part("origin").textContent, panel: part("options").innerHTML };
let latestLoad = 0;

/**
 * Changes the model in place, since leaving the page would lose the chosen file.
 * @param {Document} page Another model's page.
 */
function showModel(page) {
  const typed = new Map(fields().map((field) => [columnOf(field), { value: field.value, missing: isMissing(field) }]));
  const isSameFile = chosen?.name === loaded.file?.name;
  const wasOpen = element("further", HTMLDetailsElement).open;
  document.title = page.title;
  for (const id of ["heading", "values", "options"]) part(id).replaceWith(page.getElementById(id) ?? "");
  for (const id of ["headline", "answer", "value-error"]) part(id).replaceChildren();
  for (const field of fields()) {
    const earlier = isSameFile ? typed.get(columnOf(field)) : undefined;
    if (earlier) fill(field, earlier.value, earlier.missing);
  }
  loaded = { file: chosen, applied, origin: part("origin").textContent, panel: part("options").innerHTML };
  element("further", HTMLDetailsElement).open ||= wasOpen;
  part("back").hidden = true;
  part("title").focus({ preventScroll: true });
  scrollTo(0, 0);
  start();
}

/** @param {HTMLFormElement} form */
function optionsOf(form) {
  const pairs = Array.from(new FormData(form), ([key, value]) => [key, String(value)]);
  return new URLSearchParams(pairs.filter(([, value]) => value !== ""));
}

/**
 * Lists a refused file's columns to pick from. Every choice that was made stays, also of a column that it lacks.
 * @param {HTMLFormElement} offered Its option fields.
 */
function offerColumns(offered) {
  for (const list of offered.querySelectorAll("select")) {
    const shown = element(list.id, HTMLSelectElement);
    const choice = shown.selectedOptions[0];
    const isListed = Array.from(list.options).some((option) => option.value === choice.value);
    shown.replaceChildren(...list.options, ...(isListed ? [] : [choice]));
    shown.value = choice.value;
  }
  for (const list of offered.querySelectorAll("fieldset")) {
    const boxes = new Map(Array.from(list.querySelectorAll("input"), (box) => [box.value, box]));
    boxes.forEach((box) => (box.checked = false));
    for (const box of part(list.id).querySelectorAll("input")) {
      if (box.checked) boxes.set(box.value, box);
    }
    const labels = Array.from(boxes.values(), (box) => box.parentElement ?? box);
    part(list.id).querySelector(".choices")?.replaceChildren(...labels);
  }
}

/**
 * @param {string} path
 * @param {URLSearchParams} options
 * @param {ArrayBuffer | undefined} body
 * @returns {Promise<string>}
 */
function sendFile(path, options, body) {
  const query = new URLSearchParams([chosen ? ["name", chosen.name] : ["model", model()], ...options]);
  return send(`${path}?${query}`, { method: "POST", body });
}

/**
 * Nothing on the page is replaced unless the file loads.
 * @param {URLSearchParams} options
 * @returns {Promise<void>}
 */
async function load(options) {
  const turn = ++latestLoad;
  const offered = document.createElement("form");
  applied = options;
  edited.clear();
  part("upload-error").textContent = "";
  upload.setAttribute("aria-busy", "true");
  try {
    if (!chosen && !model()) throw new Error("Choose a file first.");
    if (chosen) part("origin").textContent = `The options apply to ${chosen.name}.`;
    // A browser refuses to read a file that has changed since it was chosen.
    const bytes = await chosen?.arrayBuffer().catch(() => {
      throw new Error(`${chosen?.name} has changed or moved since you chose it. Choose it again; the options stay.`);
    });
    // These fields have no choices of columns that the file lacks.
    offered.innerHTML = await sendFile("/options", options, bytes);
    if (turn !== latestLoad) return;
    const { id } = JSON.parse(await sendFile("/load", optionsOf(offered), bytes));
    const page = await send(`/?model=${id}`);
    if (turn === latestLoad) showModel(parsed(page));
  } catch (error) {
    if (turn !== latestLoad) return;
    if (offered.querySelector("[data-has-columns]")) offerColumns(offered);
    part("back").hidden = chosen === loaded.file || !model();
    part("upload-error").textContent = reason(error);
    part("upload-error").scrollIntoView({ block: "nearest" });
    element("further", HTMLDetailsElement).open = true;
  } finally {
    if (turn === latestLoad) upload.removeAttribute("aria-busy");
  }
}

/**
 * Another file starts from the defaults, and a mended one from its own options. Both get those that were set just now.
 * @param {File} next
 */
function choose(next) {
  const own = next.name === chosen?.name ? applied : next.name === loaded.file?.name ? loaded.applied : [];
  const kept = Array.from(own).filter(([key]) => !edited.has(key));
  const changed = Array.from(optionsOf(upload)).filter(([key]) => edited.has(key));
  chosen = next;
  load(new URLSearchParams([...kept, ...changed]));
}

/** Leaves a refused file for the one that the model came from. */
function goBack() {
  latestLoad++;
  chosen = loaded.file;
  applied = loaded.applied;
  edited.clear();
  file.value = "";
  upload.removeAttribute("aria-busy");
  part("origin").textContent = loaded.origin;
  part("options").innerHTML = loaded.panel;
  part("upload-error").textContent = "";
  part("back").hidden = true;
  file.focus();
}

answer.addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || !(event.target instanceof Element && event.target.closest("summary"))) return;
  clickEnded = new Promise((resolve) => {
    for (const end of ["click", "pointercancel", "keydown"]) {
      addEventListener(end, () => setTimeout(resolve), { once: true });
    }
  });
});
file.addEventListener("change", () => {
  if (file.files?.length) choose(file.files[0]);
});
// Otherwise choosing a file again, after mending it, would change nothing.
file.addEventListener("click", () => {
  file.value = "";
});
upload.addEventListener("submit", (event) => {
  event.preventDefault();
  load(optionsOf(upload));
});
upload.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) edited.add(target.name);
});
part("back").addEventListener("click", goBack);
// After a reload the fields are empty, so the place to be is the top.
history.scrollRestoration = "manual";
start();
