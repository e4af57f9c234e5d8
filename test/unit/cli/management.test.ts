import { cpSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../../node/base/settings.js";
import { withAttributeFiles } from "../../../node/cli/settings/attribute-files.js";
import { MemberData } from "../../../node/cli/etcd/member-data.js";
import { checkHttpIsPrivate } from "../../../node/cli/serve/http-port.js";
import { loadSettings } from "../../../node/cli/settings/load-settings.js";
import { MetricSet } from "../../../node/cli/metrics/metric-set.js";
import { Sampled } from "../../../node/cli/metrics/sampled.js";
import { localDisk } from "../../../node/base/local-disk.js";
import { mayFound } from "../../../node/cluster/membership/founding.js";
import { scratchDirectory } from "../../support/start-node.js";

const ignore = (): void => undefined;
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };

function withZoneFile(home = scratchDirectory()): {
  write(text: string): void;
  zone(signal?: AbortSignal): Promise<unknown>;
} {
  const settings: Settings = { "path.data": home, "node.attr_file.zone": join(home, "zone") };
  return {
    write: (text) => writeFileSync(join(home, "zone"), text),
    zone: async (signal) => (await withAttributeFiles(settings, logger, signal, 0))["node.attr.zone"],
  };
}

describe("an attribute's file", () => {
  test("is waited for, remembered, and wins over what was remembered", async () => {
    const { write, zone } = withZoneFile();
    const waiting = zone();
    write("\uFEFFnorth\r\n");
    expect(await waiting).toBe("north");
    for (const [text, expected] of [
      ["", "north"],
      ["south", "south"],
      ["-", undefined],
      ["\n", undefined],
    ]) {
      write(text!);
      expect(await zone()).toBe(expected);
    }
  });

  test("is not waited for once the node is told to stop", async () => {
    await expect(withZoneFile().zone(AbortSignal.abort())).rejects.toMatchObject({ name: "AbortError" });
  });
});

test("reads the files of version 1", async () => {
  const home = scratchDirectory();
  cpSync(new URL("../../fixtures/managed-node-v1", import.meta.url).pathname, home, { recursive: true });
  expect(await withZoneFile(home).zone()).toBe("north");
  expect(new MemberData({ "path.data": home }).appliedOrders).toEqual(["first", "second"]);
  expect(["this-node", "another"].map((id) => mayFound({}, id, localDisk, home))).toEqual([true, false]);
});

test.each(["before", "after"])(
  "a reset that was cut short %s the old data was set aside is completed",
  async (when) => {
    const home = scratchDirectory();
    const data = new MemberData({ "path.data": home });
    await data.reset("one");
    renameSync(data.directory, `${data.directory}.next`);
    const old = join(home, when === "before" ? "etcd" : "etcd.aside-1", "member", "wal");
    mkdirSync(old, { recursive: true });
    writeFileSync(join(old, "0.wal"), "");
    data.settle();
    expect([data.hasLog, data.appliedOrders]).toEqual([false, ["one"]]);
    expect(readdirSync(home).sort()).toEqual(["etcd", expect.stringMatching(/^etcd\.aside-\d+$/)]);
  },
);

test("off loopback, plain HTTP has to be asked for", () => {
  const exposed = { "network.host": "0.0.0.0" };
  expect(() => checkHttpIsPrivate(exposed)).toThrow("[http.allow_plaintext: true]");
  const remedies: Settings[] = [
    { "http.allow_plaintext": "true" },
    { "http.ssl.certificate": "c" },
    { "http.host": "::1" },
  ];
  for (const remedy of remedies) expect(() => checkHttpIsPrivate({ ...exposed, ...remedy })).not.toThrow();
});

test.each([
  [["http.ssl.key=k"], "needs both"],
  [["admin.port=9201", "etcd.endpoints=http://127.0.0.1:2379"], "only for a master that has"],
  [["node.attr.zone=a", "node.attr_file.zone=f"], "give only one of"],
  [["etcd.quota=9gb"], "from 1mb to 8gb"],
])("refuses %j", (setting, problem) => expect(loadSettings({ setting })).rejects.toThrow(problem));

test("a scrape shows the last answer of what does not answer now, and nothing for what never has", async () => {
  const answers = [Promise.resolve(7), new Promise<number>(ignore)];
  const figure = new Sampled(() => answers.shift()!);
  const metrics = new MetricSet();
  metrics.beforeScrape(() => figure.refresh());
  metrics.add("slow", "Slow.", () => figure.value);
  metrics.add("unknown_total", "Unknown.", () => undefined);
  for (let i = 0; i < 3; i++) expect((await metrics.scrape()).match(/^trawl_.*/gm)).toEqual(["trawl_slow 7"]);
});
