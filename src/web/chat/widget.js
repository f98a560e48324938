// Sotto's chat widget. It builds every node itself and parses no markup, so text stays text.
(() => {
  /** @typedef {{ text: string, bold?: boolean, italic?: boolean, struck?: boolean, code?: boolean, link?: string }} Run */
  /** @typedef {{ id: string, from: 'customer' | 'support', text: string, runs?: Run[], automated: boolean }} Item */
  /** @typedef {{ id: string, text: string, node: HTMLElement }} Pending */

  const STYLE = 'widget.css'; // The server puts that file's text here.
  const FIRST_WAIT_MS = 500;
  const LONGEST_WAIT_MS = 10_000;

  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const base = new URL('.', script.src).href;
  const storageKey = `sotto:${base}`;
  if (customElements.get('sotto-chat')) return;

  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {Record<string, string>} attributes
   * @param {(Node | string)[]} children
   */
  function element(tag, attributes = {}, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  /** @param {Run} run */
  function styled(run) {
    const styles = /** @type {const} */ (['bold', 'italic', 'struck', 'code']).filter((style) => run[style]).join(' ');
    if (!run.link) return element('span', { class: styles }, run.text);
    return element('a', { class: styles, href: run.link, target: '_blank', rel: 'noopener noreferrer' }, run.text);
  }

  /** @param {number} failures */
  function backOff(failures) {
    const longest = Math.min(FIRST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS);
    return new Promise((done) => setTimeout(done, longest * (0.5 + Math.random() / 2)));
  }

  /**
   * A browser may refuse storage altogether. The chat then lasts as long as the page.
   * @template T
   * @param {(storage: Storage) => T} use
   */
  function stored(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }

  /**
   * `EventSource` can't send a token.
   * @param {ReadableStream<Uint8Array<ArrayBuffer>>} body
   */
  async function* serverEvents(body) {
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '';
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const blocks = (rest + chunk.value).split('\n\n');
      rest = blocks.pop() ?? '';
      for (const lines of blocks.map((block) => block.split('\n'))) {
        const [type, data] = ['event: ', 'data: '].map((name) => lines.find((line) => line.startsWith(name))?.slice(name.length));
        if (data) yield { type, data: JSON.parse(data) };
      }
    }
  }

  class Chat extends HTMLElement {
    token = stored((storage) => storage.getItem(storageKey));
    #lastId = '';
    #listening = false;
    /** @type {Pending[]} */
    #pending = [];
    /** Sends go one at a time, which keeps their order. */
    #sending = Promise.resolve();

    #log = element('div', { role: 'log', 'aria-label': 'Conversation' });
    #unsent = element('div');
    #typing = element(
      'p',
      { class: 'typing', hidden: '', role: 'status', 'aria-label': 'A reply is on its way' },
      element('i'),
      element('i'),
      element('i'),
    );
    #scroller = element(
      'div',
      { class: 'thread', tabindex: '0' },
      element('p', { class: 'greeting' }, script.dataset.greeting ?? 'Hello! How can we help?'),
      this.#log,
      this.#unsent,
      this.#typing,
    );
    #notice = element('p', { class: 'notice', role: 'alert' });
    #input = element('textarea', { rows: '1', dir: 'auto', 'aria-label': 'Your message', placeholder: 'Write a message' });
    #launcher = element('button', { class: 'launcher', type: 'button', 'aria-expanded': 'false' }, 'Chat with us');

    constructor() {
      super();
      const title = script.dataset.title ?? 'Support';
      const close = element('button', { class: 'close', type: 'button', 'aria-label': 'Close the chat' }, '×');
      const form = element('form', {}, this.#input, element('button', {}, 'Send'));
      const panel = element(
        'section',
        { 'aria-label': title },
        element('header', {}, title, close),
        this.#scroller,
        this.#notice,
        form,
      );
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(STYLE);
      const root = this.attachShadow({ mode: 'open' });
      root.adoptedStyleSheets = [sheet];
      root.append(panel, this.#launcher);

      this.#launcher.addEventListener('click', () => this.#show(true));
      close.addEventListener('click', () => this.#show(false));
      panel.addEventListener('keydown', (event) => event.key === 'Escape' && this.#show(false));
      form.addEventListener('submit', (event) => {
        event.preventDefault();
        this.send(this.#input.value);
        this.#input.value = '';
      });
      this.#input.addEventListener('keydown', (event) => {
        if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
        event.preventDefault();
        form.requestSubmit();
      });
      if (this.token) this.#listen();
    }

    /** @param {string} text */
    send(text) {
      if (!text.trim()) return;
      const id = crypto.getRandomValues(new Uint32Array(4)).join('-');
      const pending = { id, text, node: element('p', { class: 'message customer pending', dir: 'auto' }, text) };
      this.#pending.push(pending);
      this.#unsent.append(pending.node);
      this.#notice.textContent = '';
      this.#scrollToEnd();
      this.#sending = this.#sending.then(() => this.#deliver(pending));
    }

    /** The next page load starts as a new visitor. */
    forget() {
      this.token = null;
      stored((storage) => storage.removeItem(storageKey));
    }

    /** @param {boolean} open */
    #show(open) {
      if (this.hasAttribute('inline')) return;
      this.toggleAttribute('open', open);
      this.#launcher.ariaExpanded = String(open);
      this.#launcher.classList.remove('unread');
      (open ? this.#input : this.#launcher).focus();
      this.#scrollToEnd();
    }

    /**
     * @param {string} path
     * @param {{ body?: object, headers?: Record<string, string> }} options
     */
    async #call(path, { body, headers } = {}) {
      const token = this.token;
      const response = await fetch(base + path, {
        method: body ? 'POST' : 'GET',
        body: body && JSON.stringify(body),
        headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }), ...headers },
      });
      if (response.status === 401 && token === this.token) this.forget();
      if (response.status === 401 || response.status === 429 || response.status >= 500)
        throw new Error(`Sotto answered ${response.status}`);
      return response;
    }

    /**
     * Tries until the gateway has it, or refuses it. The id makes a repeat harmless.
     * @param {Pending} pending
     */
    async #deliver(pending) {
      for (let failures = 0; ; failures++) {
        try {
          const refusal = await this.#enrol();
          const response = refusal ?? (await this.#call('messages', { body: { id: pending.id, text: pending.text } }));
          if (response.ok) this.#listen();
          else
            this.#takeBack(
              pending,
              response.status === 413 ? 'That message is too long. Please shorten it.' : 'This chat is not available here.',
            );
          return;
        } catch {
          this.#notice.textContent = 'Reconnecting…';
          await backOff(failures);
        }
      }
    }

    /** Gets a token if there is none, and returns the answer if that was refused. */
    async #enrol() {
      this.token ??= stored((storage) => storage.getItem(storageKey));
      if (this.token) return null;
      const response = await this.#call('visitors', { body: {} });
      if (!response.ok) return response;
      const { token } = await response.json();
      [this.token, this.#lastId] = [token, ''];
      stored((storage) => storage.setItem(storageKey, token));
      return null;
    }

    /**
     * @param {Pending} pending
     * @param {string} why
     */
    #takeBack(pending, why) {
      this.#settle(pending);
      this.#notice.textContent = why;
      this.#input.value = [pending.text, this.#input.value].filter(Boolean).join('\n');
    }

    /** @param {Pending | undefined} pending */
    #settle(pending) {
      pending?.node.remove();
      this.#pending = this.#pending.filter((each) => each !== pending);
    }

    async #listen() {
      if (this.#listening) return;
      this.#listening = true;
      for (let failures = 0; this.token; failures++) {
        try {
          if (!this.#lastId) for (const item of (await (await this.#call('messages')).json()).items ?? []) this.#add(item);
          const response = await this.#call('events', { headers: { 'last-event-id': this.#lastId || '0-0' } });
          if (!response.ok || !response.body) break;
          failures = 0;
          if (this.#notice.textContent === 'Reconnecting…') this.#notice.textContent = '';
          for await (const { type, data } of serverEvents(response.body)) {
            if (type === 'typing') this.#showTyping(data.typing);
            else this.#add(data, true);
          }
        } catch {
          if (this.token) this.#notice.textContent = 'Reconnecting…';
        }
        this.#showTyping(false);
        await backOff(failures);
      }
      this.#listening = false;
    }

    /** @param {Item} item */
    #add(item, isNew = false) {
      this.#lastId = item.id;
      const node = element('p', { class: `message ${item.from}`, dir: 'auto' }, ...(item.runs?.map(styled) ?? [item.text]));
      if (item.automated) node.dataset.label = 'Automated';
      if (item.from === 'customer') this.#settle(this.#pending.find(({ text }) => text.replaceAll('\0', '\ufffd') === item.text));
      else if (isNew && !this.hasAttribute('open')) this.#launcher.classList.add('unread');
      if (this.#notice.textContent === 'Reconnecting…') this.#notice.textContent = '';
      this.#log.append(node);
      this.#scrollToEnd();
      if (isNew || item.from === 'support') this.dispatchEvent(new CustomEvent('sotto:message', { detail: item }));
    }

    /** @param {boolean} typing */
    #showTyping(typing) {
      if (this.#typing.hidden === !typing) return;
      this.#typing.hidden = !typing;
      this.#scrollToEnd();
      this.dispatchEvent(new CustomEvent('sotto:typing', { detail: typing }));
    }

    #scrollToEnd() {
      requestAnimationFrame(() => this.#scroller.scrollTo(0, this.#scroller.scrollHeight));
    }
  }

  customElements.define('sotto-chat', Chat);
  const chat = new Chat();
  if ('inline' in script.dataset) {
    chat.toggleAttribute('inline');
    script.after(chat);
  } else if (document.body) document.body.append(chat);
  else document.addEventListener('DOMContentLoaded', () => document.body.append(chat));
})();
