// The frame round the views: the token, the choice of index, and the tabs.

import { html } from "./html.js";
import { CurationNotice } from "./parts/curating.js";
import { SignIn } from "./parts/sign_in.js";
import { count } from "./parts/wording.js";
import { address, go, inView, Link, underRecord } from "./state/address.js";
import { Await, useAnswer, useJob } from "./state/answers.js";
import { request } from "./state/api.js";
import { Collection, collectionOf } from "./state/collection.js";
import { events, useListener } from "./state/events.js";
import { useLayoutEffect, useMemo, useRef, useState } from "./vendor/hooks.js";
import { render } from "./vendor/preact.js";
import { Classes } from "./views/classes.js";
import { Overview } from "./views/overview.js";
import { Record } from "./views/record.js";
import { Review } from "./views/review.js";
import { Search } from "./views/search.js";
import { Text } from "./views/text.js";

const VIEWS = [
  { name: "overview", title: "Overview", View: Overview },
  { name: "search", title: "Search", View: Search },
  { name: "text", title: "Read a text", View: Text },
  { name: "classes", title: "Classes", View: Classes },
  { name: "review", title: "Review", View: Review },
];

const currentView = () => VIEWS.find(({ name }) => name === address.view) ?? VIEWS[0];

/** A tab leads back to where its view was left. */
function Tabs({ canReview }) {
  const left = useRef({}).current;
  const current = currentView().name;
  left[current] = underRecord();
  return html`<nav class="tabs" aria-label="Views">
    ${VIEWS.filter(({ name }) => canReview || name !== "review").map(({ name, title }) => html`
      <${Link} to=${left[name] ?? inView(name)} aria-current=${name === current ? "page" : undefined}>${title}<//>`)}
  </nav>`;
}

function IndexChoice({ indices }) {
  const choose = (event) => go({ index: event.target.value, view: address.view, text: address.text });
  return html`<p class="index-choice">
    <label for="index">Index</label>
    <select id="index" value=${address.index} onChange=${choose}>
      ${[...new Set([...indices, address.index])].map((name) => html`<option value=${name}>${name}</option>`)}
    </select>
  </p>`;
}

/** An open record only hides the view, so that the way back finds the view as it was left. */
function Views({ about, canReview }) {
  const collection = useMemo(() => collectionOf(about, canReview), [about.version, canReview]);
  const { View, title } = currentView();
  const lastRecord = useRef("");

  useLayoutEffect(() => {
    document.title = `${address.record ? "Record" : title} · ${address.index} · Key phrases`;
    const links = [...document.querySelectorAll("[data-record]")];
    const cameFrom = !address.record && links.find((link) => link.dataset.record === lastRecord.current);
    if (cameFrom) cameFrom.focus();
    else scrollTo(0, 0);
    lastRecord.current = address.record;
  }, [View, address.record]);

  return html`<${Collection.Provider} value=${collection}>
    <div hidden=${Boolean(address.record)}><${View} /></div>
    ${address.record && html`<${Record} key=${address.record} />`}
  <//>`;
}

function Page() {
  const [, setAddress] = useState(address);
  const [locked, setLocked] = useState(false);
  useListener(events, "moved", () => setAddress(address));
  useListener(events, "locked", () => setLocked(true));
  useListener(events, "retry", () => setLocked(false));

  const served = useAnswer("served", async (signal) => {
    const replies = await Promise.all(["indices", "review"].map((path) => request(path, undefined, signal)));
    return Object.assign(...replies);
  });
  const indices = served.value?.indices;
  const about = useJob("", indices && address.index ? undefined : null);
  useLayoutEffect(() => {
    if (!address.index && indices?.length) go({ ...address, index: indices[0] }, { replace: true });
  });

  const content = ({ review }) =>
    indices.length || address.index
      ? html`<${Await} answer=${about} doing="Opening the index">
          ${(value) => html`<${Views} key=${address.index} about=${value} canReview=${review} />`}
        <//>`
      : html`<p class="card narrow">No index has a model yet. Run <code>es-keyphrase mine</code>, then reload this page.</p>`;

  return html`<header>
      <h1><img src="page/icon.svg" alt="" width="28" height="28" />Key phrases</h1>
      ${indices && address.index && !locked && html`
        <${Tabs} key=${address.index} canReview=${served.value.review} />
        <${IndexChoice} indices=${indices} />`}
    </header>
    <main>
      ${locked && html`<${SignIn} />`}
      <div hidden=${locked}><${Await} answer=${served} doing="Connecting">${content}<//></div>
      <${CurationNotice} />
    </main>
    <footer>
      <span>${about.value && `Model ${about.value.version}, ${count(about.value.classes.length, "label")}`}</span>
      <a href="openapi.json">REST API (OpenAPI)</a>
    </footer>`;
}

render(html`<${Page} />`, document.body);
