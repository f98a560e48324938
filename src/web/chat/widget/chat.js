// The chat as one element.
import { Composer } from './composer.js';
import { button, element, iconButton, stored } from './dom.js';
import { feedbackForm } from './feedback.js';
import { Line } from './line.js';
import { messageNode, pointedLine } from './message.js';
import { pointAtPage } from './pointer.js';
import { speak } from './words.js';

/** @typedef {{ title?: string, colour?: string, greeting?: string, questions: string[] }} Look */
/** @typedef {{ style: string, mostBytes: number, language: string, feedback: boolean, look: Look }} Setup */
/** @typedef {{ said: import('./line.js').Said, draft: import('./composer.js').Draft, node: HTMLElement, isTaken?: boolean }} Pending */

/** @param {string} colour */
function inkOn(colour) {
  const channel = (/** @type {number} */ at) => ((Number.parseInt(colour.slice(at, at + 2), 16) / 255 + 0.055) / 1.055) ** 2.4;
  return 0.2126 * channel(1) + 0.7152 * channel(3) + 0.0722 * channel(5) > 0.179 ? '#000' : '#fff';
}

class Chat extends HTMLElement {
  /** @type {Pending[]} */
  #pending = [];
  // Sends go one at a time, which keeps their order.
  #sending = Promise.resolve();
  #lastReply = '';
  #line;
  /** @type {import('./words.js').Say} */
  #say;
  #composer;
  #launcher;
  #person;
  #email;
  #large;
  #title = element('h2');
  #greeting = element('p', { class: 'greeting', dir: 'auto' });
  #questions = element('div', { class: 'chips questions' });
  #log = element('div', { role: 'log' });
  #unsent = element('div');
  #typing = element('p', { class: 'typing', hidden: '', role: 'status' }, element('i'), element('i'), element('i'));
  #waiting = element('p', { class: 'aside', role: 'status' });
  #thread = element(
    'div',
    { class: 'thread', tabindex: '0' },
    element('div', {}, this.#greeting, this.#questions, this.#log, this.#unsent, this.#typing, this.#waiting),
  );
  #notice = element('p', { class: 'notice', role: 'alert' });
  #frame = element('div', { class: 'frame', hidden: '' });

