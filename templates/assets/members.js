// Signing in, and opening sealed repairs. The scheme is that of site_builder/members/sealing.py.
"use strict";
(() => {
  const root = new URL("..", document.currentScript.src);
  // Session storage, because the worker that runs a reader's code cannot reach it.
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
    const response = await fetch(new URL(path, root), { cache: "no-cache" }).catch(() => null);
    if (!response?.ok) throw new Error(missing);
    return new Uint8Array(await response.arrayBuffer());
  }

  function requireSupport() {
    if (!window.crypto?.subtle) throw new Error("This page has no WebCrypto, which signing in needs. Open it over HTTPS.");
    if (location.protocol === "file:") throw new Error("Signing in needs a web server: a page opened from a file may not fetch.");
    try {
      sessionStorage.getItem(SLOT);
    } catch {
      throw new Error("Signing in needs session storage, which this browser has switched off.");
    }
  }

  function savedKey() {
    try {
      const saved = sessionStorage.getItem(SLOT);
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
    sessionStorage.removeItem(SLOT);
    throw new Error(refusal);
  }

  function signOut() {
    sessionStorage.removeItem(SLOT);
    location.reload();
  }

  async function signInPage(form) {
    const status = document.getElementById("status");
    const show = (text, member) => {
      form.hidden = member;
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
        sessionStorage.setItem(SLOT, toHex(member));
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

  function addColumn(changes) {
    const { element } = Case;
    const [head, ...rows] = document.querySelectorAll(".matrix tr");
    head?.append(element("th", {}, "Repair"));
    rows.forEach((row, index) => row.append(element("td", { className: changes[index][0] }, changes[index])));
  }

  async function casePage(section) {
    const member = savedKey();
    if (!member) return;
    const { element } = Case;
    const status = element("p", { role: "status" });
    const complain = (error) => Object.assign(status, { className: "notice", textContent: error.message });
    const actions = element("div", { className: "actions" });
    try {
      requireSupport();
      const key = await contentKey(member, REVOKED);
      const unseal = async (path) => open(key, path, await get(path));
      const id = document.querySelector("article").dataset.id;
      const part = JSON.parse(await Case.inflate(await unseal(`cases/${id}/repair.sealed`)));
      section.innerHTML = part.html; // authenticated, and escaped by the builder
      Case.addCopyButtons(section);
      addColumn(part.column);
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

  // The Back button must not bring back a page as it was before signing in or out.
  addEventListener("pageshow", (event) => event.persisted && location.reload());

  const form = document.getElementById("sign-in");
  if (form) signInPage(form);
  else casePage(document.querySelector("[data-sealed]"));
})();
