// The first look at a collection: how its records are labelled, and what they are about.

import { html } from "../html.js";
import { Block } from "../parts/curating.js";
import { Card, Chart } from "../parts/lists.js";
import { count } from "../parts/wording.js";
import { address, inView, Link } from "../state/address.js";
import { Await, useJob } from "../state/answers.js";
import { useCollection } from "../state/collection.js";

/** Ask for the facets of the records that have all of some labels. */
export const useSurvey = (with_labels) => useJob("search", { with_labels, size: 0, facets: true, facet_size: 50 });

export function PhraseCharts({ facets, with_labels, note }) {
  const chart = (title, facet) => html`<${Chart} label=${title} values=${facets[facet]}
    placeOf=${(value) => inView("search", { with_labels, [facet]: [value] })}
    action=${(value) => html`<${Block} phrase=${value} />`} />`;
  return html`<${Card} title="Key phrases" note=${note}>${chart("Key phrases", "phrases")}<//>
    <${Card} title="Keywords" note="What single records are about.">${chart("Keywords", "keywords")}<//>`;
}

export function Overview() {
  const { labels, named } = useCollection();
  return html`<${Await} answer=${useSurvey([])} doing="Looking at the collection">${({ total, facets }) => html`
    <div class="title">
      <h2>${address.index}</h2>
      <p><${Link} to=${inView("search")}>${count(total, "record")}<//>${labels.length > 0 && `, ${count(labels.length, "label")}`}</p>
    </div>
    <div class="cards">
      ${facets.labels.length > 0 && html`<${Card} title="Labels" note="The commonest first.">
        <${Chart} label="Labels" values=${facets.labels} named=${named} placeOf=${(label) => inView("classes", { label })} />
      <//>`}
      <${PhraseCharts} facets=${facets} with_labels=${[]} note="The most telling first." />
    </div>`}<//>`;
}
