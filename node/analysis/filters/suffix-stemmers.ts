/** The stemmers that Elasticsearch uses for languages where it does not use Snowball's. Each is named for its authors. */
import { step, suffixStripper, unaccented, type Rule } from "./stem-rules.js";

/** Dolamic and Savoy. */
const czechCase = suffixStripper(
  3,
  `atech ětem etem atům ech ich ích ého ěmi emi ému ěte ete ěti eti ího iho ími ímu imu ách ata aty ých ama ami ové ovi
  ými em es ém ím ům at ám os us ým mi ou a e i o u ů y á é í ý ě`,
);
const CZECH_ENDS: readonly Rule[] = [
  [5, /(ov|in|ův)$/, "", "and on"],
  [0, /čt$/, "ck"],
  [0, /št$/, "sk"],
  [0, /[cč]$/, "k"],
  [0, /[zž]$/, "h"],
  [1, /e(?=.$)/],
  [2, /ů(?=.$)/, "o"],
];

/** Nakov. */
const BULGARIAN: readonly (readonly Rule[])[] = [
  [
    [6, /ият$/],
    [5, /(ът|т[оеа]|ия)$/],
    [4, /ят$/],
  ],
  [
    [6, /овци$/, "о"],
    [6, /ове$/],
    [6, /еве$/, "й"],
    [5, /(ища|та)$/],
    [5, /ци$/, "к"],
    [5, /зи$/, "г"],
    [5, /е(.)и$/, "я$1"],
    [4, /си$/, "х"],
    [4, /и$/],
  ],
  [
    [3, /[аое]?я?$/, "", "and on"],
    [4, /ен$/, "н", "and on"],
    [5, /ъ(?=.$)/],
  ],
];

function bulgarian(word: string): string {
  return word.length > 5 && word.endsWith("ища") ? word.slice(0, -3) : BULGARIAN.reduce(step, word);
}

/** Ramanathan and Rao. */
const hindi = suffixStripper(
  2,
  `ाएंगी ाएंगे ाऊंगी ाऊंगा ाइयाँ ाइयों ाइयां ाएगी ाएगा ाओगी ाओगे एंगी ेंगी एंगे ेंगे ूंगी ूंगा ातीं नाओं नाएं ताओं ताएं ियाँ ियों ियां
  ाकर ाइए ाईं ाया ेगी ेगा ोगी ोगे ाने ाना ाते ाती ाता तीं ाओं ाएं ुओं ुएं ुआं कर ाओ िए ाई ाए ने नी ना ते ीं ती ता ाँ ां ों ें ो े ू ु ी ि ा`,
);

/** Savoy. */
const bengali = suffixStripper(
  2,
  `িয়াছিলাম িতেছিলাম িতেছিলেন ইতেছিলেন িয়াছিলেন ইয়াছিলেন িতেছিলি িতেছিলে িয়াছিলা িয়াছিলে িতেছিলা িয়াছিলি য়েদেরকে িতেছিস
  িতেছেন িয়াছিস িয়াছেন েছিলাম েছিলেন েদেরকে িতেছি িতেছা িতেছে ছিলাম ছিলেন িয়াছি িয়াছা িয়াছে েছিলে েছিলা য়েদের দেরকে িলাম
  িলেন িতাম িতেন িবেন ছিলি ছিলে ছিলা তেছে িতেছ খানা খানি গুলো গুলি য়েরা েদের লাম িলি ইলি িলে ইলে লেন িলা ইলা তাম িতি ইতি
  িতে ইতে তেন িতা িবা ইবা িবি ইবি বেন িবে ইবে ছেন য়োন য়ের েরা দের িস েন লি লে লা তি তে তা বি বে বা ছি ছা ছে ুন ুক টা টি নি
  ের রা কে ি ী া ো ে ব ত`.replaceAll("য\u09bc", "\u09df"),
);

