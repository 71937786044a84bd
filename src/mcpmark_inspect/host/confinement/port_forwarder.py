"""The first program in a jail that has ports: it opens them, hands them out, and becomes the real command.

A socket stays in the network namespace where it was made, so the process outside can accept on it.
Usage: port_forwarder.py UNIX_SOCKET PORT,PORT,... COMMAND [ARGUMENT ...]
"""

import _socket  # Importing `socket` takes as long as starting Python.
import os
import sys


def _listen(port: int) -> _socket.socket:
    listener = _socket.socket()
    listener.setsockopt(_socket.SOL_SOCKET, _socket.SO_REUSEADDR, 1)
    listener.bind(("127.0.0.1", port))
    listener.listen()
    return listener


def _main() -> None:
    handover, ports, *command = sys.argv[1:]
    listeners = [_listen(int(port)) for port in ports.split(",")]
    numbers = b"".join(listener.fileno().to_bytes(4, sys.byteorder) for listener in listeners)
    outside = _socket.socket(_socket.AF_UNIX)
    outside.connect(handover)
    outside.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, numbers)])
    outside.close()
    os.execvp(command[0], command)  # inspect-evals-lint: ignore[host_code_execution] -- in the jail


if __name__ == "__main__":
    _main()
