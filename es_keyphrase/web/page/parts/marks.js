// Text with marks on it.

import { html } from "../html.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";

/** Return the marks of a snippet, or of a record's whole text. */
export const marksOf = ({ marks, negated }) => marks.map(([start, end], n) => ({ start, end, negated: negated[n] }));

/** Return the marks of the phrases or keywords of a text that has one field. */
export const marksOfPhrases = (phrases) => phrases.flatMap(({ spans = [], negated = [] }) => marksOf({ marks: spans, negated }));

function merged(marks) {
  const apart = [];
  for (const mark of [...marks].sort((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (!last || mark.start >= last.end) apart.push({ ...mark });
    else Object.assign(last, { end: Math.max(last.end, mark.end), negated: last.negated || mark.negated });
  }
  return apart;
}

export function Marked({ text, marks }) {
  const points = Array.from(text); // marks count code points, where a string counts UTF-16 units
  const cut = (start, end) => points.slice(start, end).join("");
  const apart = merged(marks);
  const pieces = apart.flatMap(({ start, end, negated }, n) => [
    cut(apart[n - 1]?.end ?? 0, start),
    negated
      ? html`<mark class="negated" title="A negated mention">${cut(start, end)}</mark>`
      : html`<mark>${cut(start, end)}</mark>`,
  ]);
  return [...pieces, cut(apart.at(-1)?.end ?? 0)];
}

/** A box for a text of any length. It scrolls to its first mark whenever `showing` changes. */
export function TextBox({ label, showing, children }) {
  const box = useRef();
  useLayoutEffect(() => {
    const top = box.current.querySelector("mark")?.offsetTop ?? 0;
    box.current.scrollTop = top < 0.8 * box.current.clientHeight ? 0 : top - box.current.clientHeight / 3;
  }, [showing]);
  return html`<div class="text-box scrolls" ref=${box} role="region" aria-label=${label} tabindex="0">${children}</div>`;
}
