// The labels that a reviewer chooses from, each with its score and its evidence.

import { html } from "../html.js";
import { Evidence } from "../parts/evidence.js";
import { percent } from "../parts/wording.js";
import { useCollection } from "../state/collection.js";

export const NUMBERED = 9; // the first labels have a digit key each

/** Move the focus `step` labels on, from the focused one or else from the chosen radio button. */
export function stepThrough(list, step) {
  const inputs = [...list.querySelectorAll("input")];
  const from = inputs.indexOf(list.querySelector("input:focus") ?? list.querySelector("[type=radio]:checked"));
  const next = inputs.at(from < 0 ? Math.min(step, 0) : (from + step) % inputs.length);
  next?.focus();
  if (next?.type === "radio") next.click();
}

/** `onPoint` is told the label that has the focus. */
export function Choices({ row, offered, chosen, several, listRef, onToggle, onPoint }) {
  const { named } = useCollection();
  const choice = (label, n) => {
    const ranked = row.ranking.find((it) => it.label === label);
    return html`<li key=${label}>
      <label>
        <kbd aria-hidden="true">${n < NUMBERED ? n + 1 : ""}</kbd>
        <input type=${several ? "checkbox" : "radio"} name="choice" checked=${chosen.includes(label)}
          onChange=${() => onToggle(label)} onFocus=${() => onPoint(label)} />
        <bdi>${named(label)}${row.current.includes(label) && html` <span class="number">its label now</span>`}</bdi>
        <span class="number end">${ranked && percent(ranked.score)}</span>
      </label>
      <${Evidence} phrases=${ranked?.phrases} />
    </li>`;
  };
  return html`<ol class="choices scrolls" aria-label="Labels" ref=${listRef}>${offered.map(choice)}</ol>`;
}
