import { putOnPath } from "./install-programs.mjs";

export function putEtcdOnPath() {
  putOnPath({ name: "etcd", programs: ["etcd", "etcdctl"], debian: ["etcd-server", "etcd-client"] });
}
