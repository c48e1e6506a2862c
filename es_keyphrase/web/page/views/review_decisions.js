// Everybody's decisions, newest first, each of which can be taken back.

import { html } from "../html.js";
import { atRecord, Tags } from "../parts/hits.js";
import { Pages } from "../parts/lists.js";
import { once } from "../parts/shortcuts.js";
import { address, Link } from "../state/address.js";
import { ask, Await, useJob, useWriting, Writing } from "../state/answers.js";
import { PAGE_SIZE } from "../state/criteria.js";
import { announce } from "../state/events.js";

function Decision({ decision: { id, labels, time, reviewer, outdated, snippets } }) {
  const writing = useWriting();
  const undo = () => writing.write(() => ask("undo", { decisions: [{ id, time }] }).then(() => announce("changed")));
  const when = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return html`<li class="card">
    <div class="heading">
      <h3><${Link} to=${atRecord(id, [])} data-record=${id}>${id}<//></h3>
      ${labels.length ? html`<${Tags} labels=${labels} />` : html`<span class="note">no label</span>`}
      <span class="note end">${[reviewer, when, outdated && "its text has changed since"].filter(Boolean).join(", ")}</span>
      <button class="plain action" aria-label="Undo the decision on ${id}" onClick=${once(undo)}>Undo</button>
    </div>
    <p dir="auto">${snippets.map(({ text, more }) => `${text}${more ? " …" : ""}`).join(" · ")}</p>
    <${Writing} writing=${writing} />
  </li>`;
}

export function ReviewDecisions() {
  // One more than a page shows whether another page follows.
  const answer = useJob("decisions", { size: PAGE_SIZE + 1, offset: (address.page - 1) * PAGE_SIZE });
  return html`<${Await} answer=${answer} doing="Fetching the decisions">${({ decisions }) => html`
    ${!decisions.length && html`<p class="card">There is no ${address.page > 1 && "older "}decision.</p>`}
    <h2 class="spoken">Decisions</h2>
    <ol aria-label="Decisions">
      ${decisions.slice(0, PAGE_SIZE).map((decision) => html`<${Decision} key=${decision.id} decision=${decision} />`)}
    </ol>
    <${Pages} hasNext=${decisions.length > PAGE_SIZE} />`}
  <//>`;
}
