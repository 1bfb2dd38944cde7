"""Usage: check_cases.py STREAMS [MODULE TO DO WITHOUT...]. Prints the outcome of each case's check."""

import json
import pickle
import sys
import textwrap
import traceback
from pathlib import Path

from python_cases import CASES

if __name__ == "__main__":
    sys.modules.update(dict.fromkeys(sys.argv[2:]))
    outcomes = {}
    for name, data in pickle.loads(Path(sys.argv[1]).read_bytes()).items():
        try:
            exec(textwrap.dedent(CASES[name][1]), {"__name__": "__main__", "got": pickle.loads(data)})
            outcomes[name] = "holds"
        except ImportError as error:  # 3.15 cannot format this one where a module has been ruled out.
            outcomes[name] = repr(error)
        except Exception:
            outcomes[name] = traceback.format_exc()
    print(json.dumps(outcomes))
