// What narrows a search: the facets' values, and the filters that are in use.

import { html } from "../html.js";
import { LabelPicker } from "../parts/label_picker.js";
import { Shortened } from "../parts/lists.js";
import { figure } from "../parts/wording.js";
import { address, go, Link } from "../state/address.js";
import { Await } from "../state/answers.js";
import { useCollection } from "../state/collection.js";
import { FACETS } from "../state/criteria.js";
import { useState } from "../vendor/hooks.js";

export const FACET_SIZE = 40;

const narrowed = (part, value) => ({ ...address, page: 1, [part]: [...new Set([...address[part], value])] });
const widened = (part, value) => ({ ...address, page: 1, [part]: address[part].filter((it) => it !== value) });

export function FiltersInUse() {
  const { named } = useCollection();
  const unset = (part) => ({ ...address, page: 1, [part]: "" });
  const filters = [
    ...address.with_labels.map((label) => [`Label: ${named(label)}`, widened("with_labels", label)]),
    ...address.phrases.map((text) => [`Key phrase: ${text}`, widened("phrases", text)]),
    ...address.keywords.map((text) => [`Keyword: ${text}`, widened("keywords", text)]),
    address.any_of.trim() && [`Any of: ${address.any_of}`, unset("any_of")],
    address.none_of.trim() && [`None of: ${address.none_of}`, unset("none_of")],
    address.window && [`Window: ${address.window}`, unset("window")],
  ].filter(Boolean);
  return html`<ul class="chips" aria-label="Filters in use">
    ${filters.map(([text, without]) => html`<li>
      <${Link} class="chip" to=${without} aria-label="Remove the filter ${text}">${text} ×<//>
    </li>`)}
  </ul>`;
}

function Facet({ name, values }) {
  const { title, part } = FACETS[name];
  const collection = useCollection();
  const named = name === "labels" ? collection.named : String;
  const row = ({ value, count }) => {
    const chosen = address[part].includes(value);
    return html`<li>
      <${Link} to=${(chosen ? widened : narrowed)(part, value)} aria-current=${chosen}>
        <bdi>${named(value)}</bdi> <span class="number">${figure(count)}</span>
      <//>
    </li>`;
  };
  return html`<section class="card">
    <h2>${title}</h2>
    <${Shortened} items=${values} shown=${8}>
      ${(shown) => html`<ul class="values" aria-label=${title}>${shown.map(row)}</ul>`}
    <//>
    ${name === "labels" && values.length === FACET_SIZE && html`<${LabelPicker} aria-label="Another label"
      placeholder="Another label" onChoose=${(label) => go(narrowed(part, label))} />`}
  </section>`;
}

/** On a phone the facets stand folded above the hits, and fold again once a value is chosen. */
export function Facets({ answer }) {
  const [openAt, setOpenAt] = useState(null);
  const open = openAt === address;
  return html`<aside class="facets" aria-label="Facets">
    <button type="button" class="unfold" aria-expanded=${open} onClick=${() => setOpenAt(open ? null : address)}>
      Narrow the results
    </button>
    <div><${Await} answer=${answer} doing="Counting">${({ facets }) =>
      Object.keys(FACETS).map((name) => facets[name].length > 0 && html`<${Facet} name=${name} values=${facets[name]} />`)}
    <//></div>
  </aside>`;
}
