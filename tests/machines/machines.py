"""Simulated machines: their system files, and the rates that their PMUs count at.

Usage: machines.py NAME FOLDER
Writes the machine into FOLDER, and prints the environment that perftop-sim needs for it.
The layouts follow the kernel's drivers; none was captured from real hardware.
"""
import os
import sys
from dataclasses import dataclass, field

INTEL_FORMAT = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18", "inv": "config:23",
                "cmask": "config:24-31", "offcore_rsp": "config1:0-63", "ldlat": "config1:0-15"}
AMD_FORMAT = {"event": "config:0-7,32-35", "umask": "config:8-15", "edge": "config:18",
              "inv": "config:23", "cmask": "config:24-31"}
JOULES = {"scale": "2.3283064365386962890625e-10", "unit": "Joules"}
MEBIBYTES = {"scale": "6.103515625e-5", "unit": "MiB"}
ARM_EVENTS = {
    "l1d_cache_refill": 0x03, "l1d_cache": 0x04, "inst_retired": 0x08, "br_mis_pred": 0x10,
    "cpu_cycles": 0x11, "l2d_cache_refill": 0x17, "br_retired": 0x21, "br_mis_pred_retired": 0x22,
    "stall_frontend": 0x23, "stall_backend": 0x24, "dtlb_walk": 0x34, "itlb_walk": 0x35,
    "ll_cache_miss_rd": 0x37, "op_retired": 0x3a, "op_spec": 0x3b, "stall_slot_backend": 0x3d,
    "stall_slot_frontend": 0x3e, "stall_slot": 0x3f}
SOFTWARE_RATES = {0: 1, 2: 5e-4, 3: 2e-4, 4: 3e-5, 5: 4e-4, 6: 1e-4}


@dataclass
class Pmu:
    name: str
    type: int
    kind: str  # intel, amd, arm, uncore or software
    rates: dict  # code: events in a nanosecond
    format: dict = field(default_factory=dict)
    events: dict = field(default_factory=dict)  # name: terms, or a dict of terms, scale and unit
    cpus: list = None
    cpumask: list = None
    generic: dict = field(default_factory=dict)  # perf's number: code
    demand: dict = field(default_factory=dict)  # code: general counters, if not one
    general: int = 0
    task_share: float = 1


@dataclass
class Machine:
    cpuinfo: dict  # CPU: its fields
    places: dict  # CPU: (socket, core)
    pmus: list
    watchdog: bool = False
    libpfm: str = "none"

    @property
    def cores(self):
        return [pmu for pmu in self.pmus if pmu.kind not in ("uncore", "software")]


def intel_core(name="cpu", slots=True, general=8, **more):
    rates = {0x3c: 3, 0xc0: 4.5, 0x412e: .011, 0x4f2e: .05, 0xc4: .9, 0xc5: .02, 0x151: .12, 0x1f25: .04,
             0x1ff1: .045, 0x8d1: .07, 0x10d1: .025, 0xe12: .003, 0xe13: .001, 0xe11: .0005, 0xe08: .0035,
             0xe49: .0015, 0xe85: .0007, 0x3c7: .1, 0x4c7: .02, 0x18c7: .03, 0x60c7: .05, 0x20c7: .04,
             0x80c7: .01, 0x400: 18, 0x8000: 5.4, 0x8100: 1.8, 0x8200: 3.6, 0x8300: 7.2, 0x10ad: .18,
             0x100d: .27, 0x104010d: .036, 0x19c: 1.2, 0x10e: 3.3, 0x2c2: 3, 0x10d: .05, 0x23c: .01, 0x13c: .025,
             0x20010d: .08}
    events = {"instructions": "event=0xc0", "mem-loads": "event=0xcd,umask=0x1,ldlat=3",
              "needs-value": "event=0xcd,ldlat=?"}
    demand = {0xc0: 0}
    if slots:
        names = {"slots": 4, "topdown-retiring": 0x80, "topdown-bad-spec": 0x81,
                 "topdown-fe-bound": 0x82, "topdown-be-bound": 0x83}
        events |= {name: f"event=0x00,umask={mask:#x}" for name, mask in names.items()}
        demand |= {mask << 8: 0 for mask in names.values()}
    # The watchdog has the fixed cycles counter, so cycles take a general one.
    return Pmu(name, 4, "intel", rates, INTEL_FORMAT, events, general=general, demand=demand,
               generic={0: 0x3c, 1: 0xc0, 2: 0x4f2e, 3: 0x412e, 4: 0xc4, 5: 0xc5}, **more)


