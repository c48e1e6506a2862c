// The abbreviations that records define, and what has been blocked, pinned or made a synonym.

import { html } from "../html.js";
import { Curate } from "../parts/curating.js";
import { Card, Shortened } from "../parts/lists.js";
import { inView, Link } from "../state/address.js";
import { Await, useJob } from "../state/answers.js";

const PARTS = { blocked: "block", pinned: "pin", "stop word": "stop_words" };

/** Return the change that makes an entry. */
const making = ({ kind, text, means }) => (means ? { synonyms: { [text]: means } } : { [PARTS[kind]]: [text] });

function Action({ entry }) {
  const { kind, text, means } = entry;
  const forget = { forget: [text] };
  if (kind === "ambiguous abbreviation") return html`<span class="number">has several meanings</span>`;
  if (kind === "abbreviation") {
    return html`<${Curate} aria-label="Accept ${text}" change=${making(entry)} undo=${forget}
      done="“${text}” now means “${means}”.">Accept<//>`;
  }
  return html`<span class="number">${kind}</span>
    <${Curate} aria-label="Remove ${text}" change=${forget} undo=${making(entry)} done="“${text}” is removed.">Remove<//>`;
}

function Entries({ title, note, entries }) {
  return html`<${Card} title=${title} note=${note}>
    ${!entries.length && html`<p>There are none.</p>`}
    <${Shortened} items=${entries} shown=${25}>${(shown) => html`<ul class="entries" aria-label=${title}>
      ${shown.map((entry) => html`<li class="row" key=${`${entry.text} ${entry.means}`}>
        <span><${Link} to=${inView("search", { phrase: entry.text })}>${entry.text}<//> <bdi>${entry.means}</bdi></span>
        <${Action} entry=${entry} />
      </li>`)}
    </ul>`}<//>
  <//>`;
}

export function ReviewCuration() {
  const isOffered = ({ kind }) => kind.endsWith("abbreviation");
  return html`<${Await} answer=${useJob("curate", {})} doing="Fetching the curation">${({ curation }) => html`<div class="cards">
    <${Entries} title="Abbreviations" entries=${curation.filter(isOffered)}
      note="The records define these. Accept one, and a search for either form finds both." />
    <${Entries} title="Your changes" entries=${curation.filter((entry) => !isOffered(entry))}
      note="Searches and lists follow them at once; labels and keywords after the next mine. Block phrases in Overview and Classes." />
  </div>`}<//>`;
}
