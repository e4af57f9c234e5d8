/** The master pings every node this often. Silence is counted in these, so a pause of one's own counts as one. */
export const PING_MILLIS = 500;
/** After this many, the master fails a node, and a node gives up on its master. */
export const SILENT_PINGS = 7;
/** A new master's patience with the one before, which has been silent for a whole lease already if it is silent now. */
export const SILENT_PINGS_OF_PREDECESSOR = 3;
/** For asking a node whether it is the master. */
export const PROBE_MILLIS = 1000;
/** For making sure that a node which wants to join can be reached. */
export const GREETING_MILLIS = 3000;
export const JOIN_MILLIS = 10_000;
