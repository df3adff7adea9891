"""Starts programs and measures them from outside."""
import contextlib
import ctypes
import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios
import time

LIBC = ctypes.CDLL(None)


def cpu_time(pid):
    """Milliseconds that a process has run."""
    clock = ctypes.c_int()
    LIBC.clock_getcpuclockid(pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value) * 1e3


def peak_memory(pid):
    """Megabytes."""
    with open(f"/proc/{pid}/status", encoding="utf-8") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6


def map_memory(pid):
    """Megabytes of the kernel's, in the process's BPF maps."""
    total = 0
    for fd in os.listdir(f"/proc/{pid}/fdinfo"):
        with contextlib.suppress(FileNotFoundError), open(f"/proc/{pid}/fdinfo/{fd}", encoding="ascii") as info:
            total += sum(int(line.split()[1]) for line in info if line.startswith("memlock"))
    return total / 1e6


@contextlib.contextmanager
def running(command, **options):
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def settle(pid, wait=time.sleep):
    """Waits until a program has finished starting: until it sleeps for a moment."""
    wait(.3)
    for _ in range(1000):
        before = cpu_time(pid)
        wait(.03)
        if cpu_time(pid) - before < 3:
            return


def steady_cost(pid, delay, reports, wait=time.sleep):
    """CPU milliseconds for each report, after two to warm up."""
    settle(pid, wait)
    wait(2.3 * delay)
    before, start = cpu_time(pid), time.monotonic()
    wait(reports * delay)
    return (cpu_time(pid) - before) / ((time.monotonic() - start) / delay)


def report_cost(command, delay, reports, **options):
    """CPU milliseconds for each report, peak megabytes, and megabytes of BPF maps."""
    with running(command, **options) as process:
        cost = steady_cost(process.pid, delay, reports)
        assert process.poll() is None, f"{command} ended early"
        return cost, peak_memory(process.pid), map_memory(process.pid)


def wall_time(command, runs=5):
    """The median milliseconds from start to end."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        times.append((time.perf_counter() - start) * 1e3)
    return sorted(times)[runs // 2]


class Screen:
    """A program on a terminal of 120x40."""

    def __init__(self, command, env=None):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, start_new_session=True,
                                        env=(env or os.environ) | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})
        self.pid = self.process.pid
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        os.close(self.master)

    def drain(self, seconds):
        """Takes its output for so long, and returns that."""
        output, end = b"", time.monotonic() + seconds
        while select.select([self.master], [], [], max(end - time.monotonic(), 0))[0]:
            output += os.read(self.master, 65536)
        return output

    def until(self, text):
        """Milliseconds from its start until it has written the text."""
        output = b""
        while text.encode() not in output:
            assert select.select([self.master], [], [], 60)[0], f"never saw {text}"
            output += os.read(self.master, 65536)
        return (time.perf_counter() - self.started) * 1e3

    def answer(self, key):
        """Milliseconds from a key to the first bytes in reply."""
        self.drain(.05)
        start = time.perf_counter()
        os.write(self.master, key.encode())
        assert select.select([self.master], [], [], 10)[0], f"no answer to {key!r}"
        return (time.perf_counter() - start) * 1e3

    def slowest(self, keys):
        return max(self.answer(key) for key in keys)
