"""Does a piece of work in a fork, within limits, so that it leaves the process as it was."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import gc
import marshal
import os
import resource
import signal
import stat
import tempfile
from collections.abc import Callable
from fcntl import F_GETFL, fcntl

# Bound now, since tests mock these modules.
from os import _exit, close, dup2, fork, fstat, kill, listdir, lseek, pipe, pread, read, unlink, waitpid, write
from os import open as open_descriptor
from select import POLLIN, poll
from typing import Any

CPU_SECONDS, WAIT_SECONDS = 1.0, 10
MEMORY_BYTES, FILE_BYTES, ANSWER_BYTES = 1 << 30, 8 << 20, 1 << 20
SCRATCH = tempfile.mkdtemp(prefix="tmp")


def detach(keep: int) -> None:
    """Gives the fork its own copy of each open file, and nothing in place of pipes and sockets."""
    descriptors = [int(name) for name in listdir("/dev/fd")]
    nothing = open_descriptor(os.devnull, os.O_RDWR)
    for number in set(descriptors) - {keep, nothing}:
        try:
            status, mode = fstat(number), fcntl(number, F_GETFL) & os.O_ACCMODE
        except OSError:
            continue
        if number <= 2 or mode == os.O_WRONLY or not stat.S_ISREG(status.st_mode) or status.st_size > FILE_BYTES:
            dup2(nothing, number)
            continue
        copy = open_descriptor(f"{SCRATCH}/copy", os.O_RDWR | os.O_CREAT | os.O_TRUNC)
        unlink(f"{SCRATCH}/copy")
        write(copy, pread(number, status.st_size, 0))
        lseek(copy, lseek(number, 0, os.SEEK_CUR), os.SEEK_SET)
        dup2(copy, number)
        close(copy)


def set_limits() -> None:
    gc.disable()
    used = int(read(open_descriptor("/proc/self/statm", os.O_RDONLY), 99).split()[0]) * resource.getpagesize()
    for limit, most in (resource.RLIMIT_AS, used + MEMORY_BYTES), (resource.RLIMIT_FSIZE, FILE_BYTES):
        hard = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (most if hard < 0 else min(most, hard), hard))
    _signal.signal(signal.SIGPROF, _signal.SIG_DFL)
    restart_clock()


def restart_clock() -> None:
    _signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)


def isolated(work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """The work's answer, or as "ended" why there is none."""
    ours, theirs = pipe()
    if not (child := fork()):
        try:
            detach(keep=theirs)
            set_limits()
            answer = marshal.dumps(work())
            while answer:
                answer = answer[write(theirs, answer) :]
        except BaseException as error:
            write(theirs, marshal.dumps({"ended": f"could not be observed ({type(error).__name__})"}))
        finally:
            _exit(0)
    close(theirs)
    waiting, answer, ended = poll(), b"", ""
    waiting.register(ours, POLLIN)
    while not ended:
        if not waiting.poll(WAIT_SECONDS * 1000):
            ended = f"waited for {WAIT_SECONDS} s"
        elif not (more := read(ours, 1 << 16)):
            break
        elif len(answer := answer + more) > ANSWER_BYTES:
            ended = f"gave more than {ANSWER_BYTES >> 20} MiB"
    close(ours)
    kill(child, signal.SIGKILL)
    status = waitpid(child, 0)[1]
    if os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGPROF:
        return {"ended": f"ran for over {CPU_SECONDS:g} s of CPU time", "hung": True}
    try:
        return {"ended": ended} if ended else dict(marshal.loads(answer))
    except (EOFError, ValueError, TypeError):
        return {"ended": "ended its process"}
