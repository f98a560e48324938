// The line to the gateway. It resumes where it broke off, and a message's id makes a second try harmless.
import { stored } from './dom.js';

/** @typedef {{ id: string, text: string, person?: boolean, locale?: string }} Said */
/** @typedef {(type: string, data?: any) => void} Listener */

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 10_000;
// The gateway sends a sign of life every 20 s.
const SILENCE_MS = 50_000;

/** @param {number} failures */
function backOff(failures) {
  const longest = Math.min(FIRST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS);
  return new Promise((done) => setTimeout(done, longest * (0.5 + Math.random() / 2)));
}

/**
 * `EventSource` can't send a token.
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} body
 * @param {AbortController} stop
 */
async function* serverEvents(body, stop) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ''; ;) {
    const timer = setTimeout(() => stop.abort(), SILENCE_MS);
    const chunk = await reader.read().finally(() => clearTimeout(timer));
    if (chunk.done) return;
    const blocks = (rest + chunk.value).split('\n\n');
    rest = blocks.pop() ?? '';
    for (const lines of blocks.map((block) => block.split('\n'))) {
      const [type, data] = ['event: ', 'data: '].map((name) => lines.find((line) => line.startsWith(name))?.slice(name.length));
      if (type && data) yield { type, data: JSON.parse(data) };
    }
  }
}

export class Line {
  #lastId = '';
  #listening = false;
  #stop = new AbortController();
  #isClosed = false;

  /**
   * @param {string} base
   * @param {string | null} identity The host site's token, which is never stored.
   * @param {Listener} tell
   */
  constructor(base, identity, tell) {
    this.base = base;
    this.key = `sotto:${base}`;
    this.isSignedIn = !!identity;
    this.token = identity || stored(() => localStorage.getItem(this.key));
    /** @type {Listener} */
    this.tell = (type, data) => this.#isClosed || tell(type, data);
  }

  close() {
    this.#isClosed = true;
    this.#stop.abort();
  }

  forget() {
    this.token = null;
    if (!this.isSignedIn) stored(() => localStorage.removeItem(this.key));
  }

  /**
   * Throws where a second try may work.
   * @param {string} path
   * @param {object} [body]
   * @param {RequestInit} [options]
   */
  async call(path, body, options = {}) {
    const token = this.token;
    const response = await fetch(this.base + path, {
      ...options,
      method: body ? 'POST' : 'GET',
      body: body instanceof FormData ? body : JSON.stringify(body),
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...options.headers },
    });
    if (response.status === 401 && this.isSignedIn) this.tell('expired');
    else if (response.status === 401 || response.status >= 500) {
      if (response.status === 401 && token === this.token) this.forget();
      throw new Error(`Sotto answered ${response.status}`);
    }
    return response;
  }

  /**
   * Tries until the gateway has it or refuses it, and returns the status.
   * @param {Said} said
   * @param {File[]} files
   */
  async deliver(said, files) {
    const form = new FormData();
    form.append('message', JSON.stringify(said));
    for (const file of files) form.append('file', file);
    for (let failures = 0; !this.#isClosed; failures++) {
      try {
        const response = (await this.#enrol()) ?? (await (files.length ? this.call('files', form) : this.call('messages', said)));
        if (response.ok) this.listen();
        return response.status;
      } catch {
        this.tell('offline');
        await backOff(failures);
      }
    }
    return 0;
  }

  /**
   * Returns whether the gateway has it.
   * @param {object} feedback
   */
  async report(feedback) {
    const response = await this.#enrol()
      .then((refusal) => refusal ?? this.call('feedback', feedback))
      .catch(() => null);
    if (response?.ok) this.listen();
    return !!response?.ok;
  }

  // A hidden tab lets go, as a browser gives all tabs together only six connections to one host.
  async listen() {
    if (!this.isSignedIn) this.token ??= stored(() => localStorage.getItem(this.key));
    if (document.hidden) this.#stop.abort();
    if (this.#listening) return;
    this.#listening = true;
    for (let failures = 0; this.token && !document.hidden && !this.#isClosed; failures++) {
      const stop = new AbortController();
      this.#stop = stop;
      try {
        if (!this.#lastId)
          for (const item of (await (await this.call('messages')).json()).items ?? []) this.#pass('history', item);
        const headers = { 'last-event-id': this.#lastId || '0-0' };
        const response = await this.call('events', undefined, { headers, signal: stop.signal });
        if (!response.ok || !response.body) break;
        failures = 0;
        this.tell('online');
        for await (const { type, data } of serverEvents(response.body, stop)) this.#pass(type, data);
      } catch {
        if (this.token && !stop.signal.aborted) this.tell('offline');
      }
      this.tell('typing', { typing: false });
      if (!stop.signal.aborted) await backOff(failures);
    }
    this.#listening = false;
  }

  /** @type {Listener} */
  #pass(type, data) {
    this.#lastId = type === 'reset' ? '' : (data.id ?? this.#lastId);
    this.tell(type, data);
  }

  // Gets a token if there is none, and returns the answer if that was refused.
  async #enrol() {
    const kept = () => this.token ?? stored(() => localStorage.getItem(this.key));
    this.token = kept();
    if (this.token) return null;
    const response = await this.call('visitors', {});
    if (!response.ok) return response;
    const { token } = await response.json();
    // Another tab may have been quicker.
    [this.token, this.#lastId] = [kept() ?? token, ''];
    stored(() => localStorage.setItem(this.key, this.token ?? ''));
    return null;
  }
}
