/** The named lists of stop words, such as `_french_`. Each package is loaded when one of its lists is first asked for. */
import { createRequire } from "node:module";

const ENGLISH =
  "a an and are as at be but by for if in into is it no not of on or such that the their then there these they this to was will with".split(
    " ",
  );

/** By their codes in `lunr-languages`, which has Snowball's lists, as Lucene does. */
const SNOWBALL_CODES = new Map(
  Object.entries({
    ...{ danish: "da", dutch: "nl", finnish: "fi", french: "fr", german: "de", hungarian: "hu", italian: "it" },
    ...{ norwegian: "no", portuguese: "pt", brazilian: "pt", spanish: "es", swedish: "sv", turkish: "tr" },
  }),
);
/** By their codes in `stopword`. */
const OTHER_CODES = new Map(
  Object.entries({
    ...{ arabic: "ara", armenian: "hye", basque: "eus", bengali: "ben", bulgarian: "bul", catalan: "cat" },
    ...{ czech: "ces", estonian: "est", galician: "glg", greek: "ell", hindi: "hin", indonesian: "ind" },
    ...{ irish: "gle", latvian: "lav", lithuanian: "lit", persian: "fas", romanian: "ron", russian: "rus" },
    ...{ sorani: "kur", thai: "tha" },
  }),
);
/** The analyzer parts them from their words. */
const PERSIAN_AFFIXES = ["می", "نمی", "ها", "های", "هایی", "تر", "ترین"];

const load = createRequire(import.meta.url);
const lists = new Map<string, readonly string[]>([
  ["none", []],
  ["english", ENGLISH],
  ["cjk", [...ENGLISH.filter((word) => word !== "an"), "s", "t", "www"]],
]);

export function stopList(language: string): readonly string[] | undefined {
  if (lists.has(language)) return lists.get(language);
  const [snowball, other] = [SNOWBALL_CODES.get(language), OTHER_CODES.get(language)];
  if (snowball) lists.set(language, lunrList(snowball));
  const affixes = language === "persian" ? PERSIAN_AFFIXES : [];
  if (other) lists.set(language, [...(load("stopword") as Record<string, string[]>)[other], ...affixes]);
  return lists.get(language);
}

/** Such a module is a plug-in, which hands its list to the library that it is given. */
function lunrList(code: string): readonly string[] {
  let list: string[] = [];
  const library = {
    version: "2",
    Pipeline: { registerFunction: () => undefined },
    generateStopWordFilter: (words: string[]) => (list = words),
  };
  for (const name of ["stemmer.support", code])
    (load(`lunr-languages/lunr.${name}`) as (lunr: object) => void)(library);
  return list.filter((word) => word !== "");
}
