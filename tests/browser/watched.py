"""The dashboard, watched from inside: it logs what it writes to disk, and on SIGUSR1 what it still holds."""

import gc
import os
import signal
import sys
from collections import Counter

from permlearn_ui import launcher

_HOLDERS = {"File", "Rankings", "Reading", "Table", "UploadedFile", "UploadedFileRec", "Visit", "Job"}


def log_writes(event, arguments):
    if event == "open" and isinstance(arguments[0], str) and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        print("WROTE", arguments[0])


def log_holdings(*_):
    """Without collecting garbage first, which is the server's own job."""
    counts = Counter(map(type, gc.get_objects()))
    ours = (kind for kind in counts if str(kind.__module__).startswith(("permlearn", "streamlit")))
    held = {kind.__name__: counts[kind] for kind in ours if kind.__name__ in _HOLDERS}
    sys.stdout.write(f"HOLDS {held}\n")


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.addaudithook(log_writes)
    signal.signal(signal.SIGUSR1, log_holdings)
    launcher.main()
