// Keeps the inbox current. It fetches the page that a link, a form or the clock asks for, and changes only what differs.
const POLL_MS = 1000;
const HIDDEN_POLL_MS = 10_000;
const TOAST_MS = 5000;

/**
 * Leaves alone what a person has opened, typed or focused.
 * @param {Node} old
 * @param {Node} fresh
 */
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (['open', 'aria-busy'].includes(name) || old.getAttribute(name) === value) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  if (old instanceof HTMLTextAreaElement) old.dataset.offered = fresh.textContent ?? '';
  if (!old.hasAttribute('data-keep')) morphChildren(old, fresh);
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function morphChildren(old, fresh) {
  const key = (/** @type {Node} */ node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute('id') : ''}`;
  const spare = Map.groupBy(old.childNodes, key);
  const pairs = [...fresh.childNodes].map((child) => ({ child, twin: spare.get(key(child))?.shift() }));
  for (const node of [...spare.values()].flat()) node.remove();
  pairs.forEach(({ child, twin }, place) => {
    if (twin) morph(twin, child);
    const there = old.childNodes[place] ?? null;
    if (twin !== there) old.insertBefore(twin ?? child, there);
  });
}

/** @param {Element} content */
function toast(content) {
  document.querySelector('#toast')?.remove();
  const box = Object.assign(document.createElement('div'), { id: 'toast' });
  box.append(content);
  document.body.append(box);
  setTimeout(() => box.remove(), TOAST_MS);
}

/** @param {string} text */
function toastFault(text) {
  toast(Object.assign(document.createElement('p'), { className: 'alert failed', role: 'alert', textContent: text }));
}

/** @param {HTMLElement} inbox */
function startLive(inbox) {
  const offline = Object.assign(document.createElement('p'), { id: 'offline', className: 'badge waiting', role: 'status' });
  offline.textContent = 'Reconnecting…';
  /** Counts what the person asked for. An older answer is not shown. */
  let asked = 0;
  let waiting = 0;
  let tag = '';
  let pointedAt = 0;

  /**
   * Returns whether the server did it.
   * @param {string} url
   * @param {RequestInit} [options]
   */
  async function visit(url, options) {
    const mine = ++asked;
    waiting++;
    try {
      const response = await fetch(url, options);
      const page = parse(await response.text());
      const [fresh, notice] = [page.querySelector('#inbox'), page.querySelector('.notice .alert, .writer .alert.failed')];
      if (response.ok && !fresh) location.assign(response.url);
      else if (notice) toast(notice);
      else if (!fresh) toastFault(page.querySelector('.card p')?.textContent ?? 'That did not work.');
      if (response.ok && fresh && mine === asked) {
        if (response.url !== location.href) history.pushState(null, '', response.url);
        show(fresh, '');
      }
      return response.ok && !!fresh && !notice?.matches('.failed');
    } catch {
      toastFault('The gateway did not answer. Look at the conversation before you try again.');
      return false;
    } finally {
      waiting--;
    }
  }

  /** @param {string} markup */
  function parse(markup) {
    return new DOMParser().parseFromString(markup, 'text/html');
  }

  /**
   * @param {Element} fresh
   * @param {string} newTag
   */
  function show(fresh, newTag) {
    tag = newTag;
    morph(inbox, fresh);
    inbox.dispatchEvent(new Event('sotto:shown', { bubbles: true }));
  }

  async function poll() {
    const mine = asked;
    const headers = { 'sotto-poll': document.visibilityState, 'if-none-match': tag };
    const response = await fetch(location.href, { headers, signal: AbortSignal.timeout(HIDDEN_POLL_MS) });
    const fresh = parse(await response.text()).querySelector('#inbox');
    if (response.status >= 500) throw new Error(response.statusText);
    offline.remove();
    if (mine !== asked || response.status === 304) return;
    if (!fresh) return location.reload();
    // No row moves under a pointer that is about to click.
    const rows = performance.now() - pointedAt < 2 * POLL_MS && inbox.querySelector('#rows');
    if (rows) fresh.querySelector('#rows')?.replaceWith(rows.cloneNode(true));
    show(fresh, rows ? '' : (response.headers.get('etag') ?? ''));
  }

  async function follow() {
    for (let last = 0; ; await new Promise((done) => setTimeout(done, POLL_MS))) {
      if (waiting || (document.hidden && Date.now() - last < HIDDEN_POLL_MS)) continue;
      last = Date.now();
      await poll().catch(() => document.body.append(offline));
    }
  }

  inbox.addEventListener('pointermove', ({ target, timeStamp }) => {
    pointedAt = target instanceof Element && target.closest('#rows li') ? timeStamp : 0;
  });
  inbox.addEventListener('click', (event) => {
    const link = event.target instanceof Element ? event.target.closest('a') : null;
    const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || link?.target || link?.hasAttribute('download'));
    if (!link || !isPlain || link.pathname.split('/')[3] !== location.pathname.split('/')[3]) return;
    event.preventDefault();
    visit(link.href).then(() => resetForm('#filters'));
  });
  inbox.addEventListener('change', ({ target }) => {
    if (target instanceof HTMLSelectElement && 'submits' in target.dataset) target.form?.requestSubmit();
  });
  inbox.addEventListener('submit', async (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    event.preventDefault();
    event.stopPropagation();
    if (form.ariaBusy) return;
    form.ariaBusy = 'true';
    const data = new FormData(form, event.submitter);
    const pairs = new URLSearchParams([...data].map(([name, value]) => [name, String(value)]));
    const body = form.enctype === 'multipart/form-data' ? data : pairs;
    const sent = form.method === 'get' ? visit(`${form.action}?${pairs}`) : visit(form.action, { method: 'POST', body });
    form.dispatchEvent(new CustomEvent('sotto:sending', { detail: sent, bubbles: true }));
    if ((await sent) && form.method === 'post' && form.id !== 'writer') form.reset();
    form.closest('details')?.removeAttribute('open');
    form.ariaBusy = null;
  });
  addEventListener('popstate', () => location.reload());
  const first = document.querySelector('.notice');
  if (first) toast(first);
  follow();
}

/** @param {string} selector */
function resetForm(selector) {
  const form = document.querySelector(selector);
  if (form instanceof HTMLFormElement) form.reset();
}

const inboxPage = document.getElementById('inbox');
if (inboxPage) startLive(inboxPage);

/**
 * A part of another page is fetched again, every so many milliseconds, for as long as it has `data-follow`.
 * @param {HTMLElement} part
 */
async function followPart(part) {
  while (part.dataset.follow) {
    await new Promise((done) => setTimeout(done, Number(part.dataset.follow)));
    const response = document.hidden ? null : await fetch(location.href, { headers: { 'sotto-poll': '1' } }).catch(() => null);
    const text = response?.ok ? await response.text().catch(() => '') : '';
    const fresh = new DOMParser().parseFromString(text, 'text/html').getElementById(part.id);
    // A button must not move from under the pointer, and leave another in its place.
    if (fresh && !part.querySelector('form:hover, form:focus-within')) morph(part, fresh);
  }
}

for (const part of document.querySelectorAll('[data-follow]')) if (part instanceof HTMLElement) followPart(part);
