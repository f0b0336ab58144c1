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

export const Plinth = async ({ directory }) => ({
  "tool.execute.before": async (input, output) => {
    if (!TOOLS.has(input.tool)) return;
    const answer = await judge({
      hook_event_name: "tool.execute.before",
      session_id: input.sessionID,
      cwd: directory,
      tool_name: input.tool,
      tool_input: output.args,
    });
    if (answer.decision === "deny") throw new Error(answer.reason);
    if (input.tool === "bash") output.args.command = answer.hookSpecificOutput.tool_input.command;
  },
});
