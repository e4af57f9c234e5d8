import { ListObjectsV2Command } from "@aws-sdk/client-s3";
import { BUCKET, KEYS, startSeaweed, type Seaweed } from "../../s3/seaweed.js";
import { apply, kubectl } from "./kubernetes.js";

/** The lab's `control` host, on which the tests run. */
const CONTROL = "10.77.0.1";

/** For the tests of one block: an S3 server that pods reach as `s3:8333`, and its keys in the Secret `s3`. */
export function labS3(): { storedBytes(prefix: string): Promise<number> } {
  let seaweed: Seaweed;
  beforeAll(async () => {
    seaweed = await startSeaweed(CONTROL);
    const metadata = { name: "s3" };
    const stringData = { AWS_ACCESS_KEY_ID: KEYS.accessKey, AWS_SECRET_ACCESS_KEY: KEYS.secretKey };
    await apply({ apiVersion: "v1", kind: "Secret", metadata, stringData });
    await apply({ apiVersion: "v1", kind: "Service", metadata, spec: { ports: [{ name: "s3", port: 8333 }] } });
    await apply({
      apiVersion: "discovery.k8s.io/v1",
      kind: "EndpointSlice",
      metadata: { ...metadata, labels: { "kubernetes.io/service-name": "s3" } },
      addressType: "IPv4",
      endpoints: [{ addresses: [CONTROL] }],
      ports: [{ name: "s3", port: Number(new URL(seaweed.endpoint).port) }],
    });
  });
  afterAll(async () => {
    await seaweed.stop();
    await kubectl("delete", "secret,service,endpointslice", "s3", "--ignore-not-found");
  });
  return {
    async storedBytes(Prefix) {
      const { Contents = [] } = await seaweed.client.send(new ListObjectsV2Command({ Bucket: BUCKET, Prefix }));
      return Contents.reduce((sum, { Size = 0 }) => sum + Size, 0);
    },
  };
}
