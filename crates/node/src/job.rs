//! From a call in JavaScript to a job on another thread, and back to a promise.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::Env;
use napi::bindgen_prelude::{Object, Uint8Array};
use napi_derive::napi;

use crate::error::{Error, Result};
use crate::file::Caller;
use crate::lane::Lane;
use crate::warnings;

/// The promise of a [`Reply`]. Until it settles, it keeps the process alive.
pub type Pending<'env> = napi::Result<Object<'env>>;

/// What a job has to say, even if it fails.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct Reply {
    /// The contents of its results.
    pub parts: Vec<Uint8Array>,
    /// The answer of a job that checks something.
    pub is_valid: bool,
    /// Lines for the caller's logger, at the level `debug`.
    pub notes: Vec<String>,
    /// Lines that the caller asked for, or that say why a check failed.
    pub lines: Vec<String>,
    /// What the library has warned of since the last reply, in any job.
    pub warnings: Vec<String>,
    /// The code of its error, if it failed.
    pub code: Option<&'static str>,
    /// The message of that error.
    pub message: Option<String>,
}

impl Reply {
    pub fn push(&mut self, part: impl Into<Vec<u8>>) {
        self.parts.push(Uint8Array::new(part.into()));
    }
}

/// Queues `job` in `lane`.
pub fn start<'env>(
    env: &'env Env,
    lane: &'static Lane,
    job: impl FnOnce(&mut Reply) -> Result<()> + Send + 'static,
) -> Pending<'env> {
    warnings::collect();
    let caller = Caller::of(env)?;
    let (deferred, promise) = env.create_deferred()?;
    lane.submit(Box::new(move || {
        if caller.has_ended() {
            return;
        }
        let mut reply = Reply::default();
        let outcome = catch_unwind(AssertUnwindSafe(|| job(&mut reply)));
        let panicked = |_| Err(Error::internal("proofmill panicked; please report this"));
        if let Err(Error { code, message }) = outcome.unwrap_or_else(panicked) {
            (reply.code, reply.message) = (Some(code), Some(message));
        }
        reply.warnings = warnings::take();
        deferred.resolve(move |_| Ok(reply));
    }))?;
    Ok(promise)
}
