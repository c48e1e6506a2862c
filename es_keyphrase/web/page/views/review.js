// The Review view, which is there only if the server may write.

import { html } from "../html.js";
import { address, inView, Link } from "../state/address.js";
import { useCollection } from "../state/collection.js";
import { ReviewCuration } from "./review_curation.js";
import { ReviewDecisions } from "./review_decisions.js";
import { ReviewOptions } from "./review_options.js";
import { ReviewQueue } from "./review_queue.js";

const PARTS = [
  { part: "queue", title: "Queue", View: ReviewQueue },
  { part: "decisions", title: "Decisions", View: ReviewDecisions },
  { part: "curation", title: "Curation", View: ReviewCuration },
];

export function Review() {
  if (!useCollection().canReview) {
    return html`<p class="card narrow">This server only reads. To review, start it as <code>es-keyphrase serve --review</code>.</p>`;
  }
  const current = PARTS.find(({ part }) => part === address.part) ?? PARTS[0];
  const { only, share } = address;
  return html`<div class="row spread review-parts">
      <nav class="chips" aria-label="Review">
        ${PARTS.map(({ part, title }) => html`
          <${Link} class="chip" to=${inView("review", { part, only, share })} aria-current=${part === current.part}>${title}<//>`)}
      </nav>
      ${current.View === ReviewQueue && html`<${ReviewOptions} />`}
    </div>
    <${current.View} />`;
}
