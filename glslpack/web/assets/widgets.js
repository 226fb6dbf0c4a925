// The inputs for each kind of control that controls.py chooses.
//
// A widget takes a control, a name for screen readers, and a function to call with a new value,
// or with an Error that says why the text is none. It returns its rows, and a function that makes
// it show a value.
import { element, fitField, setSlider } from "glslpack/dom.js";

const WHOLE_LIMITS = { int: [-(2 ** 31), 2 ** 31 - 1], uint: [0, 2 ** 32 - 1], bool: [0, 1] };
const LARGEST_FLOAT = 3.4e38;

const fieldRow = (...children) => element("div", { class: "fields" }, ...children);

// Why a number is no value of that type; null if it is one.
function faultOf(number, scalar) {
  const [low, high] = WHOLE_LIMITS[scalar] ?? [-LARGEST_FLOAT, LARGEST_FLOAT];
  if (Number.isNaN(number)) return new Error("That is not a number.");
  if (WHOLE_LIMITS[scalar] && !Number.isInteger(number)) return new Error(`${number} is not a whole number.`);
  return number >= low && number <= high ? null : new Error(`${number} is not from ${low} to ${high}.`);
}

// Keeps the numbers of a vector, so that each input can change one of them.
function componentsOf(control, label, onChange, axes) {
  let numbers = control.value;
  const shows = [];
  return {
    labels: numbers.map((_, index) => (numbers.length > 1 ? `${label} ${axes[index]}` : label)),
    set: (start, ...changed) => onChange(numbers.toSpliced(start, changed.length, ...changed)),
    refuse: onChange,
    follow: (show) => shows.push(show),
    show(value) {
      numbers = value;
      for (const show of shows) show(value);
    },
  };
}

function numberField(control, components, index) {
  const field = element("input", { type: "number", step: "any", "aria-label": components.labels[index] });
  let current;
  const show = () => {
    if (field.valueAsNumber !== current) field.value = current;
    fitField(field);
    field.ariaInvalid = false;
  };
  components.follow((numbers) => {
    current = numbers[index];
    show();
  });
  // Not on every key: on the way from 5 to 12, a loop of 512 might be built.
  field.addEventListener("change", () => {
    const fault = faultOf(field.valueAsNumber, control.scalar);
    field.ariaInvalid = Boolean(fault);
    if (fault) components.refuse(fault);
    else components.set(index, field.valueAsNumber);
  });
  field.addEventListener("input", () => fitField(field));
  field.addEventListener("blur", show);
  field.addEventListener("keydown", (event) => {
    const sign = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!sign) return;
    event.preventDefault();
    const step = sign * control.step * (event.shiftKey ? 10 : 1);
    const stepped = Number((current + step).toPrecision(12));
    if (!faultOf(stepped, control.scalar)) components.set(index, stepped);
  });
  return field;
}

function sliderWidget(control, label, onChange) {
  const components = componentsOf(control, label, onChange, "xyzw");
  const rows = components.labels.map((name, index, { length }) => {
    const { min, max, step } = control;
    const slider = element("input", { type: "range", min, max, step, "aria-label": name });
    slider.addEventListener("input", () => components.set(index, slider.valueAsNumber));
    components.follow((numbers) => {
      // A number typed beyond either end stretches the slider, until the control is reset.
      const [low, high] = numbers === control.value ? [min, max] : [slider.min, slider.max];
      slider.min = numbers[index] < low ? Math.floor(numbers[index]) : low;
      slider.max = Math.max(high, numbers[index]);
      setSlider(slider, numbers[index]);
    });
    const axis = length > 1 && element("span", { class: "axis" }, "xyzw"[index]);
    return fieldRow(axis, slider, numberField(control, components, index));
  });
  return { rows, show: components.show };
}

const toLinear = (value) => (value < 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
const toSrgb = (value) => (value < 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055);

function colorWidget(control, label, onChange) {
  const components = componentsOf(control, label, onChange, ["red", "green", "blue", "alpha"]);
  const picker = element("input", { type: "color", "aria-label": label });
  // Some hosts make linear values of a picked colour, and dark ones need more digits.
  const [decode, encode, digits] = control.isLinear ? [toLinear, toSrgb, 5] : [Number, Number, 3];
  picker.addEventListener("input", () => {
    const bytes = picker.value.match(/\w\w/g).map((digits) => parseInt(digits, 16));
    components.set(0, ...bytes.map((byte) => Number(decode(byte / 255).toFixed(digits))));
  });
  components.follow((numbers) => {
    const bytes = Uint8ClampedArray.from(numbers.slice(0, 3), (level) => encode(level) * 255);
    picker.value = `#${[...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  });
  const fields = components.labels.map((_, index) => numberField(control, components, index));
  return { rows: [fieldRow(picker, ...fields)], show: components.show };
}

function toggleWidget(control, label, onChange) {
  const components = componentsOf(control, label, onChange, "xyzw");
  const toggles = components.labels.map((name, index) => {
    const toggle = element("input", { type: "checkbox", role: "switch", "aria-label": name });
    toggle.addEventListener("change", () => components.set(index, Number(toggle.checked)));
    components.follow((numbers) => (toggle.checked = Boolean(numbers[index])));
    return toggle;
  });
  return { rows: [fieldRow(...toggles)], show: components.show };
}

// `read` gives the value of a text, or an Error if it has none.
function textWidget(label, onChange, read, write) {
  const field = element("input", { type: "text", spellcheck: "false", "aria-label": label });
  field.addEventListener("change", () => {
    const value = read(field.value.trim());
    field.ariaInvalid = value instanceof Error;
    onChange(value);
  });
  const show = (value) => Object.assign(field, { value: write(value), ariaInvalid: false });
  return { rows: [fieldRow(field)], show };
}

function listWidget(control, label, onChange) {
  const read = (text) => {
    const numbers = text.split(/[\s,]+/).map((word) => (word ? Number(word) : NaN));
    const { length } = control.value;
    if (numbers.length !== length) return new Error(`This takes ${length} numbers, not ${numbers.length}.`);
    return numbers.map((number) => faultOf(number, control.scalar)).find(Boolean) ?? numbers;
  };
  return textWidget(label, onChange, read, (numbers) => numbers.join(", "));
}

function expressionWidget(control, label, onChange) {
  return textWidget(label, onChange, (text) => text || new Error("A constant needs a value."), String);
}

export const WIDGETS = {
  slider: sliderWidget,
  color: colorWidget,
  toggle: toggleWidget,
  list: listWidget,
  expression: expressionWidget,
};
