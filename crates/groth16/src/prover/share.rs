//! One device's part of every proof: a range of the wires, and a range of H.

use std::ops::Range;

use proofmill_arith::{FieldSpec, GroupSpec, PairingCurve, Vector};
use proofmill_device::Error::OutOfMemory;
use proofmill_device::{Device, Gate, GpuInfo, Program, Queue, Reservation, footprint, timeline};
use proofmill_msm::Options;
use proofmill_msm::internal::{self as msm, Budget, Column, Profile, Shard};
use proofmill_ntt::{QuotientNumerator, Tuning};
use proofmill_sparse::Matrix;

use super::blinding::Sums;
use super::key::{Key, Matrices};
use super::quotient::Quotient;
use crate::Error;

/// The MSMs can stream any key through this much, however slowly.
const LEAST_MSM_BYTES: usize = 12 << 20;

pub(super) struct Share<E: PairingCurve> {
    device: Device,
    wires: Range<usize>,
    /// A, B1, B2 and L. L starts with an identity for each public wire, so that all four line up.
    wire_points: Shard<'static, E::ScalarField>,
    quotient: Option<Quotient<E::ScalarField>>,
    lanes: usize,
    /// On a GPU: what admits a proof to a lane, and the memory that is not the MSMs'.
    claims: Option<(Gate, Reservation)>,
}

impl<E: PairingCurve> Share<E> {
    /// Every kernel that a share may need, so that they can all compile at once.
    pub fn programs(info: &GpuInfo, options: &Options) -> Vec<Program> {
        let groups = [GroupSpec::of::<E::G1Curve>(), GroupSpec::of::<E::G2Curve>()];
        [
            msm::programs(info, &FieldSpec::of::<E::ScalarField>(), &groups, options),
            QuotientNumerator::<E::ScalarField>::programs(info, Tuning::default()),
            Matrix::<E::ScalarField>::programs(info),
        ]
        .concat()
    }

    /// The vectors and the NTT's tables get their memory first. The MSMs divide the rest by their
    /// points, and shrink their tables or stream their bases to fit.
    pub fn prepare(
        device: &Device,
        key: &Key<E>,
        matrices: &Matrices<E::ScalarField>,
        wires: Range<usize>,
        rows: Range<usize>,
        options: &Options,
    ) -> Result<Self, Error> {
        let prepare = |most_lanes| {
            let (wires, rows) = (wires.clone(), rows.clone());
            Self::with_lanes(device, key, matrices, wires, rows, options, most_lanes)
        };
        match prepare(usize::MAX) {
            // The buckets of a window that the caller fixed may fit only once.
            Err(Error::Device(OutOfMemory { .. })) => prepare(1),
            prepared => prepared,
        }
    }

    fn with_lanes(
        device: &Device,
        key: &Key<E>,
        matrices: &Matrices<E::ScalarField>,
        wires: Range<usize>,
        rows: Range<usize>,
        options: &Options,
        most_lanes: usize,
    ) -> Result<Self, Error> {
        let h = Column::shared(0, &key.h).slice(rows.clone());
        let columns = [
            Column::shared(0, &key.a),
            Column::shared(0, &key.b1),
            Column::shared(0, &key.b2),
            Column::shared(key.public + 1, &key.c),
        ]
        .map(|column| column.slice(wires.clone()));
        let point_bytes = h.bytes() + columns.iter().map(Column::bytes).sum::<usize>();

        let unreserved = || device.gpu().map_or(0, |gpu| gpu.unreserved());
        let (mut lanes, mut claims) = (1, None);
        if let Some(gpu) = device.gpu() {
            let (kept, borrowed) = if rows.is_empty() {
                (0, 0)
            } else {
                Quotient::bytes(key.origin, matrices)
            };
            let for_each_proof = borrowed + footprint(key.wires * size_of::<E::ScalarField>());
            // Bases that fit one chunk need less, which leaves the known-answer test its chance.
            let least = kept + for_each_proof + LEAST_MSM_BYTES.min(32 * point_bytes + (1 << 20));
            let available = unreserved();
            let spare = available
                .checked_sub(least)
                .ok_or_else(|| gpu.shortage(least, available))?;
            lanes = Budget::lanes_for(spare, point_bytes, options)
                .min(1 + spare / 4 / for_each_proof)
                .min(most_lanes);
            claims = Some((
                Gate::new(lanes),
                gpu.reserve(kept + lanes * for_each_proof)?,
            ));
        }
        // An eighth is left for the known-answer test, and for whatever is prepared next.
        let budget = |fraction: f64, at_most| Budget {
            bytes: (unreserved() as f64 * 0.875 * fraction) as usize,
            at_most,
            lanes,
            host_scalars: false,
        };

        let mut quotient = None;
        if !rows.is_empty() {
            let budget = budget(h.bytes() as f64 / point_bytes as f64, unreserved() / 2);
            let points = Shard::prepare(device, vec![h], options, budget)?;
            quotient = Some(Quotient::prepare(
                device, key.origin, matrices, rows.start, points,
            )?);
        }
        Ok(Self {
            device: device.clone(),
            wires,
            wire_points: Shard::prepare(
                device,
                columns.into(),
                options,
                budget(1.0, unreserved()),
            )?,
            quotient,
            lanes,
            claims,
        })
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Proofs that may be on the device at once.
    pub fn lanes(&self) -> usize {
        self.lanes
    }

    /// This share's sums. `meanwhile` runs once all the work is enqueued, and must not use rayon.
    pub fn sums(&self, witness: &[E::ScalarField], meanwhile: impl Fn()) -> Result<Sums<E>, Error> {
        let _pass = self.claims.as_ref().map(|(gate, _)| gate.enter());
        let enqueueing = timeline::span("enqueue");
        let queue = Queue::new(&self.device)?;
        let (needed, first) = match self.quotient {
            Some(_) => (witness, self.wires.start),
            None => (&witness[self.wires.clone()], 0),
        };
        let values = Vector::upload(&queue, needed)?.secret();
        let profile = Profile::of(&witness[self.wires.clone()]);
        let branch = queue.fork()?;
        let over_h = (self
            .quotient
            .as_ref()
            .map(|quotient| quotient.enqueue(&branch, &values)))
        .transpose()?;
        let over_wires = self.wire_points.enqueue(&queue, &values, first, profile)?;
        drop(enqueueing);
        meanwhile();

        let over_wires = over_wires.wait()?;
        let mut sums = Sums {
            a: over_wires.column(0),
            b1: over_wires.column(1),
            b2: over_wires.column(2),
            c: over_wires.column(3),
        };
        if let Some((quotient, over_h)) = self.quotient.as_ref().zip(over_h) {
            sums.c += quotient.finish::<E::G1Curve>(over_h)?;
        }
        Ok(sums)
    }
}
