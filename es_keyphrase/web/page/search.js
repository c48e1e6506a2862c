// The Search tab: phrases, facets, pages, and the records like one record.

import { ask, latest } from "./api.js";
import { byId, count, figure, labelText, make, record, similarity } from "./draw.js";
import { typeahead } from "./typeahead.js";

const PAGE = 10;
const FACETS = { labels: "Labels", phrases: "Phrases", keywords: "Keywords" };

let asked = {}; // the form as last sent; facets and pages apply to this, not to later typing
let chosen = []; // [facet, value] pairs
let offset = 0;

const shown = (facet, value) => (facet === "labels" ? labelText(value) : value);
const isChosen = (facet, value) => chosen.some(([f, v]) => f === facet && v === value);
const phrasesIn = (id) => byId(id).value.split(";").map((part) => part.trim()).filter(Boolean);

function drawResults(summary, items, facets = {}, total = 0) {
  byId("count").textContent = summary;
  byId("hits").replaceChildren(...items);
  byId("facets").replaceChildren(
    ...Object.keys(FACETS).filter((facet) => facets[facet]?.length).map((f) => facetCard(f, facets[f])),
  );
  byId("chosen").replaceChildren(...chosen.map(([facet, value]) => chip(facet, value)));
  byId("pages").hidden = total <= PAGE;
  byId("previous").disabled = offset === 0;
  byId("next").disabled = offset + PAGE >= total;
}

function chip(facet, value) {
  const text = shown(facet, value);
  const properties = { ariaLabel: `Remove the filter ${text}`, onclick: () => toggle(facet, value) };
  return make("li", {}, make("button", properties, `${text} ×`));
}

function facetCard(facet, values) {
  const items = values.map(({ value, count }) => {
    const properties = { ariaPressed: String(isChosen(facet, value)), onclick: () => toggle(facet, value) };
    const name = make("bdi", {}, shown(facet, value));
    return make("li", {}, make("button", properties, name, figure(count.toLocaleString("en"))));
  });
  const list = make("ul", { ariaLabel: FACETS[facet] }, ...items);
  return make("section", { className: "card" }, make("h2", {}, FACETS[facet]), list);
}

function summarise(found) {
  if (found.unsearchable.length) return `No word to search for in: ${found.unsearchable.join("; ")}`;
  if (!found.total) return "No record holds this.";
  const all = count(found.total, "record");
  return found.total > PAGE ? `${offset + 1} to ${offset + found.hits.length} of ${all}` : all;
}

// One task for both kinds of result, so that each cancels the other.
const load = latest(async (signal, like) => {
  if (like !== undefined) {
    const { hits } = await ask("similar", { id: like, evidence: true }, signal);
    chosen = [];
    const items = hits.map((hit) => record(hit, similarity(hit)));
    return drawResults(`${count(hits.length, "record")} like ${like}`, items);
  }
  const body = { ...asked, offset, size: PAGE, facets: true };
  for (const [facet, value] of chosen) (body[facet] ??= []).push(value);
  const found = await ask("search", body, signal);
  const items = found.hits.map((hit) => {
    const properties = { className: "plain", ariaLabel: `Similar records to ${hit.id}`, onclick: () => reload(hit.id) };
    return record(hit, make("button", properties, "Similar records"));
  });
  drawResults(summarise(found), items, found.facets, found.total);
});

/** Load, then put the focus on the results, since the control that was used is redrawn. */
async function reload(like) {
  await load(like);
  byId("count").focus();
}

function toggle(facet, value) {
  chosen = isChosen(facet, value)
    ? chosen.filter(([f, v]) => f !== facet || v !== value)
    : [...chosen, [facet, value]];
  offset = 0;
  reload();
}

function turn(step) {
  offset = Math.max(0, offset + step);
  reload();
}

function submit() {
  const window = byId("window").valueAsNumber || null;
  asked = { phrase: phrasesIn("phrase"), any_of: phrasesIn("any-of"), none_of: phrasesIn("none-of"), window };
  offset = 0;
  if (asked.phrase.length + asked.any_of.length + asked.none_of.length) return load();
  resetSearch();
}

export function resetSearch() {
  load.cancel();
  byId("search-form").reset();
  chosen = [];
  drawResults("", []);
}

export async function searchFor(phrase, label) {
  resetSearch();
  byId("phrase").value = phrase;
  if (label) chosen = [["labels", label]];
  byId("search-tab").click();
  await submit();
  byId("count").focus();
}

function startAfresh() {
  chosen = [];
  submit();
}

typeahead(byId("phrase"), byId("suggestions"), startAfresh);
byId("search-form").addEventListener("submit", (event) => {
  event.preventDefault();
  startAfresh();
});
byId("previous").addEventListener("click", () => turn(-PAGE));
byId("next").addEventListener("click", () => turn(PAGE));
