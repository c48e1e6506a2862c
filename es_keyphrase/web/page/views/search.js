// The records that the search in the address finds, a page at a time.

import { html } from "../html.js";
import { Hits, TITLED } from "../parts/hits.js";
import { Pages } from "../parts/lists.js";
import { count, figure } from "../parts/wording.js";
import { address, go } from "../state/address.js";
import { Await, useJob } from "../state/answers.js";
import { atHit, criteria, hitsRequest, PAGE_SIZE } from "../state/criteria.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { FACET_SIZE, Facets, FiltersInUse } from "./facets.js";
import { SearchForm } from "./search_form.js";

function summary({ total, hits, unsearchable }, offset) {
  if (!total) return unsearchable.length ? `No word to search for in: ${unsearchable.join("; ")}` : "No record matches.";
  const all = count(total, "record");
  return total > PAGE_SIZE ? `${figure(offset + 1)} to ${figure(offset + hits.length)} of ${all}` : all;
}

export function Search() {
  const offset = (address.page - 1) * PAGE_SIZE;
  // Two questions, so that turning a page does not count the facets again.
  const found = useJob("search", { ...hitsRequest(address, offset, PAGE_SIZE), ...TITLED });
  const counted = useJob("search", { ...criteria(address), size: 0, facets: true, facet_size: FACET_SIZE });
  const total = (found.value ?? counted.value)?.total;
  const lastPage = total === undefined ? Infinity : Math.max(1, Math.ceil(total / PAGE_SIZE));
  const results = useRef();

  useLayoutEffect(() => {
    if (address.page > lastPage) go({ ...address, page: lastPage }, { replace: true });
  });
  // A link that was followed is gone now, and the keyboard carries on from the results.
  useLayoutEffect(() => {
    if (document.activeElement === document.body && !address.record) results.current.focus();
  }, [address]);

  return html`<${SearchForm} />
    <div class="columns">
      <section class="results" ref=${results} tabindex="-1" aria-label="Results">
        <h2 class="spoken">Results</h2>
        <${FiltersInUse} />
        <${Await} answer=${address.page > lastPage ? {} : found} doing="Searching">${(value) => html`
          <p class="count">
            <span role="status">${summary(value, offset)}</span>
            ${value.total > 0 && address.phrase.trim() && html` with “<bdi>${address.phrase}</bdi>”`}
          </p>
          ${value.notes.map((note) => html`<p class="note lead">${note}</p>`)}
          <${Hits} label="Records" hits=${value.hits} placeOf=${(hit, n) => atHit(address, hit.id, offset + n + 1)} />
          <${Pages} hasNext=${address.page < lastPage} />`}
        <//>
      </section>
      ${!found.error && total !== 0 && html`<${Facets} answer=${counted} />`}
    </div>`;
}
