//! A file as JavaScript gives it: a path, or arrays that are lent until the call settles.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use napi::Env;
use napi::bindgen_prelude::{Either, FromNapiValue, Uint8Array};
use napi::sys::{napi_env, napi_value};
use parking_lot::RwLock;
use proofmill_engine::{Secret, Source};

use crate::error::{Error, Result};

/// The main thread or a worker. A worker may be terminated at any time, and its arrays are then freed.
#[derive(Clone)]
pub struct Caller {
    is_alive: Arc<RwLock<bool>>,
}

impl Caller {
    /// The one whose thread this is.
    pub fn of(env: &Env) -> napi::Result<Self> {
        thread_local!(static CALLER: OnceCell<Caller> = const { OnceCell::new() });
        CALLER.with(|known| {
            if let Some(caller) = known.get() {
                return Ok(caller.clone());
            }
            let is_alive = Arc::new(RwLock::new(true));
            // Its end waits here for whoever is reading an array.
            env.add_env_cleanup_hook(is_alive.clone(), |is_alive| *is_alive.write() = false)?;
            Ok(known.get_or_init(|| Self { is_alive }).clone())
        })
    }

    pub fn has_ended(&self) -> bool {
        !*self.is_alive.read()
    }
}

pub enum File {
    /// An absolute path.
    Path(PathBuf),
    /// Its contents, in pieces.
    Memory(Vec<Uint8Array>, Caller),
}

impl FromNapiValue for File {
    #[allow(unsafe_code)]
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        // SAFETY: the caller's promise, that both handles are valid.
        let given = unsafe { Either::<String, Vec<Uint8Array>>::from_napi_value(env, value) };
        Ok(match given? {
            Either::A(path) => Self::Path(path.into()),
            Either::B(pieces) => Self::Memory(pieces, Caller::of(&Env::from_raw(env))?),
        })
    }
}

impl File {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Memory(..) => None,
        }
    }

    /// Maps or copies it. Messages call it by its path, or else by its `role`.
    pub fn open(&self, role: &str) -> Result<Source> {
        if let Some(path) = self.path() {
            return Ok(Source::open(path)?);
        }
        let copy = self.read_memory(|pieces| {
            // It may be a witness.
            let mut copy = Secret::with_capacity(pieces.iter().map(|it| it.len()).sum());
            pieces.iter().for_each(|it| copy.extend_from_slice(it));
            copy
        })?;
        Ok(Source::new(role, Bytes::from_owner(copy)))
    }

    /// Gives `reader` the pieces that are in memory, of which a path has none.
    pub fn read_memory<T>(&self, reader: impl FnOnce(&[Uint8Array]) -> T) -> Result<T> {
        let Self::Memory(pieces, caller) = self else {
            return Ok(reader(&[]));
        };
        let is_alive = caller.is_alive.read();
        (is_alive.then(|| reader(pieces))).ok_or_else(|| Error::internal("the caller has ended"))
    }
}

/// The paths among `files`, which no output may replace.
pub fn paths<'a>(files: &[&'a File]) -> Vec<&'a Path> {
    files.iter().filter_map(|file| file.path()).collect()
}

/// JSON that messages call `name`. It is cleared once it has been read.
pub fn text(name: &str, json: String) -> Source {
    Source::new(name, Bytes::from_owner(Secret::from(json.into_bytes())))
}
