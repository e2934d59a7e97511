"use strict";
// Without this script every example is on the page. With it, a lesson shows one at a time.

function stepper(lesson) {
  const turns = [...lesson.querySelectorAll(".turn")];
  const changes = turns.flatMap((turn, at) => (turn.classList.contains("change") ? [at] : []));
  const controls = lesson.querySelector(".controls");
  const slider = controls.querySelector("input");
  const buttons = controls.querySelectorAll("button");
  let current = 0;

  // Where each move leads: undefined if nowhere.
  const moves = {
    previous: () => (current > 0 ? current - 1 : undefined),
    next: () => (current + 1 < turns.length ? current + 1 : undefined),
    "previous-change": () => changes.findLast((at) => at < current),
    "next-change": () => changes.find((at) => at > current),
  };

  function show(at, isAnnounced = true) {
    if (at === undefined) return;
    turns[current].hidden = true;
    current = at;
    const turn = turns[at];
    copyModelInto(turn);
    copyPictureInto(turn, turns[moves["previous-change"]()]);
    turn.hidden = false;
    slider.value = at + 1;
    // A button that is truly disabled would drop the keyboard's focus.
    for (const button of buttons) button.ariaDisabled = moves[button.dataset.move]() === undefined;
    const told = [...turn.querySelectorAll(":scope > h3, :scope > dl > *")].map((part) => part.textContent);
    if (isAnnounced) controls.querySelector("[role=status]").textContent = told.join(". ");
  }

  function follow(hash) {
    const at = turns.findIndex((turn) => `#${turn.id}` === hash);
    if (at >= 0) show(at);
    return at >= 0;
  }

  for (const turn of turns) turn.hidden = true;
  for (const button of buttons) button.addEventListener("click", () => show(moves[button.dataset.move]()));
  slider.addEventListener("input", () => show(slider.valueAsNumber - 1));
  lesson.querySelector(".contents").addEventListener("click", (event) => follow(event.target.closest("a")?.hash));
  addEventListener("hashchange", () => follow(location.hash));
  controls.hidden = false;
  show(0, false);
  follow(location.hash);
  return (move) => show(moves[move]());
}

function copyModelInto(turn) {
  const link = turn.querySelector("a.same");
  if (!link) return;
  const model = document.querySelector(`${link.hash} .after`).cloneNode(true);
  model.querySelector("h4").remove();
  for (const line of model.querySelectorAll("ins")) {
    line.replaceWith(Object.assign(document.createElement("span"), { textContent: line.textContent }));
  }
  link.replaceWith(...model.children);
}

// The model before one change is the model after the last.
function copyPictureInto(turn, lastChange) {
  const pane = turn.querySelector(".before:not(:has(figure))");
  const picture = lastChange?.querySelector(".after figure");
  if (pane && picture) pane.append(picture.cloneNode(true));
}

const steppers = new Map([...document.querySelectorAll(".lesson")].map((lesson) => [lesson, stepper(lesson)]));

addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: "previous", ArrowRight: "next" }[event.key];
  if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
  const inView = [...steppers.keys()].find((lesson) => lesson.getBoundingClientRect().bottom > 0);
  const move = steppers.get(event.target.closest(".lesson") ?? inView);
  if (!move) return;
  event.preventDefault();
  move(event.shiftKey ? `${direction}-change` : direction);
});
