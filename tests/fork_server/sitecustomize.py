"""Hand `python SCRIPT` and `python -m snakemake` to server.py, and exit with its status."""

import json
import os
import socket
import sys

arguments = sys.orig_argv[1:]
if arguments[:2] == ["-m", "snakemake"] or (arguments and not arguments[0].startswith("-")):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(os.environ["LADGNN_TEST_FORK_SERVER"])
    socket.send_fds(connection, [b"\0"], [0, 1, 2])
    request = {
        "directory": os.getcwd(),  # noqa: PTH109
        "environment": dict(os.environ),
        "sys": {"argv": arguments} | {n: vars(sys)[n] for n in ("path", "executable", "prefix")},
    }
    connection.sendall(json.dumps(request).encode() + b"\n")
    os._exit((connection.recv(1) or b"\1")[0])
