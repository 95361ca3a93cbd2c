// Reports as elements. Code that a reader ran wrote much of their text, so it is never markup.
"use strict";
Try.results = (() => {
  const { element } = Case;
  const FAILURES = { timeout: "too slow", limit: "over a limit", crashed: "crashed", raised: "raised" };
  const code = (text) => element("code", {}, text);
  const sentence = (text) => (/[.!?]$/.test(text) ? text : `${text}.`);
  const passing = (rows) => rows.filter((row) => row.outcome === "passed").length;
  const isFailure = (row) => row.outcome !== "passed" && row.outcome !== "undecided";
  const stateOf = (row) => (isFailure(row) ? "failed" : row.outcome);

  function facts(pairs) {
    const shown = pairs.filter(([, value]) => value);
    return element("dl", {}, ...shown.flatMap(([name, value, className = ""]) => [element("dt", {}, name), element("dd", { className }, value)]));
  }

  const fileName = (path) => (path === "solver.py" ? "" : path);

  // `goTo` gives what to do on a click, or null for a file that is not in the editor.
  function lineLink({ line, path }, goTo) {
    if (!line || !goTo) return "";
    const text = `${fileName(path) ? `${path}, ` : ""}line ${line}`;
    const onclick = goTo(path, line);
    return onclick ? element("button", { className: "link", onclick }, text) : element("span", { className: "meta" }, text);
  }

  function given(result, goTo) {
    const value = element("div", {}, code(result.actual + (result.message ? `: ${result.message}` : "")), " ", lineLink(result, goTo));
    if (result.gap) value.append(element("p", { className: "meta" }, `Python in the browser ${result.gap}.`));
    return value;
  }

  const printed = ({ printed }) => printed && element("pre", { className: "printed", tabIndex: 0 }, printed);

  function testBody({ path, lines, failed }) {
    const numbered = Object.entries(lines);
    const drawn = numbered.flatMap(([number, text], index) => {
      const line = element("span", Number(number) === failed ? { className: "failed" } : {}, `${text}\n`);
      line.dataset.n = number;
      const follows = index === 0 || Number(numbered[index - 1][0]) === number - 1;
      return follows ? [line] : [element("span", { className: "gap" }, "  ...\n"), line];
    });
    return element("figure", {}, element("figcaption", {}, code(path)), element("pre", { className: "code" }, ...drawn));
  }

  function fixture(row, goToEditor, open = false) {
    // A test is not in the editor, so a link to one of its lines leads to its body.
    const test = Object.keys(row.source?.lines ?? {}).length ? testBody(row.source) : "";
    function goTo(path, number) {
      const line = test && path === row.source.path && test.querySelector(`[data-n="${Number(number)}"]`);
      return line ? () => Object.assign(line, { tabIndex: -1 }).focus() : goToEditor(path, number);
    }
    const words = { passed: "passed", undecided: "no verdict" }[row.outcome] ?? FAILURES[row.outcome] ?? "failed";
    const summary = element("summary", {}, element("span", {}, row.label), " ", element("b", {}, words));
    const isLinkedBelow = row.path === row.source?.path && row.line === row.source?.failed;
    const failedLine = test && !isLinkedBelow ? lineLink({ path: row.source.path, line: row.source.failed }, goTo) : "";
    const body = facts([
      [row.isTest ? "Fails at" : "Input", row.input && element("div", {}, code(row.input), " ", failedLine)],
      ["Expected", row.expected && code(row.expected), "wanted"],
      ["Actual", given(row, goTo), isFailure(row) ? "unwanted" : ""],
      ["Printed", printed(row)],
    ]);
    return element("details", { className: `fixture ${stateOf(row)}`, open }, summary, body, test);
  }

  // The row that says most: a counterexample, else the shortest failure of this page's own variant.
  function telling({ rows = [], counterexample }) {
    const here = document.querySelector("article[data-id]").dataset.id;
    const rank = (row) => (isFailure(row) ? 0 : 2e6) + (row.id === here ? 0 : 1e6) + row.input.length;
    const others = rows.filter((row) => row.outcome !== "passed").sort((a, b) => rank(a) - rank(b));
    return counterexample ?? others[0];
  }

  function fixtures(report, kit, goTo) {
    const first = telling(report);
    const all = element("details", { className: "all" }, element("summary", {}, `Every ${kit.noun}`));
    for (const id of new Set(report.rows.map((row) => row.id))) {
      const rows = report.rows.filter((row) => row.id === id);
      all.append(element("p", { className: "meta" }, `${id}: ${passing(rows)} of ${rows.length} pass`));
      all.append(...rows.map((row) => fixture(row, goTo)));
    }
    return first ? [fixture(first, goTo, true), all] : [all];
  }

  function tally({ rows, total }) {
    if (!rows) return "";
    const left = total - rows.length;
    const open = rows.filter((row) => row.outcome === "undecided").length;
    const unjudged = open ? `, the browser cannot judge ${open}` : "";
    return `${passing(rows)} of ${total} pass${unjudged}${left ? `, and ${left} were not run after your code was stopped` : ""}.`;
  }

  const onLine = ({ line, path }) => (line ? ` on line ${line}${fileName(path) ? ` of ${path}` : ""}` : "");
  const raisedText = ({ actual = "", message }) => [actual.replace(/^raises /, ""), message].filter(Boolean).join(": ");

  // Of a test, only the outcome is compared with the record.
  function likeness(name, { stages, noun }) {
    const several = Object.values(stages).filter(({ role }) => role === "attempt").length > 1;
    const other = stages[name].role === "failure" ? "the broken code" : `the unsuccessful attempt${several ? ` “${name}”` : ""}`;
    return noun === "test" ? `This fails the same tests as ${other}.` : `This behaves like ${other} on every fixture.`;
  }

  const VERDICTS = {
    passed(report, { noun }) {
      if (!report.tried) return [`Every published ${noun} passes.`, tally(report), "Nothing else was checked, so the code may still be wrong on other inputs."];
      return [
        "Repaired.",
        `Your code passes every published ${noun}. ${tally(report)}`,
        `It also agrees with the repair on ${report.tried} generated input${report.tried === 1 ? "" : "s"}.`,
      ];
    },
    refuted: (report) => ["Not repaired yet.", "Your code passes every published fixture, but differs from the repair on the input below."],
    failed: (report, kit) => [
      "Not repaired yet.",
      report.repeats ? likeness(report.repeats, kit) : "",
      tally(report),
    ],
    undecided: (report) => ["No verdict.", `Python in the browser ${report.gap}.`, tally(report)],
    syntax: ({ error }) => [`Syntax error${onLine(error)}:`, sentence(error.message)],
    unloaded: ({ error }) => [`Your code fails as it loads${onLine(error)}:`, sentence(raisedText(error))],
    endless: ({ error }) => [`Your code was stopped${onLine(error)}.`, "It was still running at its top level, outside any fixture, when the time ran out."],
    unreadable: ({ error }) => ["This input cannot be read:", sentence(raisedText(error))],
  };

  function bundleAdvice({ stages, rules }) {
    const [[name, { places }]] = Object.entries(stages);
    const command = `${rules.requires?.length ? "uv run" : "python"} ${name}.py${Object.keys(places).length ? " --edited" : ""}`;
    const link = document.querySelector("article a[download]");
    const bundle = link ? element("a", { href: link.href, download: "" }, "the bundle") : "the bundle";
    return element("p", { className: "advice" }, "To get a verdict, download ", bundle, ", put your change into its broken code, and run ", code(command), " there.");
  }

  return {
    // The words of the verdict, with its headline first.
    verdict: (report, kit) => VERDICTS[report.verdict](report, kit).filter(Boolean),

    cannotRun(kit) {
      const why = ` ${kit.obstacles.join("; ")}.`;
      const headline = element("p", {}, element("b", {}, "This page cannot run this case:"), why);
      return element("div", { className: "notice cannot-run" }, headline, bundleAdvice(kit));
    },

    // Each zip has the package's source and the text of its licence.
    credits({ packages }) {
      const items = packages.map(({ name, licence, path }) => element("li", {}, element("a", { href: Case.file(new URL(path, Case.root)) }, name), `: ${licence}`));
      const summary = element("summary", {}, "Packages that this page loads, and their licences");
      return items.length ? element("details", { className: "packages" }, summary, element("ul", {}, ...items)) : "";
    },

    // Where in the reader's code to put a mark, and what it says.
    fault(report) {
      const found = report.error ?? telling(report) ?? report.results?.find((result) => result.stage === "");
      return found?.line ? { ...found, text: raisedText(found) } : null;
    },

    details: (report, kit, goTo) => [
      report.verdict === "undecided" ? bundleAdvice(kit) : "",
      report.error?.printed ? facts([["Printed", printed(report.error)]]) : "",
      ...(report.rows ? fixtures(report, kit, goTo) : []),
    ],

    answers: (report, labels, goTo) => [
      facts([
        ["Input", code(report.input)],
        ...report.results.flatMap((result) => [
          [labels[result.stage], given(result, result.stage === "" && goTo)],
          ["Printed", printed(result)],
        ]),
      ]),
    ],
  };
})();
