/** For a node that has no other worker: it watches the main thread, and trims malloc for it. */
import { setUpWorker } from "./worker-setup.js";

setUpWorker();
