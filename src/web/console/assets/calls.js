// On every page of a workspace: a dot while a customer waits for a person or a review, and a notification for each new call.
const CALLS_EVERY_MS = 4000;

/** @param {HTMLElement} link */
async function watchCalls(link) {
  /** @type {Set<string> | null} */
  let known = null;
  for (; ; await new Promise((done) => setTimeout(done, CALLS_EVERY_MS))) {
    const response = await fetch(link.dataset.calls ?? '', { redirect: 'manual' }).catch(() => null);
    /** @type {{ waiting: number, reviews: number, calls: { key: string, title: string, body: string, url: string }[] } | null} */
    const news = response?.ok ? await response.json().catch(() => null) : null;
    if (!news) continue;
    link.toggleAttribute('data-waiting', news.waiting > 0);
    document.querySelector('.rail [href$="/reviews"]')?.toggleAttribute('data-waiting', news.reviews > 0);
    const fresh = news.calls.filter(({ key }) => known && !known.has(key));
    known = new Set(news.calls.map(({ key }) => key));
    if (globalThis.Notification?.permission !== 'granted') continue;
    // The tag lets only one of several tabs show it.
    for (const { key, title, body, url } of fresh.slice(0, 3)) {
      new Notification(title, { body, tag: key }).addEventListener('click', () => {
        focus();
        location.assign(url);
      });
    }
  }
}

const callsLink = document.querySelector('[data-calls]');
if (callsLink instanceof HTMLElement) watchCalls(callsLink);

document.addEventListener('click', async ({ target }) => {
  if (!(target instanceof HTMLElement) || target.id !== 'notify') return;
  const isAllowed = (await globalThis.Notification?.requestPermission()) === 'granted';
  target.textContent = isAllowed ? 'Notifications are on' : 'The browser refuses them';
});
