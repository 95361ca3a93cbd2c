// What the site remembers of a reader, in this browser only. It runs before the page is drawn,
// so that a reader who wants a challenge is not shown the answer first.
"use strict";
window.Progress = (() => {
  const root = new URL("..", document.currentScript.src);
  const slot = (kind, name = "") => `${kind} ${root.pathname}${name}`;

  function get(kind, name) {
    try {
      return localStorage.getItem(slot(kind, name));
    } catch {
      return null; // storage may be switched off
    }
  }

  // Null removes. Gives false where storage is off or full.
  function set(kind, name, value) {
    try {
      if (value === null) localStorage.removeItem(slot(kind, name));
      else localStorage.setItem(slot(kind, name), value);
      return true;
    } catch {
      return false;
    }
  }

  // Calls back when another tab may have changed something, or this page comes back into use.
  function watch(changed) {
    addEventListener("storage", changed);
    addEventListener("pageshow", (event) => event.persisted && changed());
  }

  const { classList } = document.documentElement;
  const challenged = () => classList.contains("challenge");
  const readChoice = () => classList.toggle("challenge", get("challenge") !== null);

  function challengeSwitch(changed = () => {}) {
    const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: challenged() });
    box.onchange = () => {
      set("challenge", "", box.checked ? "on" : null);
      classList.toggle("challenge", box.checked);
      changed();
    };
    watch(() => {
      box.checked = challenged();
      changed();
    });
    const label = Object.assign(document.createElement("label"), { className: "challenge-switch meta" });
    label.append(box, " Challenge me: hide each cause and fix until I ask");
    return label;
  }

  function markSolved() {
    for (const link of document.querySelectorAll(".families li :is(h2, h3, h4) a, .path a")) {
      const id = link.pathname.match(/\/cases\/([^/]+)\//)?.[1];
      const textContent = id && { yes: "Solved", published: "Checks passed" }[get("solved", id)];
      const mark = link.parentNode.querySelector(".solved");
      if (mark?.textContent === textContent) continue;
      mark?.remove();
      if (textContent) link.after(" ", Object.assign(document.createElement("span"), { className: "solved", textContent }));
    }
  }

  readChoice();
  watch(readChoice);
  watch(markSolved);
  addEventListener("DOMContentLoaded", () => {
    if (document.querySelector("article[data-id]")) return;
    document.querySelector("main :is(.path, .families:not(#results)):has(li)")?.before(challengeSwitch());
    markSolved();
    new MutationObserver(markSolved).observe(document.body, { childList: true, subtree: true }); // search results
  });
  return { get, set, watch, challenged, challengeSwitch };
})();
