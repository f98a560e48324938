// The team on the Vercel AI SDK. It has no store of its own, so history stays in memory.
import fs from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { ToolLoopAgent, tool, zodSchema } from 'ai';
import { z } from 'zod';

const { PORT, MODEL_URL, TELEGRAM_URL } = process.env;
const SECRET = 'hook-secret-value';
const team = JSON.parse(fs.readFileSync(new URL('team.json', import.meta.url)));
const members = Object.entries(team.specialists);

const model = createOpenAICompatible({ name: 'main', baseURL: MODEL_URL, apiKey: 'model-key-value' }).chatModel(team.model);
const agent = (instructions, tools) =>
  new ToolLoopAgent({ model, instructions, tools, experimental_telemetry: { isEnabled: false } });
const specialists = Object.fromEntries(members.map(([name, { instructions }]) => [name, agent(instructions)]));
const front = agent(team.coordinator, {
  consult: tool({
    description: [team.consult, ...members.map(([name, { hint }]) => `${name}: ${hint}`)].join('\n'),
    // zodSchema derives the JSON Schema once rather than at every step.
    inputSchema: zodSchema(z.object({ specialist: z.enum(Object.keys(specialists)), question: z.string() })),
    execute: async ({ specialist, question }, { abortSignal }) =>
      (await specialists[specialist].generate({ prompt: question, abortSignal })).text,
  }),
});

const histories = new Map();

async function turn(chat, words) {
  if (!histories.has(chat)) histories.set(chat, []);
  const history = histories.get(chat);
  history.push({ role: 'user', content: words });
  const { text, responseMessages } = await front.generate({ messages: [...history] });
  history.push(...responseMessages);
  const body = JSON.stringify({ chat_id: chat, text });
  const sent = await fetch(`${TELEGRAM_URL}/bot1:test/sendMessage`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  const result = await sent.json();
  if (!result.ok) throw new Error(result.description);
}

http
  .createServer({ keepAliveTimeout: 120_000 }, async (request, response) => {
    const finish = (status) => response.writeHead(status).end();
    if (request.url === '/readyz') return finish(200);
    if (request.method !== 'POST' || request.url !== '/hooks/acme/telegram') return finish(404);
    if (request.headers['x-telegram-bot-api-secret-token'] !== SECRET) return finish(401);
    const update = await json(request).catch(() => undefined);
    finish(update ? 200 : 400);
    const message = update?.message;
    if (message?.text) turn(message.chat?.id, message.text).catch((error) => console.error(`turn failed: ${error}`));
  })
  .listen({ port: Number(PORT), host: '127.0.0.1', backlog: 4096 });
