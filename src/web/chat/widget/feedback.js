// The form in which a visitor reports a problem.
import { button, element } from './dom.js';

/**
 * Returns the button that shows it, and the form.
 * @param {import('./words.js').Say} say
 * @param {{ send(feedback: object): Promise<boolean>, point(): Promise<string> }} owner
 */
export function feedbackForm(say, owner) {
  const text = element('textarea', {
    rows: '3',
    required: '',
    dir: 'auto',
    'aria-label': say('problem'),
    placeholder: say('problem'),
  });
  const pointed = element('bdi');
  const point = async () => {
    pointed.textContent = (await owner.point()) || pointed.textContent;
    text.focus();
  };
  const buttons = element(
    'div',
    { class: 'chips' },
    button(say('point'), point, { class: 'chip point' }),
    element('button', { class: 'chip' }, say('send')),
  );
  const form = element('form', { class: 'feedback', hidden: '' }, text, pointed, buttons);
  const toggle = button(say('report'), () => show(!!form.hidden), { class: 'chip report', 'aria-expanded': 'false' });

  /** @param {boolean} isShown */
  function show(isShown) {
    [form.hidden, toggle.ariaExpanded] = [!isShown, String(isShown)];
    (isShown ? text : toggle).focus();
  }

  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    // A query may hold a secret of the host site's.
    const page = location.origin + location.pathname;
    if (!(await owner.send({ text: text.value.toWellFormed(), pointed: pointed.textContent, page }))) return;
    [text.value, pointed.textContent] = ['', ''];
    show(false);
  });
  return { toggle, form };
}
