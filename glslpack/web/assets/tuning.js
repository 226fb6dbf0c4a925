// The values that the user has changed, for each entry. They outlast a reload of the tab.

const STORAGE_KEY = `glslpack 1 ${location.pathname}`;

export class Tuning {
  #changed = new Map();

  constructor() {
    try {
      this.#changed = new Map(JSON.parse(sessionStorage.getItem(STORAGE_KEY)));
    } catch {
      // A page in a sandboxed frame has no storage, and works without.
    }
  }

  valueOf(entry, control) {
    return this.#changed.get(tuningKey(entry, control)) ?? control.value;
  }

  isChanged(entry, control) {
    return String(this.valueOf(entry, control)) !== String(control.value);
  }

  set(entry, control, value) {
    this.#changed.set(tuningKey(entry, control), value);
    if (!this.isChanged(entry, control)) this.#changed.delete(tuningKey(entry, control));
    this.#store();
  }

  reset(entry) {
    for (const { key } of this.changes(entry)) this.#changed.delete(key);
    this.#store();
  }

  changes(entry) {
    return [...this.#changed].flatMap(([key, value]) => {
      const [owner, name, type, scalar] = JSON.parse(key);
      return owner === entry ? [{ key, name, type, scalar, value }] : [];
    });
  }

  #store() {
    try {
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...this.#changed]));
    } catch {
      // As above.
    }
  }
}

// With the type in the key, a value is left behind when the source changes its type.
function tuningKey(entry, { name, type, scalar }) {
  return JSON.stringify([entry, name, type, scalar]);
}
