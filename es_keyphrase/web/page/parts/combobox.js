// A text field with a list of options under it, for the keyboard and the pointer.

import { html } from "../html.js";
import { useId, useState } from "../vendor/hooks.js";

/**
 * An option is {text, note} and whatever else `onChoose` needs. With `eager`, Enter takes the first
 * option; otherwise it is left to the form until an arrow key has picked one.
 */
export function Combobox({ value, options, onType, onChoose, eager, inputRef, ...attributes }) {
  const listId = useId();
  const [open, setOpen] = useState(false);
  // An arrow key freezes the list, so that newer options cannot take the picked one's place.
  const [frozen, setFrozen] = useState(null);
  const shown = open ? (frozen?.options ?? options) : [];
  const picked = frozen?.picked ?? (eager ? 0 : -1);

  function reset(nowOpen) {
    setOpen(nowOpen);
    setFrozen(null);
  }

  function choose(option) {
    reset(false);
    onChoose(option);
  }

  function press(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && shown.length) {
      const from = picked < 0 && step < 0 ? 0 : picked;
      setFrozen({ options: shown, picked: (from + step + shown.length) % shown.length });
    } else if (step) reset(true);
    else if (event.key === "Enter" && shown[picked]) choose(shown[picked]);
    else if (event.key === "Escape" && shown.length) reset(false);
    else return void (event.key === "Enter" && reset(eager));
    event.preventDefault();
    event.stopPropagation();
  }

  function type(event) {
    reset(true);
    onType(event.target.value);
  }

  return html`<div class="combo">
    <input role="combobox" aria-autocomplete="list" aria-controls=${listId} aria-expanded=${shown.length > 0}
      aria-activedescendant=${shown[picked] && `${listId}-${picked}`} autocomplete="off" spellcheck=${false} dir="auto"
      ref=${inputRef} value=${value} onInput=${type} onKeyDown=${press} onBlur=${() => reset(false)} ...${attributes} />
    <ul id=${listId} role="listbox" aria-label="Suggestions" hidden=${!shown.length}
      onMouseDown=${(event) => event.preventDefault()}>
      ${shown.map((option, n) => html`<li id="${listId}-${n}" role="option" aria-selected=${n === picked}
        onClick=${() => choose(option)}><bdi>${option.text}</bdi> <span class="number">${option.note}</span></li>`)}
    </ul>
  </div>`;
}
