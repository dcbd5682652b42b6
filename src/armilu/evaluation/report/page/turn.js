// Show one wrong turn. Texts only ever become text nodes, so they cannot be taken for markup.

const CONTEXT_SHOWN = 2;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function showTurn({ row, confidence, errors, pieces, trees, malformed }) {
  const facts = [element("bdi", {}, row.id), confidence === null ? "" : ` · confidence ${confidence.toFixed(2)}`];
  const links = errors.map(error => element("a", { className: "chip", href: `#${new URLSearchParams({ error })}` }, error));
  const graphs = trees.map(showGraph);
  if (malformed !== null) {
    const note = element("p", { className: "note" }, "A malformed or missing graph");
    graphs[1] = element("div", {}, note, element("pre", {}, malformed));
  }
  const sides = ["Reference", "Prediction"].map((name, n) =>
    element("div", {}, element("h3", {}, name), showText(pieces[n]), graphs[n]),
  );
  return element(
    "article",
    { className: "card" },
    element("header", {}, element("span", { className: "note" }, ...facts), ...links),
    ...showContext(row.context),
    element("div", { className: "columns" }, ...sides),
  );
}

/** Show the latest turns of a context, and the others behind a fold. The last one is the system's. */
function showContext(context) {
  const lines = context.map((text, n) => {
    const speaker = element("b", {}, (context.length - n) % 2 ? "System " : "User ");
    return element("p", { className: "note" }, speaker, element("bdi", {}, text));
  });
  const older = lines.splice(0, lines.length - CONTEXT_SHOWN);
  const summary = element("summary", {}, counted(older.length, "earlier turn"));
  return older.length ? [element("details", {}, summary, ...older), ...lines] : lines;
}

function showText(pieces) {
  const parts = pieces.map(([text, slot]) => (slot ? element("mark", { title: slot }, text) : text));
  return element("p", { className: "text", dir: "auto" }, ...parts);
}

function showGraph(tree) {
  if (!tree.length) return element("p", { className: "note" }, "no intent");
  return element("ul", { className: "graph" }, ...tree.map(showNode));
}

function showNode([kind, label, differs, children]) {
  const node = element("bdi", { className: `node ${kind}` }, label);
  if (differs) Object.assign(node, { className: `node ${kind} differs`, title: "Not in the other graph" });
  return element("li", {}, node, children.length ? element("ul", {}, ...children.map(showNode)) : "");
}
