import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # off screen, Qt finds no fonts by itself there
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))

from gridlab import jit

# Interpreting beside the compiler would only slow both. The commands that tests start are left to their defaults.
jit.Pace.forced = jit.Pace.forced or "compiled"

pytest_plugins = ["tests.runs.held"]
