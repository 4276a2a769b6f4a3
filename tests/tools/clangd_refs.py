"""Compares `heddle refs` with clangd: clangd_refs.py HEDDLE FILE NAME...

clangd is asked for the references at the first place that Heddle lists; the two must name the same places in FILE.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import IO, Any

Place = tuple[int, int]


def heddle_places(heddle: str, source: Path, name: str) -> set[Place]:
    lines = subprocess.run([heddle, "refs", name, source], capture_output=True, text=True, check=True).stdout
    fields = [line.split(":", 4) for line in lines.splitlines()]
    # clangd does not count a macro that another macro's body names.
    direct = [field for field in fields if not (" macro " in field[3] and " through " in field[3])]
    return {(int(line), int(column)) for path, line, column, *_ in direct if path == str(source)}


def send(server: IO[bytes], message: dict[str, Any]) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.flush()


def ask(server: subprocess.Popen[bytes], method: str, parameters: dict[str, Any]) -> Any:
    assert server.stdin
    assert server.stdout
    send(server.stdin, {"id": 1, "method": method, "params": parameters})
    while True:
        size = int(server.stdout.readline().split()[1])
        server.stdout.readline()
        reply = json.loads(server.stdout.read(size))
        if "id" in reply and "method" not in reply:
            return reply["result"]


def main() -> int:
    heddle, source, names = sys.argv[1], Path(sys.argv[2]).resolve(), sys.argv[3:]
    command = ["clangd", "--log=error", "--limit-references=0", "--background-index=false", "--offset-encoding=utf-8"]
    document = {"uri": source.as_uri()}
    differences = 0
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin
        ask(server, "initialize", {"capabilities": {}})
        opened = {**document, "languageId": "c", "version": 1, "text": source.read_text()}
        send(server.stdin, {"method": "textDocument/didOpen", "params": {"textDocument": opened}})
        for name in names:
            ours = heddle_places(heddle, source, name)
            line, column = min(ours)
            position = {"line": line - 1, "character": column - 1}
            request = {"textDocument": document, "position": position, "context": {"includeDeclaration": True}}
            starts = [found["range"]["start"] for found in ask(server, "textDocument/references", request)]
            theirs = {(start["line"] + 1, start["character"] + 1) for start in starts}
            print(f"{name}: {len(ours & theirs)} in common, missed {sorted(theirs - ours)}, added {sorted(ours - theirs)}")
            differences += len(ours ^ theirs)
        server.kill()
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
