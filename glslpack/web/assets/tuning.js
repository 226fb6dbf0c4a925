// The values that the user has changed, for each entry.
import { recall, remember } from "glslpack/storage.js";

export class Tuning {
  // Each is {entry, name, place, type, scalar, base, value}. `base` is the control's own value at the time.
  #changes = recall("changes") ?? [];
  #geometries = new Map(recall("geometries"));

  valueOf(entry, control) {
    return this.changes(entry).find((change) => fits(change, control))?.value ?? control.value;
  }

  isChanged(entry, control) {
    return String(this.valueOf(entry, control)) !== String(control.value);
  }

  set(entry, control, value) {
    const { name, place, type, scalar, base } = control;
    this.#drop(entry, (change) => isFor(change, control));
    if (String(value) !== String(control.value)) this.#changes.push({ entry, name, place, type, scalar, base, value });
    this.#store();
  }

  reset(entry) {
    this.#drop(entry, () => true);
    this.#store();
  }

  // An edit of a declaration wins over the value that was tuned before it.
  forgetEdited(entry, controls) {
    const isEdited = (change) => {
      const namesakes = controls.filter((control) => isFor(change, control));
      return namesakes.length > 0 && !namesakes.some((control) => fits(change, control));
    };
    this.#drop(entry, isEdited);
    this.#store();
  }

  changes(entry) {
    return this.#changes.filter((change) => change.entry === entry);
  }

  geometryOf(entry) {
    return this.#geometries.get(entry);
  }

  setGeometry(entry, geometry) {
    this.#geometries.set(entry, geometry);
    this.#store();
  }

  // The old name keeps its values too: some editors save by way of a renamed file.
  copy(from, to) {
    this.reset(to);
    this.#changes.push(...this.changes(from).map((change) => ({ ...change, entry: to })));
    this.setGeometry(to, this.geometryOf(from));
  }

  #drop(entry, isDropped) {
    this.#changes = this.#changes.filter((change) => change.entry !== entry || !isDropped(change));
  }

  #store() {
    remember("changes", this.#changes);
    remember("geometries", [...this.#geometries]);
  }
}

// A control has a `place` only while another one has its name.
function isFor(change, { name, place }) {
  return change.name === name && (!change.place || !place || change.place === place);
}

function fits(change, control) {
  return isFor(change, control) && change.type === control.type && change.base === control.base;
}
