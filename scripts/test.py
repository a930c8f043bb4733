"""Set everything up and run the tests. Arguments go to pytest."""

import subprocess
import sys

from environment import PYTHON, ROOT, prepare

prepare("dev")
sys.exit(subprocess.call([PYTHON, "-m", "pytest", "-q", "-n", "auto", "--maxprocesses", "4", *sys.argv[1:]], cwd=ROOT))
