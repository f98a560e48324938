//! A one-time code proves an email address. No model sees the code, or decides whether it was right.

use std::time::Duration;

use super::{Tx, mail, thread};
use crate::domain::conversation::Conversation;
use crate::domain::job::Letter;
use crate::domain::language::{CODE, Sentence};
use crate::domain::verified::{CODE_TIME, CODE_TRIES, Challenge, codes_in, new_code};
use crate::store::{self, Result};

/// Nobody can have a stranger's mailbox flooded, or guess at its codes for long.
const CODES_PER_ADDRESS: (usize, Duration) = (5, Duration::from_hours(24));
const CODES_PER_CONVERSATION: (usize, Duration) = (3, Duration::from_hours(1));
const CODES_PER_WORKSPACE: (usize, Duration) = (500, Duration::from_hours(1));

/// Returns whether a code is on its way.
pub(super) fn send_code(tx: &mut Tx<'_>, conversation: &mut Conversation, email: String) -> Result<bool> {
    let (id, workspace) = (conversation.id, conversation.workspace);
    for (what, (most, period)) in [
        (format!("codes {id}"), CODES_PER_CONVERSATION),
        (format!("codes {workspace} {email}"), CODES_PER_ADDRESS),
        (format!("codes {workspace}"), CODES_PER_WORKSPACE),
    ] {
        if store::throttle::attempt(tx.c, &what, most, period, tx.now)?.is_some() {
            return Ok(false);
        }
    }
    let (code, voice) = (new_code(), tx.voice(conversation)?);
    let text = voice.say(Sentence::Code, None).replace(CODE, &code);
    mail::enqueue_from_workspace(tx, workspace, &Letter { to: email.clone(), subject: voice.workspace.name.clone(), text })?;
    let proof = tx.gateway.signer.sign(&statement(conversation, &email, &code));
    conversation.care.challenge = Some(Challenge { email, proof, expires_at: tx.now + CODE_TIME, tries: 0 });
    Ok(true)
}

/// For each message of the contact's.
pub(super) fn check(tx: &mut Tx<'_>, conversation: &mut Conversation, text: &str) -> Result<()> {
    let Some(mut challenge) = conversation.care.challenge.take().filter(|it| it.expires_at > tx.now) else { return Ok(()) };
    for code in codes_in(text) {
        if tx.gateway.signer.signed(&statement(conversation, &challenge.email, &code), &challenge.proof) {
            thread::notice(tx, conversation, &format!("The customer verified {} with a one-time code.", challenge.email))?;
            conversation.care.verified_email = Some(challenge.email);
            return Ok(());
        }
        challenge.tries += 1;
        if challenge.tries == CODE_TRIES {
            return Ok(());
        }
    }
    conversation.care.challenge = Some(challenge);
    Ok(())
}

fn statement(conversation: &Conversation, email: &str, code: &str) -> String {
    format!("code {} {email} {code}", conversation.id)
}
