//! Encryption of stored credentials, and signatures on the tokens that the gateway hands out.

use age::secrecy::ExposeSecret;
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use chacha20poly1305::aead::{Aead, Generate, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize};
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

/// An installation's own keys. The secret key encrypts only these, so changing it changes one row.
#[derive(Clone, Serialize, Deserialize)]
pub struct Keys {
    /// The newest first.
    data: Vec<String>,
    signing: String,
    /// The age identity that opens backups.
    pub recovery: String,
}

impl Keys {
    pub fn generate() -> Self {
        Self { data: vec![Vault::generate_key()], signing: random_token(), recovery: recovery_key() }
    }

    /// What is stored from now on can't be read with the old ones.
    pub fn renew(&mut self, with_recovery: bool) {
        self.data.insert(0, Vault::generate_key());
        if with_recovery {
            self.recovery = recovery_key();
        }
    }

    /// The same for as long as the installation lives.
    pub fn installation(&self) -> u32 {
        digest(format!("installation {}", self.signing)).first_chunk().map_or(0, |bytes| u32::from_be_bytes(*bytes))
    }

    /// A restore must not bring back keys that were retired since.
    pub fn carried_into(mut self, restored: &Self) -> Self {
        if self.installation() != restored.installation() {
            return restored.clone();
        }
        let missing = Vec::from_iter(restored.data.iter().filter(|key| !self.data.contains(key)).cloned());
        self.data.extend(missing);
        self
    }

    pub fn seal(&self, secret: &Vault) -> Result<Vec<u8>, VaultError> {
        secret.seal(&serde_json::to_vec(self).ok().ok_or(VaultError::TooLarge)?)
    }

    pub fn open(sealed: &[u8], secret: &Vault) -> Result<Self, VaultError> {
        serde_json::from_slice(&secret.open(sealed)?).ok().ok_or(VaultError::WrongKey)
    }

    pub fn vault(&self) -> Result<Vault, VaultError> {
        self.data.iter().map(|key| cipher(key)).collect::<Result<_, _>>().map(Vault)
    }

    pub fn signer(&self) -> Result<Signer, VaultError> {
        Hmac::new_from_slice(self.signing.as_bytes()).ok().map(Signer).ok_or(VaultError::BadKey)
    }
}

fn recovery_key() -> String {
    age::pq::Identity::generate().to_string().expose_secret().to_owned()
}

fn cipher(key: &str) -> Result<XChaCha20Poly1305, VaultError> {
    let key = BASE64_STANDARD.decode(key.trim()).ok();
    key.and_then(|key| XChaCha20Poly1305::new_from_slice(&key).ok()).ok_or(VaultError::BadKey)
}

/// It seals with its first key, and opens with any.
#[derive(Clone)]
pub struct Vault(Vec<XChaCha20Poly1305>);

impl Vault {
    pub fn generate_key() -> String {
        BASE64_STANDARD.encode(random_bytes())
    }

    pub fn new(key: &str) -> Result<Self, VaultError> {
        Ok(Self(vec![cipher(key)?]))
    }

    pub fn seal(&self, plain: &[u8]) -> Result<Vec<u8>, VaultError> {
        let nonce = XNonce::generate();
        let sealed = self.0.first().and_then(|key| key.encrypt(&nonce, plain).ok()).ok_or(VaultError::TooLarge)?;
        Ok([nonce.as_slice(), &sealed].concat())
    }

    pub fn open(&self, sealed: &[u8]) -> Result<Vec<u8>, VaultError> {
        let opened = sealed
            .split_first_chunk::<24>()
            .and_then(|(nonce, rest)| self.0.iter().find_map(|key| key.decrypt(&XNonce::from(*nonce), rest).ok()));
        opened.ok_or(VaultError::WrongKey)
    }
}

/// Has a key of its own, so that tokens outlive a change of the secret key.
#[derive(Clone)]
pub struct Signer(Hmac<Sha256>);

impl Signer {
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