  /**
   * @param {HTMLScriptElement} script
   * @param {Setup} setup
   */
  constructor({ src, dataset }, setup) {
    super();
    const { language, say } = speak([
      dataset.lang,
      dataset.inline === 'page' ? '' : document.documentElement.lang,
      ...navigator.languages,
      setup.language,
    ]);
    [this.#say, this.lang, this.dir] = [say, language, language === 'ar' ? 'rtl' : 'ltr'];
    this.#large = say('large').replace('#', `${Math.floor(setup.mostBytes / 2 ** 20)}`);
    this.#line = new Line(new URL('.', src).href, dataset.identity ?? null, (type, data) => this.#hear(type, data));
    this.#launcher = button(say('open'), () => this.#show(true), { class: 'launcher', 'aria-expanded': 'false' });
    this.#launcher.append(element('span', { class: 'dot' }, element('span', { class: 'unseen' }, say('unread'))));
    this.#person = button(say('person'), () => this.#post({ text: say('person'), files: [], pointed: '' }, { person: true }), {
      class: 'chip person',
    });
    this.#email = this.#emailForm();
    this.#composer = new Composer(say, setup.mostBytes, {
      send: (draft) => this.#post(draft),
      point: async () => this.#composer.point(await this.#point()),
      refuse: () => this.#notice.replaceChildren(this.#large),
    });
    this.#typing.ariaLabel = say('typing');

    const close = iconButton('M6 6l12 12M18 6L6 18', say('close'), () => this.#show(false));
    close.classList.add('close');
    const header = element('div', { class: 'header' }, this.#title, this.#person, close);
    const panel = element(
      'section',
      { 'aria-label': say('open') },
      header,
      this.#thread,
      this.#email,
      this.#notice,
      this.#composer.node,
    );
    if (setup.feedback) this.#offerFeedback();
    const [root, sheet] = [this.attachShadow({ mode: 'open' }), new CSSStyleSheet()];
    sheet.replaceSync(setup.style);
    root.adoptedStyleSheets = [sheet];
    root.append(
      panel,
      this.#launcher,
      this.#frame,
      button(say('pointing'), () => {}, { class: 'hint' }),
    );
    this.#dress({ ...setup.look, title: setup.look.title || dataset.title, greeting: dataset.greeting || setup.look.greeting });

    this.addEventListener('sotto:look', (event) => this.#dress(/** @type {CustomEvent<Look>} */ (event).detail));
    panel.addEventListener('keydown', (event) => {
      // The page's own shortcuts can't tell that a field has the focus.
      event.stopPropagation();
      if (event.key === 'Escape') this.#show(false);
    });
    panel.addEventListener('dragover', (event) => event.preventDefault());
    panel.addEventListener('drop', (event) => {
      if (event.dataTransfer?.files.length) event.preventDefault();
      this.#composer.attach([...(event.dataTransfer?.files ?? [])]);
    });
    if (!('preview' in dataset)) this.#wake();
  }

  get token() {
    return this.#line.token;
  }

  /** @param {string} text */
  send(text) {
    if (text.trim()) this.#post({ text, files: [], pointed: '' });
  }

  // The next page load starts as a new visitor.
  forget() {
    this.#line.forget();
  }

  /**
   * For a sign-in, a fresh token, or with null a sign-out.
   * @param {string | null} identity
   */
  identify(identity) {
    this.#line.close();
    this.#line = new Line(this.#line.base, identity, (type, data) => this.#hear(type, data));
    for (const pending of this.#pending) this.#settle(pending);
    this.#hear('reset');
    this.#line.listen();
  }

  #wake() {
    const look = () => {
      this.#line.listen();
      this.#markRead();
    };
    document.addEventListener('visibilitychange', look);
    addEventListener('storage', look);
    this.#line.listen();
    const left = this.#line.isSignedIn ? [] : stored(() => JSON.parse(sessionStorage.getItem(this.#line.key) ?? ''));
    for (const said of left ?? []) this.#post({ text: said.text, files: [], pointed: '' }, said);
  }

  /** @param {Look} look */
  #dress({ title, colour, greeting, questions }) {
    this.#title.textContent = title || this.#say('title');
    this.#greeting.textContent = greeting || this.#say('greeting');
    this.#questions.replaceChildren(
      ...questions.map((text) => button(text, () => this.send(text), { class: 'chip', dir: 'auto' })),
    );
    if (!colour) return;
    this.style.setProperty('--accent', colour);
    this.style.setProperty('--on-accent', inkOn(colour));
  }

  #offerFeedback() {
    const send = async (/** @type {object} */ feedback) => {
      const isTaken = await this.#line.report(feedback);
      this.#notice.textContent = isTaken ? '' : this.#say('later');
      if (isTaken) this.#log.append(element('p', { class: 'aside thanks' }, this.#say('thanks')));
      return isTaken;
    };
    const { toggle, form } = feedbackForm(this.#say, { send, point: () => this.#point() });
    this.#email.before(toggle, form);
  }

  #emailForm() {
    const label = this.#say('email');
    const input = element('input', {
      type: 'email',
      required: '',
      autocomplete: 'email',
      'aria-label': label,
      placeholder: label,
    });
    const form = element(
      'form',
      { class: 'row email', hidden: '' },
      input,
      element('button', { class: 'chip' }, this.#say('save')),
    );
    form.addEventListener('submit', async (event) => {
      event.preventDefault();
      if (!(await this.#line.call('email', { email: input.value }).catch(() => null))?.ok) return this.#hear('failed');
      this.#log.append(element('p', { class: 'aside' }, this.#say('saved')));
      this.#composer.input.focus();
    });
    return form;
  }

  /** @param {boolean} open */
  #show(open) {
    if (this.hasAttribute('inline')) return;
    this.toggleAttribute('open', open);
    this.#launcher.ariaExpanded = String(open);
    (open ? this.#composer.input : this.#launcher).focus();
    this.#markRead();
  }

  async #point() {
    this.toggleAttribute('pointing', true);
    this.shadowRoot?.querySelector(/** @type {'button'} */ ('.hint'))?.focus();
    const pointed = await pointAtPage(this, this.#frame);
    this.toggleAttribute('pointing', false);
    return pointed;
  }

  // Tabs share what has been read, and the gateway mails nothing that has.
  #markRead() {
    const [key, id] = [`${this.#line.key}read`, this.#lastReply];
    const isUnread = !!id && id !== stored(() => localStorage.getItem(key));
    const isLooking = !document.hidden && (this.hasAttribute('open') || this.hasAttribute('inline'));
    this.#launcher.classList.toggle('unread', isUnread && !isLooking);
    if (!isLooking || !id) return;
    stored(() => localStorage.setItem(key, id));
    this.#lastReply = '';
    if (isUnread) this.#line.call('seen', { id }).catch(() => {});
  }

  /**
   * @param {import('./composer.js').Draft} draft
   * @param {Partial<import('./line.js').Said>} more
   */
  #post(draft, more = {}) {
    const text = ((draft.pointed && pointedLine(draft.pointed)) + draft.text).replaceAll('\0', '\ufffd').toWellFormed();
    const said = { id: crypto.getRandomValues(new Uint32Array(4)).join('-'), text, locale: this.lang, ...more };
    /** @type {Pending} */
    const pending = { said, draft, node: messageNode({ ...said, from: 'customer', files: draft.files }, this.#line, this.#say) };
    const line = this.#line;
    this.#pending.push(pending);
    this.#keepUnsent();
    pending.node.classList.add('pending');
    this.#unsent.append(pending.node);
    [this.#notice.textContent, this.#questions.hidden] = ['', true];
    this.#thread.scrollTo(0, 0);
    this.#sending = this.#sending.then(async () => {
      const status = await line.deliver(said, draft.files);
      pending.isTaken = true;
      // One from before a reload may be in the history already.
      if (status !== 202 || more.id) this.#settle(pending);
      this.#keepUnsent();
      if (status === 202 || !status) return;
      const why = /** @type {const} */ ({ 401: 'expired', 403: 'refused', 404: 'refused', 413: 'long' })[status];
      this.#notice.textContent = this.#say(why ?? 'later');
      if (!more.person) this.#composer.restore(draft);
    });
  }

  #keepUnsent() {
    const unsent = this.#pending.filter(({ isTaken, draft }) => !isTaken && !draft.files.length).map(({ said }) => said);
    if (!this.#line.isSignedIn) stored(() => sessionStorage.setItem(this.#line.key, JSON.stringify(unsent)));
  }

  /** @param {Pending | undefined} pending */
  #settle(pending) {
    pending?.node.remove();
    this.#pending = this.#pending.filter((each) => each !== pending);
  }

  /** @type {import('./line.js').Listener} */
  #hear(type, data) {
    if (type === 'message' || type === 'history') return this.#add(data, type === 'message');
    if (type === 'typing' && this.#typing.hidden !== data.typing) return;
    if (type === 'typing') this.#typing.hidden = !data.typing;
    if (type === 'offline' || type === 'expired' || type === 'failed')
      this.#notice.textContent = this.#say(type === 'failed' ? 'later' : type);
    if (type === 'reset') {
      this.#log.replaceChildren();
      [this.#questions.hidden, this.#lastReply, this.#notice.textContent] = [false, '', ''];
    }
    if (type === 'online' && this.#notice.textContent === this.#say('offline')) this.#notice.textContent = '';
    if (['online', 'reset', 'state'].includes(type)) {
      [this.#person.hidden, this.#email.hidden] = [!!data?.person, !data?.person || data.email];
      this.#waiting.textContent = data?.waiting ? this.#say('waiting') : '';
    }
    this.dispatchEvent(new CustomEvent(`sotto:${type}`, { detail: data?.typing ?? data }));
  }

  /**
   * @param {import('./message.js').Item} item
   * @param {boolean} isNew
   */
  #add(item, isNew) {
    this.#lastReply = item.from === 'support' ? item.id : '';
    if (item.from === 'customer') this.#settle(this.#pending.find(({ said }) => said.text === item.text));
    if (this.#notice.textContent === this.#say('offline')) this.#notice.textContent = '';
    this.#questions.hidden = true;
    // A screen reader is not read the whole history.
    this.#log.ariaLive = isNew ? 'polite' : 'off';
    this.#log.append(messageNode(item, this.#line, this.#say));
    queueMicrotask(() => this.#markRead());
    if (isNew || item.from === 'support') this.dispatchEvent(new CustomEvent('sotto:message', { detail: item }));
  }
}

/** @param {Setup} setup */
export function start(setup) {
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  if (customElements.get('sotto-chat')) return;
  customElements.define('sotto-chat', Chat);
  const chat = new Chat(script, setup);
  if (script.dataset.inline !== undefined) {
    chat.setAttribute('inline', script.dataset.inline);
    script.after(chat);
  } else if (document.body) document.body.append(chat);
  else document.addEventListener('DOMContentLoaded', () => document.body.append(chat));
}
