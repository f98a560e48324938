// Plays a turn's events one by one, and lights the org chart and the meters as it goes.
const LOOK_EVERY_MS = 250;
const AFTER_TROUBLE_MS = 2000;
const TICK_MS = 100;
/** What each kind of event makes of its agent. @type {Record<string, string>} */
const STATES = { message: 'working', question: 'working', tool: 'working', note: 'done', trouble: 'failed', reply: 'done' };

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * @param {string} name
 * @param {number} value
 */
function setMeter(name, value) {
  const meter = document.querySelector(`[data-meter="${name}"]`);
  const time = value < 1000 ? `${value} ms` : `${(Math.floor(value / 100) / 10).toFixed(1)} s`;
  meter?.querySelector('strong')?.replaceChildren(name === 'ms' ? time : value.toLocaleString('en'));
  meter?.querySelector('progress')?.setAttribute('value', String(value));
}

/**
 * The turn's events so far, or none if they can't be had just now.
 * @param {string} source
 */
async function fetchEvents(source) {
  const markup = await fetch(source)
    .then((response) => (response.ok && !response.redirected ? response.text() : null))
    .catch(() => null);
  if (markup === null) return null;
  // The server has escaped every text in it.
  return [...new DOMParser().parseFromString(markup, 'text/html').querySelectorAll('li')];
}

/** @param {HTMLElement} scene */
async function play(scene) {
  const { source, elapsed } = scene.dataset;
  const usualGap = scene.closest('[data-slow]') ? 1100 : 380;
  const gap = matchMedia('(prefers-reduced-motion: reduce)').matches ? 0 : usualGap;
  const began = performance.now() - Number(elapsed);
  const ticker = source ? setInterval(() => setMeter('ms', Math.round(performance.now() - began)), TICK_MS) : 0;
  let events = [...scene.querySelectorAll('li')];
  scene.replaceChildren();
  scene.dataset.playing = 'Working…';
  while (scene.lastElementChild?.getAttribute('data-kind') !== 'reply') {
    const event = events[scene.childElementCount];
    if (event) {
      const { kind = '', agent, consultations, ms, tokens } = event.dataset;
      if (kind === 'reply') clearInterval(ticker);
      if (kind === 'reply' || !source) setMeter('ms', Number(ms));
      setMeter('consultations', Number(consultations));
      setMeter('tokens', Number(tokens));
      document.querySelector(`[data-member="${CSS.escape(agent ?? '')}"]`)?.setAttribute('data-state', STATES[kind]);
      scene.append(event);
      scene.parentElement?.scrollTo({ top: scene.parentElement.scrollHeight });
      if (kind !== 'reply') await pause(gap);
    } else if (source) {
      await pause(LOOK_EVERY_MS);
      const news = await fetchEvents(source);
      scene.dataset.playing = news ? 'Working…' : 'Reconnecting…';
      if (news) events = news;
      else await pause(AFTER_TROUBLE_MS);
    } else break;
  }
  delete scene.dataset.playing;
}

const shownScene = document.getElementById('scene');
if (shownScene) play(shownScene);
