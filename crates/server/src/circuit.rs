//! One version of a circuit, which never changes once it has been read.

use std::sync::Arc;

use bytes::Bytes;
use proofmill_engine::pool::PooledKey;
use proofmill_engine::{Forgeable, Generator, Key, KeyInfo, Result, Verifier};

use crate::admission::Account;

/// What a request for a name gets. A job keeps the version that it was accepted for.
pub struct Circuit {
    pub key: Arc<ServedKey>,
    pub generator: Option<Generator>,
    pub account: Arc<Account>,
}

impl Circuit {
    pub fn name(&self) -> &str {
        &self.key.name
    }
}

/// A private copy of a `.zkey`, an `.r1cs` or gnark's key. Versions of a circuit that differ only in
/// their generators share one, and it stays on the devices for as long as anything holds it.
pub struct ServedKey {
    /// The circuit's name.
    pub name: String,
    pub pooled: PooledKey,
    pub verifier: Verifier,
    /// The whole file, to tell whether another has the same contents. Empty for gnark's key.
    pub bytes: Bytes,
}

impl ServedKey {
    pub fn new(name: &str, key: Key, bytes: Bytes, forgeable: Forgeable) -> Result<Self> {
        let verifier = key.verifier(forgeable)?;
        key.info().warn_if_for_tests();
        Ok(Self {
            name: name.to_owned(),
            pooled: PooledKey::new(key),
            verifier,
            bytes,
        })
    }

    pub fn key(&self) -> &Key {
        self.pooled.key()
    }

    pub fn info(&self) -> &KeyInfo {
        self.key().info()
    }
}
