// A model that a test speaks for, in the wire formats of Anthropic, OpenAI and Google.
// For each turn it prints a line {result, earlier, key}, and reads the reply: {tool, input} or {text}.
const http = require('node:http');
const readline = require('node:readline');

const replies = readline.createInterface({ input: process.stdin })
  .on('close', () => process.exit())[Symbol.asyncIterator]();
const say = (value) => console.log(JSON.stringify(value));
const named = (events) => events.map((it) => `event: ${it.type}\ndata: ${JSON.stringify(it)}\n\n`).join('');
const flat = (value) => typeof value === 'string' ? value
  : Array.isArray(value) ? value.map(flat).join('\n') : value?.text ?? JSON.stringify(value);

const anthropic = {
  result: (body, id) => body.messages.flatMap((it) => it.content).find((it) => it.tool_use_id === id)?.content,
  answer: (reply, id, body) => named([
    { type: 'message_start', message: { id: 'msg_' + id, type: 'message', role: 'assistant', model: body.model,
      content: [], usage: { input_tokens: 1, output_tokens: 1 } } },
    { type: 'content_block_start', index: 0,
      content_block: reply.tool ? { type: 'tool_use', id, name: reply.tool, input: {} } : { type: 'text', text: '' } },
    { type: 'content_block_delta', index: 0, delta: reply.tool
      ? { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) } : { type: 'text_delta', text: reply.text } },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: reply.tool ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' }]),
};

const openai = {
  result: (body, id) => body.input.find((it) => it.call_id === id && it.type.endsWith('_output'))?.output,
  answer: (reply, id) => named([
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item: !reply.tool
      ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: reply.text }] }
      : typeof reply.input === 'string'
        ? { type: 'custom_tool_call', call_id: id, name: reply.tool, input: reply.input }
        : { type: 'function_call', call_id: id, name: reply.tool.split('.').at(-1),
          namespace: reply.tool.split('.').at(-2), arguments: JSON.stringify(reply.input) } },
    { type: 'response.completed', response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } }]),
};

const google = {
  result(body, id) {
    const found = body.contents.flatMap((it) => it.parts).findLast((it) => it.functionResponse?.id?.endsWith(id));
    return found && Object.values(found.functionResponse.response);
  },
  answer: (reply, id) => `data: ${JSON.stringify({ candidates: [{ finishReason: 'STOP', content: { role: 'model',
    parts: [reply.tool ? { functionCall: { id, name: reply.tool, args: reply.input } } : { text: reply.text }] } }] })}\n\n`,
};

function protocolOf(url) {
  const path = url.split('?')[0];
  return path.endsWith('/v1/messages') ? anthropic
    : path.endsWith('/v1/responses') ? openai : path.endsWith(':streamGenerateContent') ? google : null;
}

let turns = 0;
let awaited = null;

http.createServer(async (request, response) => {
  const chunks = await Array.fromAsync(request);
  const protocol = request.method === 'POST' && protocolOf(request.url);
  if (!protocol) {
    return response.writeHead(404).end('{}');
  }
  const body = JSON.parse(Buffer.concat(chunks));
  const id = `call_${process.pid}_${++turns}_`;
  let reply = { text: 'ok' };
  // A request without tools is the agent's own business, such as a title.
  if (protocol === openai || body.tools?.length) {
    const headers = request.headers;
    say({ result: flat((awaited && protocol.result(body, awaited)) ?? ''),
      earlier: new Set(JSON.stringify(body).match(/call_\d+_\d+_/g)).size,
      key: headers['x-api-key'] ?? headers['x-goog-api-key'] ?? headers.authorization ?? '' });
    reply = JSON.parse((await replies.next()).value);
    awaited = reply.tool ? id : null;
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(protocol.answer(reply, id, body));
}).listen(0, '127.0.0.1', function () {
  say({ port: this.address().port });
});
