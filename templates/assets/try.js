// "Try your own fix" and the challenge. The editor is fetched when it opens, and Python when it runs.
"use strict";
const Try = { section: document.getElementById("try") };
Try.variants = Try.section.dataset.variants.split(" ");
Try.family = Try.variants[0];

Try.script = (src, properties = {}) =>
  new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`${src} could not be fetched`));
    document.head.append(Case.element("script", { ...properties, src, onload, onerror }));
  });

Try.reasonForNoFetch = (error) =>
  location.protocol === "file:" ? "a page opened from a file may not fetch it, so it needs a web server" : error.message;

(async () => {
  const { element } = Case;
  const { section } = Try;
  const article = section.closest("article");
  if (!window.Progress) await Try.script(Case.asset("progress.js")); // an archive's own base.html may lack it

  const bench = element("div", { className: "bench" });
  const panel = element("details", {}, element("summary", {}, "Try your own fix"), bench);
  section.replaceChildren(panel, Progress.challengeSwitch(applyChallenge));

  let opening = null;
  function open() {
    panel.open = true;
    opening ??= (async () => {
      bench.replaceChildren(element("p", { className: "meta" }, "Loading the editor…"));
      const parts = ["drafts", "editor", "worker", "python", "results", "bench"].filter((name) => !Try[name]);
      const style = element("link", { rel: "stylesheet", href: Case.asset("try-bench.css") });
      document.head.append(style);
      try {
        const [kit, libraries] = await Promise.all([
          Case.fetchBytes(new URL(`cases/${Try.family}/editor.zlib`, Case.root)).then(Case.inflate),
          Case.fetchBytes(Case.asset("libraries.json")),
          ...parts.map((name) => Try.script(Case.asset(`try-${name}.js`))),
          new Promise((done) => (style.onload = style.onerror = done)),
        ]);
        Try.libraries = JSON.parse(new TextDecoder().decode(libraries));
        const opened = Try.bench(bench, kit);
        opened.update(told());
        return opened;
      } catch (error) {
        const text = `The editor could not be loaded: ${Try.reasonForNoFetch(error)}.`;
        bench.replaceChildren(element("p", { className: "notice", role: "status" }, text));
        opening = null;
      }
    })();
    return opening;
  }
  panel.ontoggle = () => panel.open && open();

  // The challenge: what is hidden, in the order in which it is given.
  const find = (selectors) => [...article.querySelectorAll(`:scope > :is(${selectors})`)];
  const steps = [
    { name: "the place", parts: [], exists: section.dataset.access === "public" },
    { name: "the cause", parts: find("#root-cause") },
    { name: "the wrong fix", parts: find("#approach, .attempt"), role: "attempt" },
    { name: "the repair", parts: find("#fixed"), role: "repair" },
  ].filter((step) => step.exists || step.parts.length);
  const storedHints = () => Math.min(Number(Progress.get("hints", Try.family)), steps.length);
  let given = storedHints();
  const hint = element("button", { className: "quiet", onclick: () => give(given + 1, true) });
  const count = element("span", { className: "meta", role: "status" });
  const again = element("button", { className: "quiet again", onclick: startAgain }, "Start this case again");
  const hints = element("div", { id: "hints", className: "actions" }, hint, count, again);

  const allTold = () => !Progress.challenged() || given >= steps.length;
  const told = () => ({ place: given > 0 && !allTold(), lines: given > 0 || allTold() });
  Try.isTold = (role) => allTold() || steps.findIndex((step) => step.role === role) < given;
  Try.solved = (agreesWithRepair) => {
    if (Progress.get("solved", Try.family) !== "yes") Progress.set("solved", Try.family, agreesWithRepair ? "yes" : "published");
    give(steps.length);
  };

  async function applyChallenge() {
    article.classList.toggle("told", allTold());
    steps.forEach((step, index) => step.parts.forEach((part) => part.classList.toggle("told", index < given)));
    hint.hidden = allTold();
    again.hidden = given === 0;
    let above = section;
    if (allTold()) count.textContent = "Nothing is hidden any more.";
    else {
      hint.textContent = `Show ${steps[given].name}`;
      count.textContent = `Hint ${given + 1} of ${steps.length}`;
      above = steps[given - 1]?.parts.at(-1) ?? section;
    }
    if (!Progress.challenged()) hints.remove();
    else if (above.nextElementSibling !== hints) above.after(hints);
    if (Progress.challenged()) open();
    (await opening)?.update(told());
  }

  async function give(number, show) {
    given = Math.max(number, storedHints()); // another tab may be further on
    Progress.set("hints", Try.family, String(given));
    await applyChallenge();
    if (!show) return;
    const part = steps[number - 1].parts[0] ?? section.querySelector("#place");
    part?.querySelector("details.reveal")?.setAttribute("open", "");
    if (part) Object.assign(part, { tabIndex: -1 }).focus();
  }

  async function startAgain() {
    given = 0;
    for (const kind of ["hints", "solved"]) Progress.set(kind, Try.family, null);
    article.querySelector("details.reveal")?.removeAttribute("open");
    history.replaceState(null, "", location.pathname + location.search);
    (await opening)?.startAgain();
    await applyChallenge();
    hint.focus();
  }

  Progress.watch(() => {
    given = storedHints();
    applyChallenge();
  });

  // A link to a hidden part spends no hint. It leads to the button that does.
  function follow(hash, click) {
    const target = document.getElementById(hash.slice(1));
    if (target === section) return open();
    if (!target || allTold() || target.getClientRects().length) return;
    click?.preventDefault();
    if (target.id === "broken") return section.scrollIntoView(); // the editor has that code
    const number = steps.findIndex((step) => step.parts.some((part) => part.contains(target))) + 1 || steps.length;
    count.textContent = `Hint ${given + 1} of ${steps.length}. What that link leads to comes with hint ${number}.`;
    hint.focus();
  }
  addEventListener("hashchange", () => follow(location.hash));
  article.addEventListener("click", (event) => follow(event.target.closest('a[href^="#"]')?.hash ?? "", event));

  applyChallenge();
  follow(location.hash);
  if (Progress.get("drafting", Try.family) ?? Progress.get("draft", Try.family)) open();
})();
