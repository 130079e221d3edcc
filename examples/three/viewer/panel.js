// The facts and controls at the right.
import { element } from "./dom.js";

/** @typedef {Map<string, any>} Settings By label. They outlast a reload of the file. */

/** Each control calls its `apply` at once, with the value that it had before or else its default. */
export class Panel {
  element = element("div");
  #settings;
  #changed;
  #reopen;

  /**
   * @param {Settings} settings
   * @param {() => void} changed
   * @param {() => void} reopen
   */
  constructor(settings, changed, reopen) {
    this.#reopen = reopen;
    this.#settings = settings;
    this.#changed = changed;
  }

  /** @param {string} text */
  heading(text) {
    this.element.append(element("h3", {}, text));
  }

  /**
   * @param {string} heading
   * @param {string[]} lines
   */
  list(heading, lines) {
    this.heading(heading);
    this.element.append(...lines.map((line) => element("div", {}, `${line}`)));
  }

  /** @param {string} text What the picture does not show as the file means it. */
  note(text) {
    this.element.append(element("p", { className: "note" }, text));
  }

  /**
   * @param {string} label
   * @returns {(text: string) => void} Changes it.
   */
  fact(label, text = "") {
    const output = element("output", { ariaLabel: label, ariaLive: "off" }, text);
    this.element.append(
      element("div", { className: "row fact" }, element("span", {}, label), output),
    );
    return (next) => void (output.value = next);
  }

  /**
   * @template T
   * @param {string} label
   * @param {T} value
   * @param {(value: T) => void} apply
   * @returns {(value: T) => void} For what the user sets.
   */
  #bind(label, value, apply) {
    apply(value);
    return (next) => {
      this.#settings.set(label, next);
      apply(next);
      this.#changed();
    };
  }

  /** @type {(label: string, ...controls: Node[]) => HTMLElement} */
  #row = (label, ...controls) =>
    this.element.appendChild(
      element("div", { className: "row" }, element("span", {}, label), ...controls),
    );

  /**
   * @param {string} label
   * @param {{min?: number, max?: number, step?: number, value?: number, text?: (value: number) => string}} range
   * @param {(value: number) => void} apply
   */
  slider(label, { min = 0, max = 1, step, value = min, text = (n) => n.toFixed(2) }, apply) {
    const input = element("input", { type: "range", ariaLabel: label });
    Object.assign(input, { min, max, step: step ?? "any" });
    const shown = element("span");
    /** @param {number} next */
    const show = (next) => {
      input.valueAsNumber = next;
      shown.textContent = text(input.valueAsNumber);
    };
    show(this.#settings.get(label) ?? value);
    const set = this.#bind(label, input.valueAsNumber, (next) => (show(next), apply(next)));
    input.addEventListener("input", () => set(input.valueAsNumber));
    input.addEventListener("dblclick", () => set(value));
    this.#row(label, input, shown);
    return { show };
  }

  /** @param {(factor: number) => void} apply */
  exposure(apply, value = 0) {
    /** @param {number} stops */
    const text = (stops) => `${stops > 0 ? "+" : ""}${stops.toFixed(1)}`;
    this.slider("Exposure", { min: -8, max: 8, step: 0.1, value, text }, (stops) =>
      apply(2 ** stops),
    );
  }

  /**
   * @param {string} label
   * @param {boolean} value
   * @param {(value: boolean) => void} apply
   */
  toggle(label, value, apply, remark = "") {
    const checked = this.#settings.get(label) ?? value;
    const input = element("input", { type: "checkbox", ariaLabel: label, checked });
    const set = this.#bind(label, checked, apply);
    input.addEventListener("input", () => set(input.checked));
    this.#row(label, element("label", {}, input, remark));
    return (/** @type {boolean} */ next) => set((input.checked = next));
  }

  /**
   * A few short names become buttons, and others a menu.
   *
   * @param {string} label
   * @param {string[]} names
   * @param {(name: string, index: number) => void} apply
   */
  choice(label, names, apply, value = names[0]) {
    const chosen = this.#kept(label, names, value);
    /** @param {string} name */
    const choose = (name) => apply(name, names.indexOf(name));
    if (names.join(" ").length <= 15) {
      return void this.#row(label, this.#buttons(label, names, chosen, choose));
    }
    const options = names.map((name) => new Option(name, name, false, name === chosen));
    const select = element("select", { ariaLabel: label }, ...options);
    const set = this.#bind(label, chosen, choose);
    select.addEventListener("input", () => set(select.value));
    this.#row(label, select);
  }

  /**
   * A choice after which the file is opened anew.
   *
   * @param {string} label
   * @param {string[]} names
   */
  reopeningChoice(label, names, value = names[0]) {
    const chosen = this.#kept(label, names, value);
    this.choice(label, names, (name) => name !== chosen && this.#reopen(), chosen);
    return chosen;
  }

  /**
   * The same, as buttons across the panel.
   *
   * @param {string} label
   * @param {string[]} names
   */
  tabs(label, names, value = names[0]) {
    const chosen = this.#kept(label, names, value);
    const buttons = this.#buttons(
      label,
      names,
      chosen,
      (name) => name !== chosen && this.#reopen(),
    );
    if (names.length > 1) this.element.append(buttons);
    return chosen;
  }

  /** @type {(label: string, names: string[], value: string) => string} */
  #kept = (label, names, value) =>
    names.find((name) => name === this.#settings.get(label)) ?? value;

  /** @type {(label: string, names: string[], chosen: string, apply: (name: string) => void) => HTMLElement} */
  #buttons = (label, names, chosen, apply) => {
    const buttons = names.map((name) => element("button", { onclick: () => set(name) }, name));
    const set = this.#bind(label, chosen, (name) => {
      buttons.forEach((button, i) => (button.ariaPressed = `${names[i] === name}`));
      apply(name);
    });
    return element("div", { className: "buttons", role: "group", ariaLabel: label }, ...buttons);
  };
}
