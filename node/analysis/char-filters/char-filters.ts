import type { JsonFields } from "../../base/json-fields.js";
import type { CharFilter, Factory } from "../components.js";
import { unescapeRule } from "../escapes.js";
import { unicodeNormalizer } from "../filters/normalizations.js";
import { patternOption } from "../pattern-option.js";
import { linesOption } from "../word-files.js";
import { EditedText } from "./edited-text.js";
import { htmlStripFilter } from "./html-strip.js";

export const CHAR_FILTERS: Readonly<Record<string, Factory<CharFilter>>> = {
  html_strip: htmlStripFilter,
  icu_normalizer: icuNormalizerFilter,
  mapping: mappingFilter,
  pattern_replace: patternReplaceFilter,
};

function icuNormalizerFilter(options: JsonFields): CharFilter {
  const normalize = unicodeNormalizer(options);
  return {
    normalizes: true,
    filter(text, most) {
      const edited = new EditedText(text, most);
      // A letter changes together with its marks; ASCII other than capitals stays as it is.
      for (const { 0: letter, index } of text.matchAll(
        /[^][\p{M}\uff9e\uff9f\u1160-\u11ff]{1,32}|[A-Z\u{80}-\u{10ffff}]/gu,
      )) {
        const normal = normalize(letter);
        if (normal !== letter) edited.replace(index, index + letter.length, normal);
      }
      return edited;
    },
  };
}

/** Applies rules such as `ph => f`. Where several fit, the longest wins. */
function mappingFilter(options: JsonFields): CharFilter {
  const rules = (linesOption(options, "mappings") ?? options.strings("mappings") ?? options.missing("mappings")).map(
    (rule) => {
      const arrow = rule.lastIndexOf("=>");
      const from = unescapeRule(rule.slice(0, Math.max(arrow, 0)).trim());
      if (from === "") throw options.fail(`Invalid mapping rule : [${rule}]`);
      return { from, to: unescapeRule(rule.slice(arrow + 2).trim()) };
    },
  );
  const byFirstLetter = new Map<string, typeof rules>();
  for (const rule of rules.sort((a, b) => b.from.length - a.from.length)) {
    if (!byFirstLetter.get(rule.from[0])?.push(rule)) byFirstLetter.set(rule.from[0], [rule]);
  }
  return {
    normalizes: true,
    filter(text, most) {
      const edited = new EditedText(text, most);
      for (let at = 0; at < text.length;) {
        const rule = byFirstLetter.get(text[at])?.find(({ from }) => text.startsWith(from, at));
        if (rule) edited.replace(at, at + rule.from.length, rule.to);
        at += rule?.from.length ?? 1;
      }
      return edited;
    },
  };
}

function patternReplaceFilter(options: JsonFields): CharFilter {
  const pattern = patternOption(options.string("pattern") ?? options.missing("pattern"), options);
  const replacement = pattern.replacement(options.string("replacement") ?? "");
  return {
    normalizes: true,
    filter(text, most) {
      const edited = new EditedText(text, most);
      for (const match of pattern.matches(text)) edited.replace(match.start(), match.end(), replacement(match));
      return edited;
    },
  };
}