def power(readers):
    return Pmu("power", 20, "uncore", {2: 150 * 2**32 / 1e9}, {"event": "config:0-7"},
               {"energy-pkg": {"": "event=0x02", **JOULES}}, cpumask=readers)


def x86(vendor, family, model, cpus):
    return {cpu: {"vendor_id": vendor, "cpu family": family, "model": model,
                  "model name": "Simulated " + vendor, "stepping": 1} for cpu in cpus}


def intel_server(model, libpfm, sockets=2, cores=4, threads=2, **core):
    count = sockets * cores
    places = {thread * count + core: (core // cores, core) for thread in range(threads) for core in range(count)}
    readers = [socket * cores for socket in range(sockets)]
    rates = {0xcf05: .1, 0xf005: .04, 0xcf06: .09, 0xf006: .03, 0x304: .08, 0xc04: .02, 0xf04: .07, 0x3004: .01}
    memory = [Pmu(f"uncore_imc_{unit}", 30 + unit, "uncore", rates,
                  {"event": "config:0-7", "umask": "config:8-15,32-55"},
                  {"cas_count_read": {"": "event=0x05,umask=0xcf", **MEBIBYTES}}, cpumask=readers)
              for unit in range(3)]
    decoy = Pmu("uncore_imc_free_running_0", 40, "uncore", {0xcf05: 99}, memory[0].format, cpumask=readers)
    msr = Pmu("msr", 9, "software", {0: 2.5}, {"event": "config:0-63"}, {"tsc": "event=0x00"})
    return Machine(x86("GenuineIntel", 6, model, places), places,
                   [intel_core(**core), power(readers), decoy, msr, *memory], True, libpfm)


def alder_lake():
    places = {cpu: (0, cpu // 2 if cpu < 16 else cpu - 8) for cpu in range(24)}
    big = intel_core("cpu_core", cpus=list(range(16)), task_share=.25)
    rates = {0x3c: 2, 0xc0: 1.6, 0x412e: .008, 0xc4: .3, 0xc5: .012, 0x8d1: .05, 0x10d1: .015,
             0xe08: .002, 0xe49: .0004, 0xe85: .0003, 0x71: 2.5, 0x74: 4.5, 0xc2: 2}
    small = Pmu("cpu_atom", 10, "intel", rates, INTEL_FORMAT, {"topdown-retiring": "event=0xc2"},
                cpus=list(range(16, 24)), generic=big.generic, demand={0xc0: 0}, general=6, task_share=.75)
    memory = [Pmu(f"uncore_imc_free_running_{unit}", 30 + unit, "uncore", {0x20ff: .06, 0x30ff: .02},
                  {"event": "config:0-7", "umask": "config:8-15"}, cpumask=[0]) for unit in range(2)]
    return Machine(x86("GenuineIntel", 6, 0x97, places), places, [big, small, power([0]), *memory], True)


def zen(family, model, libpfm="none", cpus=tuple(range(8))):
    rates = {0x76: 3.5, 0xc0: 7, 0x964: .06, 0xff60: .2, 0xc2: 1.2, 0xc3: .03, 0xff44: .15, 0xc860: .14,
             0x4844: .009, 0x4843: .007, 0xff71: .02, 0xff72: .01, 0x1f71: .018, 0x1f72: .008,
             0xf045: .004, 0x785: .0006, 0xf85: .0008, 0xf03: .5, 0x1f03: .6, 0xc1: 7.35, 0x7aa: 8.4,
             0x1000001a0: 3.15, 0x100001ea0: 8.4}
    core = Pmu("cpu", 4, "amd", rates, AMD_FORMAT, {"cpu-cycles": "event=0x76"}, general=6,
               generic={0: 0x76, 1: 0xc0, 2: 0xff60, 3: 0x964, 4: 0xc2, 5: 0xc3}, demand={0xf03: 2, 0x1f03: 2})
    memory = [Pmu(f"amd_umc_{unit}", 30 + unit, "uncore", {0x10a: .05, 0x20a: .03},
                  {"event": "config:0-7", "rdwrmask": "config:8-9"}, cpumask=[0]) for unit in range(2)]
    others = [Pmu("amd_l3", 40, "uncore", {}, {"event": "config:0-7", "umask": "config:8-15"}, cpumask=[0]),
              Pmu("amd_df", 41, "uncore", {}, {"event": "config:0-7,32-37", "umask": "config:8-15,24-27"}, cpumask=[0])]
    return Machine(x86("AuthenticAMD", family, model, cpus), {cpu: (0, cpu) for cpu in cpus},
                   [core, power([0]), *memory, *others], True, libpfm)


def arm_core(name, type, cpus, speed=1, width=8, **more):
    rates = {0x03: .05, 0x04: .9, 0x08: 3, 0x10: .012, 0x17: .02, 0x21: .5, 0x22: .01, 0x23: .4, 0x24: 1,
             0x34: .002, 0x35: .0004, 0x37: .005, 0x3a: 3.2, 0x3b: 3.6, 0x3d: width * .9, 0x3e: width * .7,
             0x3f: width * 1.6, 0x80c0: .1, 0x80c1: .2}
    rates = {code: rate * speed for code, rate in rates.items()} | {0x11: 2.5}
    return Pmu(name, type, "arm", rates, {"event": "config:0-15", "long": "config1:0"},
               {name: f"event={code:#06x}" for name, code in ARM_EVENTS.items()}, cpus=list(cpus), general=6,
               generic={0: 0x11, 1: 0x08, 2: 0x04, 3: 0x03, 5: 0x10}, demand={0x11: 0}, **more)


def arm(parts, pmus, revision=3):
    cpuinfo = {cpu: {"CPU implementer": "0x41", "CPU architecture": 8, "CPU variant": "0x0",
                     "CPU part": hex(part), "CPU revision": revision} for cpu, part in enumerate(parts)}
    return Machine(cpuinfo, {cpu: (0, cpu) for cpu in cpuinfo}, pmus)


def neoverse(part, width=8, revision=3, watchdog=False):
    machine = arm([part] * 4, [arm_core("armv8_pmuv3_0", 8, range(4), width=width)], revision)
    machine.watchdog = watchdog
    return machine


def hollow():
    """A virtual PMU that claims to run, and counts next to nothing."""
    machine = zen(0x19, 0x11)
    machine.cores[0].rates = {code: 1e-7 for code in machine.cores[0].rates}
    return machine


MACHINES = {
    "skylake": lambda: intel_server(0x55, "skx", threads=1, slots=False, general=8),
    "skylake-smt": lambda: intel_server(0x55, "skx", slots=False, general=4),
    "ice-lake": lambda: intel_server(0x6a, "icx"),
    "sapphire-rapids": lambda: intel_server(0x8f, "spr"),
    "emerald-rapids": lambda: intel_server(0xcf, "none"),
    "granite-rapids": lambda: intel_server(0xad, "none"),
    "unknown-intel": lambda: intel_server(0xfe, "none"),
    "alder-lake": alder_lake,
    "zen2": lambda: zen(0x17, 0x31),
    "zen3": lambda: zen(0x19, 0x21),
    "zen4": lambda: zen(0x19, 0x11, "amd64_fam19h_zen4"),
    "zen5": lambda: zen(0x1a, 0x02),
    "sparse": lambda: zen(0x19, 0x61, cpus=(*range(12), *range(16, 28))),
    "hollow": hollow,
    "n1": lambda: neoverse(0xd0c, watchdog=True),
    "v1": lambda: neoverse(0xd40),
    "n2": lambda: neoverse(0xd49, width=5),
    "n2-r0p0": lambda: neoverse(0xd49, width=5, revision=0),
    "v2": lambda: neoverse(0xd4f),
    "big-little": lambda: arm([0xd05] * 4 + [0xd0b] * 2, [
        arm_core("armv8_cortex_a55", 8, range(4), speed=.4, task_share=.25),
        arm_core("armv8_cortex_a76", 9, range(4, 6), task_share=.75)]),
    "cpus-1": lambda: intel_server(0x8f, "none", 1, 1, 1),
    **{f"cpus-{count}": lambda count=count: intel_server(0x8f, "none", 2, count // 4) for count in (64, 256, 512)},
}


def listed(cpus):
    return ",".join(map(str, sorted(cpus)))


def mask(cpus):
    bits = sum(1 << cpu for cpu in cpus)
    return ",".join(f"{bits >> shift & 0xffffffff:08x}" for shift in range(max(cpus) // 32 * 32, -1, -32))


def pmu_files(pmu):
    files = {"type": pmu.type, "perf_event_mux_interval_ms": 4}
    files |= {name: listed(cpus) for name, cpus in (("cpus", pmu.cpus), ("cpumask", pmu.cpumask)) if cpus}
    files |= {f"format/{name}": bits for name, bits in pmu.format.items()}
    for name, parts in pmu.events.items():
        for suffix, text in (parts if isinstance(parts, dict) else {"": parts}).items():
            files[f"events/{name}{suffix and '.'}{suffix}"] = text
    return {f"sys/bus/event_source/devices/{pmu.name}/{name}": text for name, text in files.items()}


def pmu_section(pmu, watchdog):
    # On Intel the watchdog has a fixed counter, which the demand of cycles allows for.
    lines = [f"[{pmu.type}]", f"kind={pmu.kind}", f"general={pmu.general}", f"task_share={pmu.task_share}",
             f"watchdog={int(watchdog and pmu.kind != 'intel')}"]
    lines += [f"cpus={listed(pmu.cpus)}"] if pmu.cpus else []
    lines += [f"generic.{number:x}={code:x}" for number, code in pmu.generic.items()]
    lines += [f"rate.{code:x}={rate}" for code, rate in pmu.rates.items()]
    lines += [f"demand.{code:x}={count}" for code, count in pmu.demand.items()]
    return "\n".join(lines)


def topology_files(places):
    files = {"sys/devices/system/cpu/online": listed(places),
             "sys/devices/system/cpu/smt/active": int(len(set(places.values())) < len(places))}
    for cpu, (socket, core) in places.items():
        siblings = mask([other for other in places if places[other] == (socket, core)])
        package = mask([other for other in places if places[other][0] == socket])
        folder = f"sys/devices/system/cpu/cpu{cpu}"
        files |= {f"{folder}/topology/core_id": core, f"{folder}/topology/physical_package_id": socket,
                  f"{folder}/topology/core_cpus": siblings, f"{folder}/topology/package_cpus": package,
                  f"sys/devices/system/node/node{socket}/cpumap": package}
        cache = {"level": 1, "type": "Data", "size": "48K", "coherency_line_size": 64, "number_of_sets": 64,
                 "physical_line_partition": 1, "shared_cpu_map": siblings}
        files |= {f"{folder}/cache/index0/{name}": text for name, text in cache.items()}
    return files


def write(name, root):
    """Writes the machine's files, and returns the environment for it."""
    machine = MACHINES[name]()
    pmus = [Pmu("software", 1, "software", SOFTWARE_RATES), *machine.pmus]
    files = topology_files(machine.places) | {
        "pmus.ini": "\n".join(pmu_section(pmu, machine.watchdog) for pmu in pmus),
        "proc/sys/kernel/nmi_watchdog": int(machine.watchdog),
        "proc/stat": "cpu  0 0 0 0 0\n" + "\n".join(f"cpu{cpu} 0 0 0 0 0" for cpu in machine.places),
        "proc/cpuinfo": "\n".join(f"processor\t: {cpu}\n" + "".join(f"{k}\t: {v}\n" for k, v in fields.items())
                                  for cpu, fields in machine.cpuinfo.items())}
    for pmu in pmus:
        files |= pmu_files(pmu)
    for path, text in files.items():
        os.makedirs(os.path.dirname(f"{root}/{path}"), exist_ok=True)
        with open(f"{root}/{path}", "w", encoding="ascii") as file:
            print(text, file=file)
    return {"SIM_ROOT": root, "HWLOC_FSROOT": root, "HWLOC_COMPONENTS": "linux,stop",
            "LIBPFM_FORCE_PMU": machine.libpfm}


if __name__ == "__main__":
    for variable, value in write(*sys.argv[1:]).items():
        print(f"{variable}={value}")
