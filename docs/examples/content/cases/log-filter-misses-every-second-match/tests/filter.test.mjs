import assert from "node:assert/strict";
import { test } from "node:test";
// @ts-expect-error: each stage has its own version of this file
import { matching } from "../filter.mjs";

test("no lines", () => {
  assert.deepEqual(matching([], /error/g), []);
});

test("a pattern without flags", () => {
  assert.deepEqual(matching(["error 1", "ok", "error 2"], /error/), ["error 1", "error 2"]);
});

test("two matches in a row", () => {
  assert.deepEqual(matching(["error 1", "error 2"], /error/g), ["error 1", "error 2"]);
});

test("two matches with a miss between them", () => {
  assert.deepEqual(matching(["error 1", "ok", "error 2"], /error/g), ["error 1", "error 2"]);
});

test("a pattern that ignores case", () => {
  assert.deepEqual(matching(["ERROR 1", "ok"], /error/gi), ["ERROR 1"]);
});

test("a sticky pattern", () => {
  assert.deepEqual(matching(["no error", "error 1"], /error/y), ["error 1"]);
});

test("the pattern is left as it was", () => {
  const pattern = /error/g;
  pattern.lastIndex = 2;
  matching(["an error"], pattern);
  assert.equal(pattern.lastIndex, 2);
});
