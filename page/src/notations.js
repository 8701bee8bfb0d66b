// The names of the notations, for people.

/** @type {Record<string, string>} */
const LABELS = {
  san: "Algebraic",
  lan: "Long algebraic",
  uci: "UCI",
  figurine: "Figurine",
  descriptive: "Descriptive",
  "descriptive-kt": "Descriptive, Kt",
  "descriptive-es": "Descriptive, Spanish",
  "descriptive-pt": "Descriptive, Portuguese",
  "descriptive-fr": "Descriptive, French",
  "descriptive-it": "Descriptive, Italian",
  murray: "Shatranj, Murray",
  muslim: "Shatranj, Muslim descriptive",
  ah: "Shatranj, manuscript AH",
  "ah-arabic": "Shatranj, manuscript AH in Arabic",
  oxford: "Shatranj, Oxford manuscript",
  "oxford-arabic": "Shatranj, Oxford manuscript in Arabic",
};

/**
 * @param {string[]} names
 * @returns {[string, string][]}
 */
export function notationChoices(names) {
  return names.map((name) => [name, LABELS[name] ?? name[0].toUpperCase() + name.slice(1).replaceAll("-", ", ")]);
}
