// The model and Telegram, on loopback. A customer's message is known by a "ref-…" word, which the right answer repeats.
import { once } from 'node:events';
import http from 'node:http';
import { json, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const textOf = ({ content }) => (Array.isArray(content) ? content.map((part) => part.text ?? '').join(' ') : (content ?? ''));
const isReply = (message) => message.role === 'assistant' && !message.tool_calls?.length;
let serial = 0;

/** The coordinator consults two specialists, and then answers. */
function nextMessage({ messages, tools }) {
  const agent = textOf(messages[0]).match(/\[agent:([\w-]+)\]/)[1];
  if (agent !== 'front') return { content: `PRIVATE note from ${agent}` };
  const turn = messages.slice(messages.findLastIndex(isReply) + 1);
  if (turn.some(({ role }) => role === 'tool') || !tools?.some((tool) => tool.function.name === 'consult')) {
    return { content: `Answer to ${textOf(turn.findLast(({ role }) => role === 'user')).match(/ref-\w+/)}` };
  }
  const consult = (specialist) => {
    const input = JSON.stringify({ specialist, question: `Question ${++serial} for ${specialist}` });
    return { id: `call_${serial}`, type: 'function', function: { name: 'consult', arguments: input } };
  };
  return { content: null, tool_calls: ['billing', 'shipping'].map(consult) };
}

function completion(request) {
  const message = { role: 'assistant', ...nextMessage(request) };
  const choice = { index: 0, message, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' };
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  return { id: `chatcmpl-${++serial}`, object: 'chat.completion', created: 1, model: request.model, choices: [choice], usage };
}

export function telegramMessage(chat, words) {
  const person = { id: Number(chat), first_name: 'Customer' };
  const date = Math.floor(Date.now() / 1000);
  return { message_id: ++serial, date, from: { ...person, is_bot: false }, chat: { ...person, type: 'private' }, text: words };
}

export class Stage {
  /** How long the model takes. */
  delayMs = 0;
  onCall = () => {};
  onSent = () => {};
  #server = http.createServer({ keepAliveTimeout: 120_000 }, async (request, response) => {
    const answer = await this.#answer(request);
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });

  async start() {
    await once(this.#server.listen({ port: 0, host: '127.0.0.1', backlog: 8192 }), 'listening');
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  async #answer(request) {
    if (request.url.endsWith('/chat/completions')) {
      const raw = await text(request);
      this.onCall(raw);
      if (this.delayMs) await sleep(this.delayMs);
      return completion(JSON.parse(raw));
    }
    const body = await json(request);
    if (!request.url.toLowerCase().endsWith('/sendmessage')) return { ok: true, result: true };
    this.onSent({ to: Number(body.chat_id), text: body.text, at: performance.now() });
    return { ok: true, result: telegramMessage(body.chat_id, body.text) };
  }
}
