// The widget builds every node itself and parses no markup, so text stays text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/**
 * @param {Node | string} label
 * @param {() => void} action
 * @param {Record<string, string>} attributes
 */
export function button(label, action, attributes = {}) {
  const node = element('button', { type: 'button', ...attributes }, label);
  node.addEventListener('click', action);
  return node;
}

/**
 * @param {string} shape
 * @param {string} label
 * @param {() => void} action
 */
export function iconButton(shape, label, action) {
  const [svg, path] = ['svg', 'path'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag));
  svg?.setAttribute('viewBox', '0 0 24 24');
  path?.setAttribute('d', shape);
  svg?.append(path ?? '');
  return button(svg ?? '', action, { class: 'icon', 'aria-label': label, title: label });
}

/**
 * A browser may refuse storage altogether. The chat then lasts as long as the page.
 * @template T
 * @param {() => T} use
 */
export function stored(use) {
  try {
    return use();
  } catch {
    return null;
  }
}
