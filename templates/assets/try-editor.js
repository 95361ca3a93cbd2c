// One file's editor: a plain box at once, and Ace in its place once that has loaded.
"use strict";
Try.editor = (() => {
  const { element } = Case;
  const INDENT = "    ";

  // Ace shares the page with a member's key, so each of its files must have the hash that we pinned.
  async function loadAce() {
    const [core, ...modules] = Try.libraries.ace.map(({ src, integrity }) => ({
      src: new URL(src, Case.root),
      integrity,
      crossOrigin: "anonymous",
    }));
    const style = modules.pop();
    const [css] = await Promise.all([
      fetch(style.src, { integrity: style.integrity }).then((response) => response.text()),
      Try.script(core.src, core).then(() => Promise.all(modules.map((module) => Try.script(module.src, module)))),
    ]);
    ace.config.set("useStrictCSP", true);
    ace.config.set("packaged", false); // or it would fetch further modules, with no hash
    ace.config.setLoader((name, done) => ace.require([name], (module) => done(null, module)));
    // Its images are not pinned, and their addresses would be read as relative to the page.
    const sheet = await new CSSStyleSheet().replace(css.replace(/url\([^)]*\)/g, "none"));
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  }
  let aceLoaded;

  function plainBox(box, changed, run) {
    const insert = (text) => document.execCommand(text ? "insertText" : "delete", false, text); // it can be undone
    const fit = () => (box.rows = Math.max(6, Math.min(box.value.split("\n").length + 1, 24)));
    const lineStart = () => box.value.slice(0, box.selectionStart).lastIndexOf("\n") + 1;

    function shift(outwards) {
      const [start, end] = [lineStart(), box.selectionEnd];
      if (!outwards && box.selectionStart === end) return insert(INDENT);
      const lines = box.value.slice(start, end);
      const shifted = outwards ? lines.replace(/^( {1,4}|\t)/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
      if (shifted === lines) return;
      const selected = box.selectionStart !== end;
      box.setSelectionRange(start, end);
      insert(shifted);
      if (selected) box.setSelectionRange(start, start + shifted.length);
    }

    let leaving = false;
    box.onkeydown = (event) => {
      if (event.key === "Shift" || event.isComposing) return;
      const mayLeave = leaving;
      leaving = event.key === "Escape";
      if (event.key === "Tab" && !mayLeave) shift(event.shiftKey);
      else if (event.key !== "Enter") return;
      else if (event.ctrlKey || event.metaKey) run();
      else {
        const line = box.value.slice(lineStart(), box.selectionStart);
        insert(`\n${line.match(/^[ \t]*/)[0]}${line.trimEnd().endsWith(":") ? INDENT : ""}`);
      }
      event.preventDefault();
    };
    box.oninput = () => {
      fit();
      changed();
    };
    fit();
    return {
      read: () => box.value,
      write(text) {
        box.value = text;
        box.oninput();
      },
      goTo(line) {
        const lines = box.value.split("\n").slice(0, line);
        const end = lines.join("\n").length;
        box.focus();
        box.setSelectionRange(end - lines.at(-1).length, end);
      },
      mark() {},
      scrollTo: (line) => (box.scrollTop = (line - box.rows / 2) * parseFloat(getComputedStyle(box).lineHeight)),
    };
  }

  function aceEditor(box, path, changed, run) {
    const holder = element("div", { className: "ace" });
    box.after(holder);
    const editor = ace.edit(holder, {
      value: box.value,
      mode: path.endsWith(".py") ? "ace/mode/python" : "ace/mode/text",
      theme: { cssClass: "ace-site" }, // try-bench.css has its colours
      minLines: 6,
      maxLines: Math.max(8, Math.min(28, Math.floor(innerHeight / 36))),
      wrap: true,
      newLineMode: "unix",
      useWorker: false,
      showPrintMargin: false,
      showFoldWidgets: false,
      displayIndentGuides: false,
      highlightActiveLine: false,
      enableMobileMenu: false,
      enableKeyboardAccessibility: true,
      textInputAriaLabel: box.ariaLabel,
    });
    editor.renderer.setScrollMargin(8, 8);
    // These need modules that are not pinned. Their keys go back to the browser.
    editor.commands.removeCommands(["gotoline", "showSettingsMenu", "openCommandPalette", "goToNextError", "goToPreviousError"]);
    editor.commands.addCommand({ name: "run", bindKey: { win: "Ctrl-Enter", mac: "Command-Enter|Ctrl-Enter" }, exec: run });
    const { session } = editor;
    let writing = false;
    session.on("change", () => writing || changed());
    editor.moveCursorToPosition(session.doc.indexToPosition(box.selectionStart));
    if (document.activeElement === box) editor.focus();
    box.hidden = true;

    const markers = {};
    const { Range } = ace.require("ace/range");
    return {
      read: () => session.getValue(),
      write(text) {
        const cursor = editor.getCursorPosition();
        writing = true;
        session.markUndoGroup();
        session.doc.setValue(text); // unlike the session's own setValue, this can be undone
        session.markUndoGroup();
        writing = false;
        editor.selection.moveToPosition(cursor);
        changed();
      },
      goTo(line) {
        editor.gotoLine(line, Infinity);
        editor.focus();
      },
      mark(kind, lines, text) {
        for (const id of markers[kind] ?? []) session.removeMarker(id);
        markers[kind] = lines.map((line) => session.addMarker(new Range(line - 1, 0, line - 1, Infinity), `line-${kind}`, "fullLine"));
        if (kind === "error") session.setAnnotations(lines.map((line) => ({ row: line - 1, type: "error", text })));
      },
      scrollTo(line) {
        editor.resize(true);
        editor.scrollToLine(line - 1, true);
      },
    };
  }

  return ({ path, text, id, changed, run }) => {
    const box = element("textarea", { id, value: text, ariaLabel: `Your ${path}`, spellcheck: false, wrap: "off" });
    Object.assign(box, { autocapitalize: "off", autocomplete: "off" });
    const marks = {};
    let shownLine = 1;
    let inner = plainBox(box, changed, run);
    (aceLoaded ??= loadAce()).then(
      () => {
        inner = aceEditor(box, path, changed, run);
        for (const mark of Object.values(marks)) inner.mark(...mark);
        inner.scrollTo(shownLine);
      },
      (error) => console.warn(`The editor stays a plain box: ${error.message}`),
    );
    return {
      element: element("div", { className: "file" }, box),
      read: () => inner.read(),
      write: (text) => text !== inner.read() && inner.write(text),
      goTo: (line) => inner.goTo(line),
      scrollTo: (line) => inner.scrollTo((shownLine = line)),
      mark: (...mark) => inner.mark(...(marks[mark[0]] = mark)),
    };
  };
})();
