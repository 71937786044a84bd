"""An MCP server that writes its messages by hand, as no SDK would let it, and does not end when asked to.

Usage: raw_server.py FOLDER
"""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path


def answer(number, result, *, id_last=False):
    """`result` is a list of pieces of JSON text."""
    members = f'"jsonrpc":"2.0","id":{json.dumps(number)}'
    pieces = ['{"result":', *result, f",{members}}}"] if id_last else [f'{{{members},"result":', *result, "}"]
    sys.stdout.writelines([*pieces, "\n"])
    sys.stdout.flush()


def text(*pieces):
    return ['{"content":[{"type":"text","text":"', *pieces, '"}]}']


def call(name, arguments):
    match name:
        case "large":
            return text(*["x" * 2**20] * arguments["mebibytes"])
        case "deep":
            # The result itself and `structuredContent` are the first two levels.
            levels = arguments["levels"] - 2
            return ['{"content":[],"structuredContent":{"a":', "[" * levels, "]" * levels, "}}"]
        case "verbatim":
            return [arguments["result"]]
        case "chat":
            print("Listening!", '{"jsonrpc":"2.0","method":"notifications/message"}', "[]", sep="\n")
            replies = []
            for method in ("ping", "roots/list"):
                print(json.dumps({"jsonrpc": "2.0", "id": 3, "method": method}), flush=True)
                replies.append(json.loads(sys.stdin.readline()))
            return [json.dumps({"content": [], "structuredContent": {"replies": replies}})]
        case "write":
            Path(sys.argv[1], "answer.txt").write_text("café", encoding="utf-8")
        case "hang":
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            subprocess.Popen([shutil.which("sleep"), "900"], env={}, start_new_session=True)
            Path(arguments["mark"]).touch()
            time.sleep(900)
    return text("ok")


for line in sys.stdin:
    match json.loads(line):
        case {"id": number, "method": "initialize"}:
            answer(number, ['{"protocolVersion":"2024-11-05","serverInfo":{"name":"raw","version":"1"}}'])
        case {"id": number, "method": "tools/list"}:
            schema = {"type": "object", "additionalProperties": True}
            names = ("large", "deep", "verbatim", "chat", "write", "hang")
            answer(number, [json.dumps({"tools": [{"name": name, "inputSchema": schema} for name in names]})])
        case {"id": number, "method": "tools/call", "params": {"name": name, "arguments": arguments}}:
            answer(number, call(name, arguments), id_last=arguments.get("id_last", False))
