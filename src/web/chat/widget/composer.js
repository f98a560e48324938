// Where the visitor writes, attaches and points.
import { button, element, iconButton } from './dom.js';

/** @typedef {{ text: string, files: File[], pointed: string }} Draft */

const MOST_FILES = 10;

export class Composer {
  /** @type {File[]} */
  #files = [];
  #pointed = '';
  #chips = element('div', { class: 'chips' });

  /**
   * @param {import('./words.js').Say} say
   * @param {number} mostBytes
   * @param {{ send(draft: Draft): void, point(): void, refuse(): void }} owner
   */
  constructor(say, mostBytes, owner) {
    this.say = say;
    this.mostBytes = mostBytes;
    this.owner = owner;
    const picker = element('input', { type: 'file', multiple: '', hidden: '' });
    const input = element('textarea', { rows: '1', dir: 'auto', 'aria-label': say('write'), placeholder: say('write') });
    const attach = iconButton('M16 7v9a4 4 0 01-8 0V6.5a2.5 2.5 0 015 0V16', say('attach'), () => picker.click());
    const point = iconButton('M6 4l13 7-6 2-2 6z', say('point'), owner.point);
    const send = iconButton('M12 19V5M6 11l6-6 6 6', say('send'), () => this.#submit());
    point.classList.add('point');
    send.classList.add('send');
    this.input = input;
    this.node = element(
      'div',
      { class: 'composer' },
      this.#chips,
      element('div', { class: 'row' }, input, attach, point, send, picker),
    );

    picker.addEventListener('change', () => {
      this.attach([...(picker.files ?? [])]);
      picker.value = '';
    });
    input.addEventListener('paste', (event) => {
      // Office programs copy a picture of the text along with it.
      if (!event.clipboardData?.types.includes('text/plain')) this.attach([...(event.clipboardData?.files ?? [])]);
    });
    input.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#submit();
    });
  }

  /** @param {File[]} files */
  attach(files) {
    const all = [...this.#files, ...files];
    if (all.length > MOST_FILES || all.reduce((sum, file) => sum + file.size, 0) > this.mostBytes) this.owner.refuse();
    else this.#show(all, this.#pointed);
  }

  /** @param {string} pointed */
  point(pointed) {
    this.#show(this.#files, pointed || this.#pointed);
  }

  /** @param {Draft} draft */
  restore({ text, files, pointed }) {
    this.input.value = [text, this.input.value].filter(Boolean).join('\n');
    this.#show([...files, ...this.#files], pointed || this.#pointed);
  }

  #submit() {
    if (!this.input.value.trim() && !this.#files.length && !this.#pointed) return;
    this.owner.send({ text: this.input.value, files: this.#files, pointed: this.#pointed });
    this.input.value = '';
    this.#show([], '');
  }

  /**
   * @param {File[]} files
   * @param {string} pointed
   */
  #show(files, pointed) {
    [this.#files, this.#pointed] = [files, pointed];
    const chip = (/** @type {string} */ name, /** @type {() => void} */ remove) =>
      button(element('bdi', {}, name), remove, { class: 'chip removable', 'aria-label': `${this.say('remove')}: ${name}` });
    const chips = files.map((file, place) => chip(file.name, () => this.#show(files.toSpliced(place, 1), pointed)));
    this.#chips.replaceChildren(...(pointed ? [chip(`“${pointed}”`, () => this.#show(files, ''))] : []), ...chips);
    this.input.focus();
  }
}
