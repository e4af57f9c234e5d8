// JavaScript cases these two by context or into several characters; Lucene takes one code point at a time.
const SPECIAL_CAPITALS = /[İΣ]/g;

export function lowerCase(text: string): string {
  if (!text.includes("İ") && !text.includes("Σ")) return text.toLowerCase();
  return text.replace(SPECIAL_CAPITALS, (letter) => (letter === "İ" ? "i" : "σ")).toLowerCase();
}

/** A letter whose capital is several letters, such as `ß`, stays as it is. */
export function upperCase(text: string): string {
  const whole = text.toUpperCase();
  if (whole.length === text.length) return whole;
  return Array.from(text, (letter) =>
    letter.toUpperCase().length === letter.length ? letter.toUpperCase() : letter,
  ).join("");
}
