#!/usr/bin/env bats
# What each kind of user gets. The guest covers the other paranoid levels.
# shellcheck disable=SC2016,SC2154
load ../helpers

@test "an ordinary user sees their own tasks, and is told what shows the rest (pitfalls 10, 25)" {
    needs_paranoid_2
    start work storm 20 1
    start "${AS_USER[@]}" work naps 10000 10 mine
    eventually grep -q mine "/proc/$LAST/comm"
    "${AS_USER[@]}" perftop -f json -n 2 -d 0.3 --idle -e cs,cpu-migrations,faults >out.json 2>notices
    holds 'all(.user == "61234" and .user_only) and
        (named("mine") | length == 2 and all(.counts.cs / .seconds | . > 10 and . < 120) and all(.counts["cpu-migrations"] == null))'
    grep -q 'your own tasks.*sudo or CAP_PERFMON' notices
    "${AS_USER[@]}" perftop -q -n 1 -d 0.01 -e faults | grep -q 'faults:u'
}

@test "an ordinary user is told of children that came and went uncounted (pitfall 14)" {
    needs_paranoid_2
    start "${AS_USER[@]}" work storm 20 500
    eventually grep -q work "/proc/$LAST/comm"
    "${AS_USER[@]}" perftop -q -f json -n 1 -d 0.5 -e faults,task-clock >out.json
    holds 'named("[other]") | length == 1 and .[0].counts.faults == null and .[0].counts["task-clock"] > 1e7'
}

@test "an ordinary user's switches are not read as few when their threads have exited (pitfall 10)" {
    needs_paranoid_2
    "${AS_USER[@]}" perftop -q -f json --total -d 60 -e cs,faults -- work threads 500 50 >out.json
    holds '.[0].counts | .faults > 25000 and (.cs == null or .cs > 900)'
}

@test "counters that the kernel ends at an exec are not read as 0" {
    needs_paranoid_2
    install -m 711 bin/work unreadable
    "${AS_USER[@]}" perftop -q -f json --total --by total -e faults -- ./unreadable pages 50000 >out.json
    holds '.[0].counts.faults == null'
}

@test "an ordinary user is refused others' tasks, and BPF, with the remedy" {
    needs_paranoid_2
    for arguments in "-p 1" "-u root" "--collector bpf" "-e sched:sched_switch"; do
        # shellcheck disable=SC2086
        run -1 "${AS_USER[@]}" perftop -q -n 1 $arguments
        [[ $output == *sudo* || $output == *CAP_BPF* ]]
    done
}

@test "CAP_PERFMON shows everyone's tasks, and CAP_BPF beside it brings the BPF collector (pitfall 25)" {
    needs_paranoid_2
    start work naps 10000 10 roots
    run -0 "${AS_USER[@]}" --inh-caps +perfmon --ambient-caps +perfmon perftop -v -n 1 -d 0.1
    [[ $output == *"collector: task (no BPF: "* && $output == *roots* ]]
    needs_collector bpf
    run -0 "${AS_USER[@]}" --inh-caps +perfmon,+bpf --ambient-caps +perfmon,+bpf perftop -v -n 1 -d 0.1
    [[ $output == *"collector: bpf"* && $output == *roots* ]]
}

@test "a launched command gains no file capability and no descriptor" {
    needs_paranoid_2
    PATH=$PATH:/usr/sbin setcap cap_perfmon,cap_bpf+ep bin/perftop || skip "no file capabilities here"
    ! ldd bin/perftop | grep -q asan || skip "the leak checker cannot run with file capabilities"
    "${AS_USER[@]}" perftop -q -n 1 -d 0.01 -f json --by cpu -e cs >out.json
    holds 'all(.counts.cs != null)'
    local look=(sh -c 'grep -E "^Cap(Prm|Eff|Amb)" /proc/self/status; ls /proc/self/fd')
    [ "$("${AS_USER[@]}" perftop -q -o /dev/null --record r.zst -- "${look[@]}")" = "$("${AS_USER[@]}" "${look[@]}")" ]
}

@test "under seccomp the cause is named, and --help, --version and --info still work (pitfalls 20, 25)" {
    run -1 work sandbox bin/perftop -n 1
    [[ $output == *seccomp*"--cap-add PERFMON"* ]]
    work sandbox bin/perftop --help | grep -q -- --pid
    work sandbox bin/perftop --version | grep -q '^perftop [0-9]'
    work sandbox bin/perftop --info | grep -q 'your own tasks *no: a seccomp'
}

@test "the soft limit on descriptors is raised, and at the hard one the busiest are kept (pitfall 24)" {
    needs_root
    start work crowd 40 2 0 1 >ready
    eventually test -s ready
    start work loop 100000000000
    run -0 prlimit --nofile=64:4096 perftop --collector task -n 1 -d 0.05 -e cs
    [[ $output != *descriptors* ]]
    prlimit --nofile=64:64 perftop --collector task -n 4 -d 0.2 -f json -e cs,faults,task-clock >out.json 2>notices
    grep -Eq 'busiest [0-9]+ of [0-9]+ processes' notices
    holds "map(select(.pid == $LAST and .tick == 4)) | length == 1 and .[0].counts.faults == 0"
}
