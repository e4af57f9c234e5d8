import { checkpoint } from "./checkpoint.js";

/** Whether `text` fits a pattern in which `*` stands for any run of characters. It never backtracks. */
export function matchesWildcard(pattern: string, text: string): boolean {
  // Every loop of patterns over names passes here.
  checkpoint();
  const [first, ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return pattern === text;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

export function matchesAnyWildcard(patterns: readonly string[], text: string): boolean {
  return patterns.some((pattern) => matchesWildcard(pattern, text));
}
