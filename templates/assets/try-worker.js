// This function is the worker. It has no way to the page, to its storage or to a member's key.
//
// One Python plays two parts, by swapping its whole memory: the session, which judges, and a process,
// which runs case code. Each process starts from the same clean memory, so nothing that it does lasts.
"use strict";
Try.worker = () => {
  const LARGEST_MEMORY = 200e6; // WebAssembly never gives memory back, so the page then starts anew
  let python, call, clean, session, inUse, hasPackages;
  let deadline = Infinity;

  // Python polls this for a signal. Ending the worker would also end a loop, and lose Python.
  const alarm = {
    get 0() {
      if (performance.now() < deadline) return 0;
      deadline = Infinity;
      return 2; // SIGINT
    },
    set 0(_) {},
  };

  // What process.py imports.
  const page = {
    allow(seconds) {
      deadline = performance.now() + 1000 * seconds;
      postMessage({ allowed: seconds });
    },
    printed: (printed) => postMessage({ printed }),
    reply(reply, stopped) {
      deadline = Infinity;
      postMessage({ reply, stopped });
    },
  };

  const memory = () => python._module.HEAPU8;
  function swap(part, image) {
    if (inUse === "session" && part !== "session") {
      if (session?.length === memory().length) session.set(memory());
      else session = memory().slice();
    }
    if (image) memory().set(image);
    inUse = part;
  }

  function write(folder, files) {
    for (const [name, data] of Object.entries(files)) {
      python.FS.mkdirTree(`${folder}/${name}`.replace(/\/[^/]*$/, ""));
      python.FS.writeFile(`${folder}/${name}`, data);
    }
  }

  const actions = {
    async load({ pyodide, sources }) {
      const { loadPyodide } = await import(`${pyodide}pyodide.mjs`);
      const { warn } = console;
      python = await new Promise((resolve, reject) => {
        // Where its WebAssembly does not arrive or start, Pyodide only warns, and waits forever.
        console.warn = (text) => (/instantiation failed/.test(text) ? reject(text) : warn(text));
        loadPyodide({ indexURL: pyodide, env: { PYTHONHASHSEED: "0" } }).then(resolve, reject);
      });
      write("/builder/site_builder", sources);
      python.registerJsModule("page", page);
      python.FS.mkdirTree("/case");
      call = python.runPython(`import sys
sys.path[:] = ["/builder", *filter(None, sys.path)]
from site_builder.browser import process, session
process.prepare("")
PARTS = {"process": process, "session": session}
lambda part, name, text: getattr(PARTS[part], name)(text)`);
      python.setStdout({ write: (bytes) => bytes.length });
      python.setStdin({ stdin: () => null });
      python.setInterruptBuffer(alarm);
      clean = memory().slice();
    },
    begin({ request, files }) {
      swap("session", clean);
      for (const name of python.FS.readdir("/case")) if (name[0] !== ".") python.FS.unlink(`/case/${name}`);
      write("/case", files);
      if (files["package-0"] && !hasPackages) {
        call("process", "add_packages", "");
        clean = memory().slice();
        hasPackages = true;
      }
      return call("session", "begin", request);
    },
    resume({ answers }) {
      swap("session", inUse !== "session" && session);
      return call("session", "resume", answers);
    },
    perform({ job }) {
      swap("process", clean);
      call("process", "perform", job);
    },
  };

  onmessage = async ({ data }) => {
    deadline = Infinity;
    try {
      const answer = (await actions[data.action](data)) ?? "";
      postMessage({ answer, bloated: memory().length > LARGEST_MEMORY });
    } catch (error) {
      postMessage({ failure: String(error).slice(-300) });
    }
  };
};
