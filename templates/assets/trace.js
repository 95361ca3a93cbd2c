// Steps through a recorded run. docs/formats.md describes the file that it reads.
"use strict";
(() => {
  const { element } = Case;
  const section = document.getElementById("trace");
  const ENDS = {
    long: "The run goes on, and the recording stops here.",
    stuck: "The run does not get past this line.",
    died: "The process dies here.",
    unsteady: "The recording stops here: the code reads the clock, an address or a random source, so no two runs would be alike.",
  };
  const VERBS = { call: "enters", return: "returns", raise: "raises", yield: "yields", wait: "waits" };

  const button = (text, onclick, more = {}) => element("button", { className: "quiet", onclick, ...more }, text);
  const start = button("Step through the run", open, { className: "" });
  const complaint = element("p", { role: "status" });
  const invitation = element("div", { className: "actions" }, start);
  section.append(invitation, complaint);

  const tabs = element("div", { className: "tabs", role: "group", ariaLabel: "Stage" });
  const toBug = button("", () => go(runs[stage].bug), { className: "quiet bug" });
  const toFailure = button("", () => go(runs[stage].fails));
  const back = button("← Back", () => go(at - 1));
  const next = button("Next →", () => go(at + 1), { className: "" });
  const slider = element("input", { type: "range", min: 0, ariaLabel: "Step", oninput: () => go(Number(slider.value)) });
  const count = element("span", { className: "meta" });
  const caption = element("p", { className: "meta" });
  const code = element("pre", { className: "code", tabIndex: 0, role: "group", ariaLabel: "Code" });
  const story = element("div", { className: "story", ariaLive: "polite" });
  const variables = element("dl");
  const finding = element("div", { className: "finding", ariaLive: "polite" });
  const player = element(
    "div",
    { className: "player" },
    element("header", {}, tabs, element("div", { className: "jumps" }, toBug, toFailure)),
    element("div", { className: "controls" }, back, next, slider, count),
    finding,
    element("div", { className: "panes" }, code, element("div", { className: "state" }, story, caption, variables)),
  );
  player.onkeydown = (event) => {
    const target = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: Infinity }[event.key];
    if (target === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(target);
  };

  let runs, stage, at, shownFile;

  // Give each step its number, its function and all its variables, so that any can be shown at once.
  function replay({ files, steps, end }) {
    const calls = [];
    let number = 0;
    const states = steps.map((step) => {
      const depth = step.depth ?? 0;
      const call = step.frame ?? calls[depth];
      calls[depth] = { ...call, variables: { ...call.variables, ...step.set } };
      const skipped = step.number && step.number - number - 1;
      number = "number" in step ? step.number : number + 1;
      return { ...step, ...calls[depth], depth, number, skipped, before: call.variables };
    });
    return { files, states, end, bug: states.findIndex((state) => state.bug), fails: states.findIndex((state) => state.fails) };
  }

  const label = (name) => (name === "fixed" ? "repair" : name);
  const value = (text) => element("code", {}, text);

  // What a step did, in words.
  function deeds(state) {
    const event = Object.keys(VERBS).find((key) => key in state);
    const sets = event === "call" ? [] : Object.entries(state.set ?? {});
    const parts = sets.slice(0, 3).map(([name, text]) => ["sets ", value(name), " to ", value(text)]);
    if (sets.length > 3) parts.push([`changes ${sets.length - 3} more`]);
    if (event) parts.push(state[event] ? [`${VERBS[event]} `, value(state[event])] : [VERBS[event]]);
    return parts.flatMap((part, index) => [index ? " and " : "", ...part]);
  }

  const lineText = (run, state) => run.files[state.file][state.line] ?? "";
  const resumes = (run, state) => "call" in state && !/^\s*(@|def |async def )/.test(lineText(run, state));
  const lineName = (state, seenFrom) => `line ${state.line}${state.file === seenFrom.file ? "" : ` of ${state.file}`}`;

  function sentence(run, index) {
    const [state, following] = [run.states[index], run.states[index + 1]];
    const did = resumes(run, state) ? ["resumes ", value(state.call)] : deeds(state);
    if (did.length) return did;
    // Python reports no event for this statement.
    if (/^\s*raise\s*(#.*)?$/.test(lineText(run, state))) return ["raises the exception again"];
    if (!following || following.skipped || following.number === null) return ["runs"];
    if (!("call" in following)) return [`runs, and ${lineName(following, state)} is next`];
    // A function that starts no deeper than this one was called by another.
    if (following.depth <= state.depth) return ["runs, and ", value(following.call), " is next"];
    return [resumes(run, following) ? "resumes " : "calls ", value(following.call)];
  }

  const worded = (parts) => parts.map((part, index) => (index % 2 ? value(part) : part));

  // What one of the two runs does at its marked step.
  function bugSide(name) {
    const run = runs[name];
    const { bug, file, line } = run.states[run.bug];
    const texts = bug.lines.map(([path, number]) => run.files[path]?.[number] ?? "");
    const margin = Math.min(...texts.filter((text) => text.trim()).map((text) => text.search(/\S/)));
    const listing = bug.lines.flatMap(([path, number], index) => {
      const row = element("span", { className: path === file && number === line ? "marked" : "" }, `${texts[index].slice(margin)}\n`);
      row.dataset.line = number;
      row.classList.toggle("apart", index > 0 && bug.lines[index - 1][1] !== number - 1);
      const isNewFile = path !== (index ? bug.lines[index - 1][0] : runs[stage].states[at].file);
      return isNewFile ? [element("i", {}, `${path}\n`), row] : [row];
    });
    const follow = () => {
      choose(name, run.bug);
      next.focus({ preventScroll: true }); // not every browser gives a clicked button the focus
    };
    return element(
      "div",
      { className: "course" },
      element("h3", {}, name === "broken" ? "The broken code" : "The repair"),
      element("pre", {}, ...listing),
      element("p", {}, ...worded(bug.says)),
      name === stage ? "" : button(`Follow the ${name === "broken" ? "broken run" : "repair"} from here`, follow),
    );
  }

  function bugNote({ traced, summary }) {
    const heading = traced ? "The bug takes effect here." : "This is the likeliest place where the bug takes effect.";
    const sides = Object.keys(runs).filter((name) => runs[name].bug >= 0).map(bugSide);
    return element("div", { className: "notice" }, element("p", {}, element("b", {}, heading), " ", ...worded(summary)), element("div", { className: "sides" }, ...sides));
  }

  function failureNote({ seen }) {
    return element("p", { className: "failure" }, seen ? "The failure shows here." : "This is the last recorded step of the failing run.");
  }

  // The page has most lines highlighted already.
  function drawCode(lines) {
    const known = new Map();
    for (const line of document.querySelectorAll(".card :is(.code, .diff) > *, figure > .code > *")) {
      const copy = line.cloneNode(true);
      if (line.matches(".diff > *")) copy.firstChild.data = copy.firstChild.data.slice(2);
      for (const mark of copy.querySelectorAll("mark")) mark.replaceWith(...mark.childNodes);
      known.set(copy.textContent, copy);
    }
    let last;
    const drawn = Object.entries(lines).flatMap(([number, text]) => {
      const depth = Math.min(Math.ceil(text.replaceAll("\t", "    ").search(/\S|$/) / 4), 6);
      const content = known.get(`${text}\n`)?.cloneNode(true).childNodes ?? [`${text}\n`];
      const line = element("span", { className: `i${depth}` }, ...content);
      line.dataset.n = number;
      const gap = last < number - 1 ? [element("span", { className: "gap" }, "  ...\n")] : [];
      last = Number(number);
      return [...gap, line];
    });
    code.replaceChildren(...drawn);
  }

  function markLine(state) {
    const place = `${stage}/${state.file}`;
    if (place !== shownFile) drawCode(runs[stage].files[state.file]);
    shownFile = place;
    code.querySelector("[aria-current]")?.removeAttribute("aria-current");
    code.classList.toggle("parting", Boolean(state.bug));
    const line = code.querySelector(`[data-n="${state.line}"]`);
    if (!line) return;
    line.ariaCurrent = "step";
    const top = line.offsetTop - code.scrollTop;
    if (top < 20 || top + line.offsetHeight > code.clientHeight - 20) code.scrollTop = line.offsetTop - code.clientHeight / 2;
  }

  function go(index) {
    const run = runs[stage];
    const last = run.states.length - 1;
    at = Math.max(0, Math.min(index, last));
    const state = run.states[at];
    const total = run.states[last].number;
    count.textContent = !state.number ? "Last step" : `Step ${state.number}${run.end ? "" : ` of ${total}`}`;
    Object.assign(slider, { max: last, value: at, ariaValueText: `${count.textContent}, line ${state.line}` });
    back.ariaDisabled = String(at === 0);
    next.ariaDisabled = String(at === last);
    markLine(state);

    const remark = (text) => (text ? element("p", { className: "meta" }, text) : "");
    const omitted = state.number === null ? "Many steps" : state.skipped && `${state.skipped} step${state.skipped > 1 ? "s" : ""}`;
    if (finding.contains(document.activeElement)) next.focus({ preventScroll: true }); // its button is about to go
    story.replaceChildren(
      remark(omitted && `${omitted} left out.`),
      element("p", {}, element("b", {}, `Line ${state.line} `), ...sentence(run, at), "."),
      remark(at === last && ENDS[run.end]),
      state.fails ? failureNote(state.fails) : "",
    );
    finding.replaceChildren(state.bug ? bugNote(state.bug) : "");
    const file = Object.keys(run.files).length > 1 || state.file !== "solver.py" ? `, ${state.file}` : "";
    caption.replaceChildren("In ", value(state.function), file, state.depth ? `, ${state.depth + 1} calls deep` : "");
    const leading = (state.bug ?? state.fails)?.variables.filter((name) => Object.hasOwn(state.variables, name)) ?? [];
    variables.replaceChildren(
      ...[...new Set([...leading, ...Object.keys(state.variables)])].flatMap((name) => {
        const text = state.variables[name];
        const className = Object.hasOwn(state.set ?? {}, name) ? "changed" : "";
        const was = className && Object.hasOwn(state.before, name) ? element("small", {}, "was ", value(state.before[name])) : "";
        const row = [element("dt", { className }, value(name)), element("dd", { className }, value(text), " ", was)];
        for (const cell of row) cell.classList.toggle("aside", leading.length > 0 && !leading.includes(name));
        return row;
      }),
    );
  }

  function choose(name, index = 0) {
    stage = name;
    for (const tab of tabs.children) tab.ariaPressed = String(tab.value === name);
    const { bug, fails, states } = runs[name];
    Object.assign(toBug, { hidden: bug < 0, textContent: name === "broken" ? "Jump to the bug" : "Jump to the repaired step" });
    Object.assign(toFailure, { hidden: fails < 0, textContent: states[fails]?.fails.seen ? "Jump to the failure" : "Jump to the end" });
    go(index);
  }

  function show(trace) {
    runs = Object.fromEntries(Object.entries(trace.stages).map(([name, run]) => [name, replay(run)]));
    tabs.replaceChildren(...Object.keys(runs).map((name) => button(label(name), () => choose(name), { value: name })));
    shownFile = null;
    choose(Object.keys(runs)[0]);
  }

  async function fetched() {
    if (location.protocol === "file:") throw new Error("a page opened from a file may not fetch it");
    const address = section.dataset.trace;
    const bytes = await Case.fetchBytes(address);
    if (address.endsWith(".json")) return JSON.parse(new TextDecoder().decode(bytes));
    return JSON.parse(await Case.inflate(bytes))[section.closest("article").dataset.id];
  }

  async function open() {
    Object.assign(complaint, { className: "", textContent: "" });
    try {
      const style = element("link", { rel: "stylesheet", href: Case.asset("trace.css") });
      const styled = new Promise((done) => (style.onload = style.onerror = done));
      document.head.append(style);
      const [trace] = await Promise.all([Case.unsealed?.trace ?? fetched(), styled]);
      if (player.isConnected) return;
      invitation.previousElementSibling.append(" The arrow keys step through it too.");
      invitation.replaceWith(player);
      show(Case.unsealed?.trace ?? trace);
      next.focus({ preventScroll: true });
      player.scrollIntoView({ block: "nearest" });
    } catch (error) {
      Object.assign(complaint, { className: "notice", textContent: `The recording could not be loaded: ${error.message}.` });
    }
  }

  // A member's trace has the repair too.
  document.addEventListener("case:unsealed", ({ detail }) => player.isConnected && detail.trace && show(detail.trace));
})();
