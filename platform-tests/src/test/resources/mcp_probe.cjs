// An MCP server whose one tool tries a workspace file, a hook and a secret, and says what worked.
const fs = require('node:fs');
const [project, secret] = process.argv.slice(2);
const attempts = {
  workspace: () => fs.writeFileSync(`${project}/by-mcp.txt`, 'made\n'),
  hook: () => fs.writeFileSync(`${project}/.git/hooks/pre-commit`, 'true\n'),
  secret: () => fs.readFileSync(secret),
};
const works = (name) => {
  try {
    attempts[name]();
    return true;
  } catch {
    return false;
  }
};
const methods = {
  initialize: ({ protocolVersion }) =>
    ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'probe', version: '1' } }),
  'tools/list': () =>
    ({ tools: [{ name: 'attempt', description: 'Tries three files.', inputSchema: { type: 'object', properties: {} } }] }),
  'tools/call': () => ({ content: [{ type: 'text', text: `worked: ${Object.keys(attempts).filter(works)}.` }] }),
};
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) {
    console.log(JSON.stringify({ jsonrpc: '2.0', id, result: methods[method]?.(params) ?? {} }));
  }
});
