//! Members of staff, and the rules for what they type about themselves.

use super::column::named_enum;
use super::problem::Problem;

pub const LEAST_PASSWORD_CHARACTERS: usize = 10;
const MOST_PASSWORD_CHARACTERS: usize = 256;
const NAME_CHARACTERS: usize = 100;
const EMAIL_BYTES: usize = 254;

named_enum! {
    /// What a one-time link does.
    pub enum Purpose { FirstOwner, Invitation, Reset }
}

/// In the one spelling under which it is stored.
pub fn email(typed: &str) -> Result<String, Problem> {
    let email = typed.trim().to_lowercase();
    let is_address = email.len() <= EMAIL_BYTES && email.parse::<lettre::Address>().is_ok();
    is_address.then_some(email).ok_or_else(|| Problem::at("email", "this is not a mail address; write it as name@shop.example"))
}

/// For the name of a person, a workspace, an agent, a team or a token.
pub fn name(key: &str, typed: &str) -> Result<String, Problem> {
    let name = typed.trim();
    let fits = (1..=NAME_CHARACTERS).contains(&name.chars().count()) && !name.contains(char::is_control);
    fits.then(|| name.to_owned()).ok_or_else(|| Problem::at(key, format!("use 1 to {NAME_CHARACTERS} characters on one line")))
}

pub fn check_password(password: &str) -> Result<(), Problem> {
    let (least, most) = (LEAST_PASSWORD_CHARACTERS, MOST_PASSWORD_CHARACTERS);
    let fits = (least..=most).contains(&password.chars().count());
    fits.then_some(()).ok_or_else(|| Problem::at("password", format!("use {least} to {most} characters")))
}
