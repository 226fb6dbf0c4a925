// The list of buttons, one for each entry. The address holds the current one.
import { arrange, byId, element } from "glslpack/dom.js";

const FILTER_FROM = 15;

export class Entries {
  current = null;
  #wanted = null;
  #buttons = new Map();

  // `onSelect` is called when the user chooses another entry.
  constructor(onSelect) {
    this.onSelect = onSelect;
    addEventListener("hashchange", () => this.#choose(this.#addressed()));
    // Only on a new width: a phone changes the height while its user scrolls the page.
    let width = innerWidth;
    addEventListener("resize", () => {
      if (width !== innerWidth) this.#reveal();
      width = innerWidth;
    });
    byId("filter").addEventListener("input", () => this.#arrange());
    byId("entries").addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      this.step(step);
    });
  }

  // An entry that goes and returns, as when an editor saves it, becomes the current one again.
  list(names, first) {
    this.#buttons = new Map(names.map((name) => [name, this.#buttons.get(name) ?? this.#button(name)]));
    const choices = [this.#wanted, this.current, this.#addressed(), first, names[0]];
    this.current = choices.find((name) => this.#buttons.has(name)) ?? null;
    this.#wanted ??= this.current;
    byId("filter").hidden = names.length < FILTER_FROM;
    this.#arrange();
    this.#reveal();
  }

  step(by) {
    const names = this.#filtered();
    const hadFocus = byId("entries").contains(document.activeElement);
    this.#choose(names.at((names.indexOf(this.current) + by) % names.length));
    if (hadFocus) this.#buttons.get(this.current).focus();
  }

  #addressed() {
    return [...this.#buttons.keys()].find((name) => addressOf(name) === location.hash);
  }

  #button(name) {
    const button = element("button", { title: name }, name.replace(/\.frag$/, ""));
    button.addEventListener("click", (event) => {
      // After a click with the mouse, Space should pause, not press the button again.
      if (event.detail) button.blur();
      this.#choose(name);
    });
    return button;
  }

  #choose(name) {
    if (name === undefined || name === this.current) return;
    this.current = this.#wanted = name;
    history.replaceState(null, "", addressOf(name));
    this.#arrange();
    this.#reveal();
    this.onSelect();
  }

  #reveal() {
    this.#buttons.get(this.current)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #filtered() {
    const text = byId("filter").hidden ? "" : byId("filter").value.toLowerCase();
    return [...this.#buttons.keys()].filter((name) => name.toLowerCase().includes(text));
  }

  // The whole list is one stop for Tab; the arrows move within it.
  #arrange() {
    const names = this.#filtered();
    const stop = names.includes(this.current) ? this.current : names[0];
    for (const [name, button] of this.#buttons) {
      button.ariaCurrent = name === this.current;
      button.tabIndex = name === stop ? 0 : -1;
    }
    arrange(byId("entries"), names.map((name) => this.#buttons.get(name)));
  }
}

function addressOf(name) {
  return `#${encodeURIComponent(name.toWellFormed()).replaceAll("%2F", "/")}`;
}
