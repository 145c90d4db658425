// The dialogs that start a game under any rules, and that load FEN or PGN.

import { byId, element, inputById } from "../../html/dom.js";

/**
 * Opens a dialog from its button, and closes it once `accept` has succeeded.
 * @param {string} name
 * @param {() => void} prepare
 * @param {() => Promise<void>} accept
 */
function setUpDialog(name, prepare, accept) {
  const dialog = /** @type {HTMLDialogElement} */ (byId(`${name}-dialog`));
  const message = byId(`${name}-error`);
  byId(name).addEventListener("click", () => {
    message.hidden = true;
    prepare();
    dialog.showModal();
  });
  byId(`${name}-form`).addEventListener("submit", async (event) => {
    if (event.submitter?.hasAttribute("formmethod")) return;
    event.preventDefault();
    try {
      await accept();
      dialog.close();
    } catch (error) {
      message.textContent = /** @type {Error} */ (error).message;
      message.hidden = false;
    }
  });
}

/**
 * @param {import("./api.js").Setup} setup
 * @param {() => import("./api.js").Rules} current
 * @param {(rules: import("./api.js").Rules) => Promise<void>} start
 */
export function setUpNewGameDialog(setup, current, start) {
  const options = (/** @type {string[]} */ names) => names.map((name) => element("option", {}, name));
  const keys = Object.keys(setup.rules);
  for (const key of keys) {
    const [id, choices] = [`rule-${key}`, setup.choices[key]];
    const input = choices
      ? element("select", { id }, ...options(choices))
      : element("input", { id, type: "number", min: 0, max: 1000, required: true });
    byId("options").append(element("label", {}, key.replace("_", " "), input));
  }
  const chosen = () => {
    const read = (/** @type {string} */ key) => {
      const { value } = inputById(`rule-${key}`);
      const kind = typeof setup.rules[key];
      return kind === "number" ? Number(value) : kind === "boolean" ? value === "true" : value;
    };
    return Object.fromEntries(keys.map((key) => [key, read(key)]));
  };
  const namePreset = () => {
    const same = Object.entries(setup.presets).find(([, rules]) => keys.every((key) => rules[key] === chosen()[key]));
    inputById("preset").value = same?.[0] ?? "custom";
  };
  const fill = (/** @type {import("./api.js").Rules} */ rules) => {
    for (const key of keys) inputById(`rule-${key}`).value = String(rules[key]);
    namePreset();
  };
  byId("preset").append(...options(Object.keys(setup.presets)), element("option", { disabled: true }, "custom"));
  byId("preset").addEventListener("change", () => fill(setup.presets[inputById("preset").value]));
  byId("options").addEventListener("change", namePreset);
  setUpDialog("new", () => fill(current()), () => start(chosen()));
}

/**
 * @param {number} limit The most bytes that the server takes.
 * @param {(text: string) => Promise<void>} load
 */
export function setUpLoadDialog(limit, load) {
  const clear = () => /** @type {HTMLFormElement} */ (byId("open-form")).reset();
  setUpDialog("open", clear, async () => {
    const source = inputById("file").files?.[0] ?? new Blob([inputById("text").value]);
    if (source.size > limit) throw new Error(`That is larger than the limit of ${limit >> 10} KiB. Load one game.`);
    // Unlike Blob.text, a FileReader heeds a byte order mark.
    const reader = new FileReader();
    await new Promise((resolve) => {
      reader.addEventListener("loadend", resolve);
      reader.readAsText(source);
    });
    if (reader.error) throw reader.error;
    await load(String(reader.result));
  });
}
