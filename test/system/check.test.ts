import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runTrawl } from "../support/run-trawl.js";
import { scratchDirectory, startNode } from "../support/start-node.js";

test("trawl check passes a node that was killed, and names each damaged file and missing shard", async () => {
  const node = await startNode();
  await node.request("PUT", "/books", { settings: { number_of_shards: 3 } });
  const bulk = '{"index":{}}\n{"title":"Moby-Dick"}\n'.repeat(60);
  await node.request("POST", "/books/_bulk", bulk);
  await node.request("POST", "/books/_flush");
  await node.request("POST", "/books/_bulk", bulk);
  expect(await runTrawl("check", node.data)).toMatchObject({ code: 2, stderr: expect.stringContaining("in use") });
  await node.kill();
  const intact = await runTrawl("check", node.data);
  expect(intact).toMatchObject({ code: 0, stdout: expect.stringContaining("3 shards checked: no damage") });

  const index = join(node.data, "indices", readdirSync(join(node.data, "indices"))[0]);
  const flip = (shard: string, pattern: RegExp): string => {
    const path = join(
      index,
      shard,
      readdirSync(join(index, shard)).find((name) => pattern.test(name))!,
    );
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.with(50, bytes[50] ^ 1));
    return path;
  };
  const [segment, log] = [flip("0", /\.seg$/), flip("1", /^translog/)];
  rmSync(join(index, "2"), { recursive: true });
  const { code, stdout } = await runTrawl("check", node.data);
  expect([code, ...stdout.split("\n").filter((line) => line.includes("DAMAGED"))]).toEqual([
    1,
    `  DAMAGED  [books][0]: checksum mismatch in page 0 in [${segment}]`,
    expect.stringContaining(`that were synced in [${log}]`),
    expect.stringContaining("[books][2]: missing"),
  ]);
  expect((await runTrawl("check", scratchDirectory())).code).toBe(2);
});
