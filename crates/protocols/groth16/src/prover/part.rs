//! One device's part of a key: a range of the wires, and a range of H.

use std::ops::Range;

use proofmill_arith::VectorExt;
use proofmill_arith::{FieldSpec, GroupSpec, PairingCurve, Vector};
use proofmill_device::{Device, GpuInfo, Program, Queue, footprint, timeline};
use proofmill_msm::SumsExt;
use proofmill_msm::{Column, Options, Profile, ResidentBases};
use proofmill_poly::ntt::{QuotientNumerator, Tuning};
use proofmill_poly::sparse::Matrix;
use proofmill_poly::sparse::MatrixExt;

use super::blinding::Sums;
use super::key::{Matrices, ProvingKey};
use super::memory::{Claim, Needs};
use super::quotient::Quotient;
use crate::error::Error;

/// Which points of a key a device takes.
pub(super) struct Ranges {
    /// Of A, B1, B2 and L.
    pub wires: Range<usize>,
    /// Of H. If this is not empty, the device computes the whole quotient.
    pub h: Range<usize>,
}

pub(super) struct KeyPart<E: PairingCurve> {
    device: Device,
    wires: Range<usize>,
    /// A, B1, B2 and L. L starts with an identity for each public wire, so that all four line up.
    wire_points: ResidentBases<'static, E::ScalarField>,
    quotient: Option<Quotient<E::ScalarField>>,
    memory: Claim,
}

impl<E: PairingCurve> KeyPart<E> {
    /// Loads every kernel that a part may need on `device`, so that they all compile at once.
    pub fn load_kernels(device: &Device, options: &Options) -> Result<(), Error> {
        if let Some(gpu) = device.gpu() {
            gpu.load(&Self::programs(gpu.info(), options))?;
        }
        Ok(())
    }

    pub fn programs(info: &GpuInfo, options: &Options) -> Vec<Program> {
        let groups = [GroupSpec::of::<E::G1Curve>(), GroupSpec::of::<E::G2Curve>()];
        [
            proofmill_msm::programs(info, &FieldSpec::of::<E::ScalarField>(), &groups, options),
            QuotientNumerator::<E::ScalarField>::programs(info, Tuning::default()),
            Matrix::<E::ScalarField>::programs(info),
        ]
        .concat()
    }

    /// Puts the `ranges` of `key` on `device`.
    pub fn prepare(
        device: &Device,
        key: &ProvingKey<E>,
        matrices: &Matrices<E::ScalarField>,
        ranges: &Ranges,
        options: &Options,
    ) -> Result<Self, Error> {
        let queries = &key.queries;
        let h = Column::shared(0, &queries.h).slice(ranges.h.clone());
        let wire_columns = [
            Column::shared(0, &queries.a),
            Column::shared(0, &queries.b1),
            Column::shared(0, &queries.b2),
            Column::shared(key.public + 1, &queries.l),
        ]
        .map(|column| column.slice(ranges.wires.clone()));
        let has_quotient = !ranges.h.is_empty();

        let mut needs = Needs {
            resident: 0,
            for_each_proof: footprint(key.wires * size_of::<E::ScalarField>()),
            points: h.bytes() + wire_columns.iter().map(Column::bytes).sum::<usize>(),
            msm_over_h: ResidentBases::least_bytes(device, std::slice::from_ref(&h), options)?,
            msm_over_wires: ResidentBases::least_bytes(device, &wire_columns, options)?,
        };
        if has_quotient {
            needs.resident += Quotient::resident_bytes(key.origin, matrices);
            needs.for_each_proof += Quotient::working_bytes(matrices);
        }
        let memory = Claim::new(device, &needs, options)?;

        let mut quotient = None;
        if has_quotient {
            let budget = memory.budget_for_h(&needs, h.bytes());
            let points = ResidentBases::prepare(device, vec![h], options, budget)?;
            quotient = Some(Quotient::prepare(
                device,
                key.origin,
                matrices,
                ranges.h.start,
                points,
            )?);
        }
        let budget = memory.budget_for_wires();
        Ok(Self {
            device: device.clone(),
            wires: ranges.wires.clone(),
            wire_points: ResidentBases::prepare(device, wire_columns.into(), options, budget)?,
            quotient,
            memory,
        })
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// How many proofs may be on the device at once.
    pub fn concurrency(&self) -> usize {
        self.memory.concurrency()
    }

    /// This part's sums. `meanwhile` runs once all the work is enqueued, and must not use rayon.
    pub fn sums(&self, witness: &[E::ScalarField], meanwhile: impl Fn()) -> Result<Sums<E>, Error> {
        let _admission = self.memory.admit();
        let enqueueing = timeline::span("enqueue");
        let queue = Queue::new(&self.device)?;

        // The quotient reads every wire. Without one, only this part's own go to the device.
        let own = &witness[self.wires.clone()];
        let uploaded = if self.quotient.is_some() {
            witness
        } else {
            own
        };
        let first_own = if self.quotient.is_some() {
            self.wires.start
        } else {
            0
        };
        let values = Vector::upload(&queue, uploaded)?.secret();

        // The two branches run on separate streams, so neither waits for the other.
        let profile = Profile::of(own);
        let branch = queue.fork()?;
        let mut over_h = None;
        if let Some(quotient) = &self.quotient {
            over_h = Some((quotient, quotient.enqueue(&branch, &values)?));
        }
        let over_wires = self
            .wire_points
            .enqueue(&queue, &values, first_own, profile)?;
        drop(enqueueing);
        meanwhile();

        let over_wires = over_wires.wait()?;
        let mut sums = Sums {
            a: over_wires.column(0),
            b1: over_wires.column(1),
            b2: over_wires.column(2),
            c: over_wires.column(3),
        };
        if let Some((quotient, pending)) = over_h {
            sums.c += quotient.finish::<E::G1Curve>(pending)?;
        }
        Ok(sums)
    }
}
