// Read the wrong turns from the page's compressed blocks, and find those that a view asks for.

async function unpack(name) {
  const packed = atob(document.getElementById(`block-${name}`).textContent);
  const bytes = new Uint8Array(packed.length);
  for (let n = 0; n < packed.length; n++) bytes[n] = packed.charCodeAt(n);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Remove the differences of letter case and Unicode form from a text. */
function fold(text) {
  return text.normalize("NFKC").toLowerCase().toUpperCase();
}

const index = await unpack("index");
let searchable;

/** Return the positions of the wrong turns that pass every filter of a view, in the view's order. */
async function findTurns(view) {
  let found = [...index.confidences.keys()];
  for (const [name, values] of Object.entries(index.filters)) {
    if (!view.has(name)) continue;
    const passing = new Set(Object.hasOwn(values, view.get(name)) ? values[view.get(name)] : []);
    found = found.filter(n => passing.has(n));
  }
  const words = fold(view.get("search") ?? "").match(/\S+/g);
  if (words) {
    const texts = await (searchable ??= unpack("words").then(texts => texts.map(fold)));
    found = found.filter(n => words.every(word => texts[n].includes(word)));
  }
  const sign = { sure: -1, unsure: 1 }[view.get("order")];
  const rank = n => (index.confidences[n] === null ? 2 : sign * index.confidences[n]);
  return sign ? found.sort((one, other) => rank(one) - rank(other)) : found;
}

/** Return what `pick` takes from the turn at each position. Only one block is unpacked at a time. */
async function readTurns(positions, pick = turn => turn) {
  const picked = new Map();
  for (const [number, inBlock] of Map.groupBy(positions, n => Math.floor(n / index.blockSize))) {
    const block = await unpack(`turns-${number}`);
    for (const n of inBlock) picked.set(n, pick(block[n % index.blockSize]));
  }
  return positions.map(n => picked.get(n));
}
