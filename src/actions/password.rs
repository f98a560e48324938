//! Argon2id, away from the threads that serve.

use std::sync::LazyLock;

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use super::Result;
use crate::domain::person::check_password;
use crate::store;

/// Each hash takes 19 MB and a core.
static HASHING: Semaphore = Semaphore::const_new(2);
/// An unknown address takes as long to refuse as a wrong password.
static DECOY: LazyLock<String> = LazyLock::new(|| hash_now("").unwrap_or_default());

pub async fn hash(password: String) -> Result<String> {
    check_password(&password)?;
    let hash = blocking(move || hash_now(&password)).await.flatten();
    Ok(hash.ok_or_else(|| store::Error::Unavailable("a password could not be hashed".to_owned()))?)
}

pub async fn matches(password: String, hash: Option<String>) -> bool {
    let verify = move || {
        Argon2::default().verify_password(password.as_bytes(), hash.as_deref().unwrap_or(&DECOY)).is_ok() && hash.is_some()
    };
    blocking(verify).await.unwrap_or(false)
}

fn hash_now(password: &str) -> Option<String> {
    Argon2::default().hash_password(password.as_bytes()).ok().map(|hash| hash.to_string())
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let permit = HASHING.acquire().await.ok()?;
    let holding = move || {
        let _permit = permit;
        work()
    };
    tokio::task::spawn_blocking(holding).await.ok()
}
