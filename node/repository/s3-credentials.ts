/** The only places that credentials come from. The library's own chain would also ask the instance's metadata service. */
import { readFile } from "node:fs/promises";
import type { S3ClientConfig } from "@aws-sdk/client-s3";
import { fromWebToken } from "@aws-sdk/credential-provider-web-identity";
import type { Settings } from "../base/settings.js";
import { repositoryError } from "./blob-store.js";
import type { S3Settings } from "./s3-settings.js";

interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  /** The client asks again when this is near. */
  readonly expiration?: Date;
}

type Provider = () => Promise<Credentials>;

export type Environment = Readonly<Record<string, string | undefined>>;

type ClientOptions = Pick<
  S3ClientConfig,
  | "region"
  | "defaultsMode"
  | "retryMode"
  | "maxAttempts"
  | "ignoreConfiguredEndpointUrls"
  | "useFipsEndpoint"
  | "useDualstackEndpoint"
  | "requestHandler"
>;

const CONNECT_MILLIS = 10_000;

/** What keeps a client of the library from looking for its configuration in the environment or on the network. */
export function explicitClient({ region, maxRetries, timeoutMillis }: S3Settings): ClientOptions {
  return {
    region,
    defaultsMode: "standard",
    retryMode: "standard",
    maxAttempts: maxRetries + 1,
    ignoreConfiguredEndpointUrls: true,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    requestHandler: { connectionTimeout: CONNECT_MILLIS, socketTimeout: timeoutMillis },
  };
}

async function readSecret(path: string): Promise<string> {
  return (await readFile(path, "utf8")).trim();
}

/** The client's settings come first, and then the environment. */
export function credentialsFor(
  repository: string,
  s3: S3Settings,
  nodeSettings: Settings,
  environment: Environment,
): Provider {
  const prefix = `s3.client.${s3.client}.`;
  const setting = (key: string): string | undefined => nodeSettings[prefix + key]?.toString();
  const refuse = (problem: string): never => {
    throw repositoryError(repository, problem, 400);
  };
  const secret = async (key: string): Promise<string | undefined> => {
    const path = setting(`${key}_file`);
    return path === undefined ? setting(key) : readSecret(path);
  };
  const webIdentity = (tokenFile: string, roleArn = setting("role_arn") ?? environment.AWS_ROLE_ARN): Provider => {
    const endpoint = setting("sts_endpoint");
    if (s3.endpoint && !endpoint) refuse(`a web identity with an [endpoint] needs [${prefix}sts_endpoint] too`);
    const role = {
      roleArn: roleArn ?? refuse(`a web identity needs [${prefix}role_arn]`),
      roleSessionName: setting("role_session_name") ?? "trawl",
      clientConfig: { ...explicitClient(s3), endpoint },
    };
    return async () => fromWebToken({ ...role, webIdentityToken: await readSecret(tokenFile) })();
  };

  if (setting("access_key") ?? setting("access_key_file")) {
    return async () => ({
      accessKeyId: (await secret("access_key"))!,
      secretAccessKey: (await secret("secret_key")) ?? refuse(`[${prefix}secret_key] is missing`),
      sessionToken: await secret("session_token"),
      // So the files are read for each request, and a Secret that has been replaced takes effect at once.
      expiration: new Date(0),
    });
  }
  const tokenFile = setting("web_identity_token_file");
  if (tokenFile) return webIdentity(tokenFile);
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = environment;
  if (accessKeyId && secretAccessKey) {
    return () => Promise.resolve({ accessKeyId, secretAccessKey, sessionToken: environment.AWS_SESSION_TOKEN });
  }
  if (environment.AWS_WEB_IDENTITY_TOKEN_FILE) return webIdentity(environment.AWS_WEB_IDENTITY_TOKEN_FILE);
  return refuse(`has no credentials: set [${prefix}access_key_file] and [${prefix}secret_key_file] on the node`);
}
