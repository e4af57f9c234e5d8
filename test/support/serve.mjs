import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const TRAWL = fileURLToPath(new URL("../../dist/trawl.js", import.meta.url));

/** Runs `trawl serve` on a free port. `end(signal)` resolves with its exit code. */
export async function serve({ data, settings = {}, command = [process.execPath, TRAWL] }) {
  const options = Object.entries(settings).flatMap(([name, value]) => ["-E", `${name}=${value}`]);
  const child = spawn(command[0], [...command.slice(1), "serve", "--data", data, "--port", "0", ...options]);
  const exited = once(child, "close");
  const log = [];
  const url = await new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => log.push(line));
    createInterface(child.stdout).on("line", (line) => {
      log.push(line);
      const entry = JSON.parse(line);
      if (entry.msg === "started") resolve(entry.url);
    });
    exited.then(([code]) => reject(new Error(`the node exited with ${code}:\n${log.join("\n")}`)), reject);
  });
  async function end(signal = "SIGTERM") {
    child.kill(signal);
    return (await exited)[0];
  }
  return { url, pid: child.pid, log, end };
}

/** Runs a command on this terminal, and resolves with its exit code. */
export async function run(command, args, options) {
  const [code] = await once(spawn(command, args, { stdio: "inherit", ...options }), "close");
  return code;
}
