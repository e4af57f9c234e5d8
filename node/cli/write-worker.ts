import { systemClock } from "../base/clock.js";
import { localDisk } from "../base/local-disk.js";
import { MIB } from "../base/units.js";
import { pageCache } from "../engine/segment/page-cache.js";
import { serveWriters } from "../shards/serve-writers.js";
import { setUpWorker } from "./worker-setup.js";

// A writer reads little besides the filters of ids.
pageCache.resize(16 * MIB);
const { main, memory } = setUpWorker();
serveWriters(main, localDisk, systemClock, memory);
