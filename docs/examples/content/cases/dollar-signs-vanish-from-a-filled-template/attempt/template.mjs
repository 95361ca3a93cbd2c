/**
 * @param {string} template
 * @param {string} name
 * @param {string} value
 */
export function fill(template, name, value) {
  return template.replaceAll(`{${name}}`, value.replace("$", "$$$$"));
}
