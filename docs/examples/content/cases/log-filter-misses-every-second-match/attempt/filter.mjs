/**
 * @param {string[]} lines
 * @param {RegExp} pattern
 */
export function matching(lines, pattern) {
  const fresh = new RegExp(pattern.source);
  return lines.filter((line) => fresh.test(line));
}
