// The search page. An id goes straight to its case; words go to Pagefind.
"use strict";
(() => {
  const script = new URL(document.currentScript.src);
  const root = new URL("..", script);
  const form = document.querySelector(".search");
  const [status, list, more] = ["status", "results", "more"].map((id) => document.getElementById(id));
  const ranges = JSON.parse(list.dataset.ids);
  const caseAddress = (id) => new URL(`cases/${id}/index.html`, root);
  const PER_STEP = 10;
  const PASSAGES = 2;
  const CONTEXT = 70; // characters on each side of a match

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // What was typed, if it has the form of this site's ids, and the id that it means, if any.
  function asId(text) {
    const bare = (prefix) => prefix.toUpperCase().replace(/[\s_\p{Pd}]/gu, "");
    const form = /^[\s\p{P}]*(([a-z][\w\s\p{Pd}]*?)(\d+))[\s\p{P}]*$/iu;
    const [, typed, prefix, digits] = text.normalize("NFKC").split("·").at(-1).match(form) ?? [];
    const alike = typed ? ranges.filter(([own]) => bare(own) === bare(prefix)) : [];
    const holding = alike.filter(([, , first, last]) => first <= Number(digits) && Number(digits) <= last);
    const found = holding.find(([own]) => own.toUpperCase() === prefix.toUpperCase()) ?? holding[0];
    // "case 01", at the end of a heading, is no id even where ids start with CASE.
    if (!alike.length || /·\s*case \d+\s*$/.test(text)) return {};
    return { typed, id: found && found[0] + String(Number(digits)).padStart(found[1], "0") };
  }

  // As in site_builder/render/search.py, a character of these scripts is spelled as a word.
  const UNSPACED = /([\u0e00-\u109f\u1780-\u17ff\u3001-\u9fff\uf900-\ufaff\uff01-\uff9f\u{20000}-\u{3ffff}\uac00-\ud7af]+)/u;
  const DIGITS = "bcdfghjkmp";
  const spelled = (character) => `zq${String(character.codePointAt(0)).replace(/\d/g, (digit) => DIGITS[digit])}q`;
  function unspelled(word) {
    const [, letters] = word.match(/^zq([bcdfghjkmp]{2,6})q\.?$/) ?? [];
    return letters && String.fromCodePoint(Number(letters.replace(/./g, (letter) => DIGITS.indexOf(letter))));
  }

  // Pagefind only logs a part of the index that it could not load, and answers without it.
  let faults = 0;
  const logError = console.error;
  console.error = (...details) => {
    faults += 1;
    logError(...details);
  };

  let loading = null;
  let tries = 0;
  async function openPart(folder) {
    // A browser remembers that a module failed to load, so each try has its own address.
    const { createInstance } = await import(new URL(`${folder}pagefind.js${script.search || "?"}&try=${tries++}`, root));
    return createInstance({ noWorker: true }); // a worker's log cannot be seen from here
  }
  async function openParts() {
    const folders = await fetch(new URL("pagefind/parts.json", root), { cache: "no-cache" });
    return Promise.all((await folders.json()).map(openPart));
  }

  // A match is a Pagefind result, with `words` for where the query stands in its text.
  const byId = (matches) => new Map(matches.map((match) => [match.id, match]));
  function inAll(lists) {
    const [first = [], ...others] = lists;
    return others.map(byId).reduce(
      (kept, next) =>
        kept.flatMap((match) => {
          const other = next.get(match.id);
          return other ? { ...match, score: match.score + other.score, words: [...match.words, ...other.words] } : [];
        }),
      first,
    );
  }
  const fold = (word) => word.toLowerCase().normalize("NFD").replace(/[^\p{L}\p{N}]/gu, "");

  // Asked plainly, Pagefind answers `deadlock` with `dead`. So a term is looked up in quotes, which
  // gives the forms of that word only. Failing that, it may be the start of a longer word.
  async function withTerm(index, term) {
    const [exact, loose] = await Promise.all([`"${term}"`, term].map(async (text) => (await index.search(text)).results));
    const ranked = byId(loose);
    if (exact.length || unspelled(term.split(" ")[0])) {
      // The plain answer has the rank, and the places of every form. A short term starts too many words.
      return exact.map((match) => {
        const { score = 0, words = [] } = ranked.get(match.id) ?? {};
        return { ...match, score, words: /^\S{4,}$/.test(term) ? [...match.words, ...words] : match.words };
      });
    }
    const text = (await loose[0]?.data())?.content.split(" ");
    const hasTerm = (word = "") => !unspelled(word) && fold(word).includes(fold(term));
    return loose[0]?.words.some((at) => hasTerm(text[at])) ? loose : [];
  }

  // `time-zone` finds both that and `time zone`.
  async function withWord(index, word) {
    if (UNSPACED.test(word)) return withTerm(index, [...word].map(spelled).join(" "));
    const parts = word.match(/[\p{L}\p{M}\p{N}]+/gu);
    const whole = await withTerm(index, word.replaceAll('"', ""));
    const apart = parts.length > 1 ? inAll(await Promise.all(parts.map((part) => withTerm(index, part)))) : [];
    return [...byId([...apart, ...whole]).values()];
  }

  // In a challenge, even to list a case for a word of its cause would tell. So a word must stand
  // before the end of the third field: in the title, the category or the symptom.
  const challenged = () => window.Progress?.challenged();
  async function symptomsOf(index) {
    const fieldEnds = (await index.search(spelled("\n"))).results;
    const limits = new Map(fieldEnds.map(({ id, words }) => [id, [...words].sort((a, b) => a - b)[2]]));
    return {
      async search(text, options) {
        const { results } = await index.search(text, options);
        return { results: results.filter(({ id, words }) => text === null || words.some((at) => at < limits.get(id))) };
      },
    };
  }

  async function find(text, topic) {
    const before = faults;
    let parts = await (loading ??= openParts());
    if (challenged() && text) parts = await Promise.all(parts.map(symptomsOf));
    const words = text
      .normalize("NFC")
      .replace(/·\s*case \d+\s*$/i, "") // a variant's heading has this, and its family's title does not
      .split(UNSPACED)
      .flatMap((part) => part.split(UNSPACED.test(part) ? /\p{P}/u : /\s/))
      .filter((word) => /[\p{L}\p{N}]/u.test(word));
    const inPart = async (index) => {
      const lists = await Promise.all(words.map((word) => withWord(index, word)));
      if (topic && (words.length || !text)) lists.push((await index.search(null, { filters: { topic } })).results);
      const language = form.language?.value;
      if (language && (words.length || !text)) lists.push((await index.search(null, { filters: { language } })).results);
      return inAll(lists);
    };
    const matches = (await Promise.all(parts.map(inPart))).flat();
    if (faults > before) throw new Error("a part of the index is missing");
    return matches.sort((one, other) => other.score - one.score);
  }

  // The indexed text as its fields. Each is a list of pieces, which say whether they match.
  function fieldsOf(content, places) {
    const words = content.split(" ");
    const found = new Set(places.map((at) => words[at] ?? "").filter((word) => !unspelled(word)).map(fold));
    const fields = [[]];
    let afterWord = false;
    words.forEach((word, at) => {
      const character = unspelled(word);
      const matches = character ? places.includes(at) : Boolean(fold(word)) && found.has(fold(word));
      if (afterWord && !character) fields.at(-1).push({ text: " " });
      if (character === "\n") fields.push([]);
      else fields.at(-1).push({ text: character ?? word, matches });
      afterWord = !character;
    });
    return fields;
  }

  const shown = (pieces) =>
    pieces.flatMap(({ text, matches }) => {
      const [, before, word, after] = text.match(/^(\p{P}*)(.*?)(\p{P}*)$/su);
      return matches ? [before, element("mark", {}, word), after] : text;
    });

  // A line for each matching word that the result does not show yet, with the text around it.
  function passages(fields, visible) {
    const seen = new Set();
    const note = (pieces) => pieces.forEach((piece) => piece.matches && seen.add(fold(piece.text)));
    const lines = [];
    note(visible);
    for (const pieces of fields) {
      pieces.forEach((piece, at) => {
        if (!piece.matches || seen.has(fold(piece.text))) return;
        let [start, end] = [at, at];
        for (let room = CONTEXT; start > 0 && room > 0; ) room -= pieces[--start].text.length;
        for (let room = CONTEXT; end < pieces.length && room > 0; ) room -= pieces[end++].text.length;
        const passage = pieces.slice(start, end);
        note(passage);
        const cut = (isCut) => (isCut ? "…" : "");
        lines.push(element("p", { className: "meta", dir: "auto" }, cut(start), ...shown(passage), cut(end < pieces.length)));
      });
    }
    return lines.slice(0, PASSAGES);
  }

  async function item(match) {
    const { url, content } = await match.data();
    const id = url.match(/([^/]+)\.html$/)[1];
    const [title, category, abstract, ...rest] = fieldsOf(content, match.words);
    return element(
      "li",
      {},
      element("p", { className: "meta" }, `${id} · `, ...shown(category)),
      element("h2", { dir: "auto" }, element("a", { href: caseAddress(id) }, ...shown(title))),
      element("p", { dir: "auto" }, ...shown(abstract)),
      ...(challenged() ? [] : passages(rest, [...title, ...category, ...abstract])),
    );
  }

  function say(text) {
    status.textContent = text;
    list.replaceChildren();
    more.hidden = true;
  }

  let latest = 0;
  async function showMatches(text, topic) {
    const turn = latest;
    let matches, items;
    const nextItems = (start) => Promise.all(matches.slice(start, start + PER_STEP).map(item));
    try {
      matches = ranges.length ? await find(text, topic) : [];
      items = await nextItems(0);
    } catch {
      loading = null;
      return turn === latest && say("The search index could not be loaded. Press Search to try again.");
    }
    if (turn !== latest) return;
    const count = matches.length;
    let summary = count ? `${count} ${count === 1 ? "failure matches" : "failures match"}.` : "Nothing matches.";
    if (challenged() && text) summary += " The challenge is on, so only titles, categories and symptoms were searched.";
    say(summary);
    list.append(...items);
    more.hidden = count <= PER_STEP;
    more.onclick = async () => {
      const start = list.children.length;
      const added = await nextItems(start).catch(() => null);
      if (turn !== latest || start !== list.children.length) return;
      status.textContent = added ? summary : `${summary} The next ones could not be loaded.`;
      more.textContent = added ? "Show more" : "That failed. Try again";
      list.append(...(added ?? []));
      added?.[0]?.querySelector("a").focus();
      more.hidden = list.children.length >= count;
    };
    more.textContent = "Show more";
  }

  // `go` opens a case's address. Without it, an id is only offered.
  function search(go) {
    latest += 1;
    const [text, topic] = [form.q.value.trim(), form.category.value];
    // The state tells this page, when Back returns to it, not to follow the id again.
    history.replaceState("searched", "", `?${new URLSearchParams(new FormData(form))}`);
    const { typed, id } = asId(text);
    if (id) {
      say("");
      status.append("Press Enter to open ", element("a", { href: caseAddress(id) }, id), ".");
      go?.(caseAddress(id));
    } else if (typed) {
      say(`No case has the id ${typed}.`);
    } else if (location.protocol === "file:") {
      say("Search by words is unavailable: a page opened from a file (file://) may not load the index. Serve the site over HTTP. An exact id still works.");
    } else if (text || topic || form.language?.value) {
      showMatches(text, topic);
    } else {
      say("");
    }
  }

  const asked = new URLSearchParams(location.search);
  form.q.value = asked.get("q") ?? "";
  form.category.value = asked.get("category") ?? "";
  if (form.language) form.language.value = asked.get("language") ?? "";
  let pause;
  form.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(search, 150);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    clearTimeout(pause);
    search((address) => location.assign(address));
  };
  let wasChallenged = challenged();
  function followChallenge() {
    if (wasChallenged === challenged()) return;
    wasChallenged = challenged();
    say("");
    search();
  }
  if (window.Progress) form.after(Progress.challengeSwitch(followChallenge));
  // An id that came from another page's search box takes this page's place in the history.
  search(history.state ? null : (address) => location.replace(address));
})();
