//! Contacts and saved replies from CSV. A file with a bad row changes nothing, and a repeat adds nothing.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use super::contact::Details;
use super::{Actor, Error, Result, audit, saved_reply};
use crate::domain::id::WorkspaceId;
use crate::domain::role::Role;
use crate::domain::table::{Columns, Row, Table, has_tags};
use crate::domain::text::{NOT_UNICODE, decode, one_line};
use crate::gateway::{Gateway, Tx};
use crate::store::directory::{self, Profile};
use crate::store::saved_reply::SavedReply;
use crate::store::{self, Conn};

/// On SQLite every other write waits meanwhile.
const ROWS_AT_ONCE: usize = 500;

const CONTACTS: Columns<5> = Columns {
    names: [
        &["name", "fullname", "customername", "contactname", "displayname", "nombre", "nome", "nom"],
        &["firstname", "givenname", "vorname", "prénom"],
        &["lastname", "familyname", "surname", "nachname", "apellido", "sobrenome"],
        &[
            "email",
            "emailaddress",
            "primaryemail",
            "mail",
            "email1value",
            "emailadresse",
            "correo",
            "correoelectrónico",
            "courriel",
        ],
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
};

const REPLIES: Columns<2> = Columns {
    names: [&["title", "name", "shortcode", "shortcut"], &["text", "content", "bodytext", "body", "message", "reply"]],
    suffice: |[title, text]| title && text,
};

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Imported {
    pub count: usize,
    /// The columns that were not read.
    pub ignored: Vec<String>,
    /// What else to look at.
    pub remarks: Vec<String>,
}

impl Display for Imported {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Imported {} row{}", self.count, if self.count == 1 { "" } else { "s" })?;
        if !self.ignored.is_empty() {
            write!(formatter, ", without the columns {}", self.ignored.join(", "))?;
        }
        self.remarks.iter().try_for_each(|remark| write!(formatter, ". {remark}"))
    }
}

/// A contact with a row's address or number takes the row's other cells.
pub async fn contacts(gateway: &Arc<Gateway>, actor: &Actor, file: Vec<u8>) -> Result<Imported> {
    let workspace = actor.acting_as(Role::Admin)?;
    let Table { rows, ignored, passed_over } = read(&CONTACTS, file, "no header has a column `email` or `phone`").await?;
    let mut all = rows.into_iter().map(details).collect::<Result<Vec<_>>>()?;
    let nameless = passed_over + all.extract_if(.., |it| it.email.is_none() && it.phone.is_none()).count();
    let local = all.iter().filter(|it| it.phone.as_ref().is_some_and(|phone| !phone.starts_with('+'))).count();
    let remarks = remarks([
        (nameless, "Rows that were left out, since they have no mail address or phone number"),
        (local, "Numbers without a +, which WhatsApp matches only if they begin with their country"),
    ]);
    for some in all.chunks(ROWS_AT_ONCE).map(<[_]>::to_vec) {
        gateway.store.write(move |c| some.into_iter().try_for_each(|details| add_contact(c, workspace, details))).await?;
    }
    let (actor, count) = (actor.clone(), all.len());
    gateway.change(move |tx: &mut Tx<'_>| audit::record(tx, &actor, "Imported contacts", format!("{count} rows"))).await?;
    Ok(Imported { count, ignored, remarks })
}

fn details((line, [name, first, last, email, phone]): Row<5>) -> Result<Details> {
    let is_in_name = |part: &str| format!(" {name} ").to_lowercase().contains(&format!(" {part} ").to_lowercase());
    // Beside only one of the two, `name` may be the other.
    let name = match (first.as_str(), last.as_str()) {
        (part, "") | ("", part) if is_in_name(part) => name.clone(),
        ("", _) | (_, "") => format!("{first} {name} {last}"),
        _ if is_in_name(&first) && is_in_name(&last) => name.clone(),
        _ => format!("{first} {last}"),
    };
    let checked = Details { name: Some(one_line(&name)), email: Some(email), phone: Some(phone) }.checked();
    checked.map_err(|problem| at(line, problem))
}

/// Each with its count, unless that is 0.
fn remarks<const N: usize>(all: [(usize, &str); N]) -> Vec<String> {
    all.into_iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{words}: {count}")).collect()
}

fn add_contact(c: &mut Conn, workspace: WorkspaceId, Details { name, email, phone }: Details) -> store::Result<()> {
    let mut with =
        |handle: &Option<String>| handle.as_ref().map_or(Ok(None), |handle| directory::with_handle(c, workspace, handle));
    // Colleagues and families share a number.
    let known = match (with(&email)?, with(&phone)?) {
        (None, Some(it)) if it.email.is_none() || email.is_none() => {
            // A name that a platform gave may be a nickname.
            let is_same = it.name.is_none()
                || name.is_none()
                || it.name == name
                || (it.email.is_none() && !directory::identities(c, it.id)?.is_empty());
            match (&it.phone, &name) {
                (Some(number), Some(name)) if !is_same && email.is_none() => {
                    directory::with_number_and_name(c, workspace, number, name)?
                }
                _ => is_same.then_some(it),
            }
        }
        (found, _) => found,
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
    let Table { rows, ignored, .. } = read(&REPLIES, file, "no header has the columns `title` and `text`").await?;
    for (line, [title, text]) in rows {
        let reply = saved_reply::checked(gateway, SavedReply { title, text }).map_err(|error| at(line, error))?;
        if all.insert(reply.title.clone(), reply.clone()).is_some_and(|other| other.text != reply.text) {
            return Err(at(line, "an earlier row has this title; rename one of them"));
        }
    }
    let (count, with_variables) = (all.len(), all.values().filter(|it| it.text.contains("{{")).count());
    let with_tags = all.values().filter(|it| has_tags(&it.text)).count();
    let remarks = remarks([
        (with_variables, "Replies with {{variables}}, which Sotto does not fill in"),
        (with_tags, "Replies with HTML, which customers would see as it is written"),
    ]);
    saved_reply::save_all(gateway, actor, all.into_values().collect()).await.map(|()| Imported { count, ignored, remarks })
}

/// `missing` is the error where no row is the header.
pub(super) async fn read<const N: usize>(columns: &'static Columns<N>, file: Vec<u8>, missing: &'static str) -> Result<Table<N>> {
    let read = move || {
        let is_other_kind = file.starts_with(b"PK") || matches!(file.trim_ascii_start().first(), Some(b'{' | b'[' | b'<'));
        let why = |usual: &str| if is_other_kind { "it is not CSV; save or convert it as that" } else { usual }.to_owned();
        columns.read(&decode(&file).ok_or_else(|| why(NOT_UNICODE))?)?.ok_or_else(|| why(missing))
    };
    let table = tokio::task::spawn_blocking(read).await.unwrap_or_else(|error| Err(error.to_string()));
    table.map_err(|why| Error::Invalid(format!("the file can't be read: {why}")))
}

pub(super) fn at(line: u64, why: impl Display) -> Error {
    Error::Invalid(format!("line {line}: {why}"))
}
