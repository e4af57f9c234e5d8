# Written by npm run generate:api.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: searchclusters.trawl.dev
spec:
  group: trawl.dev
  scope: Namespaced
  names:
    kind: SearchCluster
    listKind: SearchClusterList
    plural: searchclusters
    singular: searchcluster
    shortNames:
      - trawl
    categories:
      - trawl-all
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Health
          type: string
          jsonPath: .status.health
        - name: Nodes
          type: string
          jsonPath: .status.nodes
        - name: Version
          type: string
          jsonPath: .status.version
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Progressing")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: "A Trawl cluster: masters, hot and warm data nodes, and coordinators."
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
                version:
                  description: The image tag. If omitted it is pinned at creation to the operator's, and never follows the operator.
                  type: string
                  pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}(@sha256:[0-9a-f]{64})?$
                masters:
                  description: The nodes that keep the cluster's state, each with a member of etcd.
                  default:
                    replicas: 3
                    resources:
                      cpu: 100m
                      memory: 512Mi
                    etcdResources:
                      cpu: 50m
                      memory: 512Mi
                    storage:
                      size: 10Gi
                    etcdSnapshots:
                      interval: 1h
                      keep: 24
                  type: object
                  properties:
                    replicas:
                      default: 3
                      description: Members are added and removed one at a time.
                      type: integer
                      x-kubernetes-validations:
                        - rule: self in [1, 3, 5]
                          message: must be 1, 3 or 5
                        - rule: self != 1 || oldSelf == 1
                          message: "cannot return to 1: etcd cannot safely shrink from two members"
                    resources:
                      description: Of each master node.
                      default:
                        cpu: 100m
                        memory: 512Mi
                      type: object
                      properties:
                        cpu:
                          default: 100m
                          description: The request. There is no limit.
                          maxLength: 12
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self > 0 : self.matches('^([0-9]+m|[0-9]+([.][0-9]{1,3})?)$') && self.matches('[1-9]')"
                              message: must be a number of cores above 0, such as 4, "0.5" or 500m
                          x-kubernetes-int-or-string: true
                        memory:
                          default: 512Mi
                          description: Both the request and the limit.
                          type: string
                          maxLength: 20
                          x-kubernetes-validations:
                            - rule: self.matches('^[0-9]+([.][0-9]+)?([kMGTP]|[KMGTP]i)?$') && !quantity(self).isLessThan(quantity('256Mi'))
                              message: must be a quantity such as 2Gi, and at least 256Mi
                    etcdResources:
                      description: Of the member of etcd beside it.
                      default:
                        cpu: 50m
                        memory: 512Mi
                      type: object
                      properties:
                        cpu:
                          default: 50m
                          description: The request. There is no limit.
                          maxLength: 12
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self > 0 : self.matches('^([0-9]+m|[0-9]+([.][0-9]{1,3})?)$') && self.matches('[1-9]')"
                              message: must be a number of cores above 0, such as 4, "0.5" or 500m
                          x-kubernetes-int-or-string: true
                        memory:
                          default: 512Mi
                          description: Both the request and the limit.
                          type: string
                          maxLength: 20
                          x-kubernetes-validations:
                            - rule: self.matches('^[0-9]+([.][0-9]+)?([kMGTP]|[KMGTP]i)?$') && !quantity(self).isLessThan(quantity('256Mi'))
                              message: must be a quantity such as 2Gi, and at least 256Mi
                    storage:
                      description: Holds etcd's data and its snapshots.
                      default:
                        size: 10Gi
                      type: object
                      properties:
                        size:
                          default: 10Gi
                          type: string
                          maxLength: 20
                          x-kubernetes-validations:
                            - rule: self.matches('^[0-9]+([.][0-9]+)?([kMGTP]|[KMGTP]i)?$') && !quantity(self).isLessThan(quantity('64Mi'))
                              message: must be a quantity such as 2Gi, and at least 64Mi
                          description: Volumes grow in place if their class allows it. Otherwise, and to shrink, they are replaced one at a time.
                        className:
                          description: The StorageClass, if not the default. A change replaces the volumes.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    etcdSnapshots:
                      description: Snapshots of the cluster's state, on each master's own volume. They hold no documents.
                      default:
                        interval: 1h
                        keep: 24
                      type: object
                      properties:
                        interval:
                          default: 1h
                          description: The time between two, in s, m, h or d.
                          type: string
                          maxLength: 6
                          pattern: ^([1-9][0-9]{0,4})(s|m|h|d)$
                          x-kubernetes-validations:
                            - rule: "!self.matches('^[12]?[0-9]s$')"
                              message: must be at least 30s
                        keep:
                          default: 24
                          description: How many each master keeps.
                          type: integer
                          minimum: 1
                          maximum: 1000
                    restore:
                      description: Rebuilds etcd from one master, after a majority has lost its data. It may rewind the cluster's state.
                      type: object
                      properties:
                        id:
                          type: string
                          pattern: ^[a-z0-9][a-z0-9-]{0,39}$
                          description: Names this restore, which is done once. Never use an id again.
                        from:
                          type: integer
                          minimum: 0
                          maximum: 4
                          description: The ordinal of the master whose volume to restore from.
                        snapshot:
                          description: A snapshot's file name on that volume. Without it the member's own database is used.
                          type: string
                          pattern: ^[A-Za-z0-9_][A-Za-z0-9_.:-]{0,127}$
                      required:
                        - id
                        - from
                    config:
                      description: Node settings for this tier. They win over spec.config.
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.matches('^(admin[.]|cluster[.]found$|cluster[.]name$|cluster[.]routing[.]allocation[.]awareness[.]attributes$|cluster[.]routing[.]allocation[.]same_shard[.]host$|discovery[.]|etcd[.]client_url$|etcd[.]data_dir$|etcd[.]endpoints$|etcd[.]founders$|etcd[.]listen_host$|etcd[.]peer_url$|etcd[.]pidfile$|etcd[.]snapshots[.]|http[.]enabled$|http[.]host$|http[.]port$|http[.]ssl[.]|management[.]|network[.]|node[.]attr[.]box_type$|node[.]attr[.]zone$|node[.]attr_file[.]|node[.]data$|node[.]host$|node[.]master$|node[.]name$|node[.]pidfile$|node[.]roles$|path[.]data$|security[.]admin[.]|transport[.])'))
                          message: the operator sets admin.*, cluster.found, cluster.name, cluster.routing.allocation.awareness.attributes, cluster.routing.allocation.same_shard.host, discovery.*, etcd.client_url, etcd.data_dir, etcd.endpoints, etcd.founders, etcd.listen_host, etcd.peer_url, etcd.pidfile, etcd.snapshots.*, http.enabled, http.host, http.port, http.ssl.*, management.*, network.*, node.attr.box_type, node.attr.zone, node.attr_file.*, node.data, node.host, node.master, node.name, node.pidfile, node.roles, path.data, security.admin.*, transport.*
                        - rule: self.all(key, key.matches('^[A-Za-z0-9_.-]+$'))
                          message: a key is a setting's dotted name
                    podTemplate:
                      type: object
                      properties:
                        metadata:
                          type: object
                          properties:
                            labels:
                              type: object
                              additionalProperties:
                                type: string
                              maxProperties: 64
                              x-kubernetes-validations:
                                - rule: self.all(key, !key.startsWith('trawl.dev/'))
                                  message: keys under trawl.dev/ are the operator's
                            annotations:
                              type: object
                              additionalProperties:
                                type: string
                              maxProperties: 64
                              x-kubernetes-validations:
                                - rule: self.all(key, !key.startsWith('trawl.dev/'))
                                  message: keys under trawl.dev/ are the operator's
                        spec:
                          type: object
                          properties:
                            containers:
                              maxItems: 16
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    maxLength: 63
                                  image:
                                    type: string
                                  command:
                                    type: array
                                    items:
                                      type: string
                                  args:
                                    type: array
                                    items:
                                      type: string
                                  env:
                                    maxItems: 128
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                          maxLength: 253
                                      required:
                                        - name
                                      x-kubernetes-preserve-unknown-fields: true
                                  volumeMounts:
                                    maxItems: 32
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                          maxLength: 63
                                        mountPath:
                                          type: string
                                          maxLength: 512
                                      required:
                                        - name
                                        - mountPath
                                      x-kubernetes-preserve-unknown-fields: true
                                required:
                                  - name
                                x-kubernetes-validations:
                                  - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.image)"
                                    message: the image of trawl and etcd comes from spec.version
                                    fieldPath: .image
                                  - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.command)"
                                    message: the command of trawl and etcd is the operator's
                                    fieldPath: .command
                                  - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.args)"
                                    message: "the arguments of trawl and etcd are the operator's: put settings in config"
                                    fieldPath: .args
                                  - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.env) || self.env.all(each, !each.name.startsWith('ETCD_') && !(each.name in [\"POD_NAME\",\"POD_IP\",\"NODE_NAME\"]))"
                                    message: POD_NAME, POD_IP, NODE_NAME and ETCD_* are the operator's
                                    fieldPath: .env
                                  - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.volumeMounts) || self.volumeMounts.all(each, !each.mountPath.matches('^(/var/lib/trawl|/etc/trawl)(/|$)'))"
                                    message: nothing may be mounted at or under /var/lib/trawl or /etc/trawl
                                    fieldPath: .volumeMounts
                                x-kubernetes-preserve-unknown-fields: true
                            volumes:
                              maxItems: 64
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    maxLength: 63
                                required:
                                  - name
                                x-kubernetes-validations:
                                  - rule: '!(self.name in ["data","trawl-transport","trawl-http","trawl-admin","trawl-zone"])'
                                    message: the volumes data, trawl-transport, trawl-http, trawl-admin, trawl-zone are the operator's
                                    fieldPath: .name
                                x-kubernetes-preserve-unknown-fields: true
                            hostname:
                              type: string
                            subdomain:
                              type: string
                            hostNetwork:
                              type: boolean
                          x-kubernetes-validations:
                            - rule: "!has(self.hostname)"
                              message: a pod's name and address are the operator's
                              fieldPath: .hostname
                            - rule: "!has(self.subdomain)"
                              message: a pod's name and address are the operator's
                              fieldPath: .subdomain
                            - rule: "!has(self.hostNetwork)"
                              message: a pod's name and address are the operator's
                              fieldPath: .hostNetwork
                          x-kubernetes-preserve-unknown-fields: true
                      description: Merged into the pods last. Containers, variables and volumes match by name, and mounts by path. A change restarts the pods.
                  x-kubernetes-validations:
                    - rule: "!has(self.restore) || self.restore.from < self.replicas"
                      message: must be the ordinal of a master
                      fieldPath: .restore.from
                data:
                  type: object
                  properties:
                    hot:
                      type: object
                      properties:
                        replicas:
                          type: integer
                          minimum: 1
                          maximum: 500
                          description: A node is drained before it is removed.
                        resources:
                          description: Of each node. It gets a search thread for each core, rounded up.
                          default:
                            cpu: 250m
                            memory: 2Gi
                          type: object
                          properties:
                            cpu:
                              default: 250m
                              description: The request. There is no limit.
                              maxLength: 12
                              x-kubernetes-validations:
                                - rule: "type(self) == int ? self > 0 : self.matches('^([0-9]+m|[0-9]+([.][0-9]{1,3})?)$') && self.matches('[1-9]')"
                                  message: must be a number of cores above 0, such as 4, "0.5" or 500m
                              x-kubernetes-int-or-string: true
                            memory:
                              default: 2Gi
                              description: Both the request and the limit.
                              type: string
                              maxLength: 20
                              x-kubernetes-validations:
                                - rule: self.matches('^[0-9]+([.][0-9]+)?([kMGTP]|[KMGTP]i)?$') && !quantity(self).isLessThan(quantity('256Mi'))
                                  message: must be a quantity such as 2Gi, and at least 256Mi
                        storage:
                          type: object
                          properties:
                            size:
                              type: string
                              maxLength: 20
                              x-kubernetes-validations:
                                - rule: self.matches('^[0-9]+([.][0-9]+)?([kMGTP]|[KMGTP]i)?$') && !quantity(self).isLessThan(quantity('64Mi'))
                                  message: must be a quantity such as 2Gi, and at least 64Mi
                              description: Volumes grow in place if their class allows it. Otherwise, and to shrink, they are replaced one at a time.
                            className:
                              description: The StorageClass, if not the default. A change replaces the volumes.
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            count:
                              default: 1
                              description: How many such volumes each node has. Its shards are spread over them.
                              type: integer
                              minimum: 1
                              maximum: 16
                              x-kubernetes-validations:
                                - rule: self == oldSelf
                                  message: cannot be changed while the tier has pods
                          required:
                            - size
                          description: Each node's volumes.
                        config:
                          description: Node settings for this tier. They win over spec.config.
                          type: object
                          additionalProperties:
                            x-kubernetes-int-or-string: true
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(key, !key.matches('^(admin[.]|cluster[.]found$|cluster[.]name$|cluster[.]routing[.]allocation[.]awareness[.]attributes$|cluster[.]routing[.]allocation[.]same_shard[.]host$|discovery[.]|etcd[.]client_url$|etcd[.]data_dir$|etcd[.]endpoints$|etcd[.]founders$|etcd[.]listen_host$|etcd[.]peer_url$|etcd[.]pidfile$|etcd[.]snapshots[.]|http[.]enabled$|http[.]host$|http[.]port$|http[.]ssl[.]|management[.]|network[.]|node[.]attr[.]box_type$|node[.]attr[.]zone$|node[.]attr_file[.]|node[.]data$|node[.]host$|node[.]master$|node[.]name$|node[.]pidfile$|node[.]roles$|path[.]data$|security[.]admin[.]|transport[.])'))
                              message: the operator sets admin.*, cluster.found, cluster.name, cluster.routing.allocation.awareness.attributes, cluster.routing.allocation.same_shard.host, discovery.*, etcd.client_url, etcd.data_dir, etcd.endpoints, etcd.founders, etcd.listen_host, etcd.peer_url, etcd.pidfile, etcd.snapshots.*, http.enabled, http.host, http.port, http.ssl.*, management.*, network.*, node.attr.box_type, node.attr.zone, node.attr_file.*, node.data, node.host, node.master, node.name, node.pidfile, node.roles, path.data, security.admin.*, transport.*
                            - rule: self.all(key, key.matches('^[A-Za-z0-9_.-]+$'))
                              message: a key is a setting's dotted name
                        podTemplate:
                          type: object
                          properties:
                            metadata:
                              type: object
                              properties:
                                labels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  maxProperties: 64
                                  x-kubernetes-validations:
                                    - rule: self.all(key, !key.startsWith('trawl.dev/'))
                                      message: keys under trawl.dev/ are the operator's
                                annotations:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  maxProperties: 64
                                  x-kubernetes-validations:
                                    - rule: self.all(key, !key.startsWith('trawl.dev/'))
                                      message: keys under trawl.dev/ are the operator's
                            spec:
                              type: object
                              properties:
                                containers:
                                  maxItems: 16
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 63
                                      image:
                                        type: string
                                      command:
                                        type: array
                                        items:
                                          type: string
                                      args:
                                        type: array
                                        items:
                                          type: string
                                      env:
                                        maxItems: 128
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                          required:
                                            - name
                                          x-kubernetes-preserve-unknown-fields: true
                                      volumeMounts:
                                        maxItems: 32
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 63
                                            mountPath:
                                              type: string
                                              maxLength: 512
                                          required:
                                            - name
                                            - mountPath
                                          x-kubernetes-preserve-unknown-fields: true
                                    required:
                                      - name
                                    x-kubernetes-validations:
                                      - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.image)"
                                        message: the image of trawl and etcd comes from spec.version
                                        fieldPath: .image
                                      - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.command)"
                                        message: the command of trawl and etcd is the operator's
                                        fieldPath: .command
                                      - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.args)"
                                        message: "the arguments of trawl and etcd are the operator's: put settings in config"
                                        fieldPath: .args
                                      - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.env) || self.env.all(each, !each.name.startsWith('ETCD_') && !(each.name in [\"POD_NAME\",\"POD_IP\",\"NODE_NAME\"]))"
                                        message: POD_NAME, POD_IP, NODE_NAME and ETCD_* are the operator's
                                        fieldPath: .env
                                      - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.volumeMounts) || self.volumeMounts.all(each, !each.mountPath.matches('^(/var/lib/trawl|/etc/trawl)(/|$)'))"
                                        message: nothing may be mounted at or under /var/lib/trawl or /etc/trawl
                                        fieldPath: .volumeMounts
                                    x-kubernetes-preserve-unknown-fields: true
                                volumes:
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 63
                                    required:
                                      - name
                                    x-kubernetes-validations:
                                      - rule: '!(self.name in ["data","trawl-transport","trawl-http","trawl-admin","trawl-zone"])'
                                        message: the volumes data, trawl-transport, trawl-http, trawl-admin, trawl-zone are the operator's
                                        fieldPath: .name
                                    x-kubernetes-preserve-unknown-fields: true
                                hostname:
                                  type: string
                                subdomain:
                                  type: string
                                hostNetwork:
                                  type: boolean
                              x-kubernetes-validations:
                                - rule: "!has(self.hostname)"
                                  message: a pod's name and address are the operator's
                                  fieldPath: .hostname
                                - rule: "!has(self.subdomain)"
                                  message: a pod's name and address are the operator's
                                  fieldPath: .subdomain
                                - rule: "!has(self.hostNetwork)"
                                  message: a pod's name and address are the operator's
                                  fieldPath: .hostNetwork
                              x-kubernetes-preserve-unknown-fields: true
                          description: Merged into the pods last. Containers, variables and volumes match by name, and mounts by path. A change restarts the pods.
                      required:
                        - replicas
                        - storage
                      description: Where new indices start.
                    warm:
                      description: Nodes with box_type warm, which compress harder.
                      type: object
                      properties:
                        replicas:
                          type: integer
                          minimum: 0
                          maximum: 500
                          description: A node is drained before it is removed.
                        resources:
                          description: Of each node. It gets a search thread for each core, rounded up.
                          default:
                            cpu: 250m
                            memory: 2Gi
                          type: object
                          properties:
                            cpu:
                              default: 250m
                              description: The request. There is no limit.
                              maxLength: 12
                              x-kubernetes-validations:
                                - rule: "type(self) == int ? self > 0 : self.matches('^([0-9]+m|[0-9]+([.][0-9]{1,3})?)$') && self.matches('[1-9]')"
                                  message: must be a number of cores above 0, such as 4, "0.5" or 500m
                              x-kubernetes-int-or-string: true
                            memory:
                              default: 2Gi
                              description: Both the request and the limit.
                              type: string
                              maxLength: 20
                              x-kubernetes-validations:
                                - rule: self.matches('^[0-9]+([.][0-9]+)?([kMGTP]|[KMGTP]i)?$') && !quantity(self).isLessThan(quantity('256Mi'))
                                  message: must be a quantity such as 2Gi, and at least 256Mi
                        storage:
                          type: object
                          properties:
                            size:
                              type: string
                              maxLength: 20
                              x-kubernetes-validations:
                                - rule: self.matches('^[0-9]+([.][0-9]+)?([kMGTP]|[KMGTP]i)?$') && !quantity(self).isLessThan(quantity('64Mi'))
                                  message: must be a quantity such as 2Gi, and at least 64Mi
                              description: Volumes grow in place if their class allows it. Otherwise, and to shrink, they are replaced one at a time.
                            className:
                              description: The StorageClass, if not the default. A change replaces the volumes.
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            count:
                              default: 1
                              description: How many such volumes each node has. Its shards are spread over them.
                              type: integer
                              minimum: 1
                              maximum: 16
                              x-kubernetes-validations:
                                - rule: self == oldSelf
                                  message: cannot be changed while the tier has pods
                          required:
                            - size
                          description: Each node's volumes.
                        config:
                          description: Node settings for this tier. They win over spec.config.
                          type: object
                          additionalProperties:
                            x-kubernetes-int-or-string: true
                          maxProperties: 64
                          x-kubernetes-validations:
                            - rule: self.all(key, !key.matches('^(admin[.]|cluster[.]found$|cluster[.]name$|cluster[.]routing[.]allocation[.]awareness[.]attributes$|cluster[.]routing[.]allocation[.]same_shard[.]host$|discovery[.]|etcd[.]client_url$|etcd[.]data_dir$|etcd[.]endpoints$|etcd[.]founders$|etcd[.]listen_host$|etcd[.]peer_url$|etcd[.]pidfile$|etcd[.]snapshots[.]|http[.]enabled$|http[.]host$|http[.]port$|http[.]ssl[.]|management[.]|network[.]|node[.]attr[.]box_type$|node[.]attr[.]zone$|node[.]attr_file[.]|node[.]data$|node[.]host$|node[.]master$|node[.]name$|node[.]pidfile$|node[.]roles$|path[.]data$|security[.]admin[.]|transport[.])'))
                              message: the operator sets admin.*, cluster.found, cluster.name, cluster.routing.allocation.awareness.attributes, cluster.routing.allocation.same_shard.host, discovery.*, etcd.client_url, etcd.data_dir, etcd.endpoints, etcd.founders, etcd.listen_host, etcd.peer_url, etcd.pidfile, etcd.snapshots.*, http.enabled, http.host, http.port, http.ssl.*, management.*, network.*, node.attr.box_type, node.attr.zone, node.attr_file.*, node.data, node.host, node.master, node.name, node.pidfile, node.roles, path.data, security.admin.*, transport.*
                            - rule: self.all(key, key.matches('^[A-Za-z0-9_.-]+$'))
                              message: a key is a setting's dotted name
                        podTemplate:
                          type: object
                          properties:
                            metadata:
                              type: object
                              properties:
                                labels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  maxProperties: 64
                                  x-kubernetes-validations:
                                    - rule: self.all(key, !key.startsWith('trawl.dev/'))
                                      message: keys under trawl.dev/ are the operator's
                                annotations:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  maxProperties: 64
                                  x-kubernetes-validations:
                                    - rule: self.all(key, !key.startsWith('trawl.dev/'))
                                      message: keys under trawl.dev/ are the operator's
                            spec:
                              type: object
                              properties:
                                containers:
                                  maxItems: 16
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 63
                                      image:
                                        type: string
                                      command:
                                        type: array
                                        items:
                                          type: string
                                      args:
                                        type: array
                                        items:
                                          type: string
                                      env:
                                        maxItems: 128
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 253
                                          required:
                                            - name
                                          x-kubernetes-preserve-unknown-fields: true
                                      volumeMounts:
                                        maxItems: 32
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              maxLength: 63
                                            mountPath:
                                              type: string
                                              maxLength: 512
                                          required:
                                            - name
                                            - mountPath
                                          x-kubernetes-preserve-unknown-fields: true
                                    required:
                                      - name
                                    x-kubernetes-validations:
                                      - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.image)"
                                        message: the image of trawl and etcd comes from spec.version
                                        fieldPath: .image
                                      - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.command)"
                                        message: the command of trawl and etcd is the operator's
                                        fieldPath: .command
                                      - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.args)"
                                        message: "the arguments of trawl and etcd are the operator's: put settings in config"
                                        fieldPath: .args
                                      - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.env) || self.env.all(each, !each.name.startsWith('ETCD_') && !(each.name in [\"POD_NAME\",\"POD_IP\",\"NODE_NAME\"]))"
                                        message: POD_NAME, POD_IP, NODE_NAME and ETCD_* are the operator's
                                        fieldPath: .env
                                      - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.volumeMounts) || self.volumeMounts.all(each, !each.mountPath.matches('^(/var/lib/trawl|/etc/trawl)(/|$)'))"
                                        message: nothing may be mounted at or under /var/lib/trawl or /etc/trawl
                                        fieldPath: .volumeMounts
                                    x-kubernetes-preserve-unknown-fields: true
                                volumes:
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        maxLength: 63
                                    required:
                                      - name
                                    x-kubernetes-validations:
                                      - rule: '!(self.name in ["data","trawl-transport","trawl-http","trawl-admin","trawl-zone"])'
                                        message: the volumes data, trawl-transport, trawl-http, trawl-admin, trawl-zone are the operator's
                                        fieldPath: .name
                                    x-kubernetes-preserve-unknown-fields: true
                                hostname:
                                  type: string
                                subdomain:
                                  type: string
                                hostNetwork:
                                  type: boolean
                              x-kubernetes-validations:
                                - rule: "!has(self.hostname)"
                                  message: a pod's name and address are the operator's
                                  fieldPath: .hostname
                                - rule: "!has(self.subdomain)"
                                  message: a pod's name and address are the operator's
                                  fieldPath: .subdomain
                                - rule: "!has(self.hostNetwork)"
                                  message: a pod's name and address are the operator's
                                  fieldPath: .hostNetwork
                              x-kubernetes-preserve-unknown-fields: true
                          description: Merged into the pods last. Containers, variables and volumes match by name, and mounts by path. A change restarts the pods.
                        archiveCache:
                          description: A volume for the archive's cache, which lasts as long as its pod. Without it the cache takes 1 GiB of storage.
                          type: object
                          properties:
                            size:
                              type: string
                              maxLength: 20
                              x-kubernetes-validations:
                                - rule: self.matches('^[0-9]+([.][0-9]+)?([kMGTP]|[KMGTP]i)?$') && !quantity(self).isLessThan(quantity('64Mi'))
                                  message: must be a quantity such as 2Gi, and at least 64Mi
                              description: The cache fills nine tenths of it.
                            className:
                              description: The StorageClass. Without it the Kubernetes node's own disk is used.
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          required:
                            - size
                      required:
                        - replicas
                        - storage
                  required:
                    - hot
                  description: The nodes that hold shards.
                coordinators:
                  description: The nodes that serve HTTP.
                  default:
                    replicas: 2
                    resources:
                      cpu: 100m
                      memory: 1Gi
                    service:
                      type: ClusterIP
                  type: object
                  properties:
                    replicas:
                      default: 2
                      description: With two or more, a restart fails no request.
                      type: integer
                      minimum: 1
                      maximum: 100
                    resources:
                      description: Of each node. It gets a search thread for each core, rounded up.
                      default:
                        cpu: 100m
                        memory: 1Gi
                      type: object
                      properties:
                        cpu:
                          default: 100m
                          description: The request. There is no limit.
                          maxLength: 12
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self > 0 : self.matches('^([0-9]+m|[0-9]+([.][0-9]{1,3})?)$') && self.matches('[1-9]')"
                              message: must be a number of cores above 0, such as 4, "0.5" or 500m
                          x-kubernetes-int-or-string: true
                        memory:
                          default: 1Gi
                          description: Both the request and the limit.
                          type: string
                          maxLength: 20
                          x-kubernetes-validations:
                            - rule: self.matches('^[0-9]+([.][0-9]+)?([kMGTP]|[KMGTP]i)?$') && !quantity(self).isLessThan(quantity('256Mi'))
                              message: must be a quantity such as 2Gi, and at least 256Mi
                    service:
                      description: The Service that clients use. It has the cluster's name.
                      default:
                        type: ClusterIP
                      type: object
                      properties:
                        type:
                          default: ClusterIP
                          description: How it is exposed.
                          type: string
                          enum:
                            - ClusterIP
                            - NodePort
                            - LoadBalancer
                        annotations:
                          description: Such as those of a cloud's load balancer.
                          type: object
                          additionalProperties:
                            type: string
                    config:
                      description: Node settings for this tier. They win over spec.config.
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.matches('^(admin[.]|cluster[.]found$|cluster[.]name$|cluster[.]routing[.]allocation[.]awareness[.]attributes$|cluster[.]routing[.]allocation[.]same_shard[.]host$|discovery[.]|etcd[.]client_url$|etcd[.]data_dir$|etcd[.]endpoints$|etcd[.]founders$|etcd[.]listen_host$|etcd[.]peer_url$|etcd[.]pidfile$|etcd[.]snapshots[.]|http[.]enabled$|http[.]host$|http[.]port$|http[.]ssl[.]|management[.]|network[.]|node[.]attr[.]box_type$|node[.]attr[.]zone$|node[.]attr_file[.]|node[.]data$|node[.]host$|node[.]master$|node[.]name$|node[.]pidfile$|node[.]roles$|path[.]data$|security[.]admin[.]|transport[.])'))
                          message: the operator sets admin.*, cluster.found, cluster.name, cluster.routing.allocation.awareness.attributes, cluster.routing.allocation.same_shard.host, discovery.*, etcd.client_url, etcd.data_dir, etcd.endpoints, etcd.founders, etcd.listen_host, etcd.peer_url, etcd.pidfile, etcd.snapshots.*, http.enabled, http.host, http.port, http.ssl.*, management.*, network.*, node.attr.box_type, node.attr.zone, node.attr_file.*, node.data, node.host, node.master, node.name, node.pidfile, node.roles, path.data, security.admin.*, transport.*
                        - rule: self.all(key, key.matches('^[A-Za-z0-9_.-]+$'))
                          message: a key is a setting's dotted name
                    podTemplate:
                      type: object
                      properties:
                        metadata:
                          type: object
                          properties:
                            labels:
                              type: object
                              additionalProperties:
                                type: string
                              maxProperties: 64
                              x-kubernetes-validations:
                                - rule: self.all(key, !key.startsWith('trawl.dev/'))
                                  message: keys under trawl.dev/ are the operator's
                            annotations:
                              type: object
                              additionalProperties:
                                type: string
                              maxProperties: 64
                              x-kubernetes-validations:
                                - rule: self.all(key, !key.startsWith('trawl.dev/'))
                                  message: keys under trawl.dev/ are the operator's
                        spec:
                          type: object
                          properties:
                            containers:
                              maxItems: 16
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    maxLength: 63
                                  image:
                                    type: string
                                  command:
                                    type: array
                                    items:
                                      type: string
                                  args:
                                    type: array
                                    items:
                                      type: string
                                  env:
                                    maxItems: 128
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                          maxLength: 253
                                      required:
                                        - name
                                      x-kubernetes-preserve-unknown-fields: true
                                  volumeMounts:
                                    maxItems: 32
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                          maxLength: 63
                                        mountPath:
                                          type: string
                                          maxLength: 512
                                      required:
                                        - name
                                        - mountPath
                                      x-kubernetes-preserve-unknown-fields: true
                                required:
                                  - name
                                x-kubernetes-validations:
                                  - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.image)"
                                    message: the image of trawl and etcd comes from spec.version
                                    fieldPath: .image
                                  - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.command)"
                                    message: the command of trawl and etcd is the operator's
                                    fieldPath: .command
                                  - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.args)"
                                    message: "the arguments of trawl and etcd are the operator's: put settings in config"
                                    fieldPath: .args
                                  - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.env) || self.env.all(each, !each.name.startsWith('ETCD_') && !(each.name in [\"POD_NAME\",\"POD_IP\",\"NODE_NAME\"]))"
                                    message: POD_NAME, POD_IP, NODE_NAME and ETCD_* are the operator's
                                    fieldPath: .env
                                  - rule: "!(self.name in ['trawl', 'etcd']) || !has(self.volumeMounts) || self.volumeMounts.all(each, !each.mountPath.matches('^(/var/lib/trawl|/etc/trawl)(/|$)'))"
                                    message: nothing may be mounted at or under /var/lib/trawl or /etc/trawl
                                    fieldPath: .volumeMounts
                                x-kubernetes-preserve-unknown-fields: true
                            volumes:
                              maxItems: 64
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    maxLength: 63
                                required:
                                  - name
                                x-kubernetes-validations:
                                  - rule: '!(self.name in ["data","trawl-transport","trawl-http","trawl-admin","trawl-zone"])'
                                    message: the volumes data, trawl-transport, trawl-http, trawl-admin, trawl-zone are the operator's
                                    fieldPath: .name
                                x-kubernetes-preserve-unknown-fields: true
                            hostname:
                              type: string
                            subdomain:
                              type: string
                            hostNetwork:
                              type: boolean
                          x-kubernetes-validations:
                            - rule: "!has(self.hostname)"
                              message: a pod's name and address are the operator's
                              fieldPath: .hostname
                            - rule: "!has(self.subdomain)"
                              message: a pod's name and address are the operator's
                              fieldPath: .subdomain
                            - rule: "!has(self.hostNetwork)"
                              message: a pod's name and address are the operator's
                              fieldPath: .hostNetwork
                          x-kubernetes-preserve-unknown-fields: true
                      description: Merged into the pods last. Containers, variables and volumes match by name, and mounts by path. A change restarts the pods.
                placement:
                  description: Where pods and copies of shards go.
                  default:
                    zoneKey: topology.kubernetes.io/zone
                    sameHost: Forbid
                    replaceLostVolumes: false
                  type: object
                  properties:
                    zoneKey:
                      default: topology.kubernetes.io/zone
                      description: The label of Kubernetes nodes over whose values pods and copies of a shard are spread.
                      type: string
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    sameHost:
                      default: Forbid
                      description: Whether two copies of a shard may share a Kubernetes node. Allow lets one machine go green.
                      type: string
                      enum:
                        - Forbid
                        - Allow
                    replaceLostVolumes:
                      default: false
                      description: Gives a pod a new volume when its Kubernetes node was deleted, unless it held a shard's last copy.
                      type: boolean
                security:
                  description: Certificates and the admin password.
                  default:
                    certificates:
                      leafLifetime: 90d
                      caLifetime: 3650d
                  type: object
                  properties:
                    httpCertificateSecret:
                      description: A Secret of yours with tls.crt, tls.key and optionally ca.crt. Without it the operator issues one.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    adminPasswordSecret:
                      description: A Secret of yours with the key password. Without it a password is generated.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    certificates:
                      description: What the operator issues. Each is replaced when a third of its lifetime is left.
                      default:
                        leafLifetime: 90d
                        caLifetime: 3650d
                      type: object
                      properties:
                        leafLifetime:
                          default: 90d
                          description: Of the nodes' certificates, in s, m, h or d.
                          type: string
                          maxLength: 6
                          pattern: ^([1-9][0-9]{0,4})(s|m|h|d)$
                          x-kubernetes-validations:
                            - rule: "!self.matches('^[12]?[0-9]s$')"
                              message: must be at least 30s
                        caLifetime:
                          default: 3650d
                          description: Of the authority that signs them.
                          type: string
                          maxLength: 6
                          pattern: ^([1-9][0-9]{0,4})(s|m|h|d)$
                          x-kubernetes-validations:
                            - rule: "!self.matches('^[12]?[0-9]s$')"
                              message: must be at least 30s
                        extraNames:
                          description: More DNS names or IPv4 addresses for the HTTP certificate, such as a load balancer's.
                          maxItems: 32
                          type: array
                          items:
                            type: string
                            maxLength: 253
                            pattern: ^(\*\.)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                config:
                  description: Node settings for every tier, as text or whole numbers. A change restarts the pods.
                  type: object
                  additionalProperties:
                    x-kubernetes-int-or-string: true
                  maxProperties: 64
                  x-kubernetes-validations:
                    - rule: self.all(key, !key.matches('^(admin[.]|cluster[.]found$|cluster[.]name$|cluster[.]routing[.]allocation[.]awareness[.]attributes$|cluster[.]routing[.]allocation[.]same_shard[.]host$|discovery[.]|etcd[.]client_url$|etcd[.]data_dir$|etcd[.]endpoints$|etcd[.]founders$|etcd[.]listen_host$|etcd[.]peer_url$|etcd[.]pidfile$|etcd[.]snapshots[.]|http[.]enabled$|http[.]host$|http[.]port$|http[.]ssl[.]|management[.]|network[.]|node[.]attr[.]box_type$|node[.]attr[.]zone$|node[.]attr_file[.]|node[.]data$|node[.]host$|node[.]master$|node[.]name$|node[.]pidfile$|node[.]roles$|path[.]data$|security[.]admin[.]|transport[.])'))
                      message: the operator sets admin.*, cluster.found, cluster.name, cluster.routing.allocation.awareness.attributes, cluster.routing.allocation.same_shard.host, discovery.*, etcd.client_url, etcd.data_dir, etcd.endpoints, etcd.founders, etcd.listen_host, etcd.peer_url, etcd.pidfile, etcd.snapshots.*, http.enabled, http.host, http.port, http.ssl.*, management.*, network.*, node.attr.box_type, node.attr.zone, node.attr_file.*, node.data, node.host, node.master, node.name, node.pidfile, node.roles, path.data, security.admin.*, transport.*
                    - rule: self.all(key, key.matches('^[A-Za-z0-9_.-]+$'))
                      message: a key is a setting's dotted name
                settings:
                  description: Persistent cluster settings by their dotted names, applied without a restart.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                snapshots:
                  description: A repository with its schedule, kept as the SnapshotRepository NAME-snapshots.
                  type: object
                  properties:
                    name:
                      default: snapshots
                      description: The repository's name, by which a lifecycle policy archives to it.
                      type: string
                      maxLength: 200
                      pattern: ^[.]?[A-Za-z0-9][-A-Za-z0-9_.@+]*$
                    s3:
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
                        credentialsSecret:
                          description: A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. New keys in it need no restart.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        webIdentity:
                          description: Logs in with a token of the pods' service account.
                          type: object
                          properties:
                            roleArn:
                              type: string
                              maxLength: 2048
                              description: The role to assume.
                            audience:
                              default: sts.amazonaws.com
                              description: Of the token.
                              type: string
                              maxLength: 253
                            stsEndpoint:
                              description: Needed with a server other than Amazon's.
                              type: string
                              maxLength: 512
                          required:
                            - roleArn
                      required:
                        - bucket
                      x-kubernetes-validations:
                        - rule: has(self.endpoint) || has(self.region)
                          message: needs an endpoint or a region
                        - rule: "!(has(self.credentialsSecret) && has(self.webIdentity))"
                          message: takes credentialsSecret or webIdentity, not both
                      description: The bucket. Its credentials become the client named default.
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
                  required:
                    - s3
                  x-kubernetes-validations:
                    - rule: "!(self.readOnly && has(self.schedule))"
                      message: a schedule cannot write to what is readOnly
                    - rule: "!has(self.keep) || self.keepAtLeast <= self.keep"
                      message: keepAtLeast must not be more than keep
                startFrom:
                  description: A snapshot that a new cluster restores before it serves clients. One that exists ignores it.
                  type: object
                  properties:
                    repository:
                      default: snapshots
                      description: The repository's name in the cluster.
                      type: string
                      maxLength: 200
                      pattern: ^[.]?[A-Za-z0-9][-A-Za-z0-9_.@+]*$
                    snapshot:
                      description: A name, or a pattern with * for the newest match. Without it, the newest that has the global state.
                      type: string
                      maxLength: 255
                      pattern: ^[^-_,\s][^,\s]*$
                    indices:
                      description: The indices and data streams, if not all.
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 255
                    indexSettings:
                      description: Settings to change in each index.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    ignoreIndexSettings:
                      description: Settings to reset, such as index.lifecycle.name.
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 255
                    includeGlobalState:
                      default: true
                      description: Whether settings, templates and policies come too.
                      type: boolean
                s3Clients:
                  description: Credentials by name, for SnapshotRepositories. Each has credentialsSecret or webIdentity, as above.
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      credentialsSecret:
                        description: A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. New keys in it need no restart.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      webIdentity:
                        description: Logs in with a token of the pods' service account.
                        type: object
                        properties:
                          roleArn:
                            type: string
                            maxLength: 2048
                            description: The role to assume.
                          audience:
                            default: sts.amazonaws.com
                            description: Of the token.
                            type: string
                            maxLength: 253
                          stsEndpoint:
                            description: Needed with a server other than Amazon's.
                            type: string
                            maxLength: 512
                        required:
                          - roleArn
                    x-kubernetes-validations:
                      - rule: "!(has(self.credentialsSecret) && has(self.webIdentity))"
                        message: takes credentialsSecret or webIdentity, not both
                  maxProperties: 8
                  x-kubernetes-validations:
                    - rule: self.all(key, key.matches('^[a-z][a-z0-9]{0,31}$'))
                      message: a client's name has up to 32 small letters and digits
                serviceAccountName:
                  description: Of masters and data nodes, for a web identity.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                wordLists:
                  description: The files that analyzers name in synonyms_path and the like, mounted at path.conf on every node.
                  type: object
                  properties:
                    configMap:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: Each key is a file, and ends in .txt unless it is under analysis.
                    directory:
                      description: Puts the files below this, for paths such as analysis/a.txt.
                      type: string
                      enum:
                        - analysis
                  required:
                    - configMap
                rollout:
                  description: How a new version or configuration reaches the pods.
                  default:
                    paused: false
                  type: object
                  properties:
                    paused:
                      default: false
                      description: Restarts no more pods. All else goes on.
                      type: boolean
                paused:
                  default: false
                  description: The operator reports status, and leaves the cluster as it is.
                  type: boolean
                volumesOnDelete:
                  default: Retain
                  description: What deleting this resource does to its volumes, its password and its certificate authority.
                  type: string
                  enum:
                    - Retain
                    - Delete
              required:
                - data
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation of the spec that this status is about.
                phase:
                  type: string
                  description: What the operator is doing, in one word.
                health:
                  type: string
                  enum:
                    - green
                    - yellow
                    - red
                    - unknown
                  description: As the elected master reports it.
                nodes:
                  type: string
                  description: Ready pods and wanted pods, such as 7/8.
                version:
                  type: string
                  description: The image tag that the pods run.
                clusterId:
                  type: string
                  description: The cluster's UUID.
                master:
                  type: string
                  description: The elected master.
                warnings:
                  type: array
                  items:
                    type: string
                  description: What works today but will hurt, such as too many shards.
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
                  description: Ready, Progressing, Degraded and QuorumAvailable.
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 40
              message: metadata.name must have at most 40 characters
            - rule: self.metadata.name.matches('^[a-z][-a-z0-9]*$')
              message: metadata.name must start with a letter and have no dots, as it names a Service
            - rule: "!self.metadata.name.matches('-(master|hot|warm|coordinator)$')"
              message: metadata.name must not end in -master, -hot, -warm, -coordinator, as another cluster's Services do
