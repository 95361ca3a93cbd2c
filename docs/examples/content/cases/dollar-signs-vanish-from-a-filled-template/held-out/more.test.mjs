import assert from "node:assert/strict";
import { test } from "node:test";
// @ts-expect-error: each stage has its own version of this file
import { fill } from "../template.mjs";

test("a dollar sign before an apostrophe", () => {
  assert.equal(fill("{x} each", "x", "5$ or 6$'s"), "5$ or 6$'s each");
});

test("four dollar signs", () => {
  assert.equal(fill("{x}", "x", "$$$$"), "$$$$");
});

test("a name with a dot", () => {
  assert.equal(fill("{a.b} {a-b}", "a.b", "1"), "1 {a-b}");
});
