import os
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # off screen, Qt finds no fonts by itself there
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))

# The programs that tests start then find this copy, installed or not.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.getenv("PYTHONPATH")]))

from gridlab import jit

# Interpreting beside the compiler would only slow both. The commands that tests start are left to their defaults.
jit.Pace.forced = jit.Pace.forced or "compiled"

pytest_plugins = ["tests.runs.held"]
