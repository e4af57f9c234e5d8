import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { eventually } from "../support/eventually.js";
import { reservePorts } from "../support/port-range.js";
import { scratchDirectory } from "../support/start-node.js";
import { startTethered } from "../support/tethered-process.js";

export const BUCKET = "backups";
export const KEYS = { accessKey: "test-access", secretKey: "test-secret" };

export interface Seaweed {
  readonly endpoint: string;
  readonly client: S3Client;
  stop(): Promise<void>;
}

/** With one bucket and one user. Every port but S3's is on loopback, and it reports to nobody. */
export async function startSeaweed(s3Host = "127.0.0.1"): Promise<Seaweed> {
  const directory = scratchDirectory();
  const ports = await reservePorts();
  const config = join(directory, "s3.json");
  writeFileSync(config, JSON.stringify({ identities: [{ name: "test", credentials: [KEYS], actions: ["Admin"] }] }));
  const options = [
    ...[`-dir=${directory}`, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none"],
    ...["-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=0"],
    ...["-s3", `-s3.ip.bind=${s3Host}`, `-s3.config=${config}`, "-s3.port.iceberg=0"],
    ...["s3", "filer"].map((part) => `-${part}.localSocket=${join(directory, `${part}.sock`)}`),
    ...["s3", "master", "volume", "filer"].flatMap((part, i) => [
      `-${part}.port=${ports.first + 2 * i}`,
      `-${part}.port.grpc=${ports.first + 2 * i + 1}`,
    ]),
  ];
  const server = startTethered(["weed", "server", ...options], join(directory, "log"));
  const endpoint = `http://${s3Host}:${ports.first}`;
  const client = new S3Client({
    endpoint,
    region: "us-east-1",
    defaultsMode: "standard",
    forcePathStyle: true,
    credentials: { accessKeyId: KEYS.accessKey, secretAccessKey: KEYS.secretKey },
  });
  await eventually(() => client.send(new CreateBucketCommand({ Bucket: BUCKET })), 500);
  await eventually(() =>
    client.send(new PutObjectCommand({ Bucket: BUCKET, Key: "ready", Body: Buffer.alloc(1 << 20) })),
  );
  return {
    endpoint,
    client,
    async stop() {
      client.destroy();
      await server.release();
      ports.release();
    },
  };
}
