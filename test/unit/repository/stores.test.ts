import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { MemoryLedger } from "../../../node/base/memory-ledger.js";
import type { Settings } from "../../../node/base/settings.js";
import { FsStore } from "../../../node/repository/fs-store.js";
import { openStore } from "../../../node/repository/repository.js";
import { readS3Settings } from "../../../node/repository/s3-settings.js";
import { testBlobStore } from "../../support/blob-store-contract.js";
import { scratchDirectory } from "../../support/start-node.js";

testBlobStore(() => FsStore.open("r", "here", [scratchDirectory()]));

test("a location must stay inside path.repo, whatever links there are", async () => {
  const [allowed, outside] = [scratchDirectory(), scratchDirectory()];
  symlinkSync(outside, join(allowed, "link"));
  for (const location of [outside, "..", "a/../../b", "link", "link/new", `${allowed}-sibling`, "a\0b"]) {
    await expect(FsStore.open("r", location, [allowed])).rejects.toMatchObject({ status: 400 });
  }
  await expect(FsStore.open("r", allowed, [])).rejects.toThrow("because this setting is empty");
  const store = await FsStore.open("r", join(allowed, "inner"), [outside, allowed]);
  mkdirSync(join(allowed, "inner"));
  symlinkSync(outside, join(allowed, "inner", "blobs"));
  await expect(store.create("blobs/x", Buffer.alloc(1))).rejects.toThrow("leads out of the repository");
  expect(readdirSync(outside)).toEqual([]);
});

test("an S3 repository has no default address, and holds no secret", async () => {
  const read = (settings: Settings, node: Settings = {}) =>
    readS3Settings("r", { bucket: "bucket", ...settings }, node);
  expect(() => read({})).toThrow("needs an [endpoint] or a [region]");
  expect(() => read({ endpoint: "http://user:password@127.0.0.1" })).toThrow("without credentials");
  expect(read({ client: "b", base_path: "/x//y/" }, { "s3.client.b.endpoint": "127.0.0.1:9000" })).toMatchObject({
    endpoint: "https://127.0.0.1:9000",
    prefix: "x/y/",
    pathStyle: true,
  });
  const host = { settings: {}, environment: {}, memory: MemoryLedger.ofCapacity(1) };
  for (const key of ["secret_key", "access_key_file", "sts_endpoint"]) {
    await expect(openStore("r", { type: "s3", settings: { [key]: "x" } }, host)).rejects.toThrow(
      `unknown setting [${key}]`,
    );
  }
});
