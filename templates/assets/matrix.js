// A row of the matrix opens into its values, which it takes from each stage's own table.
"use strict";
(() => {
  const { element } = Case;
  const matrix = document.querySelector(".matrix");

  function values(index) {
    const tables = [...document.querySelectorAll("[data-stage] .fixtures")];
    const [headings, ...rows] = tables[0].rows;
    const { cells } = rows[index];
    const entry = (name, className, ...sources) => {
      const copies = sources.flatMap((cell) => [...cell.cloneNode(true).childNodes, " "]);
      return [element("dt", {}, name), element("dd", { className }, ...copies)];
    };
    const isTest = tables[0].matches(".tests");
    const own = tables.map((table) => table.rows[index + 1]);
    const list = element("dl", {}, ...entry(headings.cells[1].textContent, "", cells[1]));
    if (!isTest) {
      const failing = own.find((row) => row.matches(".bad")) ?? own[0]; // it has the marks
      list.append(...entry(headings.cells[3].textContent, "want", failing.cells[3]));
    }
    own.forEach((row, column) => {
      const [, , actual, other, verdict] = row.cells;
      const shown = !isTest ? [actual] : actual.textContent ? [actual, other] : [verdict];
      if (shown.length > 1 && other.textContent && !tables[column].matches(".sides")) {
        shown.splice(1, 0, element("td", {}, element("br"), "Expected"));
      }
      const { stage } = tables[column].closest("[data-stage]").dataset;
      list.append(...entry(stage, row.matches(".bad") ? "got" : "want", ...shown));
    });
    const anchor = cells[1].querySelector("a[href^='#test-']")?.hash;
    const source = anchor && document.querySelector(anchor)?.cloneNode(true);
    source?.removeAttribute("id");
    return element("td", { colSpan: matrix.rows[0].cells.length }, list, source || "");
  }

  [...matrix.tBodies[0].rows].forEach((row, index) => {
    // The name of a test may wrap after each of its words.
    const words = row.cells[0].textContent.split(/(?<=_|::)/).flatMap((word) => [element("wbr"), word]);
    const button = element("button", { ariaExpanded: "false" }, element("span", {}, ...words.slice(1)));
    row.cells[0].replaceChildren(button);
    button.onclick = () => {
      const isOpen = button.ariaExpanded === "true";
      button.ariaExpanded = String(!isOpen);
      if (isOpen) row.nextElementSibling.remove();
      else row.after(element("tr", { className: "opened" }, values(index)));
    };
  });
})();
