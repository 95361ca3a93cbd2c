import assert from "node:assert/strict";
import { test } from "node:test";
// @ts-expect-error: each stage has its own version of this file
import { matching } from "../filter.mjs";

test("five equal lines", () => {
  assert.equal(matching(Array(5).fill("warn"), /WARN/giy).length, 5);
});

test("a dot that matches a line break", () => {
  assert.deepEqual(matching(["a\nb", "ab"], /a.b/gs), ["a\nb"]);
});

test("a pattern that was used before", () => {
  const pattern = /disk/g;
  pattern.test("a full disk");
  assert.deepEqual(matching(["disk full"], pattern), ["disk full"]);
});
