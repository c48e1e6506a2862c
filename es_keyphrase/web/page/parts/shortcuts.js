// Single keys that work while a part of the page is in sight.

import { useListener } from "../state/events.js";

/** Name a key by its place where it gives no Latin letter or digit, as on a Greek or French keyboard. */
function nameOf({ key, code }) {
  return /^([a-z0-9]|Enter)$/i.test(key) ? key.toLowerCase() : /^(?:Key|Digit)(.)$/.exec(code)?.[1].toLowerCase();
}

/** `actions` maps "enter", small letters and digits to functions. */
export function useShortcuts(partRef, actions) {
  useListener(document, "keydown", (event) => {
    const name = nameOf(event);
    const takesKeys = `select, textarea, input:not([type=radio], [type=checkbox])${name === "enter" ? ", a, button" : ""}`;
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(takesKeys)) return;
    if (!actions[name] || !partRef.current?.offsetParent) return;
    event.preventDefault();
    if (!event.repeat) actions[name](); // a key that is held down must not decide unseen records
  });
}
