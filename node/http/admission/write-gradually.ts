import type { ServerResponse } from "node:http";
import { Pace } from "../../base/admission/pace.js";
import { systemClock } from "../../base/clock.js";
import { KIB } from "../../base/units.js";

const SLICE_BYTES = 256 * KIB;

const pace = new Pace(systemClock);

function* slicesOf(pieces: readonly Uint8Array[]): Generator<Uint8Array, void> {
  for (const piece of pieces) {
    for (let at = 0; at < piece.length; at += SLICE_BYTES) yield piece.subarray(at, at + SLICE_BYTES);
  }
}

/** TLS joins and encrypts all that it is given at once, and keeps those copies until the client has read the last byte. */
export function needsGradualWrite(response: ServerResponse, bytes: number): boolean {
  return bytes > SLICE_BYTES && "encrypted" in response.req.socket;
}

/** Writes a body no faster than the client reads it, and a little in each turn. Then it ends the response. */
export function writeGradually(response: ServerResponse, pieces: readonly Uint8Array[]): void {
  const slices = slicesOf(pieces);
  const write = (): void => {
    for (let slice = slices.next(); !slice.done; slice = slices.next()) {
      if (!response.write(slice.value)) return void response.once("drain", writeInTurn);
    }
    response.end();
  };
  const writeInTurn = (): void => {
    const pause = pace.spend(SLICE_BYTES);
    if (pause) void pause.then(write);
    else write();
  };
  writeInTurn();
}
