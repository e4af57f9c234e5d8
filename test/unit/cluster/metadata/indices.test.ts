import type { JsonObject } from "../../../../node/base/json.js";
import { allocate } from "../../../../node/cluster/allocation/allocate.js";
import { checkBlocks } from "../../../../node/cluster/blocks.js";
import type { ClusterState } from "../../../../node/cluster/cluster-state.js";
import { healthOf } from "../../../../node/cluster/health.js";
import type { AliasChange, UpdateSettingsRequest } from "../../../../node/cluster/master-actions.js";
import { changeAliases } from "../../../../node/cluster/metadata/aliases.js";
import { changeIndexState, removeIndices } from "../../../../node/cluster/metadata/index-lifecycle.js";
import { changeMapping, changeSettings } from "../../../../node/cluster/metadata/update-index.js";
import { flattenSettings } from "../../../../node/cluster/settings/flat-settings.js";
import { context, stateWith, uuids } from "../../../support/cluster.js";

const state = stateWith({
  a: { mappings: { properties: { n: { type: "long" } } }, aliases: { live: { is_write_index: true } } },
  b: { settings: { number_of_shards: 2, number_of_replicas: 0 } },
});

function update(from: ClusterState, json: JsonObject, options: Partial<UpdateSettingsRequest> = {}): ClusterState {
  return changeSettings(from, { ...uuids(from, "a"), settings: flattenSettings(json, "index."), ...options }, context);
}

describe("creating an index", () => {
  test.each(["Upper", "_a", "-a", "a b", "a/b", "a,b", "a:b", "a#b", "..", "é".repeat(128), "live"])(
    "refuses the name %s",
    (name) => {
      expect(() => stateWith({ [name]: {} }, state)).toThrow(
        expect.objectContaining({ type: "invalid_index_name_exception" }),
      );
    },
  );

  test.each<[JsonObject, string]>([
    [{ settings: { number_of_shards: 0 } }, "must be >= 1"],
    [{ settings: { number_of_shards: [1] } }, "not a list"],
    [{ settings: { refresh_intervall: "1s" } }, "did you mean [index.refresh_interval]"],
    [{ settings: { refresh_interval: 5 } }, "unit is missing"],
    [{ settings: { "lifecycle.colour": "logs" } }, "unknown setting [index.lifecycle.colour]"],
    [{ settings: { number_of_shards: 3, number_of_routing_shards: 4 } }, "must be a multiple"],
    [{ settings: { number_of_shards: 3, routing_partition_size: 2 } }, "must have routing required"],
    [{ settings: { number_of_shards: 600 } }, "maximum normal shards open"],
    [{ settings: { "write.wait_for_active_shards": 3 } }, "cannot be greater"],
    [{ settings: { "analysis.analyzer.x.tokenizer": "absent" } }, "absent"],
    [{ settings: { "sort.field": "t" } }, "unknown index sort field:[t]"],
    [{ settings: { "sort.field": "t" }, mappings: { properties: { t: { type: "text" } } } }, "docvalues not found"],
    [{ aliases: { b: {} } }, "an index exists with the same name"],
    [{ aliases: { live: { is_write_index: true } } }, "more than one write index"],
    [{ aliases: { live: { is_hidden: true } } }, "same is_hidden setting"],
    [{ aliases: { x: { filter: { nonsense: {} } } } }, "failed to parse filter"],
    [{ aliases: { x: { index_routing: "1,2" } } }, "several index routing values"],
  ])("refuses %j", (body, reason) => {
    expect(() => stateWith({ c: body }, state)).toThrow(reason);
  });

  test("takes the settings of another as they are shown, with an identity of its own", () => {
    const copy = stateWith({ c: { settings: state.indices.get("b")!.settings } }, state).indices.get("c")!;
    expect(copy.settings).toMatchObject({
      "index.number_of_shards": "2",
      "index.uuid": copy.uuid,
      "index.provided_name": "c",
    });
  });
});

