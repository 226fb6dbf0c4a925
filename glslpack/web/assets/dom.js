// Helpers for building the page. Strings only ever become text nodes or attribute values.

/**
 * The elements of page.html, by id.
 * @typedef {Record<"filter" | "mark" | "scrub" | "time" | "to-config", HTMLInputElement>
 *   & Record<"reset" | "save" | "write", HTMLButtonElement>
 *   & Record<"saving", HTMLDialogElement>
 *   & Record<"geometry" | "size", HTMLSelectElement>
 *   & Record<string, HTMLElement>} Elements
 */

/** @type {<Id extends string>(id: Id) => Elements[Id]} */
export const byId = (id) => /** @type {any} */ (document.getElementById(id));

export const pageData = JSON.parse(byId("data").textContent);

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

// Like replaceChildren, but the children that stay are not moved, so they keep focus and drags.
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of Array.from(parent.children)) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

// Moves a slider, and the coloured part of its track with it.
export function setSlider(slider, value) {
  slider.value = value;
  const share = (slider.value - slider.min) / (slider.max - slider.min);
  slider.style.setProperty("--fill", `${100 * share}%`);
}

// Widens a number field to its text, so that no digit or sign is cut off.
export function fitField(field) {
  field.style.setProperty("--length", field.value.length);
}

let toastTimer;

// Shows a message for a few seconds or, if it `stays`, until the next one.
export function toast(message, stays = false) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  if (!stays) toastTimer = setTimeout(() => byId("toast").replaceChildren(), 4000);
}
