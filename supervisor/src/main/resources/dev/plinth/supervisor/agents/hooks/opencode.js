// Written by `plinth install opencode`, which replaces any edit.
import { spawn } from "node:child_process";

const PLINTH = "@PLINTH@";
const TOOLS = new Set("@TOOLS@".split("|"));

// Rejects on every failure, since opencode blocks a call only when a plugin throws.
function judge(payload) {
  return new Promise((resolve, reject) => {
    const child = spawn(PLINTH, ["hook", "opencode"], { cwd: "/" });
    setTimeout(() => child.kill("SIGKILL"), 120000).unref();
    let out = "";
    let err = "";
    child.on("error", (error) => reject(new Error(`plinth: the hook failed: ${error.message}`)));
    child.on("close", (status) =>
      status === 0 ? resolve(out) : reject(new Error(err.trim() || "plinth: the hook failed.")),
    );
    child.stdout.setEncoding("utf8").on("data", (text) => (out += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (err += text));
    // A hook that stops reading tells why through its status.
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  }).then(JSON.parse);
}

// Each of opencode's agents has permissions of its own, which Plinth applies to the command.
let settings = {};
const agents = new Map();

// A subagent works in the session of the agent that started it.
const parents = new Map();
const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id);

export const Plinth = async ({ directory }) => ({
  config: async (config) => void (settings = config),
  event: async ({ event }) => {
    const info = event.type === "session.created" ? event.properties.info : undefined;
    if (info?.parentID) parents.set(info.id, info.parentID);
  },
  "chat.params": async ({ sessionID, agent }) => {
    const name = agent?.name ?? agent;
    // These work beside the session's own agent, and call no tools.
    if (!["title", "summary", "compaction"].includes(name)) agents.set(sessionID, name);
  },
  "tool.execute.before": async (input, output) => {
    if (!TOOLS.has(input.tool)) return;
    const name = agents.get(input.sessionID);
    const answer = await judge({
      hook_event_name: "tool.execute.before",
      session_id: rootOf(input.sessionID),
      cwd: directory,
      tool_name: input.tool,
      tool_input: output.args,
      subagent: { name, permission: settings.agent?.[name]?.permission },
    });
    if (answer.decision === "deny") throw new Error(answer.reason);
    if (input.tool === "bash") output.args.command = answer.hookSpecificOutput.tool_input.command;
  },
});
