# Written by npm run generate:api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: snapshotrepositories.trawl.dev
spec:
  group: trawl.dev
  scope: Namespaced
  names:
    kind: SnapshotRepository
    listKind: SnapshotRepositoryList
    plural: snapshotrepositories
    singular: snapshotrepository
    categories:
      - trawl-all
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Cluster
          type: string
          jsonPath: .spec.cluster
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Schedule
          type: string
          jsonPath: .spec.schedule
        - name: Last snapshot
          type: date
          jsonPath: .status.lastSnapshotTime
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: A place for snapshots and the archive, with its schedule. Deleting it never deletes a snapshot.
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                cluster:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot be changed
                  description: The SearchCluster, in this resource's namespace.
                name:
                  description: Its name in the cluster, if not metadata.name.
                  type: string
                  maxLength: 200
                  pattern: ^[.]?[A-Za-z0-9][-A-Za-z0-9_.@+]*$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot be changed
                onDrift:
                  default: Correct
                  description: What happens after a change through the API. A new spec is applied either way.
                  type: string
                  enum:
                    - Correct
                    - Report
                onDelete:
                  default: Delete
                  description: What deleting this resource does in the cluster.
                  type: string
                  enum:
                    - Retain
                    - Delete
                s3:
                  description: A bucket.
                  type: object
                  properties:
                    bucket:
                      type: string
                      minLength: 1
                      maxLength: 255
                      description: It must exist.
                    basePath:
                      description: A prefix in the bucket.
                      type: string
                      maxLength: 512
                    endpoint:
                      description: A host or a URL, for a server other than Amazon's.
                      type: string
                      maxLength: 512
                    region:
                      description: The bucket's region.
                      type: string
                      maxLength: 64
                    client:
                      default: default
                      description: Whose credentials, of the cluster's s3Clients.
                      type: string
                      maxLength: 32
                      pattern: ^[a-z][a-z0-9]*$
                  required:
                    - bucket
                  x-kubernetes-validations:
                    - rule: has(self.endpoint) || has(self.region)
                      message: needs an endpoint or a region
                fs:
                  description: A directory that all masters and data nodes have mounted.
                  type: object
                  properties:
                    location:
                      type: string
                      minLength: 1
                      maxLength: 512
                      description: A directory inside the nodes' path.repo.
                  required:
                    - location
                settings:
                  description: More settings of the repository, such as max_snapshot_bytes_per_sec.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                readOnly:
                  default: false
                  description: For reading another cluster's snapshots. Nothing is written.
                  type: boolean
                schedule:
                  description: "When to take a snapshot, in UTC: five fields as in a CronJob, six as in _slm, or an interval such as 6h."
                  type: string
                  maxLength: 128
                keep:
                  description: The most scheduled snapshots to keep.
                  type: integer
                  minimum: 1
                  maximum: 100000
                expireAfter:
                  description: The age at which one is deleted, such as 30d.
                  type: string
                  maxLength: 6
                  pattern: ^([1-9][0-9]{0,4})(s|m|h|d)$
                keepAtLeast:
                  default: 1
                  description: How many stay although they have expired.
                  type: integer
                  minimum: 1
                  maximum: 100000
                indices:
                  description: What a scheduled snapshot holds, if not everything.
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 255
              required:
                - cluster
              x-kubernetes-validations:
                - rule: has(self.s3) != has(self.fs)
                  message: needs one of s3 and fs
                - rule: "!(self.readOnly && has(self.schedule))"
                  message: a schedule cannot write to what is readOnly
                - rule: "!has(self.keep) || self.keepAtLeast <= self.keep"
                  message: keepAtLeast must not be more than keep
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation of the spec that this status is about.
                phase:
                  type: string
                  description: Ready, or in one word why not.
                appliedGeneration:
                  type: integer
                  description: The last generation that the cluster was found to match.
                clusterId:
                  type: string
                  description: The UUID of the cluster in which this resource holds its name.
                lastDrift:
                  type: object
                  properties:
                    time:
                      type: string
                      format: date-time
                    message:
                      type: string
                  required:
                    - time
                    - message
                  description: When a change through the API was last corrected, and what differed.
                rewritten:
                  type: string
                  description: A digest of what the cluster stores in other words than the spec's.
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  description: Ready, and Drifted.
                hasSchedule:
                  description: Whether there is a schedule to remove if it leaves the spec.
                  type: boolean
                lastSnapshot:
                  description: The name of the last scheduled snapshot that succeeded.
                  type: string
                lastSnapshotTime:
                  description: When it ended.
                  type: string
                  format: date-time
          x-kubernetes-validations:
            - rule: has(self.spec.name) == has(oldSelf.spec.name)
              message: spec.name cannot be added or removed
