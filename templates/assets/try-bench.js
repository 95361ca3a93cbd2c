// The open editor, with its buttons, its verdict and the reader's own input.
"use strict";
Try.bench = (holder, kitText) => {
  const { element } = Case;
  const { python, results: show } = Try;
  const kit = JSON.parse(kitText);
  const [[, broken]] = Object.entries(kit.stages);
  const button = (text, onclick, className = "quiet") => element("button", { type: "button", className, onclick }, text);

  // Files and drafts

  const paths = Object.keys(broken.files);
  const files = paths.map((path, index) => {
    const original = broken.files[path].replace(/\r\n?/g, "\n");
    const draft = Try.drafts(path === "solver.py" ? Try.family : `${Try.family} ${path}`, original);
    const file = { path, original, draft, tab: button(path, () => select(file)) };
    const changed = () => edited(file);
    file.editor = Try.editor({ path, text: draft.text(), id: index ? `editor-${index}` : "editor", changed, run: runFixtures });
    return file;
  });
  let current = files[0];
  const fileAt = (path) => files.find((file) => file.path === (path || paths[0]));
  const readFiles = () => Object.fromEntries(files.map((file) => [file.path, file.editor.read()]));

  const reset = button("Reset", () => {
    current.draft.setAside(current.editor.read());
    current.editor.write(current.original);
    restore.focus();
  });
  const restore = button("Restore my draft", () => {
    current.editor.write(current.draft.swap(current.editor.read()));
    showTools();
    if (restore.hidden) current.editor.goTo(1);
  });
  const unsaved = element("p", { className: "notice", hidden: true }, "This browser does not let the site save your draft. Copy it before you leave.");

  function showTools() {
    reset.disabled = current.editor.read() === current.original;
    restore.hidden = !current.draft.hasEarlier();
  }

  function select(chosen) {
    current = chosen;
    for (const file of files) {
      file.editor.element.hidden = file !== chosen;
      file.tab.ariaPressed = String(file === chosen);
    }
    showTools();
  }

  function reveal(file, line) {
    select(file);
    file.editor.scrollTo(line);
  }

  function goTo(path, line) {
    if (!fileAt(path)) return null;
    return () => {
      select(fileAt(path));
      current.editor.goTo(line);
    };
  }

  function edited(file) {
    unsaved.hidden = file.draft.save(file.editor.read());
    Progress.set("drafting", Try.family, files.some((each) => each.editor.read() !== each.original) ? "yes" : null);
    file.editor.mark("error", []);
    showPlace();
    showTools();
    for (const output of outputs) output.checkAge();
  }

  Progress.watch(() => {
    for (const file of files) {
      const newer = file.draft.newer();
      if (newer !== null) file.editor.write(newer);
    }
    showTools();
  });

  // The first hint

  const place = element("p", { id: "place", className: "notice", hidden: true });
  const MOST_PLACES = 8;
  const starts = Object.entries(kit.place)
    .filter(([path]) => fileAt(path))
    .flatMap(([path, lines]) => lines.filter((line) => !lines.includes(line - 1)).map((line) => [path, line]));
  for (const [path, line] of starts.slice(0, MOST_PLACES)) {
    const link = button(`line ${line}${paths.length > 1 ? ` of ${path}` : ""}`, goTo(path, line), "link");
    const text = element("code", {}, fileAt(path).original.split("\n")[line - 1].trim());
    place.append(element("span", {}, place.hasChildNodes() ? "And at " : "Look at ", link, ": ", text));
  }
  if (starts.length > MOST_PLACES) place.append(element("span", {}, `The editor marks ${starts.length - MOST_PLACES} more.`));
  let placeWasShown = false;
  function showPlace() {
    for (const { path, editor, original } of files) {
      const [now, then] = place.hidden ? [[], []] : [editor.read().split("\n"), original.split("\n")];
      editor.mark("place", place.hidden ? [] : (kit.place[path] ?? []).filter((line) => now[line - 1] === then[line - 1]));
    }
  }

  // Running

  // A status line and its details. They remember the code that they are about.
  function output(statusId, detailsId) {
    const status = element("p", { id: statusId, role: "status" });
    const details = element("div", { id: detailsId });
    let shown = null;
    const say = (className, headline = "", ...rest) => {
      status.className = className;
      status.replaceChildren(...(headline ? [element("b", {}, headline), ...rest.map((text) => ` ${text}`)] : []));
    };
    return {
      status,
      details,
      say,
      clear() {
        shown = null;
        details.replaceChildren();
        say("");
      },
      show(code, className, words, parts) {
        shown = { code: code && JSON.stringify(code), className, words, stale: null };
        details.replaceChildren(...parts);
        return this.checkAge();
      },
      checkAge() {
        if (!shown) return false;
        const stale = Boolean(shown.code) && shown.code !== JSON.stringify(readFiles());
        if (stale === shown.stale) return !stale;
        shown.stale = stale;
        details.className = stale ? "stale" : "";
        if (stale) say("stale", "Edited since the last run.", details.textContent && "What follows is about the earlier code.");
        else say(shown.className, ...shown.words);
        return !stale;
      },
    };
  }
  const verdict = output("verdict", "results");
  const answer = output("answer", "answers");
  const outputs = [verdict, answer];

  const runLabel = `Run the ${kit.noun}s`;
  const megabytes = kit.packages.reduce((sum, { size }) => sum + size / 1e6, Try.libraries.megabytes);
  const run = button(`${runLabel} (loads Python, ${Math.round(megabytes)} MB)`, runFixtures, "");
  const stop = button("Stop", () => running?.abort());
  const bar = element("progress", { ariaLabel: "Progress of the run" });
  const doing = element("span", { className: "meta" });
  const busy = element("div", { className: "busy", hidden: true }, stop, bar, doing);
  let running = null;

  function progress(text, done, total) {
    doing.textContent = `${text}…`;
    if (total) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
  }

  const canRun = !kit.obstacles.length;
  const cannotRun = canRun ? "" : show.cannotRun(kit);
  let fetched = null;

  // A new run ends the one before it. Gives null if this one has no report.
  async function request(message, target, starter) {
    if (!canRun) {
      cannotRun.scrollIntoView({ block: "nearest" });
      return null;
    }
    running?.abort();
    const mine = (running = new AbortController());
    target.clear();
    starter.after(busy);
    busy.hidden = false;
    progress("Starting");
    busy.scrollIntoView({ block: "nearest" });
    try {
      const report = (...news) => mine === running && progress(...news);
      fetched ??= await Try.published(kitText, Try.variants);
      return await python.request(message, fetched, { signal: mine.signal, progress: report });
    } catch (error) {
      if (mine !== running) return null;
      if (mine.signal.aborted) target.say("notice", "Stopped.", "There is no verdict on this code.");
      else if (!fetched || error.reason === "unloaded") target.say("notice", "Python could not be loaded:", `${error.message}.`);
      else target.say("notice", "No verdict.", `Python in the browser failed: ${error.message}`);
      return null;
    } finally {
      if (mine === running) {
        if (document.activeElement === stop) starter.focus();
        running = null;
        busy.hidden = true;
      }
      if (python.isLoaded()) run.textContent = runLabel;
    }
  }

  function markFault(report) {
    const fault = show.fault(report);
    for (const file of files) file.editor.mark("error", fault && file === fileAt(fault.path) ? [fault.line] : [], fault?.text);
    if (fault && fileAt(fault.path)) reveal(fileAt(fault.path), fault.line);
  }

  function nextCase() {
    const next = document.querySelector("article a[rel=next]");
    const href = `${next?.href ?? new URL("archive/index.html", Case.root)}${next ? "#try" : ""}`;
    return element("p", {}, element("a", { className: "button", href }, next ? "Next case →" : "Choose another case →"));
  }

  function bringIntoView({ status, details }) {
    details.querySelector(".fixture[open], dl, .button")?.scrollIntoView({ block: "nearest" });
    status.scrollIntoView({ block: "nearest" });
  }

  async function runFixtures() {
    const code = readFiles();
    const report = await request({ request: "fix", files: code }, verdict, run);
    if (!report) return;
    const solved = report.verdict === "passed";
    const className = solved ? "notice good" : report.verdict === "undecided" ? "notice" : "notice bad";
    const parts = [solved ? nextCase() : "", ...show.details(report, kit, goTo)];
    if (solved) Try.solved(report.tried > 0);
    if (!verdict.show(code, className, show.verdict(report, kit), parts)) return;
    markFault(report);
    bringIntoView(verdict);
  }

  // The reader's own input

  const labels = { "": "Your code", ...kit.labels };
  const typed = element("input", { id: "own-input", value: kit.example, ariaLabel: kit.rules.entry ? "Arguments, as Python" : "Python to run", spellcheck: false });
  Object.assign(typed, { autocapitalize: "off", autocomplete: "off" });
  const chosen = element("select", { id: "own-stage", ariaLabel: "The code to run on this input" });
  const call = element("button", { className: "quiet" }, kit.rules.entry ? "Call" : "Evaluate");
  const [before, after] = kit.rules.entry ? [`${kit.entry}(`, ")"] : [">>>", ""];
  const brackets = element("span", { className: "call" }, element("code", {}, before), typed, element("code", {}, after));
  const form = element("form", { className: "actions" }, brackets, chosen, call);
  const offered = () => ["", ...Object.keys(kit.stages).filter((name) => Try.isTold(kit.stages[name].role))];

  form.onsubmit = async (event) => {
    event.preventDefault();
    const code = readFiles();
    const stages = chosen.value === "*" ? offered() : [chosen.value];
    const report = await request({ request: "own input", files: code, text: typed.value, stages }, answer, call);
    if (!report) return;
    const own = stages.includes("") && report.verdict !== "unreadable" ? code : null;
    const fresh = report.verdict
      ? answer.show(own, "notice bad", show.verdict(report, kit), [])
      : answer.show(own, "", [], show.answers(report, labels, goTo));
    if (own && fresh) markFault(report);
    bringIntoView(answer);
  };

  const tabs = element("div", { className: "tabs" }, ...(paths.length > 1 ? files.map((file) => file.tab) : [element("code", {}, paths[0])]));
  const keys = element("span", { className: "meta keys" }, "Ctrl+Enter runs. Tab indents; Esc, then Tab, leaves.");
  holder.replaceChildren(
    cannotRun,
    element("div", { className: "tools" }, tabs, restore, reset),
    ...files.map((file) => file.editor.element),
    unsaved,
    place,
    element("div", { className: "actions", hidden: !canRun }, run, keys),
    verdict.status,
    verdict.details,
    element("details", { className: "own", hidden: !canRun }, element("summary", {}, "Run on an input of your own"), form, answer.status, answer.details),
    show.credits(kit),
  );
  select(current);

  return {
    // The reader's code is set aside, as by Reset, so that it can be restored.
    startAgain() {
      running?.abort();
      running = null;
      busy.hidden = true;
      for (const { draft, editor, original } of files) {
        draft.setAside(editor.read());
        editor.write(original);
      }
      for (const output of outputs) output.clear();
      placeWasShown = false;
      reveal(files[0], 1);
    },

    // Called when the challenge gives more away, or is switched on or off.
    update(told) {
      place.hidden = !told.place || !place.hasChildNodes();
      // A long file opens where the fault is, once that is no secret.
      const [path, [line] = []] = Object.entries(kit.place)[0] ?? [];
      if (told.lines && line && fileAt(path) && !placeWasShown) reveal(fileAt(path), line);
      placeWasShown ||= told.lines;
      showPlace();
      const options = [...offered().map((name) => [name, labels[name]]), ["*", "All, side by side"]];
      const was = chosen.value;
      chosen.replaceChildren(...options.map(([value, text]) => element("option", { value, selected: value === was }, text)));
    },
  };
};
