# SPDX-License-Identifier: GPL-2.0-only
# Recording rules and an alert for laws-exporter. Each result keeps its target's labels, and is
# absent where it is unknown.
#
# The exporter's counters advance together, at the end of each measured window. So each rate is
# divided by that of laws_covered_seconds_total, and the range must hold at least one such step.
groups:
  - name: laws
    rules:
      - record: instance:laws_covered:rate15m
        expr: rate(laws_covered_seconds_total[15m]) > 0

      # CPUs
      - record: instance_state:laws_cpus:rate15m
        expr: rate(laws_cpu_seconds_total[15m]) / ignoring (class, state) group_left instance:laws_covered:rate15m
      - record: instance:laws_application_cpus:rate15m
        expr: sum without (class, state) (instance_state:laws_cpus:rate15m{class="application"})
      - record: instance:laws_network_cpus:rate15m
        expr: sum without (class, state) (instance_state:laws_cpus:rate15m{class="network"})
      - record: instance:laws_usable_cpus:rate15m
        expr: |
          sum without (class, state) (instance_state:laws_cpus:rate15m)
          + ignoring (part) rate(laws_own_cpu_seconds_total{part="hooks"}[15m]) / ignoring (part) instance:laws_covered:rate15m
      - record: instance:laws_cpu_utilization:rate15m
        expr: |
          (instance:laws_application_cpus:rate15m + instance:laws_network_cpus:rate15m)
          / instance:laws_usable_cpus:rate15m
      - record: instance:laws_own_cost:rate15m
        expr: |
          sum without (part) (rate(laws_own_cpu_seconds_total[15m]))
          / (instance:laws_application_cpus:rate15m + instance:laws_network_cpus:rate15m)

      # Per byte
      - record: instance:laws_traffic_bytes:rate15m
        expr: rate(laws_traffic_bytes_total[15m]) / instance:laws_covered:rate15m
      - record: instance:laws_a_seconds_per_byte:rate15m
        expr: instance:laws_application_cpus:rate15m / (instance:laws_traffic_bytes:rate15m > 0)
      - record: instance:laws_o_seconds_per_byte:rate15m
        expr: instance:laws_network_cpus:rate15m / (instance:laws_traffic_bytes:rate15m > 0)

      # Links. A speed that traffic exceeds by over 5% is ignored. The limiting link is the busiest
      # of those that carry a tenth of the bytes (with more than ten links, an equal share).
      - record: instance_link_direction:laws_link_bytes:rate15m
        expr: rate(laws_link_bytes_total[15m]) / ignoring (link, direction) group_left instance:laws_covered:rate15m
      - record: instance_link:laws_link_bytes:rate15m
        expr: sum without (direction) (instance_link_direction:laws_link_bytes:rate15m)
      - record: instance_link:laws_link_utilization:rate15m
        expr: max without (direction) (instance_link_direction:laws_link_bytes:rate15m) / laws_link_speed_bytes_per_second <= 1.05
      - record: instance_link:laws_major_link_bytes:rate15m
        expr: |
          instance_link:laws_link_bytes:rate15m > 0
          >= ignoring (link) group_left
          sum without (link) (instance_link:laws_link_bytes:rate15m)
          * clamp_max(0.999 / count without (link) (instance_link:laws_link_bytes:rate15m), 0.1)
      - record: instance:laws_link_utilization:rate15m
        expr: |
          max without (link) (instance_link:laws_link_utilization:rate15m and instance_link:laws_major_link_bytes:rate15m)
          unless ignoring (link)
          (instance_link:laws_major_link_bytes:rate15m unless instance_link:laws_link_utilization:rate15m)

      # The ratios, where there is enough traffic and no application polls
      - record: instance:laws_gamma:rate15m
        expr: |
          instance:laws_application_cpus:rate15m / (instance:laws_network_cpus:rate15m >= 0.001)
          and instance:laws_traffic_bytes:rate15m > 0
          unless rate(laws_polled_seconds_total[15m]) / instance:laws_covered:rate15m > 0.5
      - record: instance:laws_cpus_freed:rate15m
        expr: |
          rate(laws_offloadable_cpu_seconds_total[15m]) / instance:laws_covered:rate15m
          and instance:laws_gamma:rate15m
      - record: instance:laws_offload_share:rate15m
        expr: clamp_max(instance:laws_cpus_freed:rate15m / instance:laws_network_cpus:rate15m, 1)
      - record: instance:laws_sigma:rate15m
        expr: |
          instance:laws_link_utilization:rate15m * instance:laws_usable_cpus:rate15m
          / instance:laws_network_cpus:rate15m
          and instance:laws_offload_share:rate15m > 0

      # An ideal NIC's gain, first as if the link were never the limit and then with the real link
      - record: instance:laws_benefit_high:rate15m
        expr: |
          (instance:laws_gamma:rate15m + 1)
          / (instance:laws_gamma:rate15m + 1 - instance:laws_offload_share:rate15m > 0) - 1
      - record: instance:laws_benefit:rate15m
        expr: |
          clamp_min(
            (instance:laws_gamma:rate15m + 1) / (instance:laws_sigma:rate15m > 0) - 1 < instance:laws_benefit_high:rate15m
            or instance:laws_benefit_high:rate15m
              and (instance:laws_sigma:rate15m or instance:laws_offload_share:rate15m == 0),
            0)

      # Cgroups
      - record: instance_cgroup:laws_cpus:rate15m
        expr: rate(laws_cgroup_cpu_seconds_total[15m]) / ignoring (cgroup, class) group_left instance:laws_covered:rate15m
      - record: instance_cgroup:laws_gamma:rate15m
        expr: |
          instance_cgroup:laws_cpus:rate15m{class="application"}
          / ignoring (class) (instance_cgroup:laws_cpus:rate15m{class="network"} >= 0.001)

      # Real changes and cards. A host with a limit that no card could lift gains nothing from one.
      - record: instance_change:laws_benefit_low:avg15m
        expr: max without (estimate) (avg_over_time(laws_change_benefit_ratio{estimate="low"}[15m]))
      - record: instance_change:laws_cpus_freed:avg15m
        expr: avg_over_time(laws_change_cpus_freed[15m])
      - record: instance_card:laws_benefit_low:avg15m
        expr: |
          max without (estimate) (avg_over_time(laws_card_benefit_ratio{estimate="low"}[15m]))
          * ignoring (card) group_left () (1 - avg_over_time(laws_cards_blocked[15m]))
      - record: instance_card:laws_cpus_freed:avg15m
        expr: |
          avg_over_time(laws_card_cpus_freed[15m])
          * ignoring (card) group_left () (1 - avg_over_time(laws_cards_blocked[15m]))

      # node_exporter serves a textfile however old it is. The longest --interval is 5 minutes.
      - alert: LawsMetricsStale
        expr: time() - laws_last_update_timestamp_seconds > 15 * 60
        labels:
          severity: warning
        annotations:
          summary: laws-exporter has not updated its metrics for 15 minutes. Check that it runs and can write its textfile.
