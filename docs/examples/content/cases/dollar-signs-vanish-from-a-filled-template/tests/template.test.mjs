import assert from "node:assert/strict";
import { test } from "node:test";
// @ts-expect-error: each stage has its own version of this file
import { fill } from "../template.mjs";

test("a placeholder that occurs twice", () => {
  assert.equal(fill("{x} and {x}", "x", "tea"), "tea and tea");
});

test("another placeholder", () => {
  assert.equal(fill("{x} {y}", "x", "tea"), "tea {y}");
});

test("an empty value", () => {
  assert.equal(fill("({x})", "x", ""), "()");
});

test("a dollar sign before a digit", () => {
  assert.equal(fill("Pay {x}", "x", "$15"), "Pay $15");
});

test("two dollar signs", () => {
  assert.equal(fill("Price: {x}", "x", "$$"), "Price: $$");
});

test("three dollar signs", () => {
  assert.equal(fill("Price: {x}", "x", "$$$"), "Price: $$$");
});

test("a dollar sign before an ampersand", () => {
  assert.equal(fill("Dear {x}", "x", "A$&B"), "Dear A$&B");
});

test("a value that looks like the placeholder", () => {
  assert.equal(fill("{x}!", "x", "{x}{x}"), "{x}{x}!");
});
