// The page's side of the worker: it carries messages between the session and the jobs that it asks for.
"use strict";

// The files of a family that browser/published.py reads.
Try.published = async (kitText, ids) => {
  const kit = JSON.parse(kitText);
  const compact = "bundle" in Try.section.closest("article").dataset;
  const isProject = Object.values(kit.stages).some((stage) => Object.keys(stage.places).length);
  const paths = Object.fromEntries(compact ? [] : ids.map((id, number) => [`record-${number}`, `cases/${id}/case.json`]));
  if (compact || isProject) paths["bundle.zip"] = `cases/${ids[0]}/${ids[0]}.zip`;
  kit.packages.forEach(({ path }, number) => (paths[`package-${number}`] = path));
  const fetched = Object.entries(paths).map(async ([name, path]) => [name, await Case.fetchBytes(new URL(path, Case.root))]);
  return { "kit.json": kitText, ...Object.fromEntries(await Promise.all(fetched)) };
};

Try.python = (() => {
  const GRACE_SECONDS = 2; // for a call to heed the signal that its time is up
  const PATIENCE_SECONDS = 600; // for Python itself, on a slow line or a slow device
  const SETTLE_MS = 400; // after Stop, a job that ends this soon spares Python a restart
  const LONGEST_PRINTED = 2100;
  let worker = null;
  let bloated = false;
  let queue = Promise.resolve();
  const known = new WeakMap(); // for each family's files, what the case's own code has given here

  function end() {
    worker?.terminate();
    worker = null;
  }

  // It rejects with an error whose `reason` says why the worker is gone. `hear` gets news on the way.
  function ask(message, signal, hear = () => {}) {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      let watchdog, abandoning;
      const settle = (action, value) => {
        [watchdog, abandoning].forEach(clearTimeout);
        signal.removeEventListener("abort", abandon);
        action(value);
      };
      const fail = (reason, detail) => {
        end();
        settle(reject, Object.assign(new Error(detail), { reason }));
      };
      const allow = (seconds) => {
        clearTimeout(watchdog);
        watchdog = setTimeout(fail, seconds * 1000, "timeout", `no answer in ${seconds} s`);
      };
      const abandon = () => (abandoning = setTimeout(fail, SETTLE_MS, "stopped", "stopped"));
      signal.addEventListener("abort", abandon);
      allow(PATIENCE_SECONDS);
      worker.onerror = (event) => fail("crashed", event.message ?? "the worker did not start");
      worker.onmessage = ({ data }) => {
        if (typeof data?.answer === "string") {
          bloated = data.bloated;
          settle(resolve, data.answer);
        } else if (data?.failure) fail("crashed", String(data.failure));
        else if (data?.allowed) allow(data.allowed + GRACE_SECONDS);
        else hear(data ?? {});
      };
      worker.postMessage(message);
    });
  }

  async function load({ signal, progress }) {
    progress("Loading Python");
    try {
      const sources = JSON.parse(new TextDecoder().decode(await Case.fetchBytes(Case.asset("python.json"))));
      signal.throwIfAborted();
      // Only a worker made from a blob is bound by the page's content security policy.
      const address = URL.createObjectURL(new Blob([`(${Try.worker})()`], { type: "text/javascript" }));
      worker = new Worker(address, { type: "module" });
      const pyodide = new URL(Try.libraries.pyodide, Case.root).href;
      await ask({ action: "load", pyodide, sources }, signal);
    } catch (error) {
      throw Object.assign(new Error(error.message), { reason: "unloaded" });
    }
  }

  // A new worker hears all that the session has been told so far, and so takes up where it was.
  async function revive(talk) {
    if (bloated) end();
    if (worker) return;
    await load(talk);
    for (const message of talk.told) await ask(message, talk.signal);
  }

  async function tell(talk, message) {
    await revive(talk);
    if (message.files?.["package-0"]) talk.progress("Loading packages");
    const answer = await ask(message, talk.signal);
    talk.told.push(message);
    return JSON.parse(answer);
  }

  // One process. Its first reply says whether the code loads, and each other is a fixture's.
  async function work(talk, { job, first, total, doing, lasting }) {
    if (lasting && talk.known.has(job)) return talk.known.get(job);
    const answers = [];
    let printed = "";
    let stopped = false;
    function hear(news) {
      if (typeof news.printed === "string") printed = (printed + news.printed).slice(0, LONGEST_PRINTED);
      if (typeof news.reply !== "string" || stopped || first + answers.length > total) return;
      talk.progress(doing, first + answers.length, total);
      answers.push([news.reply, printed]);
      printed = "";
      stopped = news.stopped;
    }
    await revive(talk);
    talk.progress(doing, first, total);
    await ask({ action: "perform", job }, talk.signal, hear).catch(({ reason }) => {
      talk.signal.throwIfAborted();
      const gap = reason === "crashed" ? "crashed on this code" : "";
      hear({ reply: JSON.stringify({ actual: { $stopped: reason }, gap }), stopped: true });
    });
    if (lasting && !stopped) talk.known.set(job, JSON.stringify(answers)); // the device may only have been busy
    return JSON.stringify(answers);
  }

  async function converse(request, files, talk) {
    let message = await tell(talk, { action: "begin", request: JSON.stringify(request), files });
    while (!message.report) message = await tell(talk, { action: "resume", answers: await work(talk, message) });
    talk.signal.throwIfAborted();
    return message.report;
  }

  return {
    isLoaded: () => worker !== null,

    // Gives the report on a request to browser/session.py. Requests wait their turn.
    request(request, files, { signal = new AbortController().signal, progress = () => {} } = {}) {
      if (!known.has(files)) known.set(files, new Map());
      const report = queue.then(() => converse(request, files, { signal, progress, told: [], known: known.get(files) }));
      queue = report.catch(() => {});
      return report;
    },
  };
})();
