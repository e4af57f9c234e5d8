import { createAuthority } from "../support/certificates.js";
import { eventually } from "../support/eventually.js";
import { scratchDirectory } from "../support/start-node.js";
import { startCluster, type TestCluster } from "../support/start-cluster.js";

const LIMIT_BYTES = 256 * 2 ** 20;
const BLOB = "x".repeat(3_000_000);
const COUNT = 50;

let cluster: TestCluster;

beforeAll(async () => {
  const tls = await (await createAuthority()).writeSettings(scratchDirectory());
  cluster = await startCluster({ hot: 1, coordinators: 2, settings: { ...tls, "memory.limit": `${LIMIT_BYTES}b` } });
  const settings = { number_of_shards: 2, number_of_replicas: 0 };
  await cluster.ok("PUT", "/large", { settings, mappings: { dynamic: false } });
  await cluster.ok("PUT", "/large/_doc/1?refresh=true", { blob: BLOB });
}, 120_000);

test.each(["/large/_doc/1", "/large/_search?allow_partial_search_results=false"])(
  "many of GET %s at once are answered whole or refused, well within each node's memory",
  async (path) => {
    const get = async (url: string): Promise<number | string> => {
      const reply = await fetch(url + path);
      const text = await reply.text();
      return reply.status === 429 || text.includes(`"_source":{"blob":"${BLOB}"}`) ? reply.status : text.slice(0, 500);
    };
    const outcomes = await Promise.all(Array.from({ length: COUNT }, (_, i) => get(cluster.urls[i % 2])));
    expect([...new Set(outcomes)].filter((outcome) => outcome !== 429)).toEqual([200]);
    await eventually(async () => {
      const { nodes } = await cluster.ok("GET", "/_nodes/stats/process,breaker");
      for (const { process, breakers } of Object.values<{ process; breakers }>(nodes)) {
        expect(process.mem.peak_resident_in_bytes).toBeLessThan(0.85 * LIMIT_BYTES);
        expect(breakers.parent.ledger.accounts.replies.used_in_bytes).toBe(0);
      }
    });
  },
  60_000,
);
