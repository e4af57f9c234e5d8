import { systemClock } from "../base/clock.js";
import { localDisk } from "../base/local-disk.js";
import { serveSearchWorker } from "./serve-search-worker.js";
import { setUpWorker } from "./worker-setup.js";

const { main, memory } = setUpWorker();
serveSearchWorker(main, localDisk, systemClock, memory);
