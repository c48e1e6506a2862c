// Why a label is suggested: its own phrases, and the stored records that carry it.

import { html } from "../html.js";
import { Link } from "../state/address.js";
import { atRecord } from "./hits.js";

export function Evidence({ phrases = [], neighbours = [] }) {
  // A phrase has a row for each field that it stands in.
  const distinct = [...new Map(phrases.map((phrase) => [phrase.key, phrase])).values()];
  const isNegated = ({ negated }) => negated?.length > 0 && negated.every(Boolean);
  return html`${distinct.length > 0 && html`<ul class="evidence" aria-label="Its phrases">
      ${distinct.map((phrase) => html`<li><bdi>${phrase.text}</bdi>${isNegated(phrase) && html` <em>(negated)</em>`}</li>`)}
    </ul>`}
    ${neighbours.length > 0 && html`<ul class="evidence records" aria-label="Near records that have it">
      ${neighbours.map(({ id }) => html`<li><${Link} to=${atRecord(id, phrases)} data-record=${id}>${id}<//></li>`)}
    </ul>`}`;
}
