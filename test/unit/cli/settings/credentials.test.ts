import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readAdminPassword } from "../../../../node/cli/settings/admin-password.js";
import { followTransportTls, tlsFiles } from "../../../../node/cli/settings/tls-files.js";
import { createAuthority } from "../../../support/certificates.js";
import { scratchDirectory } from "../../../support/start-node.js";

describe("the admin password", () => {
  test.each(["127.0.0.1", "127.0.0.2", "::1", "localhost", "_local_"])("is optional on %s", (host) => {
    expect(readAdminPassword({ "network.host": host }, {})).toBeUndefined();
  });

  test.each(["0.0.0.0", "::", "127.example.test"])("is required on %s", (host) => {
    for (const settings of [{ "network.host": host }, { "network.host": "127.0.0.1", "http.host": host }]) {
      expect(() => readAdminPassword(settings, {})).toThrow("HTTP needs the admin password");
      expect(() => readAdminPassword(settings, { TRAWL_ADMIN_PASSWORD: "" })).toThrow("is empty");
      expect(readAdminPassword(settings, { TRAWL_ADMIN_PASSWORD: "sesame" })).toBe("sesame");
    }
  });

  test("in a file wins over the environment, and loses only its line end", () => {
    const path = join(scratchDirectory(), "password");
    writeFileSync(path, " open sesame \r\n");
    const settings = { "network.host": "127.0.0.1", "security.admin.password_file": path };
    expect(readAdminPassword(settings, { TRAWL_ADMIN_PASSWORD: "other" })).toBe(" open sesame ");
  });
});

test("TLS files are followed through a rotation, but not while it is half done", async () => {
  const authority = await createAuthority();
  const settings = await authority.writeSettings(scratchDirectory());
  const files = tlsFiles(settings)!;
  const messages: string[] = [];
  const log = (_: object, message: string): void => void messages.push(message);
  const logger = { debug: log, info: log, warn: log, error: log };
  const current = followTransportTls(settings, logger)!;
  const first = current();
  expect(first.cert).toEqual(readFileSync(files.certificateFile));

  const renewed = await authority.issue();
  writeFileSync(files.certificateFile, renewed.cert);
  expect(() => followTransportTls(settings, logger)).toThrow("[transport.ssl.*] cannot be used");
  expect([current(), current()]).toEqual([first, first]);
  expect(messages).toEqual([expect.stringContaining("the previous ones stay in use")]);
  writeFileSync(files.keyFile, renewed.key);
  expect(current()).toEqual(renewed);
});
