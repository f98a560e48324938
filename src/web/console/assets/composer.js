// The box in which a person writes. What they typed is kept for as long as the tab, and a note stays a note.
const TYPING_EVERY_MS = 3000;
/** @type {WeakSet<Element>} */
const started = new WeakSet();

/** @param {HTMLFormElement} form */
function startWriter(form) {
  const text = /** @type {HTMLTextAreaElement} */ (form.querySelector('textarea'));
  const picker = /** @type {HTMLInputElement} */ (form.querySelector('[type=file]'));
  const kind = /** @type {RadioNodeList} */ (form.elements.namedItem('kind'));
  const key = `sotto:writing:${form.dataset.conversation}`;
  const offered = { seq: text.dataset.draft, text: text.value };
  const typedAt = 0;

  function keep() {
    if (text.value && text.value !== offered.text) sessionStorage.setItem(key, JSON.stringify([kind.value, text.value]));
    else sessionStorage.removeItem(key);
  }

  /** @param {string} words */
  function insert(words) {
    text.setRangeText(words, text.selectionStart, text.selectionEnd, 'end');
    text.focus();
    keep();
  }

  /** @param {EventTarget | null} field */
  function insertSaved(field) {
    if (!(field instanceof HTMLInputElement && field.list && field.value)) return;
    const options = [...field.list.options];
    const has = (/** @type {HTMLOptionElement} */ { value }) => value.toLowerCase().includes(field.value.toLowerCase());
    const saved = options.find(({ value }) => value === field.value) ?? options.find(has);
    if (!saved) return;
    field.value = '';
    insert(saved.dataset.text ?? '');
  }

  /** @param {Iterable<File>} files */
  function attach(files) {
    const all = new DataTransfer();
    for (const file of files) all.items.add(file);
    picker.files = all.files;
    form.querySelector('#attached')?.replaceChildren([...all.files].map(({ name }) => name).join(', ') || 'Attach');
  }

  /**
   * @param {Event} event
   * @param {DataTransfer | null} carried
   */
  function receive(event, carried) {
    // Office programs copy a picture of the text along with it.
    if (!carried?.files.length || (event.type === 'paste' && carried.types.includes('text/plain'))) return;
    event.preventDefault();
    attach([...(picker.files ?? []), ...carried.files]);
  }

  /** @param {Promise<boolean>} sent */
  async function showSending(sent) {
    const [words, was] = [text.value, kind.value];
    const pending = Object.assign(document.createElement('li'), { className: `pending ${was}` });
    pending.append(Object.assign(document.createElement('p'), { className: 'bubble words', textContent: words }));
    document.querySelector('.messages ol')?.append(pending);
    document.querySelector('.messages')?.scrollTo(0, 0);
    text.value = '';
    if (await sent) {
      attach([]);
      const template = form.querySelector('select');
      if (template) template.selectedIndex = 0;
      template?.dispatchEvent(new Event('change', { bubbles: true }));
    } else [text.value, kind.value] = [words + text.value, was];
    pending.remove();
    keep();
  }

  form.dispatchEvent(new CustomEvent('sotto:writer', { bubbles: true, detail: { text, attach } }));
