// Start-up: the token, the choice of index, and the tabs.

import { latest, report, request, session } from "./api.js";
import { drawClass, resetClasses } from "./classes.js";
import { byId, count } from "./draw.js";
import { resetSearch } from "./search.js";
import { resetText } from "./text.js";

const tabs = [...byId("tabs").children];
const currentTab = () => tabs.find((tab) => tab.ariaSelected === "true");

function showTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  if (chosen.id === "classes-tab") drawClass();
}

const openIndex = latest(async (signal) => {
  const index = byId("index").value;
  const about = await request(`indices/${encodeURIComponent(index)}`, undefined, signal);
  session.index = index;
  session.canLabel = about.can_label;
  session.names = new Map(about.classes.map(({ label, name }) => [label, name]));
  byId("model").textContent = `Model ${about.version}, ${count(about.classes.length, "label")}`;
  resetSearch();
  resetText();
  resetClasses();
  byId("tabs").hidden = false;
  showTab(currentTab());
});

/** Keep the token of the link that `serve` printed, and take it out of the address bar. */
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

async function start() {
  try {
    const { indices } = await request("indices");
    byId("sign-in").hidden = true;
    if (!indices.length) {
      byId("problem").textContent = "No index has a model yet. Run es-keyphrase mine, then reload this page.";
      return;
    }
    byId("index").replaceChildren(...indices.map((name) => new Option(name, name)));
    byId("index-choice").hidden = false;
    await openIndex();
    byId("phrase").focus();
  } catch (error) {
    if (error.status !== 401 || sessionStorage.getItem("token")) report(error);
    byId("sign-in").hidden = error.status !== 401 && !sessionStorage.getItem("token");
    byId("token").focus();
  }
}

for (const tab of tabs) tab.addEventListener("click", () => showTab(tab));
byId("tabs").addEventListener("keydown", (event) => {
  const at = tabs.indexOf(currentTab());
  const to = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  const tab = tabs.at(to % tabs.length);
  tab.focus();
  showTab(tab);
});
byId("index").addEventListener("change", () => openIndex());
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", byId("token").value.trim());
  start();
});
// A restarted server's link differs only in its fragment, so pasting it does not reload the page.
addEventListener("hashchange", () => takeToken() && start());

takeToken();
start();
