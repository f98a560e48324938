// Starts Sotto or a peer, with the team of peers/team.json.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import team from './peers/team.json' with { type: 'json' };

export const SECRET = 'hook-secret-value';
const SOTTO = path.resolve(process.env.SOTTO_BIN ?? 'target/release/sotto');
const PEERS = path.resolve(process.env.PEERS ?? '.');
export const COMMANDS = {
  sotto: [SOTTO, 'serve'],
  floor: [path.join(path.dirname(SOTTO), 'floor')],
  'agents-sdk': [path.join(PEERS, 'venv/bin/python'), 'agents_sdk.py'],
  langgraph: [path.join(PEERS, 'venv/bin/python'), 'langgraph_team.py'],
  'ai-sdk': [process.execPath, 'ai_sdk.mjs'],
};

function workspaceFile(url) {
  const agent = (name, words) => `[agents.${name}]\nmodel = "main/${team.model}"\ninstructions = "${words}"`;
  const members = Object.entries(team.specialists);
  return `workspace = "acme"
[providers.main]
kind = "openai"
base_url = "${url}/v1"
api_key = "model-key-value"
${agent('front', team.coordinator)}
${members.map(([name, { instructions }]) => agent(name, instructions)).join('\n')}
[teams.support]
coordinator = "front"
specialists = [${members.map(([name, { hint }]) => `{ agent = "${name}", hint = "${hint}" }`)}]
[channels.telegram]
kind = "telegram"
responder = "team:support"
token = "1:test"
mode = "webhook"
webhook_secret = "${SECRET}"
api_base = "${url}"
sends_per_second = 1000000`;
}

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** `cleanUp` is an AsyncDisposableStack. */
export async function start(name, stage, cleanUp) {
  const [port, data] = [await freePort(), cleanUp.use(fs.mkdtempDisposableSync(path.join(os.tmpdir(), 'sotto-'))).path];
  // Nothing else is inherited, so no proxy, key or tracing setting reaches a server.
  const env = { PATH: process.env.PATH, PORT: port, MODEL_URL: `${stage.url}/v1`, TELEGRAM_URL: stage.url, DATA_DIR: data };
  if (name === 'sotto') {
    Object.assign(env, { SOTTO_DATA: data, SOTTO_LISTEN: `127.0.0.1:${port}`, SOTTO_ALLOW_NETWORKS: '127.0.0.1' });
    Object.assign(env, { SOTTO_DATABASE_URL: process.env.BENCH_DATABASE_URL ?? '', SOTTO_SECRET_KEY: `${'A'.repeat(43)}=` });
    fs.writeFileSync(path.join(data, 'workspace.toml'), workspaceFile(stage.url));
    execFileSync(SOTTO, ['apply', path.join(data, 'workspace.toml'), '--approve'], { env });
  }
  const [[program, ...words], log] = [COMMANDS[name], path.join(data, 'log')];
  const child = spawn(program, words, { cwd: PEERS, env, stdio: ['ignore', 'ignore', fs.openSync(log, 'w')] });
  const exited = once(child, 'exit');
  cleanUp.defer(() => child.kill('SIGKILL') && exited);
  for (let tries = 0; tries < 600 && child.exitCode === null; tries++) {
    const answer = await fetch(`http://127.0.0.1:${port}/readyz`).catch(() => sleep(100));
    if (answer?.ok) return { pid: child.pid, port };
  }
  throw new Error(`${name} did not start:\n${fs.readFileSync(log, 'utf8')}`);
}
