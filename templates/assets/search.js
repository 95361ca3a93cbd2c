// The search page. An exact id goes straight to its case; words go to Pagefind.
"use strict";
(() => {
  const root = new URL("..", document.currentScript.src);
  const form = document.querySelector(".search");
  const [status, list, more] = ["status", "results", "more"].map((id) => document.getElementById(id));
  const ranges = JSON.parse(list.dataset.ids);
  const caseAddress = (id) => new URL(`cases/${id}/index.html`, root);
  const PER_STEP = 10;
  let pagefind;
  let latest = 0;

  function exactId(text) {
    const [, prefix, digits] = text.trim().match(/^([a-z][\w-]*?)(\d+)$/i) ?? [];
    const number = Number(digits);
    const found = ranges.find(
      ([own, , first, last]) => own.toUpperCase() === prefix?.toUpperCase() && first <= number && number <= last,
    );
    return found && found[0] + String(number).padStart(found[1], "0");
  }

  function item({ meta }) {
    const [entry, about, heading, link, abstract] = ["li", "p", "h2", "a", "p"].map((tag) => document.createElement(tag));
    Object.assign(about, { className: "meta", textContent: `${meta.id} · ${meta.category}` });
    Object.assign(link, { href: caseAddress(meta.id), textContent: meta.title });
    abstract.textContent = meta.abstract ?? "";
    heading.append(link);
    entry.append(about, heading, abstract);
    return entry;
  }

  function say(text) {
    status.textContent = text;
    list.replaceChildren();
    more.hidden = true;
  }

  async function search(follow) {
    const turn = ++latest;
    const [words, topic] = [form.q.value.trim(), form.category.value];
    const id = exactId(words);
    if (id) return follow ? location.replace(caseAddress(id)) : say(`Press Enter to open ${id}.`);
    if (location.protocol === "file:") {
      return say("Search by words is unavailable: a page opened from a file (file://) may not load the index. Serve the site over HTTP. An exact id still works.");
    }
    history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
    if (!words && !topic) return say("");
    try {
      pagefind ??= await import(new URL("pagefind/pagefind.js", root));
      const { results } = await pagefind.search(words || null, topic ? { filters: { topic } } : {});
      const nextItems = async () => (await Promise.all(results.splice(0, PER_STEP).map((each) => each.data()))).map(item);
      const count = results.length;
      const items = await nextItems();
      if (turn !== latest) return;
      say(count ? `${count} ${count === 1 ? "failure matches" : "failures match"}.` : "Nothing matches.");
      list.append(...items);
      more.hidden = !results.length;
      more.onclick = async () => {
        const added = await nextItems();
        list.append(...added);
        added[0]?.querySelector("a").focus();
        more.hidden = !results.length;
      };
    } catch {
      say("The search index could not be loaded.");
    }
  }

  const asked = new URLSearchParams(location.search);
  form.q.value = asked.get("q") ?? "";
  form.category.value = asked.get("category") ?? "";
  let pause;
  form.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(search, 150, false);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    clearTimeout(pause);
    search(true);
  };
  search(true);
})();
