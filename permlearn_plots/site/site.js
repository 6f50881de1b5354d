// Shows the step that the address names after its #, as in `#part=3&answers=2-1`, and loads its picture.

const { plotly, player, lessons } = document.currentScript.dataset;
const cards = [...document.querySelectorAll(".card")];
const view = document.querySelector("#view");
const scripts = new Map();

// Scripts run in the order in which they are asked for, and each only once.
function load(src) {
  if (!scripts.has(src)) {
    scripts.set(src, new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src, async: false });
      script.onload = () => resolve(script.view);
      script.onerror = () => reject(scripts.delete(src));
      document.head.append(script);
    }));
  }
  return scripts.get(src);
}

async function showView(src) {
  if (view.dataset.wanted === src) return;
  Object.assign(view, { ariaBusy: true }).dataset.wanted = src;
  const missing = '<p class="warning">The picture could not be loaded. Is the folder permlearn-files beside this page?</p>';
  const [, , html] = await Promise.all([plotly, player, src].map(load)).catch(() => [, , missing]);
  if (view.dataset.wanted !== src) return;
  Object.assign(view, { innerHTML: html, ariaBusy: false });
  leadToLessons(view);
}

// The page here for a dashboard's link such as `/?lesson=4&part=3`, if there is one.
function pageFor(link) {
  const query = new URLSearchParams(link.split("?")[1]);
  const file = new Map(Object.entries(JSON.parse(lessons))).get(query.get("lesson"));
  return file && `${encodeURIComponent(file)}#part=${Number(query.get("part")) || 1}`;
}

function leadToLessons(root) {
  for (const link of root.querySelectorAll("a[data-link]")) {
    if (pageFor(link.dataset.link)) link.href = pageFor(link.dataset.link);
  }
}

function readPlace() {
  const given = new URLSearchParams(location.hash.slice(1));
  const card = cards[given.get("part") - 1] ?? cards[0];
  const pairs = [...(given.get("answers") ?? "").matchAll(/(\d+)-(\d+)/g)];
  return { card, guesses: new Map(pairs.map(([, part, guess]) => [part, guess])), choice: given.get("choice") ?? "" };
}

function showStep() {
  const { card, guesses, choice } = readPlace();
  const hadFocus = document.activeElement.closest(".card");
  for (const each of cards) each.hidden = each !== card;
  if (hadFocus && hadFocus !== card) card.querySelector(".onward").focus({ preventScroll: true });
  for (const option of card.querySelectorAll("[data-guess]")) option.ariaPressed = option.dataset.guess === guesses.get(card.dataset.part);
  for (const { children, dataset } of card.querySelectorAll("[data-asked]")) {
    const after = (guess) => [...children].find((verdict) => verdict.dataset.after === guess);
    const given = after(guesses.get(dataset.asked)) ?? after("0");
    for (const verdict of children) verdict.hidden = verdict !== given;
  }
  const choices = [...card.querySelectorAll("[data-choice]")];
  const chosen = choices.find(({ dataset }) => dataset.choice === choice);
  for (const each of choices) each.ariaPressed = each === chosen;
  for (const note of card.querySelectorAll(".changed")) note.hidden = !chosen?.dataset.choice;
  showView((chosen ?? card).dataset.view);
}

function onClick({ target }) {
  const { go, guess, choice } = target.closest(".card button")?.dataset ?? {};
  if (go === undefined && choice === undefined) return;
  const { card, guesses } = readPlace();
  if (guess) guesses.set(card.dataset.part, guess);
  const place = { part: go ?? card.dataset.part, answers: [...guesses].map((pair) => pair.join("-")).join(","), choice };
  const hash = `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
  // Only a new step is worth a place in the browser's history.
  if (place.part === card.dataset.part) return location.replace(hash);
  location.assign(hash);
  scrollTo(0, 0);
}

leadToLessons(document);
if (cards.length) {
  addEventListener("hashchange", showStep);
  addEventListener("click", onClick);
  showStep();
} else if (pageFor(location.search)) {
  location.replace(pageFor(location.search));
} else if (view) {
  showView(view.dataset.view);
}
