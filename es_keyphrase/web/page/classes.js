// The Classes tab: a bar chart of the phrases that mark each class.

import { ask, latest, session } from "./api.js";
import { bar, byId, count, labelText, make } from "./draw.js";
import { searchFor } from "./search.js";

const BARS = 25;

export const drawClass = latest(async (signal) => {
  const label = byId("class").value;
  const query = new URLSearchParams(label ? { label, size: BARS } : { size: BARS });
  const { phrases } = await ask(`phrases?${query}`, undefined, signal);
  const heaviest = Math.max(...phrases.map((phrase) => phrase.weight)) || 1;
  byId("chart-title").textContent = label ? labelText(label) : "All records";
  byId("chart-note").textContent = phrases.length
    ? `${count(phrases.length, "phrase")}. A bar is the phrase's weight. Choose a phrase to see its records.`
    : "No phrase here is shared by enough records to be listed.";
  byId("chart").replaceChildren(
    ...phrases.map(({ text, weight, records }) => {
      const name = make("button", { className: "plain", onclick: () => searchFor(text, label) }, text);
      return bar(name, weight / heaviest, `${weight.toFixed(1)} in ${count(records, "record")}`);
    }),
  );
});

export function resetClasses() {
  const options = [...session.names.keys()].map((label) => new Option(labelText(label), label));
  byId("class").replaceChildren(...options, new Option("All records", ""));
}

byId("class").addEventListener("change", () => drawClass());
