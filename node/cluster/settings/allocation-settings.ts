import {
  anything,
  boolean,
  byteSize,
  decimal,
  duration,
  integer,
  oneOf,
  parseWatermark,
  scalar,
} from "./setting-types.js";

export const allocationSwitch = oneOf("all", "primaries", "new_primaries", "none");
export const rebalanceSwitch = oneOf("all", "primaries", "replicas", "none");

const watermark = scalar(parseWatermark);
const rebalanceCondition = oneOf("always", "indices_primaries_active", "indices_all_active");

/** The cluster settings that steer allocation. */
export const ALLOCATION_SETTINGS = {
  "cluster.routing.allocation.enable": { type: allocationSwitch, fallback: "all" },
  "cluster.routing.allocation.require.*": { type: anything, fallback: "" },
  "cluster.routing.allocation.include.*": { type: anything, fallback: "" },
  "cluster.routing.allocation.exclude.*": { type: anything, fallback: "" },
  "cluster.routing.allocation.same_shard.host": { type: boolean, fallback: "true" },
  "cluster.routing.allocation.awareness.attributes": { type: anything, fallback: "" },
  "cluster.routing.allocation.awareness.force.*.values": { type: anything, fallback: "" },
  "cluster.routing.allocation.node_left.min_delay": { type: duration, fallback: "0" },
  "cluster.routing.allocation.total_shards_per_node": { type: integer(-1), fallback: "-1" },

  "cluster.routing.allocation.disk.threshold_enabled": { type: boolean, fallback: "true" },
  "cluster.routing.allocation.disk.watermark.low": { type: watermark, fallback: "85%" },
  "cluster.routing.allocation.disk.watermark.low.max_headroom": { type: byteSize, fallback: "200gb" },
  "cluster.routing.allocation.disk.watermark.high": { type: watermark, fallback: "90%" },
  "cluster.routing.allocation.disk.watermark.high.max_headroom": { type: byteSize, fallback: "150gb" },
  "cluster.routing.allocation.disk.watermark.flood_stage": { type: watermark, fallback: "95%" },
  "cluster.routing.allocation.disk.watermark.flood_stage.max_headroom": { type: byteSize, fallback: "1gb" },

  "cluster.routing.allocation.node_concurrent_recoveries": { type: integer(0), fallback: "2" },
  "cluster.routing.allocation.node_concurrent_incoming_recoveries": { type: integer(0), fallback: "2" },
  "cluster.routing.allocation.node_concurrent_outgoing_recoveries": { type: integer(0), fallback: "2" },
  "cluster.routing.allocation.node_initial_primaries_recoveries": { type: integer(0), fallback: "64" },

  "indices.recovery.max_bytes_per_sec": { type: byteSize, fallback: "0b" },

  "cluster.routing.rebalance.enable": { type: rebalanceSwitch, fallback: "all" },
  "cluster.routing.allocation.allow_rebalance": { type: rebalanceCondition, fallback: "always" },
  "cluster.routing.allocation.cluster_concurrent_rebalance": { type: integer(-1), fallback: "2" },
  "cluster.routing.allocation.balance.index": { type: decimal(0, 1e9), fallback: "0.55" },
  "cluster.routing.allocation.balance.shard": { type: decimal(0, 1e9), fallback: "0.45" },
  "cluster.routing.allocation.balance.threshold": { type: decimal(1), fallback: "1.0" },
};
