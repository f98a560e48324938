// Comforts for forms, all of which work without them.
const COPIED_MS = 1500;

/** @param {HTMLElement} fields */
function startModelPicker(fields) {
  const provider = /** @type {HTMLSelectElement} */ (fields.querySelector('select'));
  async function follow() {
    const key = provider.value;
    fields.querySelector('input')?.parentElement?.toggleAttribute('hidden', !key);
    const response = key ? await fetch(`${fields.dataset.models}/${key}/models`).catch(() => null) : null;
    /** @type {string[]} */
    const names = (await response?.json().catch(() => [])) ?? [];
    if (key === provider.value) fields.querySelector('datalist')?.replaceChildren(...names.map((name) => new Option(name)));
  }
  provider.addEventListener('change', follow);
  follow();
}

/** @param {HTMLButtonElement} button */
async function copy(button) {
  // A page without HTTPS has no clipboard, so the text is selected too.
  getSelection()?.selectAllChildren(button.previousElementSibling ?? button);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(button.dataset.copy ?? '');
  button.textContent = 'Copied';
  setTimeout(() => button.replaceChildren('Copy'), COPIED_MS);
}

for (const fields of document.querySelectorAll('div')) if (fields.dataset.models) startModelPicker(fields);

document.addEventListener('click', ({ target }) => {
  for (const menu of document.querySelectorAll('.menu'))
    if (target instanceof Node && !menu.contains(target)) menu.removeAttribute('open');
  if (!(target instanceof HTMLButtonElement)) return;
  if ('copy' in target.dataset) copy(target);
  const text = target.form?.querySelector('textarea');
  if (text && 'suggest' in target.dataset) {
    text.value = target.textContent ?? '';
    target.form?.requestSubmit();
  }
});

document.addEventListener('keydown', (event) => {
  const { target } = event;
  if (event.key === 'Escape') document.querySelector('.menu[open]')?.removeAttribute('open');
  if (event.key !== 'Enter' || event.isComposing || !(target instanceof HTMLTextAreaElement)) return;
  // Which of its buttons is pressed decides what such a form means.
  if (target.form?.querySelector('button[name]')) return;
  if (event.ctrlKey || event.metaKey || ('enterSends' in target.dataset && !event.shiftKey)) {
    event.preventDefault();
    target.form?.requestSubmit();
  }
});

// A double click would create two of something.
document.addEventListener('submit', (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = 'true';
});
addEventListener('pageshow', () => {
  for (const form of document.forms) form.ariaBusy = null;
  for (const text of document.querySelectorAll('textarea')) if ('resume' in text.dataset) text.focus({ preventScroll: true });
});

document.querySelector('#zones')?.append(...Intl.supportedValuesOf('timeZone').map((zone) => new Option(zone)));
for (const button of document.querySelectorAll('button')) if ('pressed' in button.dataset) button.click();

// The widget's preview follows its form.
function showLook() {
  const [title, colour, greeting, questions = ''] = ['title', 'colour', 'greeting', 'questions'].map(
    (name) => /** @type {HTMLInputElement | null} */ (document.getElementById(`field-${name}`))?.value,
  );
  const detail = { title, colour, greeting, questions: questions.split('\n').filter((line) => line.trim()) };
  document.querySelector('#look sotto-chat')?.dispatchEvent(new CustomEvent('sotto:look', { detail }));
}
document.addEventListener('input', showLook);
showLook();
