//! The rules for what is typed about a person.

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

/// Its digits, after a `+` where it names its country.
pub fn phone(typed: &str) -> Result<String, Problem> {
    if typed.contains("E+") {
        return Err(Problem::at("phone", "a spreadsheet has rounded this number; format the column as text, and enter it again"));
    }
    let typed = typed.replace(is_invisible, "");
    let typed = typed.trim().trim_start_matches('\'');
    // A program that took it for a number has added this.
    let typed = typed.strip_suffix(".0").filter(|rest| rest.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(typed);
    // "+49 (0)30" has a zero that only callers at home dial.
    let typed = if typed.starts_with('+') { typed.replace("(0)", "") } else { typed.to_owned() };
    let plain = typed.replace(|each: char| each.is_whitespace() || "-‐‑–./()".contains(each), "");
    let (plus, digits) =
        plain.strip_prefix('+').or(plain.strip_prefix("00")).map_or(("", plain.as_str()), |digits| ("+", digits));
    let is_number = (5..=15).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number
        .then(|| format!("{plus}{digits}"))
        .ok_or_else(|| Problem::at("phone", "this is not a phone number; write it as +49 151 2345678"))
}

/// Phones put marks of direction around a number that is copied.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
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
