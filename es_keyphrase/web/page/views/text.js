// A pasted text: its labels, each with its own evidence, its keywords and its nearest records.

import { html } from "../html.js";
import { Evidence } from "../parts/evidence.js";
import { NEAR, NearRecords } from "../parts/hits.js";
import { Bar, Card, PhraseLinks } from "../parts/lists.js";
import { Marked, marksOfPhrases, TextBox } from "../parts/marks.js";
import { percent } from "../parts/wording.js";
import { address, go, inView, Link } from "../state/address.js";
import { Await, useJob } from "../state/answers.js";
import { useCollection } from "../state/collection.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";

function TextForm() {
  const field = useRef();
  useLayoutEffect(() => field.current.focus(), []);

  function submit(event) {
    event.preventDefault();
    go(inView("text", { text: field.current.value }));
  }

  const press = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.form.requestSubmit();

  return html`<form onSubmit=${submit}>
    <label for="pasted">Text</label>
    <textarea id="pasted" ref=${field} rows="12" dir="auto" spellcheck=${false} required aria-describedby="text-help"
      defaultValue=${address.text} onKeyDown=${press} />
    <div class="row spread">
      <p id="text-help" class="note">
        Paste a text to see its labels, keywords and nearest records. The server stores nothing, and
        no link holds the text.
      </p>
      <button class="primary">Read</button>
    </div>
  </form>`;
}

function Labels({ answer: { labels, ranking, unrelated }, marked }) {
  const { named } = useCollection();
  const others = ranking.filter((row) => !labels.some(({ label }) => label === row.label));
  const scored = ({ label, score }) => html`
    <bdi>${named(label)}</bdi> <span class="number">${percent(score)}</span><${Bar} share=${score} />`;
  const whyNone = unrelated ? "seems to be on another subject than these records" : "holds too little evidence for any";
  return html`${!labels.length && html`<p>No label: the text ${whyNone}.</p>`}
    <ol class="labels" aria-label="Labels">
      ${labels.map((row) => html`<li>
        <button type="button" class="scored" aria-pressed=${row === marked} title="Mark this label's phrases in the text"
          onClick=${() => go({ ...address, textLabel: row.label }, { replace: true })}>${scored(row)}</button>
        <${Evidence} phrases=${row.phrases} neighbours=${row === marked ? row.neighbours : []} />
      </li>`)}
    </ol>
    ${others.length > 0 && html`<h3>Not chosen</h3>
      <ol class="others" aria-label="Not chosen">${others.map((row) => html`<li class="scored">${scored(row)}</li>`)}</ol>`}`;
}

function Reading({ text, onEdit }) {
  const { canLabel, named } = useCollection();
  const labelled = useJob("classify", canLabel ? { text } : null);
  const keywords = useJob("keywords", { text });
  const similar = useJob("similar", { text, ...NEAR });
  const labels = labelled.value?.labels ?? [];
  const marked = labels.find(({ label }) => label === address.textLabel) ?? labels[0];
  const unlabelled = !canLabel || labelled.value?.labels.length === 0;
  const marks = marksOfPhrases((unlabelled ? keywords.value?.keywords : marked?.phrases) ?? []);
  const heading = useRef();
  useLayoutEffect(() => heading.current.focus(), []);

  return html`<div class="reading">
    <section class="card pasted">
      <div class="heading">
        <h2 ref=${heading} tabindex="-1">Your text</h2>
        <button type="button" class="plain end" onClick=${onEdit}>Edit</button>
        <${Link} to=${inView("text")}>Read another<//>
      </div>
      <p class="note lead">${marks.length > 0 && `Marked: ${marked ? `the evidence for ${named(marked.label)}` : "its keywords"}.`}</p>
      <${TextBox} label="Your text" showing=${marked?.label}>
        <p class="prose" dir="auto"><${Marked} text=${text} marks=${marks} /></p>
      <//>
    </section>
    <div class="findings">
      <${Card} title="Labels">
        ${canLabel
          ? html`<${Await} answer=${labelled} doing="Labelling">${(answer) => html`<${Labels} answer=${answer} marked=${marked} />`}<//>`
          : html`<p class="note">This index has no labels to learn from.</p>`}
      <//>
      <${Card} title="Keywords">
        <${Await} answer=${keywords} doing="Finding keywords">
          ${(row) => html`<${PhraseLinks} label="Keywords" texts=${row.keywords.map((keyword) => keyword.text)} />`}
        <//>
      <//>
    </div>
    <section class="nearest">
      <h2>Nearest records</h2>
      <${Await} answer=${similar} doing="Finding the nearest records">
        ${({ hits }) => html`<${NearRecords} label="Nearest records" hits=${hits} />`}
      <//>
    </section>
  </div>`;
}

/** The form and the findings never show together, so no finding can stand under another text. */
export function Text() {
  const [editingAt, setEditingAt] = useState(null);
  if (!address.text || editingAt === address) return html`<${TextForm} key=${address.text} />`;
  return html`<${Reading} text=${address.text} onEdit=${() => setEditingAt(address)} />`;
}
