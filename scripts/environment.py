"""Sets up what GridLab needs, in `.venv`, and does nothing where that is done. It uses only the standard library."""

import ctypes
import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
}
"""What Qt loads, and the Debian package that has it."""


def prepare(extra: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"GridLab needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if sys.version_info >= (3, 14) and (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        sys.exit("On a Mac with an Intel processor, GridLab needs Python 3.11 to 3.13: Numba has no later build.")
    _install_system_packages()
    stamp = VENV / f"installed-{extra}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if not (PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted):
        print("Installing GridLab and its libraries into .venv. This happens once.", file=sys.stderr)
        _do(sys.executable, "-m", "venv", VENV)
        _do(PYTHON, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[{extra}]")
        stamp.write_text(wanted)


def _install_system_packages() -> None:
    if not shutil.which("apt-get"):
        return
    missing = [package for library, package in LIBRARIES.items() if not _loads(library)]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]tf")):
        missing.append("fonts-dejavu-core")
    if not importlib.util.find_spec("ensurepip"):
        missing.append("python{}.{}-venv".format(*sys.version_info))
    if missing:
        print("Installing system packages:", *missing, file=sys.stderr)
        apt = [*["sudo"] * (os.geteuid() != 0), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.call([*apt, "update"])  # one stale source must not stop the install
        _do(*apt, "install", "--yes", "--no-install-recommends", *missing)


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _do(*command: object) -> None:
    words = list(map(str, command))
    if subprocess.call(words):
        sys.exit(f"Setting up failed at: {' '.join(words)}")
