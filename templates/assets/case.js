// A case page: copy buttons, the compact layout, and loading the other scripts where they apply.
"use strict";
const Case = { root: new URL("..", document.currentScript.src) };

Case.element = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

Case.inflate = (bytes, format = "deflate") =>
  new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream(format))).text();

Case.fetchBytes = async (address) => {
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
};

Case.addCopyButtons = (scope) => {
  for (const code of scope.querySelectorAll("[data-copy]")) {
    const button = Case.element("button", { className: "quiet", ariaLive: "polite" }, "Copy");
    button.onclick = async () => {
      try {
        await navigator.clipboard.writeText(code.textContent);
        button.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(code);
        button.textContent = "Selected";
      }
      setTimeout(() => (button.textContent = "Copy"), 2000);
    };
    code.after(button);
  }
};

(async () => {
  let article = document.querySelector("article[data-id]");
  if (!article) return;
  const id = article.dataset.id;

  if (window.caseVariants) {
    const packed = Uint8Array.from(atob(window.caseVariants), (letter) => letter.charCodeAt(0));
    const page = JSON.parse(await Case.inflate(packed))[id];
    document.body = new DOMParser().parseFromString(page, "text/html").body;
    article = document.querySelector("article[data-id]");
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }

  // In the compact layout, records and scripts lie only in the bundle, as its first member.
  async function recordLine() {
    const zip = await Case.fetchBytes(article.dataset.bundle);
    const header = new DataView(zip.buffer);
    const start = 30 + header.getUint16(26, true) + header.getUint16(28, true);
    const member = zip.subarray(start, start + header.getUint32(18, true));
    const lines = (await Case.inflate(member, "deflate-raw")).trim().split("\n");
    return lines.find((line) => JSON.parse(line).id === id) + "\n";
  }
  if (article.dataset.bundle && location.protocol !== "file:") {
    for (const link of article.querySelectorAll("[data-script], [data-record]")) {
      link.onclick = async (event) => {
        event.preventDefault();
        const stage = link.dataset.script;
        try {
          const line = await recordLine();
          const text = stage ? JSON.parse(line).implementations[stage].source : line;
          location = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
        } catch {
          location = link.href;
        }
      };
    }
  }

  Case.addCopyButtons(article);
  for (const [selector, name] of [["#try", "try.js"], ["[data-sealed]", "members.js"]]) {
    if (article.querySelector(selector)) {
      document.head.append(Case.element("script", { src: new URL(`assets/${name}`, Case.root) }));
    }
  }
})();
