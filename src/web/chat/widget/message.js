// One message as nodes.
import { button, element } from './dom.js';

/** @typedef {{ text: string, bold?: boolean, italic?: boolean, struck?: boolean, code?: boolean, link?: string }} Run */
/** @typedef {{ name: string, mime?: string, path?: string }} Attached */
/** @typedef {{ token: string, good: boolean | null, choices: string[] }} Rating */
/** @typedef {{ id: string, from: string, text: string, runs?: Run[], automated?: boolean, files?: Attached[], rating?: Rating }} Item */

const POINTED = /^\[Pointed at “(.*)” on \S+\]\n?/;
const THUMBNAIL_WIDTH = 440;
const NEW_TAB = { target: '_blank', rel: 'noopener noreferrer' };

/** @param {Run} run */
function styled(run) {
  const styles = /** @type {const} */ (['bold', 'italic', 'struck', 'code']).filter((style) => run[style]).join(' ');
  return run.link
    ? element('a', { class: styles, href: run.link, ...NEW_TAB }, run.text)
    : element('span', { class: styles }, run.text);
}

/**
 * A picture is drawn on a canvas, so that a page's policy needs no rule for images.
 * @param {Attached} file
 * @param {string} base
 */
function attached({ name, mime, path }, base) {
  if (!path) return element('span', { class: 'file' }, name);
  const link = element('a', { class: 'file', href: new URL(`../../../${path}`, base).href, ...NEW_TAB }, name);
  const draw = async () => {
    const picture = await createImageBitmap(await (await fetch(link.href)).blob(), { resizeWidth: THUMBNAIL_WIDTH });
    const canvas = element('canvas', { width: `${picture.width}`, height: `${picture.height}` });
    canvas.getContext('2d')?.drawImage(picture, 0, 0);
    link.prepend(canvas);
  };
  const seen = new IntersectionObserver(([entry]) => {
    if (!entry?.isIntersecting) return;
    seen.disconnect();
    draw().catch(() => {});
  });
  if (mime?.startsWith('image/')) seen.observe(link);
  return link;
}

/**
 * @param {Rating} rating
 * @param {import('./line.js').Line} line
 */
function choices({ token, good: given, choices: labels }, line) {
  const buttons = [true, false].map((good, place) => {
    const choose = async () => {
      if (!(await line.call('ratings', { token, good }).catch(() => null))?.ok) return line.tell('failed');
      for (const [each, node] of buttons.entries()) node.ariaPressed = String(each === place);
    };
    return button(labels[place] ?? '', choose, { class: 'chip', 'aria-pressed': String(given === good) });
  });
  return element('span', { class: 'chips' }, ...buttons);
}

/**
 * @param {Item} item
 * @param {import('./line.js').Line} line
 * @param {import('./words.js').Say} say
 */
export function messageNode({ from, text, runs, automated, files = [], rating }, line, say) {
  const [whole = '', pointed] = (from === 'customer' && POINTED.exec(text)) || [];
  const words = element('span', { class: 'words', dir: 'auto' }, ...(runs?.map(styled) ?? [text.slice(whole.length)]));
  const node = element('p', { class: `message ${from}` }, words, ...files.map((file) => attached(file, line.base)));
  if (pointed) node.prepend(element('q', { dir: 'auto' }, pointed));
  if (from === 'customer') node.prepend(element('span', { class: 'unseen' }, `${say('you')}: `));
  if (rating) node.append(choices(rating, line));
  if (automated) node.append(element('small', {}, say('ai')));
  return node;
}

/**
 * Without the address's query and fragment, which may hold a secret.
 * @param {string} text
 */
export function pointedLine(text) {
  return `[Pointed at “${text}” on ${location.origin}${location.pathname}]\n`;
}
