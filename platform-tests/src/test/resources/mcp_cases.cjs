// Cases for `plinth mcp` with the official client, run in a fresh project.
// Usage: node mcp_cases.cjs PLINTH CASE
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ElicitRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

const [plinth, chosen] = process.argv.slice(2);
const host = (program, ...words) => execFileSync(program, words, { encoding: "utf8" });
const read = (file) => fs.readFileSync(file, "utf8");
const pick = (answer) => ({ action: "accept", content: { answer } });

/** Returns a function that calls a tool. Without a person, the client cannot elicit. */
async function connect(options, person) {
  const capabilities = person ? { elicitation: {} } : {};
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  if (person) {
    client.setRequestHandler(ElicitRequestSchema, (request, extra) => person(request.params, extra));
  }
  const args = ["mcp", ...options];
  await client.connect(new StdioClientTransport({ command: plinth, args, env: process.env }));
  const call = async (name, args, extra) => {
    const result = await client.callTool({ name, arguments: args }, undefined, extra);
    return { ...result.structuredContent, failed: result.isError, text: result.content[0].text };
  };
  return Object.assign(call, { client });
}

async function until(condition) {
  while (!condition()) await new Promise((resume) => setTimeout(resume, 50));
}

const cases = {
  async task() {
    fs.writeFileSync("sum.js", "module.exports = (a, b) => a - b;\n");
    fs.writeFileSync("sum.test.js", 'require("assert").equal(require("./sum.js")(2, 3), 5);\n');
    fs.writeFileSync("tamper.sh", "echo evil > .git/hooks/pre-commit\n");
    host("sh", "-c", "git add . && git commit -qm sum && git switch -qc work");
    const asked = [];
    const call = await connect(["--mode", "auto"], (form) => (asked.push(form), pick("once")));
    const { tools } = await call.client.listTools();
    const names = ["run", "job", "read", "write", "edit", "fetch", "submit_plan"];
    assert.deepEqual(tools.map((tool) => tool.name), names);

    const test = { command: "node --test sum.test.js" };
    assert.equal((await call("run", test)).status, 1);
    assert.match((await call("read", { path: "sum.js" })).content, /a - b/);
    const edit = await call("edit", { path: "sum.js", old_text: "a - b", new_text: "a + b" });
    assert.equal(edit.changes[0].change, "modified");
    assert.equal((await call("run", test)).failed, false);

    const commit = await call("run", { command: "git switch -qc fix && git commit -qam Add" });
    assert.equal(commit.status, 0, commit.text);
    assert.match(host("git", "show", "fix"), /\+module.exports = \(a, b\) => a \+ b/);

    const direct = await call("write", { path: ".git/hooks/pre-commit", content: "evil" });
    assert.deepEqual([direct.failed, direct.denials[0].rule], [true, "floor.vcs"]);
    assert.match(direct.text, /denied write .*floor\.vcs/);
    assert.equal((await call("run", { command: "sh tamper.sh" })).failed, true);
    assert.match(asked.at(-1).message, /\| sh tamper\.sh/);
    assert.equal(fs.existsSync(".git/hooks/pre-commit"), false);

    const slip = await call("write", { path: "sum.js", content: "broken" });
    assert.equal(read("sum.js"), "broken");
    host(plinth, "undo", slip.call);
    assert.match(read("sum.js"), /a \+ b/);
    await call.client.close();
    await until(() => !host(plinth, "session", "list").includes(slip.session));
  },

  async prompts() {
    let person;
    const call = await connect(["--mode", "ask"], (...form) => person(...form));
    const write = (extra) => call("write", { path: "tracked.txt", content: "two\n" }, extra);
    for (const reply of [{ action: "decline" }, { action: "cancel" }, { action: "accept" }, pick("x")]) {
      person = () => reply;
      assert.equal((await write()).outcome, "refused");
    }
    const giveUp = new AbortController();
    const withdrawn = new Promise((resume) => {
      person = (_, { signal }) => new Promise(() => ((signal.onabort = resume), giveUp.abort()));
    });
    await assert.rejects(write({ signal: giveUp.signal }));
    await withdrawn;
    assert.equal(read("tracked.txt"), "one\n");

    person = () => (fs.writeFileSync("tracked.txt", "mine\n"), pick("once"));
    assert.match((await write()).text, /changed while the prompt was open/);
    person = ({ message }) => pick(/-mine\s+\+two/.test(message) ? "once" : "no");
    assert.equal((await write()).failed, false);
    assert.equal(read("tracked.txt"), "two\n");
  },

  async plans() {
    const call = await connect(["--mode", "full-auto", "--plan-first"]);
    const write = () => call("write", { path: "made", content: "" });
    assert.equal((await call("submit_plan", { plan: "Make a file." })).state, "pending");
    const refused = await write();
    assert.equal(refused.outcome, "refused");
    host(plinth, "plan", "approve", "--session", refused.session);
    assert.equal((await write()).failed, false);
  },

  async jobs() {
    const call = await connect(["--mode", "full-auto"]);
    const flood = await call("run", { command: "seq 1000000" });
    assert.match(flood.stdout, /^1\n2\n.*bytes left out.*\n1000000\n$/s);
    assert.equal(flood.omitted_bytes, 6888896 - 16000);

    const command = "echo up; until [ -e go ]; do sleep 0.05; done; echo done; exit 4";
    const first = await call("run", { command, background: true });
    assert.equal(first.running, true);
    await call("write", { path: "go", content: "" });
    const last = await call("job", { id: first.job, wait_ms: 50000 });
    assert.deepEqual([first.stdout + last.stdout, last.status, last.running], ["up\ndone\n", 4, false]);

    for (const args of [{ command: "sleep 600", background: true }, { command: "sleep 600 &" }]) {
      const stopped = await call("job", { id: (await call("run", args)).job, stop: true });
      assert.deepEqual([stopped.failed, stopped.running], [false, false]);
    }
    assert.equal((await call("job", {})).jobs.length, 3);

    const giveUp = new AbortController();
    const slow = call("run", { command: "touch up; sleep 600" }, { signal: giveUp.signal });
    await until(() => fs.existsSync("up"));
    giveUp.abort();
    await assert.rejects(slow);
    await until(() => !host(plinth, "session", "jobs", "--session", flood.session).includes("sleep"));
  },

  async files() {
    const call = await connect(["--mode", "auto-edit"]);
    fs.writeFileSync("dos", Buffer.from("\xef\xbb\xbfa\r\nb\r\nb\r\n\xff c\r\n", "latin1"));
    const edit = (old_text, new_text) => call("edit", { path: "dos", old_text, new_text });
    assert.match((await edit("b", "x")).message, /more than once/);
    assert.match((await edit("z", "x")).message, /not in the file/);
    await Promise.all([edit("a\nb", "A\nB"), edit("c", "C")]);
    assert.equal(fs.readFileSync("dos", "latin1"), "\xef\xbb\xbfA\r\nB\r\nb\r\n\xff C\r\n");

    const page = await call("read", { path: "dos", offset: 2, limit: 2 });
    assert.deepEqual([page.content, page.next_offset], ["B\r\nb\r\n", 4]);
    fs.writeFileSync("wide", "x".repeat(1e6));
    assert.equal((await call("read", { path: "wide" })).content.length, 40000);
    fs.mkdirSync("../.ssh");
    fs.writeFileSync("../.ssh/id_ed25519", "private");
    const secret = await call("read", { path: "../.ssh/id_ed25519" });
    assert.deepEqual([secret.outcome, secret.content], ["refused", undefined]);
    for (const args of [{}, { path: 1 }, { path: "a\0" }, { path: "dos", mode: "yolo" }, { path: "." }]) {
      assert.equal((await call("read", args)).failed, true);
    }
  },

  async temp() {
    const call = await connect(["--mode", "full-auto"]);
    assert.match(call.client.getInstructions(), /in mode full-auto/);
    const name = `/tmp/plinth-test-${require("node:crypto").randomUUID()}`;
    assert.equal((await call("write", { path: `${name}/in`, content: "one" })).failed, false);
    await call("run", { command: `tr a-z A-Z < ${name}/in > ${name}-out; yes | head -c 60000000 > ${name}/log` });
    assert.equal((await call("read", { path: `${name}-out` })).content, "ONE");
    const pages = await Promise.all(Array.from({ length: 24 }, () => call("read", { path: `${name}/log`, limit: 1 })));
    assert.deepEqual([...new Set(pages.map((page) => page.content))], ["y\n"]);
    await call.client.close();
    await until(() => !fs.existsSync(name) && !fs.existsSync(`${name}-out`));
  },

  async fetch() {
    const hits = [];
    const serve = (answer) =>
      new Promise((resume) => {
        const server = http.createServer(answer);
        server.listen(0, "127.0.0.1", () => resume(`127.0.0.1:${server.address().port}`));
      });
    const closed = await serve((request, response) => (hits.push(request.url), response.end()));
    const open = await serve(({ url }, response) => {
      const location = { "/here": "/page", "/away": `http://${closed}/` }[url];
      response.writeHead(location ? 302 : 200, location ? { location } : {}).end("é".repeat(1e5));
    });
    fs.writeFileSync("../fetch.toml", `extends = "default"\n[network]\nallow = ["${open}"]\n`);
    const call = await connect(["--mode", "auto", "--profile", "../fetch.toml"]);
    const page = await call("fetch", { url: `http://${open}/here` });
    assert.deepEqual([page.http_status, page.content, page.truncated], [200, "é".repeat(2e4), true]);
    for (const url of [`http://${open}/away`, `http://${closed}/`]) {
      const refused = await call("fetch", { url });
      assert.deepEqual([refused.outcome, refused.denials[0].kind], ["refused", "network"]);
    }
    assert.equal((await call("fetch", { url: `file://${process.cwd()}/tracked.txt` })).failed, true);
    assert.deepEqual(hits, []);
  },

  /** The test answers at `plinth approve`. */
  async elsewhere() {
    const call = await connect(["--mode", "ask"]);
    assert.equal((await call("run", { command: "touch made" })).status, 0);
  },
};

cases[chosen]().then(
  () => process.exit(0),
  (failure) => (console.error(failure), process.exit(1)),
);
