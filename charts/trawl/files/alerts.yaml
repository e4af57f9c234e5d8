# A Prometheus rule file. It expects the labels that the PodMonitors give: job, namespace, cluster, tier and pod.
groups:
  - name: trawl-cluster
    rules:
      - alert: TrawlClusterRed
        expr: max by (namespace, cluster) (trawl_cluster_health{status="red"}) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.cluster }} has a shard without a primary."
          runbook_url: docs/runbook.md#trawlclusterred
      - alert: TrawlClusterYellow
        expr: max by (namespace, cluster) (trawl_cluster_health{status="yellow"}) == 1
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.cluster }} has lacked a replica for 30 minutes."
          runbook_url: docs/runbook.md#trawlclusteryellow
      - alert: TrawlNoMaster
        expr: max by (namespace, cluster) (trawl_master_known) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.cluster }} has no elected master, and takes no writes."
          runbook_url: docs/runbook.md#trawlnomaster
      - alert: TrawlMasterBehind
        expr: max by (namespace, cluster) (trawl_master_task_wait_seconds) > 10
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Changes to {{ $labels.namespace }}/{{ $labels.cluster }} wait {{ $value | humanizeDuration }} for the master."
          runbook_url: docs/runbook.md#trawlmasterbehind
      - alert: TrawlRequestsFailing
        expr: >-
          sum by (namespace, cluster) (rate(trawl_http_requests_total{status=~"5.."}[5m]))
          / sum by (namespace, cluster) (rate(trawl_http_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the requests to {{ $labels.namespace }}/{{ $labels.cluster }} fail."
          runbook_url: docs/runbook.md#trawlrequestsfailing
      - alert: TrawlRequestsRejected
        expr: >-
          sum by (namespace, cluster) (rate(trawl_admission_rejected_total[5m]))
          / sum by (namespace, cluster) (rate(trawl_http_requests_total[5m])) > 0.05
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.cluster }} refuses {{ $value | humanizePercentage }} of its requests as too many."
          runbook_url: docs/runbook.md#trawlrequestsrejected
      - alert: TrawlDocumentsRejected
        expr: >-
          sum by (namespace, cluster, reason)
          (rate(trawl_documents_rejected_total{reason!="version_conflict_engine_exception"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.cluster }} keeps refusing documents with {{ $labels.reason }}."
          runbook_url: docs/runbook.md#trawldocumentsrejected
      - alert: TrawlSearchesSlow
        expr: >-
          histogram_quantile(0.9,
          sum by (namespace, cluster, le) (rate(trawl_http_request_duration_seconds_bucket{api=~"_search|_msearch"}[5m]))) > 5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "One search in ten of {{ $labels.namespace }}/{{ $labels.cluster }} takes over {{ $value | humanizeDuration }}."
          runbook_url: docs/runbook.md#trawlsearchesslow

  - name: trawl-nodes
    rules:
      - alert: TrawlNodeDown
        expr: up{job="trawl"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} cannot be scraped."
          runbook_url: docs/runbook.md#trawlnodedown
      - alert: TrawlNodeCutOff
        expr: trawl_master_known == 0 and on (namespace, cluster) trawl_master_elected == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} runs, but has not joined its cluster."
          runbook_url: docs/runbook.md#trawlnodecutoff
      - alert: TrawlNodeRestarting
        expr: changes(trawl_start_time_seconds[30m]) >= 3
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} has restarted {{ $value }} times in 30 minutes."
          runbook_url: docs/runbook.md#trawlnoderestarting
      - alert: TrawlDiskFilling
        expr: trawl_disk_available_bytes / trawl_disk_size_bytes < 0.15 and trawl_disk_available_bytes < 200 * 2^30
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} has {{ $value | humanizePercentage }} of its volume left."
          runbook_url: docs/runbook.md#trawldiskfilling
      - alert: TrawlDiskFull
        expr: trawl_disk_available_bytes / trawl_disk_size_bytes < 0.06 and trawl_disk_available_bytes < 20 * 2^30
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} has {{ $value | humanizePercentage }} of its volume left."
          runbook_url: docs/runbook.md#trawldiskfull
      - alert: TrawlMemoryPressure
        expr: avg_over_time(trawl_memory_pressure_ratio[5m]) > 0.9 or trawl_memory_shedding == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} has no memory left for more work."
          runbook_url: docs/runbook.md#trawlmemorypressure
      - alert: TrawlMainThreadSlow
        expr: rate(trawl_event_loop_delay_seconds_sum[5m]) / rate(trawl_event_loop_delay_seconds_count[5m]) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The main thread of {{ $labels.namespace }}/{{ $labels.pod }} runs {{ $value | humanizeDuration }} late."
          runbook_url: docs/runbook.md#trawlmainthreadslow
      - alert: TrawlReplicationLagging
        expr: trawl_replication_lag_operations > 100000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "A replica is {{ $value | humanize }} operations behind its primary on {{ $labels.namespace }}/{{ $labels.pod }}."
          runbook_url: docs/runbook.md#trawlreplicationlagging
      - alert: TrawlCertificateExpiring
        expr: >-
          trawl_certificate_expiry_timestamp_seconds - time()
          < clamp_max(trawl_certificate_lifetime_seconds / 10, 14 * 86400)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The {{ $labels.certificate }} certificate of {{ $labels.namespace }}/{{ $labels.pod }} has {{ $value | humanizeDuration }} left."
          runbook_url: docs/runbook.md#trawlcertificateexpiring

  - name: trawl-etcd
    rules:
      - alert: TrawlEtcdMemberDown
        expr: trawl_etcd_up == 0 or trawl_etcd_has_leader == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The member of etcd in {{ $labels.namespace }}/{{ $labels.pod }} does not serve."
          runbook_url: docs/runbook.md#trawletcdmemberdown
      - alert: TrawlEtcdFilling
        expr: trawl_etcd_size_bytes / trawl_etcd_quota_bytes > 0.8 or trawl_etcd_out_of_space == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "etcd in {{ $labels.namespace }}/{{ $labels.pod }} is near its quota, or past it."
          runbook_url: docs/runbook.md#trawletcdfilling
      - alert: TrawlEtcdSlow
        expr: >-
          histogram_quantile(0.9, sum by (namespace, cluster, request, le) (rate(trawl_etcd_request_duration_seconds_bucket[5m])))
          > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One {{ $labels.request }} in ten takes etcd of {{ $labels.namespace }}/{{ $labels.cluster }} over {{ $value | humanizeDuration }}."
          runbook_url: docs/runbook.md#trawletcdslow
      - alert: TrawlEtcdSnapshotOld
        # Fires unless some master has a recent one, and so also if none has ever had one.
        expr: >-
          max by (namespace, cluster) (trawl_etcd_snapshot_interval_seconds)
          unless on (namespace, cluster) trawl_etcd_snapshot_age_seconds < 2 * trawl_etcd_snapshot_interval_seconds
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "No master of {{ $labels.namespace }}/{{ $labels.cluster }} has a recent snapshot of etcd."
          runbook_url: docs/runbook.md#trawletcdsnapshotold

  - name: trawl-operator
    rules:
      - alert: TrawlOperatorDown
        expr: absent(trawl_operator_leader == 1)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: No operator leads, so nothing renews certificates or follows changes to a spec.
          runbook_url: docs/runbook.md#trawloperatordown
      - alert: TrawlOperatorFailing
        expr: >-
          sum by (namespace, kind) (rate(trawl_operator_reconcile_errors_total[10m]))
          / sum by (namespace, kind) (rate(trawl_operator_reconciles_total[10m])) > 0.25
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the reconciles of {{ $labels.kind }} fail."
          runbook_url: docs/runbook.md#trawloperatorfailing
      - alert: TrawlClusterNotReady
        expr: max by (namespace, cluster) (trawl_operator_cluster_condition{condition="Ready"}) == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.cluster }} has not been Ready for 15 minutes."
          runbook_url: docs/runbook.md#trawlclusternotready
      - alert: TrawlChangeStuck
        expr: max by (namespace, cluster) (trawl_operator_cluster_condition{condition="Progressing"}) == 1
        for: 6h
        labels: { severity: warning }
        annotations:
          summary: "A change to {{ $labels.namespace }}/{{ $labels.cluster }} has gone on for 6 hours."
          runbook_url: docs/runbook.md#trawlchangestuck