/** Kreslins: endings, by the number of syllables that a word must exceed. */
const LATVIAN_ENDINGS = Object.entries({
  3: "ajiem ajai",
  2: "ajam ajām ajos ajās iem ajā ais ai ei",
  1: "ām am ēm īm im um us as ās es os ij īs ēs is ie u a i e ā ē ī ū o",
  0: "s š",
})
  .flatMap(([syllables, endings]) => endings.split(" ").map((ending) => ({ ending, syllables: Number(syllables) })))
  .sort((a, b) => b.ending.length - a.ending.length);
const LATVIAN_PALATALS: readonly Rule[] = [
  [0, /(?<=[pbmv])j$/],
  ...Object.entries({ šņ: "sn", žņ: "zn", šļ: "sl", žļ: "zl", ļņ: "ln", ļļ: "ll", č: "c", ļ: "l", ņ: "n" }).map(
    ([soft, hard]): Rule => [0, new RegExp(`${soft}$`), hard],
  ),
];
const LATVIAN_BEFORE_U: readonly Rule[] = [[0, /kš$/, "kst"], [0, /ņņ$/, "nn"], ...LATVIAN_PALATALS];

function latvian(word: string): string {
  const vowels = word.match(/[aeiouāēīū]/g)?.length ?? 0;
  const { ending } =
    LATVIAN_ENDINGS.find(
      (each) => vowels > each.syllables && word.length >= each.ending.length + 3 && word.endsWith(each.ending),
    ) ?? {};
  if (!ending) return word;
  const stem = word.slice(0, -ending.length);
  if (ending.startsWith("u") && ending !== "um") return step(stem, LATVIAN_BEFORE_U);
  return /^(iem|os|a|i)$/.test(ending) ? step(stem, LATVIAN_PALATALS) : stem;
}

const SORANI_POSTPOSITIONS: readonly Rule[] = [
  [5, /دا$/],
  [4, /(?<=ن)ا$/],
  [6, /ەوە$/],
];
const soraniOwner = suffixStripper(4, "مان یان تان");
const soraniArticle = suffixStripper(4, "ێکی یەکی ێک یەک ەکە کە ەکان کان یانی انی یان ان یانە انە");
const SORANI_LINKS: readonly Rule[] = [
  [5, /(?<=[اە])یە$/],
  [4, /[ەی]$/],
];

function sorani(word: string): string {
  const noun = soraniOwner(step(word, SORANI_POSTPOSITIONS));
  const stem = soraniArticle(noun);
  return stem === noun ? step(noun, SORANI_LINKS) : stem;
}

/** Caumanns. A double letter and some groups of letters count as one, which is never taken off. */
export function caumannsStem(term: string): string {
  const word = term.toLowerCase();
  if (!/^\p{L}+$/u.test(word)) return word;
  const units: string[] = unaccented(word, /[äöü]/g)
    .replaceAll("ß", "ss")
    .match(/(?<=(.))\1|sch|ch|ei|ie|ig|st|./gu)!;
  let text = units.join("");
  const isPlain = (count: number): boolean => {
    const at = units.length - count;
    return units.slice(at).every((unit, i) => unit.length === 1 && unit !== units[at + i - 1]);
  };
  function strip(): void {
    while (units.length > 3) {
      const isPair = (text.length > 5 && text.endsWith("nd")) || (text.length > 4 && /e[mr]$/.test(text));
      const count = isPair && isPlain(2) ? 2 : /[esnt]$/.test(text) && isPlain(1) ? 1 : 0;
      if (count === 0) return;
      units.length -= count;
      text = text.slice(0, -count);
    }
  }
  strip();
  if (units.length > 5 && text.endsWith("erinn")) {
    units.pop();
    text = text.slice(0, -1);
    strip();
  }
  text = text.replace(/(?<!z)z$/, "x");
  return text.length > 4 ? text.replace("gege", "ge") : text;
}

export const SUFFIX_STEMMERS: ReadonlyMap<string, (word: string) => string> = new Map([
  ["bengali", bengali],
  ["bulgarian", bulgarian],
  ["czech", (word) => step(czechCase(word), CZECH_ENDS)],
  ["hindi", hindi],
  ["latvian", latvian],
  ["sorani", sorani],
]);
