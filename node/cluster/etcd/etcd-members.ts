export interface EtcdMember {
  /** In hexadecimal, as etcd's own tools and logs show it. */
  readonly id: string;
  /** Empty for a member that was added and has not started yet. */
  readonly name: string;
  readonly peerUrls: readonly string[];
  /** None until the member has first started. */
  readonly clientUrls: readonly string[];
  /** A learner receives the log but has no vote. */
  readonly isLearner: boolean;
}

/** Who is in the etcd cluster. Calls reject with an `etcdError`. */
export interface EtcdMembers {
  listMembers(): Promise<EtcdMember[]>;
  /** Whether it answers, and is in touch with a majority. A learner never does. */
  isServing(member: EtcdMember): Promise<boolean>;
  addLearner(peerUrl: string): Promise<EtcdMember>;
  /** Refused until the learner has caught up. */
  promoteMember(id: string): Promise<void>;
  removeMember(id: string): Promise<void>;
}
