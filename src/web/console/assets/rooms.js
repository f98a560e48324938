// In a room's box: the list of members behind @, and the recorder of voice notes.

/**
 * @param {HTMLElement} list
 * @param {HTMLTextAreaElement} text
 */
function startMentions(list, text) {
  let start = 0;

  function offer() {
    const [, typed] = text.value.slice(0, text.selectionStart).match(/(?:^|[^\w/])@([^@\n]*)$/) ?? [];
    /** @type {string[]} */
    const names = typed === undefined ? [] : JSON.parse(list.dataset.names ?? '[]');
    const fitting = names.filter((name) => name.toLowerCase().startsWith(typed?.toLowerCase() ?? ''));
    start = text.selectionStart - (typed?.length ?? 0);
    list.replaceChildren(
      ...fitting.map((name) => Object.assign(document.createElement('button'), { type: 'button', textContent: name })),
    );
    list.firstElementChild?.classList.add('chosen');
  }

  /** @param {Element} choice */
  function pick(choice) {
    text.setRangeText(`${choice.textContent} `, start, text.selectionStart, 'end');
    list.replaceChildren();
    text.focus();
  }

  text.addEventListener('input', offer);
  text.form?.addEventListener('sotto:sending', () => list.replaceChildren());
  list.addEventListener('click', ({ target }) => target instanceof HTMLButtonElement && pick(target));
  text.addEventListener('keydown', (event) => {
    const chosen = list.querySelector('.chosen');
    if (!chosen || event.isComposing) return;
    if (['Enter', 'Tab'].includes(event.key)) pick(chosen);
    else if (event.key === 'Escape') list.replaceChildren();
    else if (['ArrowDown', 'ArrowUp'].includes(event.key)) {
      const next = event.key === 'ArrowDown' ? chosen.nextElementSibling : chosen.previousElementSibling;
      chosen.classList.toggle('chosen', !next);
      next?.classList.add('chosen');
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });
}

/**
 * The recording becomes an attachment, so that words can go with it.
 * @param {HTMLButtonElement} button
 * @param {(file: File) => void} attach
 */
function startRecorder(button, attach) {
  /** @type {MediaRecorder | null} */
  let recorder = null;
  button.addEventListener('click', async () => {
    if (recorder) return recorder.stop();
    const stream = await navigator.mediaDevices?.getUserMedia({ audio: true }).catch(() => null);
    if (!stream) return button.replaceChildren('Allow the microphone, over HTTPS');
    recorder = new MediaRecorder(stream);
    recorder.addEventListener('dataavailable', ({ data }) => {
      const type = data.type.split(';')[0] ?? '';
      for (const track of stream.getTracks()) track.stop();
      attach(new File([data], `Voice note.${type.split('/')[1]}`, { type }));
      [recorder, button.textContent] = [null, 'Record'];
    });
    recorder.start();
    button.textContent = 'Stop recording';
    // Leaving the chat must not leave the microphone on.
    document.addEventListener('sotto:shown', () => button.isConnected || recorder?.stop());
  });
}

document.addEventListener('sotto:writer', (event) => {
  if (!(event instanceof CustomEvent)) return;
  /** @type {{ text: HTMLTextAreaElement, attach: (files: File[]) => void }} */
  const { text, attach } = event.detail;
  const [mentions, record, picker] = ['#mentions', '#record', '[type=file]'].map((it) => text.form?.querySelector(it));
  if (mentions instanceof HTMLElement) startMentions(mentions, text);
  if (record instanceof HTMLButtonElement && picker instanceof HTMLInputElement) {
    startRecorder(record, (file) => attach([...(picker.files ?? []), file]));
  }
});
