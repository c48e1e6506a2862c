// The "Read a text" tab: labels, the phrases behind them, keywords and nearest records.

import { ask, latest, session } from "./api.js";
import { bar, byId, labelText, make, marked, record, similarity } from "./draw.js";
import { searchFor } from "./search.js";

const NO_ANSWER = { labels: [], ranking: [], phrases: [] };

/** Never round to a certainty that the model does not claim. */
function percent(score) {
  if (score > 0.99) return ">99%";
  return score < 0.01 ? "<1%" : `${Math.round(100 * score)}%`;
}

function drawLabels(answer) {
  const decided = answer.labels.map(({ label }) => label);
  const bars = answer.ranking.map(({ label, score }) => {
    const item = bar(make("span", {}, labelText(label)), score, percent(score));
    item.classList.toggle("decided", decided.includes(label));
    return item;
  });
  byId("labels").replaceChildren(...bars);
  let note = decided.length ? `Chosen: ${decided.join(", ")}` : "No label: the text holds too little evidence.";
  if (!session.canLabel) note = "This index has no labels to learn from.";
  byId("labels-note").textContent = byId("text-status").textContent = note;
}

const read = latest(async (signal, text) => {
  const [answer, { keywords }, { hits }] = await Promise.all([
    session.canLabel ? ask("classify", { text, neighbours: 0 }, signal) : NO_ANSWER,
    ask("keywords", { text }, signal),
    ask("similar", { text, size: 5, evidence: true }, signal),
  ]);
  drawLabels(answer);
  byId("marked").replaceChildren(...marked(text, answer.phrases.flatMap((phrase) => phrase.spans)));
  byId("keywords").replaceChildren(
    ...keywords.map(({ text }) => make("li", {}, make("button", { onclick: () => searchFor(text) }, text))),
  );
  byId("neighbours").replaceChildren(...hits.map((hit) => record(hit, similarity(hit))));
  byId("neighbours-title").textContent = hits.length ? "Nearest records" : "No record is near this text";
  byId("reading").hidden = false;
});

export function resetText() {
  read.cancel();
  byId("reading").hidden = true;
}

byId("text-form").addEventListener("submit", (event) => {
  event.preventDefault();
  resetText();
  read(byId("pasted").value);
});
