/** Prometheus runs beside this test, so it needs a route to the pods' addresses, as there is in the lab. */
import { DASHBOARDS } from "../../monitoring/dashboards.js";
import { ALERTS } from "../support/alert-rules.js";
import { eventually } from "../support/eventually.js";
import { startLightLoad } from "../support/light-load.js";
import { startPrometheus } from "../support/prometheus.js";
import { namespace } from "./harness/kubernetes.js";
import { scrapeConfigs } from "./harness/pod-monitors.js";
import { sharedCluster } from "./harness/search-cluster.js";

const logs = sharedCluster();

test("monitoring: through the PodMonitors, every dashboard has data and every alert its series", async () => {
  const prometheus = await startPrometheus(await scrapeConfigs());
  const stopLoad = await startLightLoad("monitored", (method, path, body) => logs.ok(method, path, body));
  try {
    const pods = (await logs.pods()).map(({ metadata }) => `${metadata.labels!["trawl.dev/tier"]} ${metadata.name}`);
    await eventually(async () => {
      const scraped = await prometheus.query(`up{job="trawl", namespace="${namespace}", cluster="logs"} == 1`);
      expect(scraped.map(({ metric }) => `${metric.tier} ${metric.pod}`).sort()).toEqual(pods.sort());
    });
    // A settled cluster gives the operator no step to count.
    await logs.change({ settings: { "search.max_buckets": 50_000 } });
    for (const { name } of DASHBOARDS) {
      const variables = { namespace, cluster: "logs" };
      await eventually(async () => expect(await prometheus.emptyPanels(name, variables)).toEqual([]), 1000);
    }
    expect(await prometheus.missingSeries(ALERTS)).toEqual([]);
  } finally {
    await Promise.all([stopLoad(), prometheus.stop()]);
    await logs.ok("DELETE", "/monitored");
    await logs.change({ settings: null });
  }
});
