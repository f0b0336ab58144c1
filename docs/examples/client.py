"""Runs one shell command through `plinth serve`. Usage: client.py COMMAND"""
import base64, itertools, json, subprocess, sys

server = subprocess.Popen(["plinth", "serve", "--stdio", "--mode", "ask"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE)
ids = itertools.count(1)


def send(**message):
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()


def call(method, **params):
    send(id=next(ids), method=method, params=params)
    for line in server.stdout:
        message = json.loads(line)
        event, details = message.get("method"), message.get("params")
        if event == "output":
            stream = getattr(sys, details["stream"]).buffer
            stream.write(base64.b64decode(details["data"]))
            stream.flush()
        elif event == "notice":
            print(details["text"], file=sys.stderr)
        elif event == "approval":
            print(details["text"], "Allow? [y/N]", sep="\n", file=sys.stderr)
            yes = sys.stdin.readline().strip() == "y"
            answer = details["choices"][0]["answer"] if yes else "no"
            send(id=message["id"], result={"answer": answer})
        elif "error" in message:
            sys.exit(message["error"]["message"])
        elif "result" in message:
            return message["result"]
    sys.exit("the server has gone")


session = call("session.open", approvals=True)["session"]
report = call("run", session=session, command=sys.argv[1])
call("session.close", session=session)
sys.exit(report["status"])
