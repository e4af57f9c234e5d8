/** It applies to a word of more than `longerThan` characters. Most rules end their step. */
export type Rule = readonly [longerThan: number, ending: RegExp, replacement?: string, goesOn?: "and on"];

export function step(word: string, rules: readonly Rule[]): string {
  for (const [longerThan, ending, replacement = "", goesOn] of rules) {
    if (word.length <= longerThan || !ending.test(word)) continue;
    word = word.replace(ending, replacement);
    if (!goesOn) break;
  }
  return word;
}

export function unaccented(word: string, letters: RegExp): string {
  return word.replace(letters, (letter) => letter.normalize("NFD")[0]);
}

/** Takes off the longest of the endings that leaves at least `least` characters. */
export function suffixStripper(least: number, endings: string): (word: string) => string {
  const longestFirst = endings.split(/\s+/).sort((a, b) => b.length - a.length);
  return (word) => {
    const ending = longestFirst.find((each) => word.length >= each.length + least && word.endsWith(each));
    return ending ? word.slice(0, -ending.length) : word;
  };
}
