// The Classes tab: a bar chart of the phrases that mark each class.

import { ask, latest, session } from "./api.js";
import { bar, byId, count, labelText, make } from "./draw.js";
import { searchFor } from "./search.js";

const BARS = 25;

export const drawClass = latest(async (signal) => {
  const label = byId("class").value;
  const scope = label ? { labels: [label] } : { filter: { match_all: {} } };
  const found = await ask("search", { ...scope, size: 0, facets: true, facet_size: BARS }, signal);
  const phrases = found.facets.phrases;
  byId("chart-title").textContent = label ? labelText(label) : "All records";
  byId("chart-note").textContent = phrases.length
    ? `In how many of its ${count(found.total, "record")} each phrase is one of the most telling. Choose a phrase to search for it.`
    : "No phrase here is shared by enough records to be listed.";
  byId("chart").replaceChildren(
    ...phrases.map(({ value, count: n }) => {
      const name = make("button", { className: "plain", onclick: () => searchFor(value, label) }, value);
      return bar(name, n / phrases[0].count, count(n, "record"));
    }),
  );
});

export function resetClasses() {
  const options = [...session.names.keys()].map((label) => new Option(labelText(label), label));
  byId("class").replaceChildren(...options, new Option("All records", ""));
}

byId("class").addEventListener("change", () => drawClass());
