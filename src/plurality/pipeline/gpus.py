"""Sharing this machine's GPUs among jobs, one job to a GPU."""

import itertools
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout


def visible_gpus() -> list[str]:
    """Each GPU's name in CUDA_VISIBLE_DEVICES, found without the seconds that importing torch takes."""
    if not shutil.which("nvidia-smi") or version("torch").endswith("+cpu"):
        return []
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in chosen.replace(",", " ").split() if gpu != "-1"]
    query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True)
    return answer.stdout.split() if answer.returncode == 0 else []


@contextmanager
def claim_gpu(gpus: Sequence[str]) -> Iterator[None]:
    """Wait until one of `gpus` is free of this user's jobs, in any project, and show torch only that one."""
    for gpu in itertools.cycle(gpus):
        lock = FileLock(Path(tempfile.gettempdir()) / f"plurality-{os.getuid()}-gpu-{gpu}.lock")
        with suppress(Timeout):
            lock.acquire(blocking=False)
            break
        time.sleep(0.1)
    os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    try:
        yield
    finally:
        lock.release()
