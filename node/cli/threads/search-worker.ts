import { systemClock } from "../../base/clock.js";
import { localDisk } from "../../base/local-disk.js";
import { withArchive } from "../../shards/archive/archive-disk.js";
import { serveSearchWorker } from "../serve/serve-search-worker.js";
import { sizeCaches } from "./worker-memory.js";
import { setUpWorker } from "./worker-setup.js";

const { main, memory, plan } = setUpWorker();
sizeCaches(plan.pageCacheBytes, plan.derivedCacheBytes);
serveSearchWorker(main, withArchive(localDisk, main, systemClock), systemClock, memory);
