"""Cases for `plinth serve`, run in a fresh project. Usage: serve_cases.py PLINTH CASE"""
import base64, itertools, json, os, subprocess, sys, time

PLINTH = sys.argv[1]


class Server:
    def __init__(self, *options):
        self.process = subprocess.Popen([PLINTH, "serve", "--stdio", *options],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.ids = itertools.count(1)
        self.seen = []

    def raw(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def send(self, **message):
        self.raw(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def start(self, method, **params):
        id = next(self.ids)
        self.send(id=id, method=method, params=params)
        return id

    def take(self, wanted):
        for at in itertools.count():
            if at == len(self.seen):
                self.seen.append(json.loads(self.process.stdout.readline()))
            if wanted(self.seen[at]):
                return self.seen.pop(at)

    def event(self, method):
        return self.take(lambda message: message.get("method") == method)

    def reply(self, id):
        message = self.take(lambda message: "method" not in message and message["id"] == id)
        return message.get("result", message.get("error"))

    def call(self, method, **params):
        return self.reply(self.start(method, **params))

    def open(self, **params):
        return self.call("session.open", **params)["session"]

    def output(self, run, stream="stdout"):
        parts = [m["params"] for m in self.seen if m.get("method") == "output"]
        return b"".join(base64.b64decode(p["data"]) for p in parts
                        if (p["run"], p["stream"]) == (run, stream))


def same(got, wanted):
    assert got == wanted, f"{got!r:.600} is not {wanted!r:.600}"


def plinth(*arguments):
    return subprocess.run([PLINTH, *arguments], check=True, capture_output=True).stdout


def streams():
    server = Server("--mode", "full-auto")
    session = server.open()
    data = bytes(range(256)) * 4096
    run = server.start("run", session=session, command="cat; echo oops >&2; exit 3", stdin=True)
    same(server.call("stdin", run=run, data=base64.b64encode(b"first").decode()), {})
    same(base64.b64decode(server.event("output")["params"]["data"]), b"first")
    same(server.call("stdin", run=run, data=base64.b64encode(data).decode(), eof=True), {})
    same(server.reply(run)["status"], 3)
    same((server.output(run), server.output(run, "stderr")), (data, b"oops\n"))
    same(server.call("stdin", run=run, data="")["code"], -32000)
    same(server.call("run", session=session, argv=["cat"])["status"], 0)

    run = server.start("run", session=session, command="sleep 600 & seq 30000")
    same(server.reply(run)["status"], 0)
    same(server.output(run).split()[-1], b"30000")

    long = server.start("run", session=session, command="echo $# é; " + "# " + "é" * 100000 + "\nexit 4")
    same(server.reply(long)["status"], 4)
    same(server.output(long), "0 é\n".encode())


def endings():
    server = Server("--mode", "full-auto")
    session = server.open()
    run = server.start("run", session=session, command="echo up; sleep 600")
    server.event("output")
    same(server.call("cancel", run=run), {"found": True})
    same(server.reply(run)["outcome"], "cancelled")
    same(server.call("run", session=session, argv=["sleep", "600"], timeout_ms=100)["status"], 124)
    run = server.start("run", session=session, command="echo up; sleep 600")
    server.event("output")
    server.process.stdin.close()
    same(server.reply(run)["outcome"], "cancelled")
    same(server.process.wait(), 0)

    killed = Server("--mode", "full-auto")
    session = killed.open()
    killed.start("run", session=session, argv=["yes"])
    killed.event("output")
    killed.process.kill()
    while session.encode() in plinth("session", "list"):
        time.sleep(0.05)


def approvals():
    server = Server("--mode", "ask")
    session = server.open(approvals=True)
    for reply in [{"result": {"answer": "no"}}, {"result": {"answer": "yolo"}}, {"result": True},
                  {"error": {"code": -32601, "message": "no"}}, {"result": {"answer": "once"}}]:
        same(os.path.exists("made"), False)
        run = server.start("run", session=session, command="touch made")
        request = server.event("approval")
        same((request["params"]["run"], request["params"]["subject"]), (run, "touch made"))
        server.send(id=request["id"], **reply)
        status = server.reply(run)["status"]
    same((status, os.path.exists("made")), (0, True))

    run = server.start("run", session=session, command="touch late")
    request = server.event("approval")
    server.call("cancel", run=run)
    same(server.event("withdrawn")["params"], {"id": request["id"]})
    server.send(id=request["id"], result={"answer": "once"})
    same(server.reply(run)["status"], 126)
    same(server.call("run", session=server.open(), command="touch late")["status"], 126)
    same(os.path.exists("late"), False)


def plans():
    server = Server("--mode", "full-auto", "--plan-first")
    session = server.open(approvals=True, plan_first=False)
    for answer, state in [("no", "rejected"), ("once", "approved")]:
        same(server.call("run", session=session, command="touch made")["status"], 126)
        plan = server.start("plan.submit", session=session, plan="Make a file.")
        server.send(id=server.event("approval")["id"], result={"answer": answer})
        same(server.reply(plan), {"state": state})
    same(server.call("run", session=session, command="touch made")["status"], 0)
    same(server.call("plan.submit", session=server.open(), plan="More."), {"state": "pending"})


def limits():
    with open("../limits.toml", "w") as profile:
        profile.write('extends = "default"\n[limits]\ntimeout = "1m"\n')
    server = Server("--mode", "auto", "--profile", "../limits.toml")
    same(server.call("session.open", mode="yolo")["code"], -32000)
    for wider in [{"workspace": "/"}, {"profile": "default"}]:
        same(server.call("session.open", **wider)["code"], -32602)
    same(server.call("session.open", mode="plan")["mode"], "plan")
    session = server.open()
    other = plinth("session", "start", "--mode", "yolo").decode().strip()
    for wider in [{"mode": "yolo"}, {"timeout_ms": 61000}, {"session": other}]:
        same(server.call("run", **{"session": session, "command": "touch made", **wider})["code"], -32000)
    same(server.call("run", session=session, command="echo x > made", cwd="..")["status"], 126)
    same((os.path.exists("made"), os.path.exists("../made")), (False, False))
    same(server.call("check", session=session, write=".git/config")["stage"], "floor")
    same(server.call("check", session=session, write="made")["decision"], "allow")


def malformed():
    server = Server("--mode", "full-auto")
    for line, code in [(b"{", -32700), (b'"\xff"', -32700), (b"[{}]", -32600), (b"{}", -32600),
                       (b'{"a":' * 5000, -32700), (b" " * (9 << 20) + b"{}", -32600)]:
        server.raw(line)
        same(server.reply(None)["code"], code)
    server.raw(b'\r\n\xef\xbb\xbf{"jsonrpc": "2.0", "id": "x", "method": "nothing"}\r')
    same(server.reply("x")["code"], -32601)
    session = server.open()
    for params in [{}, {"command": 1}, {"argv": []}, {"command": "true", "argv": ["true"]},
                   {"command": "true\0rm x"}, {"command": "true", "timeout": 5},
                   {"command": "true", "timeout_ms": -1}, {"command": "true", "cwd": "absent"}]:
        same(server.call("run", session=session, **params)["code"], -32602)
    same(server.call("run", session=session, command="true")["status"], 0)
    same(server.seen, [])


globals()[sys.argv[2]]()
