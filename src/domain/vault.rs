//! Encryption of stored credentials, and signatures on the tokens that the gateway hands out.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use chacha20poly1305::aead::{Aead, Generate, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};

#[derive(Debug, thiserror::Error)]
pub enum VaultError {
    #[error("the secret key must be 32 bytes in base64; `openssl rand -base64 32` makes one")]
    BadKey,
    #[error("the secret key is not the one that this database was set up with; set SOTTO_SECRET_KEY to that one")]
    WrongKey,
    #[error("the value is too large to encrypt")]
    TooLarge,
}

#[derive(Clone)]
pub struct Vault(XChaCha20Poly1305);

impl Vault {
    pub fn generate_key() -> String {
        BASE64_STANDARD.encode(random_bytes())
    }

    pub fn new(key: &str) -> Result<Self, VaultError> {
        let key = BASE64_STANDARD.decode(key.trim()).ok();
        key.and_then(|key| XChaCha20Poly1305::new_from_slice(&key).ok()).map(Self).ok_or(VaultError::BadKey)
    }

    pub fn seal(&self, plain: &[u8]) -> Result<Vec<u8>, VaultError> {
        let nonce = XNonce::generate();
        let sealed = self.0.encrypt(&nonce, plain).ok().ok_or(VaultError::TooLarge)?;
        Ok([nonce.as_slice(), &sealed].concat())
    }

    pub fn open(&self, sealed: &[u8]) -> Result<Vec<u8>, VaultError> {
        let opened = sealed.split_first_chunk::<24>().and_then(|(nonce, rest)| self.0.decrypt(&XNonce::from(*nonce), rest).ok());
        opened.ok_or(VaultError::WrongKey)
    }
}

/// Has a key of its own, stored in the vault, so that tokens outlive a change of the secret key.
#[derive(Clone)]
pub struct Signer(Hmac<Sha256>);

impl Signer {
    pub fn new(key: &[u8]) -> Result<Self, VaultError> {
        Hmac::new_from_slice(key).ok().map(Self).ok_or(VaultError::BadKey)
    }

    pub fn sign(&self, statement: &str) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(self.0.clone().chain_update(statement).finalize().into_bytes())
    }

    /// Compares in constant time.
    pub fn signed(&self, statement: &str, signature: &str) -> bool {
        BASE64_URL_SAFE_NO_PAD
            .decode(signature)
            .is_ok_and(|tag| self.0.clone().chain_update(statement).verify_slice(&tag).is_ok())
    }
}

pub fn random_bytes() -> [u8; 32] {
    Generate::generate()
}

pub fn random_token() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(random_bytes())
}

pub fn digest(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    Sha256::digest(bytes).to_vec()
}
