//! One device's part of a key: a range of the wires, and a range of H.

use std::ops::Range;

use proofmill_arith::VectorExt;
use proofmill_arith::{FieldSpec, GroupSpec, PairingCurve, Vector};
use proofmill_device::{Device, GpuInfo, Program, Queue, footprint, timeline};
use proofmill_msm::SumsExt;
use proofmill_msm::{Column, Layout, Options, Profile, ResidentBases};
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
    /// Of A, B2 and L.
    pub wires: Range<usize>,
    /// Of H. If this is not empty, the device computes the whole quotient.
    pub h: Range<usize>,
}

pub(super) struct KeyPart<E: PairingCurve> {
    device: Device,
    wires: Range<usize>,
    /// A, B2 and L. L starts with an identity for each public wire, so that all three line up.
    wire_points: ResidentBases<'static, E::ScalarField>,
    quotient: Option<Quotient<E::ScalarField>>,
    memory: Claim,
}

/// What a device gives for one witness, before the host's last doublings.
pub(super) struct RawSums {
    over_wires: proofmill_msm::Sums,
    over_h: Option<proofmill_msm::Sums>,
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
            Column::shared(0, &queries.b2),
            Column::shared(key.public + 1, &queries.l),
        ]
        .map(|column| column.slice(ranges.wires.clone()));
        let has_quotient = !ranges.h.is_empty();
        let is_whole = ranges.wires.len() == key.wires && ranges.h.len() == queries.h.len();

        let mut needs = Needs {
            resident: 0,
            for_each_proof: footprint(key.wires * size_of::<E::ScalarField>()),
            size: is_whole.then(|| key.wires.max(key.domain_size)),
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

    /// How many calls of [`Self::sum`] may be on the device at once.
    pub fn concurrency(&self) -> usize {
        self.memory.concurrency()
    }

    /// How many witnesses each of those may have.
    pub fn together(&self) -> usize {
        self.memory.together()
    }

    /// This part's sums for each of `witnesses`, of which there is at least one.
    pub fn sum(&self, witnesses: &[&[E::ScalarField]]) -> Result<Vec<RawSums>, Error> {
        let _admission = self.memory.admit();
        let enqueueing = timeline::span("enqueue");
        let queue = Queue::new(&self.device)?;

        // The quotient reads every wire. Without one, only this part's own go to the device.
        let uploaded = match self.quotient {
            Some(_) => 0..witnesses[0].len(),
            None => self.wires.clone(),
        };
        let slices = Vec::from_iter(witnesses.iter().map(|all| &all[uploaded.clone()]));
        let values = Vector::upload_all(&queue, &slices)?.secret();
        let layout = Layout {
            first: self.wires.start - uploaded.start,
            vectors: witnesses.len(),
            stride: uploaded.len(),
        };

        // The two branches run on separate streams, so neither waits for the other. That over the wires
        // has the longer chain of kernels, since it is partly in G2.
        let profile = Profile::of(&witnesses[0][self.wires.clone()]);
        let over_wires = self.wire_points.enqueue(&queue, &values, layout, profile)?;
        let over_h = (self.quotient.as_ref())
            .map(|quotient| quotient.enqueue(&queue, &values, witnesses.len()))
            .transpose()?;
        drop(enqueueing);

        let over_wires = over_wires.wait()?;
        let over_h = over_h.map(|pending| pending.wait()).transpose()?;
        let mut over_h = over_h.into_iter().flatten();
        let both = |over_wires| RawSums {
            over_wires,
            over_h: over_h.next(),
        };
        Ok(over_wires.into_iter().map(both).collect())
    }

    /// Does the last doublings.
    pub fn finish(&self, raw: &RawSums) -> Sums<E> {
        let mut sums = Sums {
            a: raw.over_wires.column(0),
            b: raw.over_wires.column(1),
            c: raw.over_wires.column(2),
        };
        if let Some((quotient, over_h)) = self.quotient.as_ref().zip(raw.over_h.as_ref()) {
            sums.c += quotient.finish::<E::G1Curve>(over_h);
        }
        sums
    }
}
