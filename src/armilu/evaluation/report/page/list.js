// The list of wrong turns. The address holds the view: every control changes the address, and the list follows it.

const PAGE_SIZE = 25;

const section = document.getElementById("turns");
const [form, count, clear, list, pager, hint] = ["form", "output", "#clear", "#list", "nav", "#downloaded"].map(
  selector => section.querySelector(selector),
);
const pageField = pager.querySelector("input");
const downloads = section.querySelectorAll("[data-format]");
let latestUpdate = 0;

/** Return the view in the address. A value is spelt as its menu spells it, whatever its letter case. */
function currentView() {
  const view = new URLSearchParams([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
  for (const menu of form.querySelectorAll("select")) {
    const asked = fold(view.get(menu.name) ?? "");
    const option = asked && [...menu.options].find(option => fold(option.value) === asked);
    if (option) view.set(menu.name, option.value);
  }
  return view;
}

/** Show a view in the form. A value that this report lacks is added to its menu, to show why nothing is found. */
function fillForm(view) {
  for (const field of form.elements) {
    const value = view.get(field.name) ?? "";
    if (field.value !== value) field.value = value;
    if (field.value !== value) field.add?.(new Option(`${value} (0)`, value, false, true));
    field.classList.toggle("set", value !== "");
  }
}

/** Name the chosen error in full, which its menu has no room for, and say what usually cures it. */
function explainError() {
  const [note, option] = [section.querySelector("#chosen-error"), form.elements.error.selectedOptions[0]];
  note.hidden = !option?.value;
  note.querySelector("b").textContent = `${option?.value}.`;
  note.querySelector("span").textContent = option?.closest("[title]")?.title ?? "";
}

/** Move the keyboard's focus to the top of the list, from a control that is about to be hidden or scrolled away. */
function focusList() {
  section.querySelector("h2").focus({ preventScroll: true });
}

async function update() {
  const [view, thisUpdate] = [currentView(), ++latestUpdate];
  list.ariaBusy = "true";
  fillForm(view);
  explainError();
  const found = await findTurns(view);
  const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, parseInt(view.get("page")) || 1));
  const turns = await readTurns(found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE));
  if (thisUpdate !== latestUpdate) return;

  list.replaceChildren(...turns.map(showTurn));
  if (!found.length) list.append(element("p", { className: "card note" }, "No wrong turn passes all of these filters."));
  count.value = counted(found.length, "turn");
  clear.hidden = ![...form.elements].some(field => field.value);
  for (const button of downloads) button.disabled = !found.length;
  showPager(page, pages);
  list.ariaBusy = "false";
  if (location.hash) section.scrollIntoView();
}

function showPager(page, pages) {
  const [previous, next] = pager.querySelectorAll("button");
  [pager.hidden, previous.disabled, next.disabled] = [pages === 1, page === 1, page === pages];
  Object.assign(pageField, { value: page, max: pages });
  pager.querySelector("span").textContent = `of ${pages.toLocaleString("en")}`;
}

/** Put the form's filters and a page in the address. With `replace`, Back skips the view that was there. */
function go(page = 1, replace = false) {
  const view = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  if (page !== 1 || !view.size) view.set("page", page);
  history[replace ? "replaceState" : "pushState"](null, "", `#${view}`);
  update();
}

function turnTo(page) {
  focusList();
  go(page || 1);
}

addEventListener("hashchange", update);
form.addEventListener("submit", event => event.preventDefault());
// A search is one step in the history, however many keys it took.
form.addEventListener("input", ({ target }) => go(1, target.name === "search" && currentView().has("search")));
clear.addEventListener("click", () => {
  form.reset();
  turnTo(1);
});
pageField.addEventListener("change", () => turnTo(pageField.valueAsNumber));
for (const button of pager.querySelectorAll("button")) {
  button.addEventListener("click", () => turnTo(pageField.valueAsNumber + Number(button.dataset.step)));
}
for (const button of downloads) {
  button.addEventListener("click", async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true"; // With `disabled`, it would lose the keyboard's focus.
    const name = await download(await findTurns(currentView()), button.dataset.format);
    hint.querySelector("code span")?.replaceChildren(name);
    [button.ariaDisabled, hint.hidden] = [null, false];
  });
}
// A link leads to the list even if its view is already the current one, and takes the keyboard's focus along.
document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  if (link) focusList();
  if (link?.hash === location.hash) section.scrollIntoView();
});
update();
