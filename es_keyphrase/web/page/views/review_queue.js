// The review queue: one record at a time, with the last step and a way to undo it.

import { html } from "../html.js";
import { useShortcuts } from "../parts/shortcuts.js";
import { count, figure } from "../parts/wording.js";
import { address, go } from "../state/address.js";
import { Await, ask, useAnswer, Writing } from "../state/answers.js";
import { useCollection } from "../state/collection.js";
import { useQueue } from "../state/queue.js";
import { useRef, useState } from "../vendor/hooks.js";
import { ReviewRecord } from "./review_record.js";

const KINDS = { "": "All that wait", unlabelled: "Unlabelled", doubtful: "With a doubtful label" };

function told({ row, decision }, named) {
  if (!decision) return `Skipped ${row.id}.`;
  if (decision.outdated) return `The text of ${row.id} changed meanwhile, so it will come back.`;
  return `Saved ${row.id}: ${decision.labels.map(named).join(", ") || "no label"}.`;
}

function Progress({ nDecided }) {
  const { value } = useAnswer(nDecided, (signal) => ask("review/progress", {}, signal));
  return html`<p class="note">${value && `${count(value.total, "record")} decided, ${figure(value.new)} since the last mine.`}
    ${value?.enough && html` <strong>That is enough to run <code>mine</code> again.</strong>`}</p>`;
}

function Steps({ several }) {
  const { named } = useCollection();
  const queue = useQueue();
  const last = queue.steps.at(-1);
  const part = useRef();
  useShortcuts(part, { u: queue.undo });

  return html`<div ref=${part}>
    <p class="row last-step">
      <span role="status">${last && told(last, named)}</span>
      ${last && html`<button class="plain" disabled=${queue.writing.busy} onClick=${queue.undo}>Undo <kbd>U</kbd></button>`}
    </p>
    <${Await} answer=${queue.answer} doing="Choosing the records that teach the most">${() => queue.row
      ? html`<${ReviewRecord} key=${queue.row.id} queue=${queue} several=${several} />`
      : html`<p class="card">
          Nothing is left to review.
          ${queue.nSkipped > 0 && ` Reload the page to see the ${count(queue.nSkipped, "record")} that you skipped.`}
        </p>`}
    <//>
    ${!queue.row && html`<${Writing} writing=${queue.writing} />`}
    <${Progress} nDecided=${queue.steps.length - queue.nSkipped} />
  </div>`;
}

export function ReviewQueue() {
  const [several, setSeveral] = useState(useCollection().multiLabel);
  return html`<div class="row queue-options">
      <select aria-label="Records to review" value=${address.only} onChange=${(event) => go({ ...address, only: event.target.value })}>
        ${Object.entries(KINDS).map(([kind, title]) => html`<option value=${kind}>${title}</option>`)}
      </select>
      <label><input type="checkbox" checked=${several} onChange=${() => setSeveral(!several)} /> Several labels a record</label>
    </div>
    <${Steps} key=${address.only} several=${several} />`;
}
