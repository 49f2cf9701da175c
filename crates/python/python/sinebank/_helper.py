"""Run as a script, this is the process in which Sinebank calls a GPU's driver."""

import importlib
import os
import sys

if __name__ == "__main__":
    # The module alone, since the package needs NumPy, and this interpreter may not see that.
    sys.path.insert(0, os.path.dirname(__file__))
    importlib.import_module("_native").serve(sys.argv[1:])
