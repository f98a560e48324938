// The command bar and the keys. The server's list of links is the one table behind both.
const SEQUENCE_MS = 1500;

/**
 * Uses the inbox's control that has this key, and returns whether there is one.
 * @param {string} key
 */
function press(key) {
  const rows = [...document.querySelectorAll('#rows li > a')];
  const place = rows.findIndex((row) => row.ariaCurrent);
  const controls = [...document.querySelectorAll('[data-key]')];
  const control = { j: rows[place + 1], k: rows[place - 1] }[key] ?? controls.find((it) => it.getAttribute('data-key') === key);
  if (!(control instanceof HTMLElement)) return false;
  control.click();
  if (control.matches('[type=radio]')) document.getElementById('text')?.focus();
  else if (!control.matches('button')) control.focus();
  return true;
}

/** @param {HTMLDialogElement} bar */
function startCommands(bar) {
  const input = /** @type {HTMLInputElement} */ (bar.querySelector('input'));
  const links = [...bar.querySelectorAll('a')];
  let matches = links;
  let chosen = 0;
  let last = { key: '', at: 0 };

  /** @param {number} index */
  function choose(index) {
    chosen = (index + matches.length) % matches.length;
    for (const link of links) link.classList.toggle('chosen', link === matches[chosen]);
    matches[chosen]?.scrollIntoView({ block: 'nearest' });
  }

  function filter() {
    const words = input.value.toLowerCase().split(' ');
    matches = links.filter((link) => words.every((word) => link.textContent?.toLowerCase().includes(word)));
    for (const link of links) link.parentElement?.toggleAttribute('hidden', !matches.includes(link));
    bar.querySelector('.none')?.toggleAttribute('hidden', matches.length > 0);
    choose(0);
  }

  function open() {
    input.value = '';
    bar.showModal();
    filter();
  }

  bar.addEventListener('click', (event) => {
    const key = event.target instanceof Element && event.target.closest('a')?.dataset.presses;
    if (!key) return;
    event.preventDefault();
    bar.close();
    press(key);
  });
  input.addEventListener('input', filter);
  input.addEventListener('keydown', (event) => {
    if (event.isComposing) return;
    if (event.key === 'Enter') matches[chosen]?.click();
    else if (event.key === 'ArrowDown') choose(chosen + 1);
    else if (event.key === 'ArrowUp') choose(chosen - 1);
    else return;
    event.preventDefault();
  });
  document.querySelector('#open-commands')?.addEventListener('click', open);
  document.addEventListener('keydown', (event) => {
    const target = event.composedPath()[0];
    const isTyping =
      event.isComposing ||
      (target instanceof Element && target.matches('input:not([type=checkbox], [type=radio]), textarea, select, #writer *'));
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    const isSingleKey = !isTyping && !hasModifier && document.documentElement.dataset.singleKeys !== 'off';
    const isSequence = last.key === 'g' && event.timeStamp - last.at < SEQUENCE_MS;
    if (isSingleKey && !isSequence && !bar.open && press(event.key)) event.preventDefault();
    else if (((event.ctrlKey || event.metaKey) && event.key === 'k') || (isSingleKey && ['/', '?'].includes(event.key))) {
      event.preventDefault();
      open();
    } else if (isSingleKey) {
      const keys = isSequence ? `g ${event.key}` : event.key;
      last = { key: event.key, at: event.timeStamp };
      links.find((link) => link.dataset.keys === keys)?.click();
    }
  });
}

for (const bar of document.querySelectorAll('dialog')) startCommands(bar);
// On a phone the navigation scrolls sideways.
const currentPlace = document.querySelector('.rail [aria-current]');
currentPlace?.parentElement?.scrollTo({ left: currentPlace.getBoundingClientRect().left - innerWidth / 3 });
