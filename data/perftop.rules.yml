# Example queries, as recording rules, for the series of perftop-export@cpu and perftop-export@cgroup.
groups:
  - name: perftop
    rules:
      - record: instance:perftop_ipc:ratio_rate1m
        expr: |
          sum by (instance) (rate(perftop_events_total{event="instructions:busy", cpu!=""}[1m]))
          / sum by (instance) (rate(perftop_events_total{event="cycles:busy", cpu!=""}[1m]))
      - record: cgroup:perftop_ipc:ratio_rate1m
        expr: |
          sum by (instance, cgroup) (rate(perftop_events_total{event="instructions:busy", cgroup=~"/.*"}[1m]))
          / sum by (instance, cgroup) (rate(perftop_events_total{event="cycles:busy", cgroup=~"/.*"}[1m]))
