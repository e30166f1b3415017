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

const values = element("values", HTMLFormElement);
const upload = element("upload", HTMLFormElement);
const file = element("file", HTMLInputElement);
const answer = element("answer", HTMLElement);

/**
 * @param {string} path
 * @param {RequestInit} request
 * @returns {Promise<string>} The body, or a rejection with the server's reason.
 */
async function post(path, request) {
  const response = await fetch(path, { method: "POST", ...request }).catch(() => {
    throw new Error("The form's server does not answer; start it again.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response.text();
}

/**
 * @param {string} id
 * @param {unknown} error Anything but an Error clears the message.
 */
function showError(id, error) {
  element(id, HTMLElement).textContent = error instanceof Error ? error.message : "";
}

/** @returns {Record<string, string>} */
function currentValues() {
  /** @type {NodeListOf<HTMLInputElement | HTMLSelectElement>} */
  const fields = values.querySelectorAll("[data-column]");
  const pairs = Array.from(fields, (field) => {
    if (field.validity.badInput) throw new Error(`${field.dataset.column} is not a number yet.`);
    return [field.dataset.column, field.value];
  });
  return Object.fromEntries(pairs);
}

// Answers can arrive out of order, and only the latest may be shown.
let latest = 0;

/** @returns {Promise<void>} */
async function refresh() {
  const turn = ++latest;
  try {
    const body = JSON.stringify({ values: currentValues() });
    const html = await post("/answer", { body, headers: { "Content-Type": "application/json" } });
    if (turn !== latest) return;
    answer.innerHTML = html;
    answer.classList.remove("stale");
    element("announcement", HTMLElement).textContent = element("verdict", HTMLElement).textContent;
    showError("value-error", null);
  } catch (error) {
    if (turn !== latest) return;
    answer.classList.add("stale");
    showError("value-error", error);
  }
}

/** @returns {Promise<void>} */
async function load() {
  try {
    const chosen = file.files?.[0];
    if (!chosen) throw new Error("Choose a file first.");
    const options = new URLSearchParams({ name: chosen.name });
    for (const [key, value] of new FormData(upload)) {
      if (value !== "") options.set(key, String(value));
    }
    await post(`/api/load?${options}`, { body: chosen });
    location.reload();
  } catch (error) {
    showError("upload-error", error);
  }
}

values.addEventListener("input", refresh);
values.addEventListener("change", refresh);
// The fields are cleared only after this event.
values.addEventListener("reset", () => setTimeout(refresh));
values.addEventListener("submit", (event) => event.preventDefault());
file.addEventListener("change", load);
// Otherwise choosing a file again, after mending it, would change nothing.
file.addEventListener("click", () => {
  file.value = "";
});
upload.addEventListener("submit", (event) => {
  event.preventDefault();
  load();
});
refresh();
