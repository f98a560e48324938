//! Contacts and saved replies from CSV. A file with a bad row changes nothing, and a repeat adds nothing.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use super::contact::Details;
use super::{Actor, Error, Result, audit, saved_reply};
use crate::domain::id::WorkspaceId;
use crate::domain::role::Role;
use crate::domain::table::{Columns, Row};
use crate::domain::text::{NOT_UNICODE, decode};
use crate::gateway::{Gateway, Tx};
use crate::store::directory::{self, Profile};
use crate::store::saved_reply::SavedReply;
use crate::store::{self, Conn};

/// On SQLite every other write waits meanwhile.
const ROWS_AT_ONCE: usize = 500;

const CONTACTS: Columns<5> = Columns {
    names: [
        &["name", "fullname", "contactname", "displayname"],
        &["firstname", "givenname"],
        &["lastname", "familyname", "surname"],
        &["email", "emailaddress", "mail"],
        &["phone", "phonenumber", "mobile", "mobilephone", "telephone", "whatsapp"],
    ],
    suffice: |[.., email, phone]| email || phone,
    missing: "no header has a column `email` or `phone`",
};

const REPLIES: Columns<2> = Columns {
    names: [&["title", "name", "shortcode", "shortcut"], &["text", "content", "body", "message", "reply"]],
    suffice: |[title, text]| title && text,
    missing: "no header has the columns `title` and `text`",
};

/// A contact with a row's address or number takes the row's other cells. Returns the number of rows.
pub async fn contacts(gateway: &Arc<Gateway>, actor: &Actor, file: Vec<u8>) -> Result<usize> {
    let workspace = actor.acting_as(Role::Admin)?;
    let details = |(line, [name, first, last, email, phone]): Row<5>| {
        let name = if name.is_empty() { format!("{first} {last}") } else { name };
        match (Details { name: Some(name), email: Some(email), phone: Some(phone) }).checked() {
            Ok(Details { email: None, phone: None, .. }) => Err(at(line, "give a mail address or a phone number")),
            other => other.map_err(|problem| at(line, problem.message)),
        }
    };
    let all = read(&CONTACTS, file).await?.into_iter().map(details).collect::<Result<Vec<_>>>()?;
    for some in all.chunks(ROWS_AT_ONCE).map(<[_]>::to_vec) {
        gateway.store.write(move |c| some.into_iter().try_for_each(|details| add_contact(c, workspace, details))).await?;
    }
    let (actor, count) = (actor.clone(), all.len());
    gateway.change(move |tx: &mut Tx<'_>| audit::record(tx, &actor, "Imported contacts", format!("{count} rows"))).await?;
    Ok(count)
}

fn add_contact(c: &mut Conn, workspace: WorkspaceId, Details { name, email, phone }: Details) -> store::Result<()> {
    let mut with =
        |handle: &Option<String>| handle.as_ref().map_or(Ok(None), |handle| directory::with_handle(c, workspace, handle));
    // Colleagues and families share a number.
    let known = with(&email)?.or(with(&phone)?.filter(|known| known.email.is_none() || email.is_none()));
    match known {
        Some(it) => {
            directory::save(c, &Profile { name: name.or(it.name), email: email.or(it.email), phone: phone.or(it.phone), ..it })
        }
        None => directory::insert(c, &Profile { email, phone, ..Profile::new(workspace, name, None) }),
    }
}

/// Returns their number.
pub async fn saved_replies(gateway: &Arc<Gateway>, actor: &Actor, file: Vec<u8>) -> Result<usize> {
    actor.acting_as(Role::Admin)?;
    let mut all = BTreeMap::new();
    for (line, [title, text]) in read(&REPLIES, file).await? {
        let reply = saved_reply::checked(gateway, SavedReply { title, text }).map_err(|error| at(line, error))?;
        if all.insert(reply.title.clone(), reply.clone()).is_some_and(|other| other.text != reply.text) {
            return Err(at(line, "an earlier row has this title; rename one of them"));
        }
    }
    let count = all.len();
    saved_reply::save_all(gateway, actor, all.into_values().collect()).await.map(|()| count)
}

async fn read<const N: usize>(columns: &'static Columns<N>, file: Vec<u8>) -> Result<Vec<Row<N>>> {
    let rows = tokio::task::spawn_blocking(move || columns.read(&decode(&file).ok_or(NOT_UNICODE)?)).await;
    rows.unwrap_or_else(|error| Err(error.to_string())).map_err(|why| Error::Invalid(format!("the file can't be read: {why}")))
}

fn at(line: u64, why: impl Display) -> Error {
    Error::Invalid(format!("line {line}: {why}"))
}
