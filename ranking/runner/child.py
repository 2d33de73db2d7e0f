"""The sandbox's child: `python -m ranking.runner.child`.

It reads (function or None, argument) pairs from its parent and answers each with (error, result).
The pickles pass only between these two processes; no user's bytes are ever loaded as one.
"""

import os
import pickle
import queue
import signal
import sys
import threading
from typing import Any

from ranking.runner.process_tree import ProcessTree


def _listen(requests: "queue.SimpleQueue[Any]") -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        # The parent is gone, even if by SIGKILL: stop in mid-fit.
        ProcessTree(os.getpid()).kill_descendants()
        os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's print must not garble a reply
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()

    function: Any = None
    while True:
        replacement, argument = requests.get()
        reply: tuple[tuple[str, str] | None, Any] = (None, None)
        if replacement is not None:
            function = replacement
        else:
            try:
                reply = (None, function(argument))
            except Exception as error:
                kinds = [kind for kind in (MemoryError, ImportError) if isinstance(error, kind)]
                reply = (([*kinds, type(error)][0].__name__, str(error)), None)
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    main()
