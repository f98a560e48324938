/** @typedef {HTMLElement & { token: string | null, send(text: string): void, forget(): void }} Chat */

const chat = /** @type {Chat} */ (document.querySelector('sotto-chat'));
const activity = /** @type {HTMLElement} */ (document.querySelector('#activity'));
const WHILE_WORKING_MS = 700;

let typing = false;
let latest = 0;
let timer = 0;

async function showActivity() {
  clearTimeout(timer);
  const request = ++latest;
  const headers = { authorization: `Bearer ${chat.token}` };
  const response = await fetch(`${location.pathname}/receipts${location.search}`, { headers }).catch(() => null);
  const markup = response?.ok ? await response.text() : null;
  if (request !== latest) return;
  // The server has escaped every text in it.
  if (markup !== null) activity.innerHTML = markup;
  if (typing) timer = setTimeout(showActivity, WHILE_WORKING_MS);
}

chat.addEventListener('sotto:message', showActivity);
chat.addEventListener('sotto:typing', (event) => {
  typing = /** @type {CustomEvent<boolean>} */ (event).detail;
  showActivity();
});
if (chat.token) showActivity();

for (const button of document.querySelectorAll('.questions button')) {
  button.addEventListener('click', () => chat.send(button.textContent ?? ''));
}
document.querySelector('#restart')?.addEventListener('click', () => {
  chat.forget();
  location.reload();
});
