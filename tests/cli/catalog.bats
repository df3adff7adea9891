#!/usr/bin/env bats
# Events by name, and configuration files.
# shellcheck disable=SC2016
load ../helpers

@test "libpfm4's events have the vendors' codes" {
    [ "$(uname -m)" = x86_64 ] || skip "libpfm4 has these tables only on x86"
    local checked=0
    while read -r pmu event config; do
        perftop --describe "$pmu::$event" -f json >out.json
        holds ".[0] | .config == \"$config\" and .pmu == \"$pmu\" and .type == 4"
        checked=$((checked + 1))
    done < <(grep -Ev '^(#|arm_|sysfs:)' "$SOURCE/tests/encodings.tsv")
    [ $checked = 29 ]
}

@test "sysfs terms have the vendors' codes" {
    local checked=0
    while IFS=$':/\t' read -r _ machine pmu terms config; do
        simulate "$machine"
        "${SIM[@]}" --describe "$pmu/$terms/" -f json >out.json
        holds ".[0].config == \"$config\""
        checked=$((checked + 1))
    done < <(grep '^sysfs:' "$SOURCE/tests/encodings.tsv")
    [ $checked = 11 ]
}

@test "sysfs terms: config1, values that must be given, and values too large" {
    simulate ice-lake
    "${SIM[@]}" --describe 'CPU/mem-loads, ldlat=30/u' -f json >out.json
    holds '.[0] | .config == "0x1cd" and .config1 == "0x1e" and .mode == "user"'
    run -2 "${SIM[@]}" -e cpu/needs-value/
    [[ $output == *"needs a value for 'ldlat='"* ]]
    run -2 "${SIM[@]}" --describe cpu/umask=0x100/
    [[ $output == *"does not fit"* ]]
}

@test "--describe finds the name of a raw code, and applies modifiers" {
    [ "$(uname -m)" = x86_64 ] || skip "libpfm4 has these tables only on x86"
    simulate skylake
    "${SIM[@]}" --describe r20d1 | grep -q 'same_as *MEM_LOAD_RETIRED:L3_MISS'
    perftop --describe spr::r2a4 | grep -q 'TOPDOWN:BACKEND_BOUND_SLOTS'
    perftop --describe skx::uops_issued:any:c=1:u -f json >out.json
    holds '.[0] | .config == "0x100010e" and .mode == "user"'
    perftop --describe skx::MEM_LOAD_RETIRED | grep -q '^  L3_MISS '
}

@test "--list has every generic event, folds aliases, and filters" {
    perftop --list -f json >out.json
    holds 'def count(source): map(select(.pmu == source)) | length;
        count("hardware") == 10 and count("software") == 12 and count("cache") == 42 and count("papi") > 50'
    holds 'map(select(.name == "cs")) == [] and any(.name == "context-switches" and .aliases == "cs")'
    perftop --list 'waited storage' | grep -q '^major-faults '
    perftop --list tlb | grep -q '^PAPI_TLB_DM '
    needs_counting
    perftop --list --available -f json >out.json
    holds 'all(.available) and any(.name == "page-faults")'
}

@test "nothing is tried until it is asked for (pitfall 26)" {
    needs_root
    strace -o trace true || skip "cannot trace"
    ASAN_OPTIONS=detect_leaks=0 strace -o trace -e perf_event_open perftop --list >list
    [ "$(wc -l <list)" -gt 100 ] && [ "$(wc -l <trace)" -lt 10 ]
}

@test "PAPI presets count as events, and one that this CPU lacks says so" {
    simulate zen4
    "${SIM[@]}" --collector task -n 1 -d 0.02 --by cpu -C 0 -f json -e papi_tot_ins,PAPI_BR_PRC,PAPI_FDV_INS >out.json 2>notices
    holds '.[0] | .seconds as $s | .counts | (.papi_tot_ins | near(7e9 * $s; 0.01)) and
        (.PAPI_BR_PRC | near(1.17e9 * $s; 0.01)) and .PAPI_FDV_INS == null'
    grep -q 'no PAPI_FDV_INS: no event is known for it on this CPU' notices
}

shown_with() {
    perftop -q -n 1 -f json --by total --config "$1" -p $$ | jq -c '[(.seconds < 0.5), (.metrics | keys), .metrics.twice]'
}

@test "a configuration as people save and type it acts as the clean one" {
    needs_counting
    printf '[settings]\ndelay = 0.05\nscreen = mine\n[metric twice]\nformula = 2 * 21\n[screen mine]\ncolumns = twice, cpu\n' >clean.conf
    [ "$(shown_with clean.conf)" = '[true,["cpu","twice"],42]' ]
    printf '\xef\xbb\xbf# mine\r\n\r\n[ Settings ]\r\n  DELAY=\xc2\xa00.05 ; fast\r\n\tScreen = MINE  \r\n[METRIC  Twice]\r\n   Formula = 2*21 # why\r\n[Screen mine]\r\ncolumns = twice ,cpu,' >typed.conf
    [ "$(shown_with typed.conf)" = "$(shown_with clean.conf)" ]
    tr '\n' '\r' <clean.conf >mac.conf
    [ "$(shown_with mac.conf)" = "$(shown_with clean.conf)" ]
}

@test "a bare [cpu] ends the sections for another CPU, and a long heading is whole" {
    local name=a_name_of_exactly_forty_letters_or_digit
    printf '[cpu]\nmatch = other\n[metric skipped]\nformula = 1\n[cpu]\n[  metric   %s ]\nformula = 1\n' $name >cpu.conf
    perftop --config cpu.conf --describe $name
    refuses 2 "unknown event or metric" --config cpu.conf --describe skipped
}

@test "a bad configuration gets its file, line and cause" {
    expect() {
        printf '%b' "$1" >bad.conf
        refuses 2 "$2" --config bad.conf --list
    }
    expect '[settings]\n\ndelay = soon' "bad.conf:3: the delay is"
    expect '[metric x]\nfromula = 1' "bad.conf:2: unknown key 'fromula'; did you mean formula"
    expect '[metric x]\ntitle = X\nformula = (1' "bad.conf:3: metric 'x': *at position 3"
    expect '[metric a]\nformula = b\n[metric b]\nformula = a' "bad.conf:2: *a -> b -> a"
    expect '[metric x]\ntitle = X' "has no formula"
    expect '[settings]\nwords' "bad.conf:2: expected"
    expect 'delay = 1' "bad.conf:1: 'delay' is under"
    expect '\xff\xfe[\0s\0' "not UTF-8"
    expect "[settings]\n# $(printf 'x%.0s' $(seq 9000))" "bad.conf:2: the line is longer"
    refuses 2 "larger than 1 MiB" --config /dev/zero --list
    refuses 2 "cannot read missing.conf" --config missing.conf --list
}

@test "the user's folder is read, and the current one never" {
    mkdir -p config/perftop
    printf '[metric from_home]\nformula = 1\n' >config/perftop/perftop.conf
    printf 'broken' >perftop.conf
    perftop --list from_home | grep -q '^from_home '
    XDG_CONFIG_HOME=config HOME=/nonexistent run -2 perftop --describe from_home
}
