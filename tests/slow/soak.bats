#!/usr/bin/env bats
# Over $SOAK_TICKS ticks of task churn, memory and descriptors stay flat.
load ../helpers

TICKS=${SOAK_TICKS:-50000}

resident() {
    awk '$1 == "VmRSS:" { print $2 }' "/proc/$1/status"
}

descriptors() {
    find "/proc/$1/fd" -mindepth 1 | wc -l
}

@test "both collectors, in batch and on the screen, stay flat for $TICKS ticks" {
    needs_collector bpf
    start sh -c 'while :; do work threads 3 1; work naps 3 10; done'
    local names=() pids=() memory=() open=()
    for collector in bpf task; do
        start perftop -q -d 0.01 --collector $collector --by thread -f prometheus -o /dev/null --record $collector.zst
        pids+=("$LAST")
        open_screen 120x40 "sh -c 'echo \$\$ >$collector.pid; exec perftop -d 0.01 --collector $collector'"
        eventually test -s $collector.pid
        pids+=("$(cat $collector.pid)")
        names+=("$collector batch" "$collector screen")
    done

    # The bounded tables fill in the first fifth.
    sleep $((TICKS / 500))
    for pid in "${pids[@]}"; do
        memory+=("$(resident "$pid")")
        open+=("$(descriptors "$pid")")
    done
    sleep $((TICKS / 125))
    has_all_ticks() { [ "$(zstdcat -q bpf.zst | grep -c '^{"tick"')" -ge "$TICKS" ]; }
    eventually has_all_ticks
    for i in "${!pids[@]}"; do
        echo "# ${names[i]}: ${memory[i]} to $(resident "${pids[i]}") KiB, ${open[i]} to $(descriptors "${pids[i]}") descriptors" >&3
    done
    for i in "${!pids[@]}"; do
        [ "$(resident "${pids[i]}")" -lt $((memory[i] + memory[i] / 10)) ]
        [ "$(descriptors "${pids[i]}")" -lt $((open[i] + open[i] / 4 + 2)) ]
    done
}