describe("settings", () => {
  test("sending back what is shown changes nothing", () => {
    expect(update(state, state.indices.get("a")!.settings)).toBe(state);
  });

  test("null resets, also by wildcard", () => {
    const set = update(state, { number_of_replicas: 3, translog: { durability: "async", sync_interval: "1s" } });
    const reset = update(set, { number_of_replicas: null, "translog.*": null });
    expect(reset.indices.get("a")!.settings).toEqual(state.indices.get("a")!.settings);
  });

  test("a static one needs the index closed or reopened, and a final one never changes", () => {
    const analysis = { "analysis.analyzer.x.tokenizer": "keyword" };
    const closed = changeIndexState(state, { ...uuids(state, "a"), state: "close" });
    expect(() => update(state, analysis)).toThrow("non dynamic settings");
    expect(update(closed, analysis).indices.get("a")!.settingsVersion).toBe(
      closed.indices.get("a")!.settingsVersion + 1,
    );
    expect(allocate(update(state, analysis, { reopen: true }), context).indices.get("a")!.primaryTerms).toEqual([2]);
    expect(() => update(closed, { number_of_shards: 2 })).toThrow("not updateable");
  });

  test("an analyzer that the mapping uses cannot be removed", () => {
    const analyzed = stateWith({
      a: {
        settings: { "analysis.analyzer.x.tokenizer": "keyword" },
        mappings: { properties: { t: { type: "text", analyzer: "x" } } },
      },
    });
    expect(() => update(analyzed, { "analysis.*": null }, { reopen: true })).toThrow("[x]");
  });

  test("replicas make an index yellow unless they expand automatically", () => {
    const status = (from: ClusterState): string => healthOf(from, [from.indices.get("a")!]).status;
    expect(status(state)).toBe("yellow");
    expect(status(allocate(update(state, { auto_expand_replicas: "0-all" }), context))).toBe("green");
    expect(status(allocate(update(state, { auto_expand_replicas: "2-5" }), context))).toBe("yellow");
  });

  test("a read-only block stops everything but reading and its own removal", () => {
    const blocked = update(state, { "blocks.read_only": true });
    const index = blocked.indices.get("a")!;
    expect(() => checkBlocks(blocked, index, "read")).not.toThrow();
    expect(() => checkBlocks(blocked, index, "write")).toThrow("FORBIDDEN/5/");
    expect(() => removeIndices(blocked, uuids(blocked, "a"))).toThrow("FORBIDDEN/5/");
    expect(() => update(blocked, { refresh_interval: "2s" })).toThrow("FORBIDDEN/5/");
    expect(update(blocked, { "blocks.read_only": null }).indices.get("a")!.settings).toEqual(
      state.indices.get("a")!.settings,
    );
  });
});

test("a mapping's version rises only when it changes", () => {
  const put = (type: string, ...names: string[]): ClusterState =>
    changeMapping(state, { ...uuids(state, ...names), mapping: { properties: { n: { type } } } });
  expect(put("long", "a")).toBe(state);
  expect([...put("long", "a", "b").indices.values()].map((index) => index.mappingVersion)).toEqual([1, 2]);
  expect(() => put("text", "b", "a")).toThrow("[n]");
});

describe("aliases", () => {
  const add = (index: string, name: string, isWriteIndex?: boolean): AliasChange => ({
    kind: "add",
    ...uuids(state, index),
    names: [name],
    alias: { isWriteIndex },
  });

  test("are checked once all the changes are made, so the write index can move", () => {
    const moved = changeAliases(state, [add("b", "live", true), add("a", "live", false)]);
    expect([...moved.indices.values()].map((index) => index.aliases.get("live")?.isWriteIndex)).toEqual([false, true]);
  });

  test("can take over the name of an index that is removed with them", () => {
    const next = changeAliases(state, [add("b", "a"), { kind: "remove_index", ...uuids(state, "a") }]);
    expect([...next.indices.keys()]).toEqual(["b"]);
    expect(next.deletedIndices).toEqual(uuids(state, "a").indexUuids);
  });

  test("a missing one fails a removal only if it must exist or nothing else happens", () => {
    const remove = (mustExist?: boolean): AliasChange => ({
      kind: "remove",
      ...uuids(state, "a"),
      patterns: ["x*"],
      mustExist,
    });
    expect(() => changeAliases(state, [remove()])).toThrow("aliases [x*] missing");
    expect(() => changeAliases(state, [remove(true), add("b", "y")])).toThrow("aliases [x*] missing");
    expect(
      changeAliases(state, [remove(), add("b", "y")])
        .indices.get("b")!
        .aliases.has("y"),
    ).toBe(true);
  });
});
