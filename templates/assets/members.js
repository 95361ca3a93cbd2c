// Signing in, and opening sealed repairs. The scheme is that of site_builder/members/sealing.py.
"use strict";
(() => {
  const root = new URL("..", document.currentScript.src);
  // Local storage is shared by all tabs, and the worker that runs a reader's code cannot reach it.
  // That worker can reach IndexedDB, caches and broadcast channels, so the key never goes there.
  const SLOT = `member ${root.pathname}`;
  const REVOKED = "Your code has been revoked, so you are signed out.";
  const bytes = (text) => new TextEncoder().encode(text);
  const toHex = (data) => Array.from(data, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const fromHex = (text) => Uint8Array.from(text.match(/../g), (pair) => parseInt(pair, 16));

  async function derive(material, purpose) {
    const key = await crypto.subtle.importKey("raw", material, "HKDF", false, ["deriveBits"]);
    const recipe = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info: bytes(`site-builder 1 ${purpose}`) };
    return new Uint8Array(await crypto.subtle.deriveBits(recipe, key, 256));
  }

  async function open(material, label, sealed) {
    try {
      const key = await crypto.subtle.importKey("raw", await derive(material, "seal"), "AES-GCM", false, ["decrypt"]);
      const additionalData = new Uint8Array([...sealed.subarray(0, 4), ...bytes(label)]);
      const recipe = { name: "AES-GCM", iv: sealed.subarray(4, 16), additionalData };
      return new Uint8Array(await crypto.subtle.decrypt(recipe, key, sealed.subarray(16)));
    } catch {
      throw new Error("A sealed file is damaged, or belongs elsewhere. Reload, and tell the maintainer if it lasts.");
    }
  }

  async function get(path, missing = "A sealed file could not be fetched. Try again.") {
    const response = await fetch(new URL(path, root), { cache: "no-store" }).catch(() => null);
    if (!response?.ok) throw new Error(missing);
    return new Uint8Array(await response.arrayBuffer());
  }

  function requireSupport() {
    if (!window.crypto?.subtle) throw new Error("This page has no WebCrypto, which signing in needs. Open it over HTTPS.");
    if (location.protocol === "file:") throw new Error("Signing in needs a web server: a page opened from a file may not fetch.");
    try {
      localStorage.getItem(SLOT);
    } catch {
      throw new Error("Signing in needs local storage, which this browser has switched off.");
    }
  }

  function savedKey() {
    try {
      const saved = localStorage.getItem(SLOT);
      return saved && fromHex(saved);
    } catch {
      return null; // storage may be switched off
    }
  }

  async function contentKey(member, refusal) {
    const keyring = await get("members/keys.json", "This copy of the site has no sealed repairs, or cannot be reached.");
    const name = toHex((await derive(member, "name")).subarray(0, 16));
    let wrapped;
    try {
      const entry = JSON.parse(new TextDecoder().decode(keyring)).keys[name];
      wrapped = entry && fromHex(entry);
    } catch {
      throw new Error("The site’s key file is damaged. Tell the maintainer.");
    }
    if (wrapped) return open(member, "keyring", wrapped);
    if (localStorage.getItem(SLOT) === toHex(member)) localStorage.removeItem(SLOT);
    showInMenu();
    throw new Error(refusal);
  }

  // Every invitation and revocation changes the content key, so it is fetched anew for each file.
  async function unseal(path) {
    const member = savedKey();
    if (!member) throw new Error("You are signed out.");
    const attempt = async () => open(await contentKey(member, REVOKED), path, await get(path));
    // The site may have been published again between the two requests.
    return attempt().catch(attempt);
  }

  let shownFor; // the key, or its absence, that this page shows
  function showInMenu() {
    shownFor = String(savedKey());
    const link = document.getElementById("member");
    if (link) link.textContent = savedKey() ? "Signed in" : "Sign in";
  }

  function signOut() {
    localStorage.removeItem(SLOT);
    location.reload();
  }

  async function signInPage(form) {
    const status = document.getElementById("status");
    const show = (text, member) => {
      form.hidden = member;
      showInMenu();
      document.getElementById("signed-in").hidden = !member;
      status.textContent = text;
      status.className = text && (member ? "notice good" : "notice");
    };
    document.querySelector("#signed-in button").onclick = signOut;
    form.code.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      form.requestSubmit();
    };
    form.onsubmit = async (event) => {
      event.preventDefault();
      try {
        requireSupport();
        const member = await derive(bytes(form.code.value.toUpperCase().replace(/[^A-Z0-9]/g, "")), "member");
        await contentKey(member, "This code opens nothing: it is wrong, or it has been revoked.");
        localStorage.setItem(SLOT, toHex(member));
        form.reset();
        show("You are signed in.", true);
        const next = new URLSearchParams(location.search).get("next") ?? "";
        if (/^[A-Za-z][\w-]*\d$/.test(next)) location = new URL(`cases/${next}/index.html#fixed`, root);
      } catch (error) {
        show(error.message, false);
      }
    };
    try {
      requireSupport();
      const member = savedKey();
      if (member) await contentKey(member, REVOKED);
      show(member ? "You are signed in." : "", Boolean(member));
    } catch (error) {
      show(error.message, false);
    }
  }

  // Every repair passes every fixture, so their columns are alike.
  function addColumns(section, changes) {
    const { element } = Case;
    for (const button of document.querySelectorAll(".matrix [aria-expanded=true]")) button.click();
    const [head, ...rows] = document.querySelectorAll(".matrix tr");
    const names = Array.from(section.querySelectorAll("[data-stage]"), (each) => each.dataset.stage);
    for (const name of names.length ? names : ["repair"]) {
      head?.append(element("th", {}, name[0].toUpperCase() + name.slice(1)));
      rows.forEach((row, index) => row.append(element("td", { className: changes[index][0] }, changes[index])));
    }
  }

  async function casePage(section) {
    if (!savedKey()) return;
    const { element } = Case;
    const status = element("p", { role: "status" });
    const actions = element("div", { className: "actions" });
    const complain = (error) => {
      Object.assign(status, { className: "notice", textContent: error.message });
      if (!savedKey()) actions.remove();
    };
    try {
      requireSupport();
      const id = document.querySelector("article").dataset.id;
      const part = JSON.parse(await Case.inflate(await unseal(`cases/${id}/repair.sealed`)));
      section.innerHTML = part.html; // authenticated, and escaped by the builder
      Case.addCopyButtons(section);
      addColumns(section, part.column);
      const score = document.querySelector(".scores [href='#fixed'] b");
      score?.replaceChildren(`${part.column.length}/${part.column.length}`);
      score?.closest("li").classList.add("repair");
      Case.unsealed = part;
      section.dispatchEvent(new CustomEvent("case:unsealed", { bubbles: true, detail: part }));
      const first = section.dataset.sealed;
      const save = (zip) => {
        Object.assign(status, { className: "", textContent: "" });
        const href = URL.createObjectURL(new Blob([zip], { type: "application/zip" }));
        element("a", { href, download: `${first}-members.zip` }).click();
      };
      const onclick = () => unseal(`cases/${first}/bundle.sealed`).then(save, complain);
      actions.append(element("button", { onclick }, "Download the full bundle"));
    } catch (error) {
      complain(error);
    }
    if (savedKey()) actions.append(element("button", { className: "quiet", onclick: signOut }, "Sign out"));
    section.append(status, actions);
  }

  const form = document.getElementById("sign-in");
  const sealed = document.querySelector("[data-sealed]");

  // Another tab may sign in or out, and the Back button may bring back a page from before that.
  function catchUp() {
    if (String(savedKey()) === shownFor) return;
    if (form || sealed) location.reload();
    else showInMenu();
  }
  addEventListener("storage", (event) => [SLOT, null].includes(event.key) && catchUp());
  addEventListener("pageshow", (event) => event.persisted && catchUp());

  showInMenu();
  if (form) signInPage(form);
  if (sealed) {
    Case.unseal = unseal;
    casePage(sealed);
  }
})();
