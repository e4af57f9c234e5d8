/** Loaded only when a repository needs it: the library takes some 20 MiB. */
import * as s3 from "@aws-sdk/client-s3";
import { TrawlError } from "../base/errors.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import type { Settings } from "../base/settings.js";
import { checkBlobName, repositoryError } from "./blob-store.js";
import type { BlobRange, BlobStore, Chunks, ListedBlob } from "./blob-store.js";
import { credentialsFor, explicitClient, type Environment } from "./s3-credentials.js";
import type { S3Settings } from "./s3-settings.js";

const MAX_PARTS = 10_000;
const MAX_KEYS_PER_DELETE = 1000;

export interface S3Host {
  readonly settings: Settings;
  readonly environment: Environment;
  readonly memory: MemoryLedger;
}

function statusOf(error: unknown): number | undefined {
  return (error as Partial<s3.S3ServiceException>).$metadata?.httpStatusCode;
}

/** Each but the last is full. One buffer serves them all. */
async function* partsOf(chunks: Chunks, partBytes: number): AsyncGenerator<Buffer> {
  const part = Buffer.allocUnsafeSlow(partBytes);
  let filled = 0;
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length;) {
      if (filled === partBytes) {
        yield part;
        filled = 0;
      }
      const piece = chunk.subarray(at, at + partBytes - filled);
      part.set(piece, filled);
      filled += piece.length;
      at += piece.length;
    }
  }
  yield part.subarray(0, filled);
}

export class S3Store implements BlobStore {
  readonly #client: s3.S3Client;

  constructor(
    private readonly repository: string,
    private readonly options: S3Settings,
    private readonly host: S3Host,
  ) {
    this.#client = new s3.S3Client({
      ...explicitClient(options),
      endpoint: options.endpoint,
      forcePathStyle: options.pathStyle,
      credentials: credentialsFor(repository, options, host.settings, host.environment),
      // Bodies are covered by the signature, and many compatible servers know no other checksum.
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
    });
  }

  async read(name: string, range?: BlobRange, abortSignal?: AbortSignal): Promise<Buffer | undefined> {
    const Range = range && `bytes=${range.offset}-${range.offset + range.length - 1}`;
    const command = new s3.GetObjectCommand({ ...this.#address(name), Range });
    for (let retries = 0; ; retries++) {
      let body: s3.GetObjectCommandOutput["Body"];
      try {
        body = (await this.#client.send(command, { abortSignal })).Body;
        const { buffer, byteOffset, length } = await body!.transformToByteArray();
        return Buffer.from(buffer, byteOffset, length);
      } catch (error) {
        if (error instanceof s3.NoSuchKey) return undefined;
        if (statusOf(error) === 416) return Buffer.alloc(0);
        // The library retries a request only until the headers of its response have come.
        if (!body || abortSignal?.aborted || retries >= this.options.maxRetries) this.#fail("read", name, error);
      }
    }
  }

  async write(name: string, sizeBytes: number, chunks: Chunks, abortSignal?: AbortSignal): Promise<void> {
    const partBytes = Math.min(sizeBytes, Math.max(this.options.partBytes, Math.ceil(sizeBytes / MAX_PARTS)));
    const reservation = this.host.memory.charge("merges", partBytes, "an upload");
    try {
      const parts = partsOf(chunks, partBytes);
      if (sizeBytes > partBytes) return await this.#writeInParts(name, parts, abortSignal);
      for await (const Body of parts) {
        await this.#client.send(new s3.PutObjectCommand({ ...this.#newObject(name), Body }), { abortSignal });
      }
    } catch (error) {
      this.#fail("write", name, error);
    } finally {
      reservation.release();
    }
  }

  async create(name: string, Body: Uint8Array): Promise<boolean> {
    const { hasConditionalWrites } = this.options;
    if (!hasConditionalWrites && (await this.read(name, { offset: 0, length: 1 }))) return false;
    const IfNoneMatch = hasConditionalWrites ? "*" : undefined;
    try {
      await this.#client.send(new s3.PutObjectCommand({ ...this.#newObject(name), Body, IfNoneMatch }));
      return true;
    } catch (error) {
      // A 409 says that another write of the key was under way.
      return statusOf(error) === 412 || statusOf(error) === 409 ? false : this.#fail("create", name, error);
    }
  }

  async *list(folder: string): AsyncGenerator<ListedBlob> {
    const { Bucket, Key } = this.#address(folder);
    try {
      for await (const page of s3.paginateListObjectsV2({ client: this.#client }, { Bucket, Prefix: `${Key}/` })) {
        for (const object of page.Contents ?? []) {
          yield { name: object.Key!.slice(this.options.prefix.length), sizeBytes: object.Size ?? 0 };
        }
      }
    } catch (error) {
      this.#fail("list", folder, error);
    }
  }

  async delete(names: readonly string[]): Promise<void> {
    for (let at = 0; at < names.length; at += MAX_KEYS_PER_DELETE) {
      const Objects = names.slice(at, at + MAX_KEYS_PER_DELETE).map((name) => ({ Key: this.#address(name).Key }));
      const command = new s3.DeleteObjectsCommand({ Bucket: this.options.bucket, Delete: { Objects, Quiet: true } });
      const { Errors } = await this.#client.send(command).catch((error) => this.#fail("delete", names[at], error));
      const failure = Errors?.find(({ Code }) => Code !== "NoSuchKey");
      if (failure) this.#fail("delete", failure.Key!, { name: failure.Code, message: failure.Message });
    }
  }

  async #writeInParts(name: string, parts: AsyncIterable<Buffer>, abortSignal?: AbortSignal): Promise<void> {
    const client = this.#client;
    const { UploadId } = await client.send(new s3.CreateMultipartUploadCommand(this.#newObject(name)), { abortSignal });
    const upload = { ...this.#address(name), UploadId };
    try {
      const Parts: s3.CompletedPart[] = [];
      for await (const Body of parts) {
        const PartNumber = Parts.length + 1;
        const { ETag } = await client.send(new s3.UploadPartCommand({ ...upload, PartNumber, Body }), { abortSignal });
        Parts.push({ ETag, PartNumber });
      }
      await client.send(new s3.CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } }));
    } catch (error) {
      await client.send(new s3.AbortMultipartUploadCommand(upload)).catch(() => undefined);
      throw error;
    }
  }

  #address(name: string): { Bucket: string; Key: string } {
    checkBlobName(name);
    return { Bucket: this.options.bucket, Key: this.options.prefix + name };
  }

  #newObject(name: string): s3.CreateMultipartUploadRequest {
    const { storageClass, cannedAcl, encrypts } = this.options;
    return {
      ...this.#address(name),
      StorageClass: storageClass as s3.StorageClass | undefined,
      ACL: cannedAcl as s3.ObjectCannedACL | undefined,
      ServerSideEncryption: encrypts ? "AES256" : undefined,
    };
  }

  /** Only the name and the message are kept: the rest of the library's error repeats the signed request. */
  #fail(verb: string, blob: string, error: unknown): never {
    if (error instanceof TrawlError) throw error;
    const { name, message } = error as Error;
    throw repositoryError(this.repository, `could not ${verb} [${blob}]: ${name}: ${message?.split("\n", 1)[0]}`);
  }
}
