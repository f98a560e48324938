// Lets a visitor choose a part of the page, by pointer or by Tab and Enter.

const POINTED_CHARACTERS = 500;

/**
 * Its visible text, which leaves out what is typed in fields.
 * @param {Element} part
 */
function wordsOf(part) {
  // biome-ignore lint/performance/useDomNodeTextContent: hidden text must stay on the page
  const shown = part instanceof HTMLElement && !part.isContentEditable ? part.innerText.trim() : '';
  const name = ['aria-label', 'alt', 'placeholder', 'title'].map((key) => part.getAttribute(key)).find(Boolean);
  return [...(shown || name || part.localName).replace(/\s+/g, ' ')].slice(0, POINTED_CHARACTERS).join('').toWellFormed();
}

/**
 * Resolves to the part's words, or to nothing if the visitor gives up.
 * @param {HTMLElement} chat
 * @param {HTMLElement} frame
 * @returns {Promise<string>}
 */
export function pointAtPage(chat, frame) {
  const stop = new AbortController();
  return new Promise((done) => {
    /** @param {Event} event */
    const follow = (event) => {
      const [part, key] = [event.target, event instanceof KeyboardEvent && event.key];
      const isPage = part instanceof Element && part !== chat;
      if (event.type === 'click' || key === 'Enter' || key === 'Escape') {
        stop.abort();
        frame.hidden = true;
        done(isPage && key !== 'Escape' ? wordsOf(part) : '');
      } else if (isPage && !key) {
        const { left, top, width, height } = part.getBoundingClientRect();
        Object.assign(frame.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
        frame.hidden = false;
      }
      // The page must not act on the click that chooses.
      if (!stop.signal.aborted && !event.type.endsWith('down')) return;
      if (key && !stop.signal.aborted) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    for (const type of ['pointerover', 'focusin', 'pointerdown', 'mousedown', 'click', 'keydown']) {
      addEventListener(type, follow, { capture: true, signal: stop.signal });
    }
  });
}
