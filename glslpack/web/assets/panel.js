// The controls of the current entry, in titled groups.
import { arrange, byId, element } from "glslpack/dom.js";
import { WIDGETS } from "glslpack/widgets.js";

export class Panel {
  #entry = null;
  #sections = new Map();
  #rows = new Map();

  // `onChange` gets the control that the user changed, or nothing after a reset of all.
  constructor(tuning, onChange) {
    this.tuning = tuning;
    this.onChange = onChange;
    byId("reset").addEventListener("click", () => {
      tuning.reset(this.#entry);
      for (const complaint of byId("groups").querySelectorAll(".complaint")) complaint.replaceChildren();
      this.#showValues();
      onChange();
    });
  }

  // `groups` is a list of {title, controls}. Rows that have not changed are left alone.
  show(entry, groups) {
    const [oldSections, oldRows] = entry === this.#entry ? [this.#sections, this.#rows] : [];
    if (entry !== this.#entry) byId("groups").parentElement.scrollTop = byId("panel").scrollTop = 0;
    [this.#entry, this.#sections, this.#rows] = [entry, new Map(), new Map()];
    for (const { title, controls } of groups.filter((group) => group.controls.length)) {
      const section =
        oldSections?.get(title) ??
        element("details", { class: "group", open: "" }, element("summary", {}, title));
      const nodes = controls.map((control) => {
        const key = JSON.stringify(control);
        this.#rows.set(key, oldRows?.get(key) ?? this.#row(control));
        return this.#rows.get(key).node;
      });
      arrange(section, [section.firstElementChild, ...nodes]);
      this.#sections.set(title, section);
    }
    arrange(byId("groups"), [...this.#sections.values()]);
    this.#showValues();
  }

  get controls() {
    return Array.from(this.#rows.values(), (row) => row.control);
  }

  get isEmpty() {
    return this.#rows.size === 0;
  }

  #row(control) {
    const { name, type, comment } = control;
    const complaint = element("p", { class: "complaint", role: "status" });
    const change = (value) => {
      complaint.textContent = value instanceof Error ? value.message : "";
      if (value instanceof Error) return;
      this.tuning.set(this.#entry, control, value);
      this.#showValues();
      this.onChange(control);
    };
    const widget = WIDGETS[control.widget](control, comment ? `${comment} (${name})` : name, change);
    const focus = () => widget.rows[0].querySelector("input").focus();
    const label = element("label", {}, comment || name);
    const undo = element("button", { class: "icon", title: "Reset", "aria-label": `Reset ${name}` }, "↺");
    const code = element("code", { title: `${type ?? ""} ${name}`.trim() }, comment ? name : type);
    label.addEventListener("click", focus);
    undo.addEventListener("click", () => {
      change(control.value);
      focus();
    });
    const caption = element("div", { class: "caption" }, label, code, undo);
    const node = element("div", { class: "control", "data-name": name }, caption, ...widget.rows, complaint);
    return { control, node, show: widget.show };
  }

  #showValues() {
    for (const row of this.#rows.values()) {
      const value = this.tuning.valueOf(this.#entry, row.control);
      // Showing the same value again would wipe out what is being typed.
      if (value !== row.value) row.show((row.value = value));
      row.node.classList.toggle("changed", this.tuning.isChanged(this.#entry, row.control));
    }
    byId("reset").disabled = !byId("groups").querySelector(".changed");
  }
}
