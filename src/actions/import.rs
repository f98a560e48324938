//! Contacts and saved replies from CSV. A file with a bad row changes nothing, and a repeat adds nothing.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use super::contact::Details;
use super::{Actor, Error, Result, audit, saved_reply};
use crate::domain::id::WorkspaceId;
use crate::domain::role::Role;
use crate::domain::table::{Columns, Row, Table};
use crate::domain::text::{NOT_UNICODE, decode};
use crate::gateway::{Gateway, Tx};
use crate::store::directory::{self, Profile};
use crate::store::saved_reply::SavedReply;
use crate::store::{self, Conn};

/// On SQLite every other write waits meanwhile.
const ROWS_AT_ONCE: usize = 500;

const CONTACTS: Columns<5> = Columns {
    names: [
        &["name", "fullname", "contactname", "displayname", "nombre", "nome", "nom"],
        &["firstname", "givenname", "vorname", "prénom"],
        &["lastname", "familyname", "surname", "nachname", "apellido", "sobrenome"],
        &["email", "emailaddress", "mail", "email1value", "emailadresse", "correo", "correoelectrónico", "courriel"],
        &[
            "whatsapp",
            "mobile",
            "mobilephone",
            "mobil",
            "handy",
            "móvil",
            "celular",
            "phone",
            "phonenumber",
            "phone1value",
            "telephone",
            "telefon",
            "telefone",
            "teléfono",
            "téléphone",
        ],
    ],
    suffice: |[.., email, phone]| email || phone,
    missing: "no header has a column `email` or `phone`",
};

const REPLIES: Columns<2> = Columns {
    names: [&["title", "name", "shortcode", "shortcut"], &["text", "content", "body", "message", "reply"]],
    suffice: |[title, text]| title && text,
    missing: "no header has the columns `title` and `text`",
};

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Imported {
    pub count: usize,
    /// The columns that were not read.
    pub ignored: Vec<String>,
}

impl Display for Imported {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Imported {} row{}", self.count, if self.count == 1 { "" } else { "s" })?;
        if self.ignored.is_empty() { Ok(()) } else { write!(formatter, ", without the columns {}", self.ignored.join(", ")) }
    }
}

/// A contact with a row's address or number takes the row's other cells.
pub async fn contacts(gateway: &Arc<Gateway>, actor: &Actor, file: Vec<u8>) -> Result<Imported> {
    let workspace = actor.acting_as(Role::Admin)?;
    let details = |(line, [name, first, last, email, phone]): Row<5>| {
        let [first, last] = [&first, &last].map(|part| if name.contains(part) { "" } else { part });
        let name = Vec::from_iter([first, &name, last].into_iter().filter(|part| !part.is_empty())).join(" ");
        match (Details { name: Some(name), email: Some(email), phone: Some(phone) }).checked() {
            Ok(Details { email: None, phone: None, .. }) => Err(at(line, "give a mail address or a phone number")),
            other => other.map_err(|problem| at(line, problem.message)),
        }
    };
    let Table { rows, ignored, .. } = read(&CONTACTS, file).await?;
    let all = rows.into_iter().map(details).collect::<Result<Vec<_>>>()?;
    for some in all.chunks(ROWS_AT_ONCE).map(<[_]>::to_vec) {
        gateway.store.write(move |c| some.into_iter().try_for_each(|details| add_contact(c, workspace, details))).await?;
    }
    let (actor, count) = (actor.clone(), all.len());
    gateway.change(move |tx: &mut Tx<'_>| audit::record(tx, &actor, "Imported contacts", format!("{count} rows"))).await?;
    Ok(Imported { count, ignored })
}

fn add_contact(c: &mut Conn, workspace: WorkspaceId, Details { name, email, phone }: Details) -> store::Result<()> {
    let mut with =
        |handle: &Option<String>| handle.as_ref().map_or(Ok(None), |handle| directory::with_handle(c, workspace, handle));
    // Colleagues and families share a number.
    let known = match with(&email)? {
        None => with(&phone)?.filter(|known| known.email.is_none() || email.is_none()),
        found => found,
    };
    match known {
        Some(it) => {
            directory::save(c, &Profile { name: name.or(it.name), email: email.or(it.email), phone: phone.or(it.phone), ..it })
        }
        None => directory::insert(c, &Profile { email, phone, ..Profile::new(workspace, name, None) }),
    }
}

pub async fn saved_replies(gateway: &Arc<Gateway>, actor: &Actor, file: Vec<u8>) -> Result<Imported> {
    actor.acting_as(Role::Admin)?;
    let mut all = BTreeMap::new();
    let Table { rows, ignored, .. } = read(&REPLIES, file).await?;
    for (line, [title, text]) in rows {
        let reply = saved_reply::checked(gateway, SavedReply { title, text }).map_err(|error| at(line, error))?;
        if all.insert(reply.title.clone(), reply.clone()).is_some_and(|other| other.text != reply.text) {
            return Err(at(line, "an earlier row has this title; rename one of them"));
        }
    }
    let count = all.len();
    saved_reply::save_all(gateway, actor, all.into_values().collect()).await.map(|()| Imported { count, ignored })
}

pub(super) async fn read<const N: usize>(columns: &'static Columns<N>, file: Vec<u8>) -> Result<Table<N>> {
    let rows = tokio::task::spawn_blocking(move || columns.read(&decode(&file).ok_or(NOT_UNICODE)?)).await;
    rows.unwrap_or_else(|error| Err(error.to_string())).map_err(|why| Error::Invalid(format!("the file can't be read: {why}")))
}

pub(super) fn at(line: u64, why: impl Display) -> Error {
    Error::Invalid(format!("line {line}: {why}"))
}
