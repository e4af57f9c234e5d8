import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { parseJson, type JsonObject } from "../../../../node/base/json.js";
import { INDEX_SETTINGS, INERT_INDEX_SETTINGS } from "../../../../node/cluster/index-settings.js";
import { CLUSTER_SETTINGS } from "../../../../node/cluster/settings/cluster-settings.js";
import { flattenSettings, renderSettings } from "../../../../node/cluster/settings/flat-settings.js";

test("nested, dotted and unprefixed forms are one and the same", () => {
  const json = {
    index: { "sort.field": ["a", 1] },
    translog: { durability: "async" },
    "index.hidden": true,
    codec: null,
  };
  expect(flattenSettings(json, "index.")).toEqual({
    "index.sort.field": ["a", "1"],
    "index.translog.durability": "async",
    "index.hidden": "true",
    "index.codec": null,
  });
});

test("what is rendered flattens back to the same settings", () => {
  const name = fc.array(fc.constantFrom("a", "b", "a-b", "__proto__", "constructor"), { minLength: 1, maxLength: 3 });
  const entry = fc.tuple(
    name.map((parts) => parts.join(".")),
    fc.oneof(fc.string(), fc.array(fc.string())),
  );
  const roundTrips = (entries: [string, string | string[]][]): void => {
    const settings = Object.fromEntries(entries);
    const shown = parseJson(JSON.stringify(renderSettings(settings))) as JsonObject;
    expect(new Map(Object.entries(flattenSettings(shown)))).toEqual(new Map(Object.entries(settings)));
  };
  fc.assert(fc.property(fc.array(entry), roundTrips), { seed: 4 });
});

test("the manual names every setting", () => {
  const docs = new URL("../../../../docs/", import.meta.url);
  const pages = readdirSync(docs).filter((name) => name.endsWith(".md"));
  const manual = pages.map((name) => readFileSync(new URL(name, docs), "utf8")).join();
  const names = [...INDEX_SETTINGS.keys(), ...INERT_INDEX_SETTINGS.keys(), ...Object.keys(CLUSTER_SETTINGS)];
  const short = (name: string): string => name.replace(/^(index|cluster\.routing\.allocation)\./, "");
  const isNamed = (name: string): boolean => [name, short(name)].some((form) => manual.includes(`\`${form}\``));
  expect(names.filter((name) => !isNamed(name))).toEqual([]);
});
