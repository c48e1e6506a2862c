// The classes, and the phrases that set the chosen one apart.

import { html } from "../html.js";
import { LabelPicker } from "../parts/label_picker.js";
import { count, figure } from "../parts/wording.js";
import { address, go, inView, Link } from "../state/address.js";
import { Await } from "../state/answers.js";
import { useCollection } from "../state/collection.js";
import { PhraseCharts, useSurvey } from "./overview.js";

function Class({ label }) {
  const { named } = useCollection();
  const with_labels = [label];
  return html`<div>
    <div class="title"><h2><bdi>${named(label)}</bdi></h2></div>
    <${Await} answer=${useSurvey(with_labels)} doing="Looking at the class">${({ total, facets }) => html`
      <p class="lead"><${Link} to=${inView("search", { with_labels })}>Show its ${count(total, "record")}<//></p>
      <div class="cards">
        <${PhraseCharts} facets=${facets} with_labels=${with_labels} note="Those that set the class apart come first." />
      </div>`}<//>
  </div>`;
}

export function Classes() {
  const { labels, named } = useCollection();
  return html`<${Await} answer=${useSurvey([])} doing="Counting the classes">${({ facets }) => {
    if (!facets.labels.length) return html`<p class="card narrow">No record of this index has a label.</p>`;
    const chosen = address.label || facets.labels[0].value;
    return html`<div class="columns side-first">
      <nav class="card" aria-label="Classes">
        <label for="class">Find a class</label>
        <${LabelPicker} id="class" placeholder="Code or name" onChoose=${(label) => go(inView("classes", { label }))} />
        <ul class="values classes scrolls">
          ${facets.labels.map(({ value, count }) => html`<li>
            <${Link} to=${inView("classes", { label: value })} aria-current=${value === chosen}>
              <bdi>${named(value)}</bdi> <span class="number">${figure(count)}</span>
            <//>
          </li>`)}
        </ul>
        ${labels.length > facets.labels.length && html`<p class="note">These are the largest of ${figure(labels.length)}.</p>`}
      </nav>
      <${Class} key=${chosen} label=${chosen} />
    </div>`;
  }}<//>`;
}
