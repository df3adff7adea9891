#!/usr/bin/env bats
# The exported file, through a real node_exporter and a real Prometheus on loopback.
# shellcheck disable=SC2016
load ../helpers

setup_file() {
    "$SOURCE/build-aux/unpack-debs" --alone "$(dpkg --print-architecture)" "$BUILD/prometheus/root" \
        prometheus prometheus-node-exporter
    export PATH=$BUILD/prometheus/root/usr/bin:$PATH
}

free_port() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

@test "promtool accepts every grouping" {
    needs_root
    start work naps 10000 5 $'a"\\\n\xff'
    for by in cpu core socket node kind total process thread command user cgroup; do
        perftop -q -n 2 -d 0.05 -f prometheus -o out.prom --by $by
        [ -s out.prom ]
        promtool check metrics <out.prom
    done
}

@test "the shipped queries are valid, and the unit's commands run" {
    promtool check rules "$SOURCE/data/perftop.rules.yml"
    needs_root
    local command
    command=$(sed -n 's|^ExecStart=@bindir@/||p' "$SOURCE/data/perftop-export@.service.in" | sed 's|/var/[^ ]*/||; s/%i/cgroup/g')
    $command -n 1 -d 0.05
    promtool check metrics <perftop-cgroup.prom
}

@test "Prometheus answers with the right rate" {
    needs_root
    local exporter server
    exporter=127.0.0.1:$(free_port)
    server=127.0.0.1:$(free_port)
    start work naps 100000 20 napper
    local napper=$LAST
    start perftop -q -d 0.1 -f prometheus -o perftop.prom --by command -e cs
    start prometheus-node-exporter --web.listen-address="$exporter" --collector.disable-defaults \
        --collector.textfile --collector.textfile.directory=.
    echo "scrape_configs: [{job_name: node, scrape_interval: 1s, static_configs: [{targets: ['$exporter']}]}]" >prometheus.yml
    start prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address="$server"
    ask() {
        curl -sf --noproxy '*' "http://$server/api/v1/query" --data-urlencode "query=$1" >out.json &&
            holds '.[0].data.result | length == 1' >/dev/null
    }
    eventually ask 'perftop_events_total{command="napper"}'

    # The kernel's own count of the task's switches is the second opinion.
    switches() { awk '/ctxt_switches/ { sum += $2 } END { print sum }' "/proc/$napper/status"; }
    local before
    before=$(switches)
    sleep 10
    local rate=$((($(switches) - before) / 10))
    ask 'rate(perftop_events_total{command="napper",event="cs"}[10s])'
    echo "# $rate a second by /proc; Prometheus: $(jq -r '.data.result[0].value[1]' out.json)" >&3
    holds ".[0].data.result[0].value[1] | tonumber | near($rate; 0.05)"
}
