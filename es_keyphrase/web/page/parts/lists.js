// Cards, and lists of phrases and labels that lead to their records.

import { html } from "../html.js";
import { address, inView, Link } from "../state/address.js";
import { useState } from "../vendor/hooks.js";
import { figure } from "./wording.js";

export function Card({ title, note, children }) {
  return html`<section class="card">
    <h2>${title}</h2>
    ${note && html`<p class="note lead">${note}</p>`}
    ${children}
  </section>`;
}

export function Bar({ share }) {
  return html`<span class="track"><span class="fill" style=${{ width: `${100 * share}%` }} /></span>`;
}

/** Draw the first `shown` items with the function that is its child, and the rest when asked. */
export function Shortened({ items, shown, children }) {
  const [whole, setWhole] = useState(false);
  const hidden = items.length - shown;
  if (hidden <= 2) return children(items);
  return html`${children(whole ? items : items.slice(0, shown))}
    <button type="button" class="plain more" aria-expanded=${whole} onClick=${() => setWhole(!whole)}>
      ${whole ? "Show fewer" : `Show ${hidden} more`}
    </button>`;
}

/** A facet's values as bars. `placeOf(value)` is where one leads; `action(value)` stands beside it. */
export function Chart({ label, values, placeOf, named = String, action }) {
  if (!values.length) return html`<p class="note">None is shared by enough records to be listed.</p>`;
  const most = Math.max(...values.map(({ count }) => count));
  return html`<${Shortened} items=${values} shown=${12}>${(shown) => html`<ol class="chart" aria-label=${label}>
    ${shown.map(({ value, count }) => html`<li key=${value}>
      <${Link} to=${placeOf(value)}>
        <bdi>${named(value)}</bdi> <span class="number">${figure(count)}</span><${Bar} share=${count / most} />
      <//>
      ${action?.(value)}
    </li>`)}
  </ol>`}<//>`;
}

/** A link in the shape of a button, which is dimmed where there is no place to go. */
export function Step({ to, children }) {
  return to ? html`<${Link} class="button" to=${to}>${children}<//>` : html`<span class="button" aria-disabled="true">${children}</span>`;
}

export function Pages({ hasNext }) {
  const { page } = address;
  return (page > 1 || hasNext) && html`<nav class="row spread" aria-label="Pages">
    <${Step} to=${page > 1 && { ...address, page: page - 1 }}>Previous<//>
    <span class="number">Page ${figure(page)}</span>
    <${Step} to=${hasNext && { ...address, page: page + 1 }}>Next<//>
  </nav>`;
}

/** Phrases, each of which leads to a search for it. */
export function PhraseLinks({ label, texts }) {
  if (!texts.length) return html`<p class="note">There are none.</p>`;
  return html`<ul class="chips" aria-label=${label}>
    ${texts.map((text) => html`<li><${Link} class="chip" to=${inView("search", { phrase: text })}>${text}<//></li>`)}
  </ul>`;
}
