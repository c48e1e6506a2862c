// One whole record, over the view that led to it.

import { html } from "../html.js";
import { NEAR, NearRecords, Tags } from "../parts/hits.js";
import { Card, PhraseLinks, Step } from "../parts/lists.js";
import { Marked, marksOf } from "../parts/marks.js";
import { count, figure } from "../parts/wording.js";
import { address, Link, underRecord } from "../state/address.js";
import { Await, useJob } from "../state/answers.js";
import { atHit, criteria, hitsRequest } from "../state/criteria.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";

const WAYS_BACK = new Map([["search", "the results"], ["text", "the text"], ["review", "the review"]]);

/** Return what to mark: what the search sought, or what the record shares with where it came from. */
function marking() {
  if (!address.hit) return { phrase: address.text ? address.textMarks : address.mark };
  const { phrase, any_of, phrases, keywords, window, mentions } = criteria(address);
  return { phrase: [...phrase, ...any_of, ...phrases, ...keywords], window, mentions };
}

/** Links to the hits before and after this one. */
function HitSteps() {
  const first = Math.max(1, address.hit - 1);
  const found = useJob("search", hitsRequest(address, first - 1, 3)).value;
  const placeOf = (number) => found?.hits[number - first] && atHit(address, found.hits[number - first].id, number);
  return html`<span class="row">
    ${found && html`<span class="number">${figure(address.hit)} of ${figure(found.total)}</span>`}
    <${Step} to=${placeOf(address.hit - 1)}>Previous<//>
    <${Step} to=${placeOf(address.hit + 1)}>Next<//>
  </span>`;
}

/** Return a record's fields as [dotted name, text] pairs. */
function flattened(value, name) {
  const nested = (item) => item !== null && typeof item === "object";
  if (!nested(value)) return [[name, String(value ?? "")]];
  if (!Array.isArray(value)) return Object.entries(value).flatMap(([key, item]) => flattened(item, name ? `${name}.${key}` : key));
  return value.some(nested) ? value.flatMap((item) => flattened(item, name)) : [[name, value.join("; ")]];
}

function OtherFields({ record }) {
  const shown = new Set(record.texts.map(({ field }) => field));
  const fields = flattened(record.fields, "").filter(([name, text]) => text && !shown.has(name));
  return fields.length > 0 && html`<${Card} title="Other fields">
    <dl>${fields.map(([name, text]) => html`<dt>${name}</dt><dd dir="auto">${text}</dd>`)}</dl>
  <//>`;
}

function WholeText({ record }) {
  const article = useRef();
  const shownMark = useRef(-1);
  const negated = record.texts.flatMap((text) => text.negated);
  const nNegated = negated.filter(Boolean).length;

  function showNextMark() {
    const marks = article.current.querySelectorAll("mark");
    marks[shownMark.current]?.classList.remove("shown");
    shownMark.current = (shownMark.current + 1) % marks.length;
    marks[shownMark.current].classList.add("shown");
    marks[shownMark.current].scrollIntoView({ block: "center" });
  }

  return html`<article class="card" ref=${article} aria-label="The record's text">
    ${negated.length > 0 && html`<p class="row spread mark-count">
      <span class="note">${count(negated.length, "mark")}${nNegated > 0 && `, ${nNegated} negated`}</span>
      <button type="button" class="plain" onClick=${showNextMark}>Go to the next mark</button>
    </p>`}
    ${record.texts.map((text) => html`
      ${record.texts.length > 1 && html`<h3 class="field">${text.field}</h3>`}
      <p class="prose" dir="auto"><${Marked} text=${text.text} marks=${marksOf(text)} /></p>`)}
  </article>`;
}

export function Record() {
  const record = useJob("record", { id: address.record, ...marking() });
  const similar = useJob("similar", { id: address.record, ...NEAR });
  const [heading, side] = [useRef(), useRef()];
  useLayoutEffect(() => heading.current.focus({ preventScroll: true }), []);

  function showSide() {
    side.current.focus({ preventScroll: true });
    side.current.scrollIntoView();
  }

  return html`<nav class="row spread ways" aria-label="Records">
      <${Link} to=${underRecord()}>← Back to ${WAYS_BACK.get(address.view) ?? "the collection"}<//>
      ${address.hit > 0 && html`<${HitSteps} />`}
    </nav>
    <div class="title heading">
      <h2 ref=${heading} tabindex="-1">Record <bdi>${address.record}</bdi></h2>
      <${Tags} labels=${record.value?.labels ?? []} />
      ${record.value && html`<button type="button" class="plain end to-similar" onClick=${showSide}>Similar records ↓</button>`}
    </div>
    <${Await} answer=${record} doing="Fetching the record">${(value) => html`<div class="columns wide-side">
      <${WholeText} record=${value} />
      <aside ref=${side} tabindex="-1">
        <${Card} title="Keywords"><${PhraseLinks} label="Keywords" texts=${value.keywords} /><//>
        <h2>Similar records</h2>
        <${Await} answer=${similar} doing="Finding similar records">
          ${({ hits }) => html`<${NearRecords} label="Similar records" hits=${hits} />`}
        <//>
        <${OtherFields} record=${value} />
      </aside>
    </div>`}<//>`;
}
