// The box in which a person writes. What they typed is kept for as long as the tab, and a note stays a note.
const TYPING_EVERY_MS = 3000;
/** @type {WeakSet<Element>} */
const started = new WeakSet();

// Whoever signs in next at this tab must not find it.
if (location.pathname === '/sign-in') sessionStorage.clear();

/** @param {HTMLFormElement} form */
function startWriter(form) {
  const text = /** @type {HTMLTextAreaElement} */ (form.querySelector('textarea'));
  const picker = /** @type {HTMLInputElement} */ (form.querySelector('[type=file]'));
  const kind = /** @type {RadioNodeList} */ (form.elements.namedItem('kind'));
  const key = `sotto:writing:${form.dataset.conversation}`;
  let offered = { seq: text.dataset.draft, text: text.value };
  let typedAt = 0;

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

  const stored = sessionStorage.getItem(key);
  if (stored && !form.querySelector('.alert.failed')) [kind.value, text.value] = JSON.parse(stored);
  text.addEventListener('input', ({ timeStamp }) => {
    keep();
    if (!form.dataset.typing || (typedAt && timeStamp - typedAt < TYPING_EVERY_MS)) return;
    typedAt = timeStamp;
    fetch(form.dataset.typing, { method: 'POST' }).catch(() => {});
  });
  form.addEventListener('keydown', ({ key, target }) => key === 'Escape' && target instanceof HTMLElement && target.blur());
  // What is typed next must land in the box. An arrow key's click has no count, and leaves the focus alone.
  form.addEventListener('click', ({ target, detail }) => {
    if (detail && target instanceof Element && target.closest('[type=radio], button')) text.focus();
  });
  text.addEventListener('paste', (event) => receive(event, event.clipboardData));
  form.addEventListener('dragover', (event) => event.preventDefault());
  form.addEventListener('drop', (event) => receive(event, event.dataTransfer));
  form.addEventListener('sotto:sending', (event) => showSending(/** @type {CustomEvent<Promise<boolean>>} */ (event).detail));
  form.addEventListener('change', ({ target }) => (target === picker ? attach([...(picker.files ?? [])]) : keep()));
  form.addEventListener('input', (event) => {
    const isTyped = event instanceof InputEvent && event.inputType !== 'insertReplacementText';
    if (!isTyped) insertSaved(event.target);
  });
  form.addEventListener('keydown', (event) => {
    // Enter in a small field must not send the reply.
    if (event.key !== 'Enter' || !(event.target instanceof HTMLInputElement) || event.target === picker) return;
    event.preventDefault();
    insertSaved(event.target);
  });
  form.closest('.thread')?.addEventListener('click', ({ target }) => {
    if (!(target instanceof HTMLElement) || target.dataset.insert === undefined) return;
    if (text.value === offered.text) text.value = '';
    insert(target.dataset.insert);
  });
  // A new draft never replaces what a person has typed.
  new MutationObserver(() => {
    if (text.dataset.draft === offered.seq) return;
    const isUntouched = !text.value || text.value === offered.text;
    offered = { seq: text.dataset.draft, text: text.dataset.offered ?? '' };
    if (isUntouched) text.value = offered.text;
  }).observe(text, { attributeFilter: ['data-draft'] });
}

/** @param {HTMLElement} slot */
async function startTemplates(slot) {
  const response = await fetch(slot.dataset.load ?? '').catch(() => null);
  // The server has escaped every text in it.
  slot.innerHTML = response?.ok && !response.redirected ? await response.text() : 'The templates could not be loaded.';
  slot.addEventListener('change', () => {
    const chosen = slot.querySelector('select')?.selectedOptions[0]?.dataset;
    slot.querySelector('p')?.replaceChildren(chosen?.text ?? '');
    slot.querySelectorAll('input').forEach((input, place) => {
      input.hidden = input.disabled = place >= Number(chosen?.values ?? 0);
    });
  });
}

function startComposers() {
  for (const part of document.querySelectorAll('#writer, #templates')) {
    if (started.has(part)) continue;
    started.add(part);
    if (part instanceof HTMLFormElement) startWriter(part);
    else if (part instanceof HTMLElement) startTemplates(part);
  }
}

document.addEventListener('sotto:shown', startComposers);
startComposers();
