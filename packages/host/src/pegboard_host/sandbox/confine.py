"""What a worker gives up, for good, before any of the plugin's code runs.

Landlock decides which files it may open. A seccomp filter allows only the system calls listed
here, which leaves out sockets, new programs, signals to others and changes to files' metadata.
"""

import errno
import os
import sys

MEMORY_BYTES = 2_000_000_000  # of address space, which bounds every kind of allocation
SCRATCH_BYTES = 300_000_000

_SYSTEM_FILES = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/zoneinfo", "/etc/ld.so.cache"),
    *("/etc/localtime", "/etc/timezone", "/etc/mime.types", "/dev/urandom"),
    "/sys/devices/system/cpu",
)
_HARMLESS_CALLS = """
    read readv pread64 preadv write writev pwrite64 pwritev lseek close close_range dup dup2 dup3
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask fsync fdatasync ftruncate fadvise64 sendfile
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise mincore msync membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    eventfd2 pipe pipe2 sendto recvfrom getsockname getsockopt shutdown
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrandom getrlimit uname sysinfo
"""
_CLONE_THREAD, _SOCK_STREAM, _SOCKET_TYPE_BITS = 0x10000, 1, 0xF
_PR_SET_PDEATHSIG, _PR_SET_NAME = 1, 15


def is_available() -> bool:
    if sys.platform != "linux":
        return False
    try:
        import py_landlock
        import pyseccomp  # type: ignore[import-untyped]  # noqa: F401

        return py_landlock.get_abi_version() >= 1
    except Exception:  # no libseccomp, or a kernel without Landlock
        return False


def confine(readable: list[str], scratch: str) -> None:
    """Call this while there is one thread: Landlock does not reach those already running."""
    if sys.platform != "linux":
        raise OSError("There is no sandbox on this system.")
    import ctypes
    import resource
    import signal

    import pyseccomp  # it opens libseccomp, so it comes before Landlock
    from py_landlock import AccessFs, Landlock

    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    limits = {"AS": MEMORY_BYTES, "FSIZE": SCRATCH_BYTES, "CORE": 0}
    for name, limit in limits.items():
        resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (limit, limit))

    rules = Landlock(strict=False)
    for path in filter(os.path.exists, (*readable, *_SYSTEM_FILES)):
        listing = AccessFs.READ_DIR if os.path.isdir(path) else AccessFs(0)
        rules.add_path_rule(path, access=AccessFs.READ_FILE | listing)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(scratch).apply()

    calls = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    calls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")  # libc then falls back on `clone`
    for name, *conditions in _allowed_calls():
        checks = (pyseccomp.Arg(place, pyseccomp.MASKED_EQ, *bits) for place, *bits in conditions)
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1:  # known to libseccomp
            calls.add_rule(pyseccomp.ALLOW, name, *checks)
    calls.load()


def _allowed_calls() -> list[tuple[str, *tuple[tuple[int, int, int], ...]]]:
    """Each is a name, then conditions of the form (argument, mask, value)."""
    import fcntl
    import termios

    word, everything = 2**32 - 1, 2**64 - 1
    flags = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC)
    locks = (fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW)
    controls = (termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX, termios.FIONREAD)
    # Older Landlock lets O_TRUNC empty a file that is opened only for reading.
    opening = [(os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)]
    return [
        *((name,) for name in _HARMLESS_CALLS.split()),
        *(("open", (1, *bits)) for bits in opening),
        *(("openat", (2, *bits)) for bits in opening),
        *(("fcntl", (1, word, command)) for command in (*flags, *locks, fcntl.F_DUPFD)),
        *(("ioctl", (1, word, control)) for control in controls),
        ("clone", (0, _CLONE_THREAD, _CLONE_THREAD)),
        ("socketpair", (1, _SOCKET_TYPE_BITS, _SOCK_STREAM)),  # asyncio wakes itself with one
        ("tgkill", (0, word, os.getpid())),
        ("prlimit64", (0, word, 0), (2, everything, 0)),
        ("prctl", (0, word, _PR_SET_NAME)),
    ]
