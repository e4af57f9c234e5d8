// relay.mjs SOCKET HOST PORT: a door into a network namespace, as a Unix socket belongs to none.
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [path, host, port] = process.argv.slice(2);
createServer((client) => {
  pipeline(client, connect({ host, port: Number(port), noDelay: true }), client, () => undefined);
}).listen(path);
