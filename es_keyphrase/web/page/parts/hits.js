// Lists of stored records.

import { html } from "../html.js";
import { address, Link } from "../state/address.js";
import { useCollection } from "../state/collection.js";
import { Marked, marksOf } from "./marks.js";

const MOST_MARKED = 20;

/** What a request asks for, so that its hits can be listed. */
export const TITLED = { fields: ["title"] };
export const NEAR = { ...TITLED, size: 5, evidence: true };

/** Return the place where a record is open over the present view, with some phrases marked. */
export function atRecord(id, phrases) {
  const texts = [...new Set(phrases.map((phrase) => phrase.text))].slice(0, MOST_MARKED);
  // What a record shares with a pasted text tells of that text, so it stays out of the link.
  return { ...address, record: id, hit: 0, [address.text ? "textMarks" : "mark"]: texts };
}

export function Tags({ labels }) {
  const { named } = useCollection();
  return labels.map((label) => html`<bdi class="tag">${named(label)}</bdi>`);
}

function Snippet({ snippet, withField }) {
  return html`<p class="snippet">
    ${withField && html`<span class="field">${snippet.field}</span>`}
    <bdi>
      ${snippet.start > 0 && "… "}<${Marked} text=${snippet.text} marks=${marksOf(snippet)} />${snippet.more && " …"}
    </bdi>
  </p>`;
}

/** A title that holds a match comes as a snippet, with its marks. */
function Title({ hit: { fields, snippets } }) {
  const marked = snippets.find(({ field }) => field === "title");
  const whole = typeof fields?.title === "string" && fields.title;
  return (marked || whole) && html`<div class="hit-title">
    ${marked ? html`<${Snippet} snippet=${marked} />` : html`<bdi>${whole}</bdi>`}
  </div>`;
}

/** `placeOf(hit, n)` is where a hit leads. `scored` shows each hit's similarity. */
export function Hits({ label, hits, placeOf, scored }) {
  const bodyOf = (hit) => hit.snippets.filter(({ field }) => field !== "title");
  const fields = new Set(hits.flatMap(bodyOf).map(({ field }) => field));
  return html`<ol class="hits" aria-label=${label}>
    ${hits.map((hit, n) => html`<li class="card">
      <div class="heading">
        <h3><${Link} to=${placeOf(hit, n)} data-record=${hit.id}>${hit.id}<//></h3>
        <${Tags} labels=${hit.labels} />
        ${scored && html`<span class="number end">similarity ${hit.score.toFixed(2)}</span>`}
      </div>
      <${Title} hit=${hit} />
      ${bodyOf(hit).map((snippet) => html`<${Snippet} snippet=${snippet} withField=${fields.size > 1} />`)}
    </li>`)}
  </ol>`;
}

export function NearRecords({ label, hits }) {
  if (!hits.length) return html`<p class="note">No record is near enough to be listed.</p>`;
  return html`<${Hits} label=${label} hits=${hits} placeOf=${(hit) => atRecord(hit.id, hit.phrases)} scored />`;
}
