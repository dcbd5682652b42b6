// The conversation. It lives in this page alone: the server gets a turn with its context, and returns HTML for it.
import { record } from "./microphone.js";

const byId = (id) => document.getElementById(id);
const [text, assistant, turns, result, error, status] =
  ["text", "assistant", "turns", "result", "error", "status"].map(byId);

/** The server's answer for each turn so far: its `row` of output, and HTML for the `turn` and its `result`. */
let answers = [];
/** Cancels the work in progress, if there is any. */
let working = null;
/** Ends the recording, if one is being made. */
let recording = null;

/** Run a job in place of any other. Its error stays on the page until the next job starts. */
async function attempt(job) {
  working?.abort();
  const mine = (working = new AbortController());
  error.textContent = status.textContent = "";
  try {
    await job(mine.signal);
  } catch (fault) {
    if (!mine.signal.aborted) error.textContent = fault.message.replace(/^./, (first) => first.toUpperCase());
  }
  if (working === mine) [working, status.textContent] = [null, ""];
}

async function post(route, content, signal) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(content) };
  const response = await fetch(route, { ...request, signal }).catch(() => {
    throw new Error("The demo's server does not answer. Is it still running?");
  });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server could not take this (${response.status} ${response.statusText}).`);
}

const contentOf = (field) => field.value.trim().toWellFormed();

/** The visitor's own time, without a zone, from which "tomorrow" is counted. */
function localTime() {
  const now = new Date();
  return new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** The earlier turns. Speakers alternate, so an assistant that said nothing between two turns has an empty one. */
function context() {
  const last = answers.at(-1)?.row;
  const said = contentOf(assistant);
  return last ? [...last.context, last.text, said] : [said].filter(Boolean);
}

/** Send a typed or a spoken turn, and add it to the conversation. */
async function send(route, turn, signal) {
  const answer = await post(route, { ...turn, context: context(), now: localTime() }, signal);
  answers.push(answer);
  turns.insertAdjacentHTML("beforeend", answer.turn);
  assistant.value = "";
  show(answers.length - 1);
  turns.scrollTop = turns.scrollHeight;
}

async function parse(signal) {
  const typed = contentOf(text);
  if (!typed) {
    text.focus();
    throw new Error("Type a turn first, or choose an example.");
  }
  status.textContent = "Parsing…";
  await send("parse", { text: typed }, signal);
  if (contentOf(text) === typed) text.value = "";
}

/** Show the result of the turn with some number, or nothing if there is no such turn. */
function show(number) {
  result.innerHTML = answers[number]?.result ?? "";
  turns.querySelectorAll(".user").forEach((turn, its) => (turn.ariaCurrent = its === number));
  byId("download").disabled = byId("restart").disabled = !answers.length;
}

function restart(opening) {
  answers = [];
  turns.replaceChildren();
  [assistant.value, text.value] = ["", opening];
  show();
}

async function listen(signal) {
  recording = new AbortController();
  let sound;
  try {
    sound = await record(AbortSignal.any([recording.signal, signal]), () => {
      byId("record").ariaPressed = true;
      status.textContent = "Listening… Press the microphone again when you have finished.";
    });
  } finally {
    [recording, byId("record").ariaPressed] = [null, false];
  }
  signal.throwIfAborted();
  status.textContent = "Transcribing… The first recording takes longest.";
  await send("listen", sound, signal);
}

async function copy(button) {
  const source = byId(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = status.textContent = "Copied";
    setTimeout(() => {
      button.textContent = "Copy";
      if (status.textContent === "Copied") status.textContent = "";
    }, 2000);
  } catch {
    getSelection().selectAllChildren(source);
    button.textContent = "Selected: press Ctrl+C";
  }
}

function download() {
  const lines = new Blob(answers.map(({ row }) => `${JSON.stringify(row)}\n`), { type: "application/jsonl" });
  const link = Object.assign(document.createElement("a"), { download: "conversation.jsonl" });
  link.href = URL.createObjectURL(lines);
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Handle the clicks on each element that matches a selector, including those that are added later. */
function onClick(selector, handle) {
  document.addEventListener("click", ({ target }) => {
    if (target.closest(selector)) handle(target.closest(selector));
  });
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (document.activeElement === assistant && !contentOf(text)) text.focus();
  else attempt(parse);
});
onClick("#examples button", (example) =>
  attempt((signal) => {
    restart(example.textContent);
    return parse(signal);
  }),
);
onClick("#restart", () =>
  attempt(() => {
    restart("");
    text.focus();
  }),
);
onClick("#record", () => (recording ? recording.abort() : attempt(listen)));
onClick("#turns .user", (turn) => show([...turns.children].indexOf(turn.parentElement)));
onClick("[data-copy]", copy);
onClick("#download", download);
