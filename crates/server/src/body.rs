//! Reading a body into memory, within the bounds on its size and its time.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use bytes::Bytes;
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout};

use crate::admission::Claim;
use crate::refusal::{Refusal, Result};

/// Each so many bytes that arrive give a body one more second.
const LEAST_BYTES_A_SECOND: f64 = (256 << 10) as f64;

/// Bytes that are overwritten when dropped, and that leave no copy behind when they grow.
struct SecretBytes(Vec<u8>);

impl SecretBytes {
    fn with_capacity(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes))
    }

    fn grow_to(&mut self, capacity: usize) {
        let mut larger = Self::with_capacity(capacity);
        larger.0.extend_from_slice(&self.0);
        *self = larger;
    }
}

impl AsRef<[u8]> for SecretBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for SecretBytes {
    fn drop(&mut self) {
        // `Zeroize` writes a byte at a time, which would take about as long as a proof on a GPU.
        self.0.fill(0);
        zeroize::optimization_barrier(self.0.as_slice());
    }
}

/// The whole of `body`, charged to `claim`. One that declares its length is refused unread, or else
/// is copied once.
pub async fn read(
    mut body: Body,
    limit: usize,
    patience: Duration,
    claim: &mut Claim,
) -> Result<Bytes> {
    let mut make_room = |buffer: &mut SecretBytes, needed: usize| {
        if needed > limit {
            let error = format!("the body is longer than the {limit} bytes allowed here");
            return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, error));
        }
        let old = buffer.0.capacity();
        if needed > old {
            let new = (2 * old).clamp(needed, limit);
            claim.grow(new - old)?;
            buffer.grow_to(new);
        }
        Ok(())
    };
    let mut buffer = SecretBytes::with_capacity(0);
    let declared = body.size_hint().lower().try_into().unwrap_or(usize::MAX);
    make_room(&mut buffer, declared)?;

    let start = Instant::now();
    loop {
        let length = buffer.0.len();
        let earned = Duration::from_secs_f64(length as f64 / LEAST_BYTES_A_SECOND);
        let wait = patience.saturating_sub(start.elapsed().saturating_sub(earned));
        let frame = timeout(wait, body.frame())
            .await
            .map_err(|_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body came too slowly"))?;
        let Some(frame) = frame else {
            return Ok(Bytes::from_owner(buffer));
        };
        let frame = frame.map_err(|_| Refusal::malformed("the body is cut short or misframed"))?;
        if let Some(data) = frame.data_ref() {
            make_room(&mut buffer, length + data.len())?;
            buffer.0.extend_from_slice(data);
        }
    }
}
