"""Set everything up and start GridLab. Arguments go to `gridlab`."""

import signal
import subprocess
import sys

from environment import PYTHON, prepare

prepare("gym")
with subprocess.Popen([PYTHON, "-m", "gridlab", *sys.argv[1:]]) as gridlab:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is GridLab's to answer: it may have work to save
sys.exit(gridlab.returncode)
