// The list of buttons, one for each entry. The URL's fragment names the current one.
import { arrange, byId, element, toast } from "glslpack/dom.js";

const FILTER_FROM = 15;

export class Entries {
  current = null;
  #wanted = null;
  #hasComplained = false;
  #buttons = new Map();

  // `onSelect` is called when the user chooses another entry.
  constructor(onSelect) {
    this.onSelect = onSelect;
    addEventListener("hashchange", () => {
      this.#choose(this.#addressed());
      this.#checkAddress();
    });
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
    if (this.#wanted === null && this.current !== null) this.#checkAddress();
    this.#wanted ??= this.current;
    byId("filter").hidden = names.length < FILTER_FROM;
    this.#arrange();
    this.#reveal();
  }

  // Follows a file to its new name, before the list that has it.
  rename(from, to) {
    if (this.current !== from) return;
    this.#wanted = to;
    history.replaceState(null, "", addressOf(to));
  }

  step(by) {
    const names = this.#filtered();
    const hadFocus = byId("entries").contains(document.activeElement);
    this.#choose(names.at((names.indexOf(this.current) + by) % names.length));
    if (hadFocus) this.#buttons.get(this.current).focus();
  }

  #addressed() {
    const names = [...this.#buttons.keys()];
    const spelt = (spell) => names.find((name) => [location.hash.slice(1), typedName()].includes(spell(name)));
    return spelt((name) => name.toWellFormed()) ?? spelt(labelOf);
  }

  #checkAddress() {
    const isUnknown = typedName() && !this.#addressed();
    if (isUnknown) toast(`There is no shader named ${typedName()}. This is ${this.current}.`, true);
    else if (this.#hasComplained) toast("");
    this.#hasComplained = Boolean(isUnknown);
  }

  #button(name) {
    const button = element("button", { title: name }, labelOf(name));
    button.addEventListener("click", () => this.#choose(name));
    return button;
  }

  #choose(name) {
    if (name === undefined) return;
    history.replaceState(null, "", addressOf(name));
    this.#checkAddress();
    if (name === this.current) return;
    this.current = this.#wanted = name;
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

const labelOf = (name) => name.replace(/^([^#]*)\.frag$/, "$1");

// The name in the address, however much of it the user or the browser has escaped.
function typedName() {
  return new URLSearchParams(`name=${location.hash.slice(1).replace(/[&+]/g, encodeURIComponent)}`).get("name");
}

function addressOf(name) {
  return `#${encodeURIComponent(name.toWellFormed()).replaceAll("%2F", "/")}`;
}
