// Added to every page of a preview: it keeps the reader's place across reloads.
"use strict";
{
  const root = document.documentElement;

  // A page that connects after a rebuild has missed its reload, so it asks which build is current.
  const build = document.currentScript.dataset.build;
  const catchUp = () => fetch("/_preview/build")
    .then((reply) => reply.text())
    .then((now) => now === build || location.reload(), () => {});
  document.addEventListener("LiveReloadConnect", () => setTimeout(catchUp, 100));

  // Out of the body, which the page's own scripts may replace.
  const report = document.querySelector(".build-report");
  document.head.append(document.querySelector('link[href="/_preview/style"]'));
  if (report) root.append(report);

  // A section is known by its id, or else by the nearest id above it and its summary's words.
  function sections() {
    const found = new Map();
    for (const details of document.querySelectorAll("body details")) {
      const words = details.querySelector("summary")?.textContent.replace(/\d/g, "");
      let name = details.id || `${details.closest("[id]")?.id} ${words}`;
      while (found.has(name)) name += "+";
      found.set(name, details);
    }
    return found;
  }

  const slot = `preview ${location.pathname}${location.search}`;
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  const saved = (reloaded && JSON.parse(sessionStorage.getItem(slot))) || { top: null, open: {} };
  let placed = null;

  // Parts of a page arrive late, so this runs whenever it grows, until the reader scrolls.
  function hasScrolled() {
    const atEnd = scrollY >= root.scrollHeight - root.clientHeight - 1;
    return saved.top === null || (placed !== null && ![placed, saved.top].includes(scrollY) && !atEnd);
  }

  function restore() {
    if (hasScrolled()) release();
    for (const [name, details] of sections()) {
      if (name in saved.open) details.open = saved.open[name];
      delete saved.open[name];
    }
    if (saved.top === null) return;
    scrollTo({ top: saved.top, behavior: "instant" });
    placed = scrollY;
  }

  function release() {
    saved.top = null;
    root.style.overflowAnchor = "";
  }

  root.style.overflowAnchor = "none"; // or growth above the window would look like scrolling
  addEventListener("DOMContentLoaded", () => new ResizeObserver(restore).observe(root));
  for (const type of ["wheel", "pointerdown", "keydown", "hashchange"]) {
    addEventListener(type, release, { passive: true });
  }
  addEventListener("pagehide", () => {
    const open = Object.fromEntries([...sections()].map(([name, details]) => [name, details.open]));
    const top = hasScrolled() ? scrollY : saved.top;
    sessionStorage.setItem(slot, JSON.stringify({ top, open: { ...open, ...saved.open } }));
  });
}
