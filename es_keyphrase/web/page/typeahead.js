// A combobox that completes the last of the phrases in its input.

import { ask, latest } from "./api.js";
import { count, figure, make } from "./draw.js";

export function typeahead(input, list, onChoice) {
  let offers = [];
  let active = -1;

  function activate(place) {
    active = place;
    [...list.children].forEach((option, i) => (option.ariaSelected = String(i === active)));
    if (active < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[active].id);
  }

  function show(found) {
    offers = found;
    list.replaceChildren(
      ...offers.map((offer, i) =>
        make(
          "li",
          { id: `suggestion-${i}`, role: "option", onclick: () => choose(offer) },
          make("bdi", {}, offer.text),
          figure(count(offer.count, "record")),
        ),
      ),
    );
    list.hidden = !offers.length;
    input.ariaExpanded = String(!list.hidden);
    activate(-1);
  }

  const complete = latest(async (signal) => {
    const prefix = input.value.split(";").at(-1).trimStart();
    show(prefix ? (await ask("suggest", { prefix, size: 8 }, signal)).suggestions : []);
  });

  function close() {
    complete.cancel();
    show([]);
  }

  function choose(offer) {
    const earlier = input.value.split(";").slice(0, -1);
    input.value = [...earlier.map((phrase) => phrase.trim()), offer.text].join("; ");
    close();
    onChoice();
  }

  input.addEventListener("input", () => complete());
  input.addEventListener("blur", close);
  input.form.addEventListener("submit", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the input's focus
  input.addEventListener("keydown", (event) => {
    const n = offers.length;
    if (event.isComposing) return;
    if (event.key === "ArrowDown") n ? activate((active + 1) % n) : complete();
    else if (event.key === "ArrowUp" && n) activate((Math.max(active, 0) + n - 1) % n);
    else if (event.key === "Enter" && active >= 0) choose(offers[active]);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
}
