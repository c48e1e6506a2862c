// The review queue: one record at a time, with the last step and a way to undo it.

import { html } from "../html.js";
import { useShortcuts } from "../parts/shortcuts.js";
import { count, figure } from "../parts/wording.js";
import { address } from "../state/address.js";
import { Await, ask, useAnswer, Writing } from "../state/answers.js";
import { useCollection } from "../state/collection.js";
import { useQueue } from "../state/queue.js";
import { useRef, useState } from "../vendor/hooks.js";
import { ReviewRecord } from "./review_record.js";

function told({ row, decision }, named) {
  if (!decision) return `Skipped ${row.id}.`;
  if (decision.outdated) return `The text of ${row.id} changed meanwhile, so it will come back.`;
  return `Saved ${row.id}: ${decision.labels.map(named).join(", ") || "no label"}.`;
}

/** The last count stays while the next is fetched, so that the record below it does not jump. */
function Progress({ nDecided }) {
  const answer = useAnswer(nDecided, (signal) => ask("review/progress", {}, signal));
  const last = useRef();
  if (answer.value || answer.error) last.current = answer.value;
  const counts = last.current;
  return counts && html`<p class="note end">${count(counts.total, "record")} decided, ${figure(counts.new)} new to the model.
    ${counts.enough && html` <strong>That is enough to run <code>mine</code> again.</strong>`}</p>`;
}

function Steps({ several, onSeveral }) {
  const { named } = useCollection();
  const queue = useQueue();
  const last = queue.steps.at(-1);
  const part = useRef();
  useShortcuts(part, { u: queue.undo });

  return html`<div ref=${part}>
    <div class="row standing">
      <p class="row last-step">
        <span role="status">${last && told(last, named)}</span>
        ${last && html`<button class="plain" disabled=${queue.writing.busy} onClick=${queue.undo}>Undo <kbd>U</kbd></button>`}
      </p>
      <${Progress} nDecided=${queue.steps.length - queue.nSkipped} />
    </div>
    <${Await} answer=${queue.answer} doing="Choosing the records that teach the most">${() => queue.row
      ? html`<${ReviewRecord} key=${queue.row.id} queue=${queue} several=${several} onSeveral=${onSeveral} />`
      : html`<p class="card">
          Nothing is left to review.
          ${queue.nSkipped > 0 && ` Reload the page to see the ${count(queue.nSkipped, "record")} that you skipped.`}
        </p>`}
    <//>
    ${!queue.row && html`<${Writing} writing=${queue.writing} />`}
  </div>`;
}

export function ReviewQueue() {
  const [several, setSeveral] = useState(useCollection().multiLabel);
  return html`<${Steps} key=${`${address.only} ${address.share}`} several=${several} onSeveral=${setSeveral} />`;
}
