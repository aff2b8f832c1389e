"""Run Python commands in forks of a process that has already imported the large libraries.

The workflow tests start hundreds of short jobs, which would each spend seconds importing torch or
pandas. ladgnn itself is never preloaded. `sitecustomize.py` is the client.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import sys
import threading
import traceback

PRELOADED_MODULES = [
    *("torch", "torch.optim.adam", "numba", "numba.np.arraymath", "pandas", "scipy.stats"),
    *("matplotlib.figure", "seaborn", "networkx", "sklearn.manifold", "sklearn.svm"),
    *("snakemake.cli", "jsonschema", "requests", "tabulate", "torch_geometric"),
    "torch.fx.experimental.symbolic_shapes",  # the first backward pass imports it
]


def run_command(connection):
    """Take over the client's streams, environment and arguments, and return the exit status."""
    for target, descriptor in enumerate(socket.recv_fds(connection, 1, 3)[1]):
        os.dup2(descriptor, target)
        os.close(descriptor)
    request = json.loads(connection.makefile().readline())
    os.chdir(request["directory"])
    os.environ.clear()
    os.environ.update(request["environment"])
    vars(sys).update(request["sys"])
    sys.path_importer_cache.clear()
    try:
        if sys.argv[0] == "-m":
            sys.path.insert(0, request["directory"])
            runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
        else:
            sys.path.insert(0, os.path.dirname(os.path.realpath(sys.argv[0])))  # noqa: PTH120
            runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as error:
        if not isinstance(error.code, str):
            return error.code or 0
        print(error.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def serve(socket_path):
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(socket_path)
    listener.listen()
    print("listening", flush=True)
    for name in PRELOADED_MODULES:
        importlib.import_module(name)
    importlib.import_module("numba.core.registry").cpu_target.target_context.refresh()
    atexit._clear()
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # The test process holds standard input open, so the server ends with it.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                status = run_command(connection)
                threading._shutdown()
                atexit._run_exitfuncs()
                sys.stdout.flush()
                sys.stderr.flush()
                connection.sendall(bytes([status]))
                os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1])
