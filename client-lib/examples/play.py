#!/usr/bin/env python3
"""Plays a file through foleyd without libfoley, using only the msgpack package. Usage: play.py FILE"""

import os
import socket
import sys

import msgpack


def main(path: str) -> int:
    daemon = socket.socket(socket.AF_UNIX)
    daemon.connect(os.environ.get("FOLEY_SOCKET") or os.environ["XDG_RUNTIME_DIR"] + "/foley/socket")

    def notify(method: str, args: dict[str, object], *fds: int) -> None:
        socket.send_fds(daemon, [msgpack.packb([2, method, [args]])], fds)

    notify("hello", {"name": "play.py", "events": True})
    # The daemon opens no path for a client, so the message carries the open file's descriptor.
    with open(path, "rb") as sound:
        notify("clip", {"clip": 1, "fd": True}, sound.fileno())
    notify("play", {"voice": 1, "clip": 1, "position": [2, 0, -1]})

    for _, event, (args,) in msgpack.Unpacker(daemon.makefile("rb", buffering=0)):
        if event == "error":
            print(args["message"], file=sys.stderr)
        if event in ("error", "ended"):
            return 0 if args.get("reason") == "finished" else 1
    return 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
