//! How a key divides a GPU's memory. The order is fixed:
//!
//! 1. The matrices and the NTT's tables, which stay for the life of the key.
//! 2. The witness and the quotient's vectors, once for each proof that may be on the device at a time.
//! 3. The MSMs, over H and then over the wires. Each is sure of the least that it can work in. They
//!    divide what is left by their points, and shrink their tables or stream their bases to fit.

use proofmill_device::{Device, Gate, Pass, Reservation};
use proofmill_msm::{Budget, Options, OptionsExt};

use crate::error::Error;

/// With the planner's own window, the MSMs can stream any key through this much at a tolerable speed.
const STREAMING_BYTES: usize = 12 << 20;
/// Bases that fit one chunk need at most this many times their size, and [`FIXED_MSM_BYTES`].
const WORK_PER_POINT_BYTE: usize = 32;
const FIXED_MSM_BYTES: usize = 1 << 20;
/// The vectors of further proofs may take one part in so many of the spare memory.
const PARTS_OF_SPARE: usize = 4;
/// Proofs share their launches until they have this many rows or wires together, which fill a card.
const ROWS_TOGETHER: usize = 1 << 19;
const MOST_TOGETHER: usize = 16;
/// A proof's MSMs work in about this many times the memory of its vectors.
const MSM_BYTES_PER_VECTOR_BYTE: usize = 8;
/// What the MSMs may take of the free memory. The rest is for the self-test, and for whatever is
/// prepared next.
const FRACTION_FOR_MSMS: f64 = 7.0 / 8.0;

/// What a part of a key needs on its device, in bytes.
pub(super) struct Needs {
    /// The matrices and the NTT's tables.
    pub resident: usize,
    /// The witness and the quotient's vectors.
    pub for_each_proof: usize,
    /// The rows or the wires, whichever are more, unless each proof must run alone.
    pub size: Option<usize>,
    /// All of its bases, in affine form.
    pub points: usize,
    /// The least for the MSM over H, for one proof at a time. Few points may still need many buckets.
    pub msm_over_h: usize,
    /// The least for the MSMs over the wires, for one proof at a time.
    pub msm_over_wires: usize,
}

/// The memory of steps 1 and 2, which is held for as long as this lives.
pub(super) struct Claim {
    device: Device,
    concurrency: usize,
    together: usize,
    /// On a GPU, what makes further proofs wait, and the memory itself.
    held: Option<(Gate, Reservation)>,
}

impl Claim {
    /// Reserves room for as many proofs at once as are useful and fit. A refusal names what
    /// the whole part needs, and what the whole device has left.
    pub fn new(device: &Device, needs: &Needs, options: &Options) -> Result<Self, Error> {
        let Some(gpu) = device.gpu() else {
            return Ok(Self {
                device: device.clone(),
                concurrency: 1,
                together: 1,
                held: None,
            });
        };
        // A small key asks for less than streaming would, which leaves the self-test its chance.
        let streaming = STREAMING_BYTES.min(WORK_PER_POINT_BYTE * needs.points + FIXED_MSM_BYTES);
        let for_msms = needs.msm_over_h + needs.msm_over_wires;
        let least = needs.resident + needs.for_each_proof + for_msms.max(streaming);
        let available = gpu.unreserved();
        let Some(spare) = available.checked_sub(least) else {
            return Err(gpu.shortage(least, available).into());
        };
        let useful = Budget::concurrency_for(spare, needs.points, options);
        let affordable = 1 + spare / PARTS_OF_SPARE / needs.for_each_proof;
        let fitting = (available - needs.resident) / (needs.for_each_proof + for_msms);
        let concurrency = useful.min(affordable).min(fitting);
        let together = (needs.size.map_or(1, |size| ROWS_TOGETHER / size))
            .min(affordable / MSM_BYTES_PER_VECTOR_BYTE / concurrency)
            .min(options.uses_on_any_device().unwrap_or(usize::MAX) / concurrency)
            .clamp(1, MOST_TOGETHER);
        let together = 1 << together.ilog2();
        let for_proofs = concurrency * together * needs.for_each_proof;
        let reservation = gpu.reserve(needs.resident + for_proofs)?;
        Ok(Self {
            device: device.clone(),
            concurrency,
            together,
            held: Some((Gate::new(concurrency), reservation)),
        })
    }

    /// How many runs may be on the device at once.
    pub fn concurrency(&self) -> usize {
        self.concurrency
    }

    /// How many proofs may share the launches of one run.
    pub fn together(&self) -> usize {
        self.together
    }

    /// Waits until there is room for one more run, which lasts as long as the result.
    pub fn admit(&self) -> Option<Pass<'_>> {
        self.held.as_ref().map(|(gate, _)| gate.enter())
    }

    /// The budget of the MSM over `h_bytes` of H. It is placed first, so it leaves the wires the least
    /// that they need. If nothing fits its own part, it may take half of the free memory, or more if
    /// it must.
    pub fn budget_for_h(&self, needs: &Needs, h_bytes: usize) -> Budget {
        let free = self.free_bytes();
        let most = free.saturating_sub(self.concurrency * needs.msm_over_wires);
        let fraction = h_bytes as f64 / needs.points as f64;
        let own_part = (free as f64 * FRACTION_FOR_MSMS * fraction) as usize;
        let fallback = (free / 2).max(self.concurrency * needs.msm_over_h);
        self.budget(own_part.min(most), fallback.min(most))
    }

    /// The budget of the MSMs over the wires, which are placed last.
    pub fn budget_for_wires(&self) -> Budget {
        let free = self.free_bytes();
        self.budget((free as f64 * FRACTION_FOR_MSMS) as usize, free)
    }

    fn free_bytes(&self) -> usize {
        self.device.gpu().map_or(0, |gpu| gpu.unreserved())
    }

    fn budget(&self, bytes: usize, at_most: usize) -> Budget {
        Budget {
            bytes,
            at_most,
            concurrency: self.concurrency,
            vectors: self.together,
            host_scalars: false,
        }
    }
}
