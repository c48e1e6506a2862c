// Single keys that work while a part of the page is in sight, and clicks that must not repeat.

import { useListener } from "../state/events.js";

const MOVING = /^(arrow|page)(up|down)$/;
const TYPED_INTO = "select, textarea, input:not([type=radio], [type=checkbox])";

/** Name a key by its place where it gives no Latin letter or digit, as on a Greek or French keyboard. */
function nameOf({ key, code }) {
  return /^[a-z0-9]+$/i.test(key) ? key.toLowerCase() : /^(?:Key|Digit)(.)$/.exec(code)?.[1].toLowerCase();
}

/** Whether the focused control has its own use for a key. */
function keeps(control, name) {
  if (control.closest("details[open]")) return true; // it covers what the keys would act on
  if (name === "enter") return control.matches(`${TYPED_INTO}, a, button, summary`);
  return control.matches(MOVING.test(name) ? `${TYPED_INTO}, .text-box` : TYPED_INTO);
}

/** `actions` maps keys, named in small letters as in "enter", "s" and "1", to functions. */
export function useShortcuts(partRef, actions) {
  useListener(document, "keydown", (event) => {
    const name = nameOf(event);
    if (event.ctrlKey || event.metaKey || event.altKey || keeps(event.target, name)) return;
    if (!actions[name] || !partRef.current?.offsetParent) return;
    event.preventDefault();
    if (!event.repeat || MOVING.test(name)) actions[name](); // a key that is held down must not decide unseen records
  });
}

/** Ignore the second click of a double click: another record or phrase may be under it by then. */
export const once = (action) => (event) => event.detail < 2 && action();
