//! The one row that all workspaces share.

use diesel::prelude::*;
use diesel::{insert_into, update};

use super::schema::installation::dsl::*;
use super::{Conn, Result};
use crate::domain::clock::Timestamp;
use crate::domain::vault::{Keys, Vault};

/// Makes them on first use. Failing to open them later shows that the secret key is wrong.
pub fn open_keys(c: &mut Conn, secret: &Vault) -> Result<Keys> {
    if let Some(sealed) = q!(c, installation.select(keys).get_result::<Vec<u8>>(c)).optional()? {
        return Ok(Keys::open(&sealed, secret)?);
    }
    let row = (id.eq(1), revision.eq(0), keys.eq(Keys::generate().seal(secret)?));
    q!(c, insert_into(installation).values(row).on_conflict_do_nothing().execute(c))?;
    open_keys(c, secret)
}

pub fn save_keys(c: &mut Conn, new: &Keys, secret: &Vault) -> Result<()> {
    let sealed = new.seal(secret)?;
    q!(c, update(installation).set(keys.eq(&sealed)).execute(c))?;
    Ok(())
}

pub fn last_restore(c: &mut Conn) -> Result<Option<Timestamp>> {
    Ok(q!(c, installation.select(restored_at).get_result(c))?)
}

/// Returns whether the database has been restored since the last call.
pub fn take_unsettled(c: &mut Conn) -> Result<bool> {
    Ok(q!(c, update(installation.filter(is_unsettled)).set(is_unsettled.eq(false)).execute(c))? == 1)
}
