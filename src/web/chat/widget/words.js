// The widget's own words, in the order of `LANGUAGES`.

const LANGUAGES = ['en', 'es', 'pt', 'fr', 'de', 'ar'];

// biome-ignore format: a table
const WORDS = {
  open: ['Chat with us', 'Chatea con nosotros', 'Fale conosco', 'Discuter avec nous', 'Chatten Sie mit uns', 'تحدث معنا'],
  title: ['Support', 'Soporte', 'Suporte', 'Assistance', 'Support', 'الدعم'],
  greeting: ['Hello! How can we help?', '¡Hola! ¿En qué podemos ayudarte?', 'Olá! Como podemos ajudar?', 'Bonjour ! Comment pouvons-nous vous aider ?', 'Hallo! Wie können wir helfen?', 'مرحبًا! كيف يمكننا مساعدتك؟'],
  close: ['Close the chat', 'Cerrar el chat', 'Fechar o chat', 'Fermer la discussion', 'Chat schließen', 'إغلاق المحادثة'],
  write: ['Write a message', 'Escribe un mensaje', 'Escreva uma mensagem', 'Écrivez un message', 'Nachricht schreiben', 'اكتب رسالة'],
  send: ['Send', 'Enviar', 'Enviar', 'Envoyer', 'Senden', 'إرسال'],
  you: ['You', 'Tú', 'Você', 'Vous', 'Sie', 'أنت'],
  ai: ['AI assistant', 'Asistente de IA', 'Assistente de IA', 'Assistant IA', 'KI-Assistent', 'مساعد ذكاء اصطناعي'],
  typing: ['A reply is on its way', 'La respuesta está en camino', 'A resposta está a caminho', 'Une réponse arrive', 'Eine Antwort ist unterwegs', 'الرد في الطريق'],
  unread: ['New message', 'Mensaje nuevo', 'Nova mensagem', 'Nouveau message', 'Neue Nachricht', 'رسالة جديدة'],
  person: ['Talk to a person', 'Hablar con una persona', 'Falar com uma pessoa', 'Parler à une personne', 'Mit einem Menschen sprechen', 'التحدث إلى شخص'],
  attach: ['Attach a file', 'Adjuntar un archivo', 'Anexar um arquivo', 'Joindre un fichier', 'Datei anhängen', 'إرفاق ملف'],
  remove: ['Remove', 'Quitar', 'Remover', 'Retirer', 'Entfernen', 'إزالة'],
  point: ['Point at a part of the page', 'Señalar una parte de la página', 'Apontar uma parte da página', 'Montrer une partie de la page', 'Auf eine Stelle der Seite zeigen', 'الإشارة إلى جزء من الصفحة'],
  pointing: ['Choose a part of the page. Esc cancels.', 'Elige una parte de la página. Esc cancela.', 'Escolha uma parte da página. Esc cancela.', 'Choisissez une partie de la page. Échap annule.', 'Wählen Sie eine Stelle der Seite. Esc bricht ab.', 'اختر جزءًا من الصفحة. اضغط Esc للإلغاء.'],
  email: ['Your email, in case you leave', 'Tu correo, por si te vas', 'Seu e-mail, caso você saia', 'Votre e-mail, si vous partez', 'Ihre E-Mail, falls Sie gehen', 'بريدك الإلكتروني إن غادرت'],
  waiting: ['Waiting for a person', 'Esperando a una persona', 'Aguardando uma pessoa', 'En attente d’une personne', 'Warten auf einen Menschen', 'في انتظار أحد الموظفين'],
  save: ['Save', 'Guardar', 'Salvar', 'Enregistrer', 'Speichern', 'حفظ'],
  saved: ['If you leave, we will reply by email.', 'Si te vas, te responderemos por correo.', 'Se você sair, responderemos por e-mail.', 'Si vous partez, nous répondrons par e-mail.', 'Wenn Sie gehen, antworten wir per E-Mail.', 'إذا غادرت فسنرد عبر البريد الإلكتروني.'],
  report: ['Report a problem', 'Informar de un problema', 'Relatar um problema', 'Signaler un problème', 'Problem melden', 'الإبلاغ عن مشكلة'],
  problem: ['What went wrong?', '¿Qué ha fallado?', 'O que deu errado?', 'Que s’est-il passé ?', 'Was ist schiefgegangen?', 'ما الخطأ الذي حدث؟'],
  thanks: ['Thank you. We have your report.', 'Gracias. Hemos recibido tu aviso.', 'Obrigado. Recebemos o seu relato.', 'Merci. Nous avons reçu votre signalement.', 'Danke. Ihre Meldung ist angekommen.', 'شكرًا لك. وصلنا بلاغك.'],
  offline: ['Reconnecting…', 'Reconectando…', 'Reconectando…', 'Reconnexion…', 'Verbindung wird hergestellt…', 'جارٍ إعادة الاتصال…'],
  long: ['That message is too long. Please shorten it.', 'El mensaje es demasiado largo. Acórtalo, por favor.', 'A mensagem é longa demais. Encurte-a, por favor.', 'Ce message est trop long. Merci de le raccourcir.', 'Die Nachricht ist zu lang. Bitte kürzen Sie sie.', 'الرسالة طويلة جدًا. يرجى اختصارها.'],
  large: ['Send 10 files at most, of # MB together.', 'Envía como máximo 10 archivos, de # MB en total.', 'Envie no máximo 10 arquivos, com # MB no total.', 'Envoyez 10 fichiers au plus, de # Mo au total.', 'Senden Sie höchstens 10 Dateien mit zusammen # MB.', 'أرسل 10 ملفات كحد أقصى، بحجم إجمالي # ميغابايت.'],
  later: ['That did not work. Please try again later.', 'No ha funcionado. Inténtalo más tarde.', 'Não funcionou. Tente de novo mais tarde.', 'Cela n’a pas fonctionné. Réessayez plus tard.', 'Das hat nicht geklappt. Bitte versuchen Sie es später.', 'لم ينجح ذلك. يرجى المحاولة لاحقًا.'],
  expired: ['Please reload the page to go on.', 'Recarga la página para continuar.', 'Recarregue a página para continuar.', 'Rechargez la page pour continuer.', 'Bitte laden Sie die Seite neu.', 'يرجى إعادة تحميل الصفحة للمتابعة.'],
  refused: ['This chat is not available here.', 'Este chat no está disponible aquí.', 'Este chat não está disponível aqui.', 'Cette discussion n’est pas disponible ici.', 'Dieser Chat ist hier nicht verfügbar.', 'هذه المحادثة غير متاحة هنا.'],
};

/** @typedef {(word: keyof typeof WORDS) => string} Say */

/**
 * Speaks the first of `tags` that it knows.
 * @param {(string | undefined)[]} tags
 */
export function speak(tags) {
  const language = tags.map((tag) => tag?.split(/[-_]/)[0]?.toLowerCase() ?? '').find((it) => LANGUAGES.includes(it)) ?? 'en';
  /** @type {Say} */
  const say = (word) => WORDS[word][LANGUAGES.indexOf(language)] ?? '';
  return { language, say };
}
