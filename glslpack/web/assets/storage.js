// What outlasts a reload of the tab. Another project on the same address has its own.
import { pageData } from "glslpack/dom.js";

const keyOf = (name) => `glslpack 2 ${pageData.project ?? location.pathname} ${name}`;

// A page in a sandboxed frame has no storage, and works without.
export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(keyOf(name)));
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    sessionStorage.setItem(keyOf(name), JSON.stringify(value));
  } catch {
    // As above.
  }
}
