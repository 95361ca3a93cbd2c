/**
 * @param {string[]} lines
 * @param {RegExp} pattern
 */
export function matching(lines, pattern) {
  return lines.filter((line) => pattern.test(line));
}
