//! One device's part of every proof: a range of the wires, and a range of H.

use std::ops::Range;
use std::sync::Arc;

use proofmill_arith::{FieldSpec, GroupSpec, PairingCurve, Scalar, Vector};
use proofmill_device::{Device, Gate, GpuInfo, Program, Queue, Reservation, footprint, timeline};
use proofmill_formats::{Coefficient, Zkey};
use proofmill_msm::Options;
use proofmill_msm::internal::{self as msm, Budget, Column, Pending, Profile, Shard};
use proofmill_ntt::{Domain, QuotientNumerator, Tuning};
use proofmill_sparse::{Csr, Entry, Matrix};

use super::blinding::Sums;
use crate::{Error, lagrange};

/// The MSMs can stream any key through this much, however slowly.
const LEAST_MSM_BYTES: usize = 12 << 20;

/// A and B in host memory.
pub(super) struct Matrices<F>([Arc<Csr<F>>; 2]);

impl<F: Scalar> Matrices<F> {
    pub fn of<E: PairingCurve<ScalarField = F>>(key: &Zkey<E>) -> Result<Self, Error> {
        let _span = timeline::span("read matrices");
        let entry = |index| {
            let Coefficient {
                matrix,
                row,
                wire,
                raw,
            } = key.coefficients.get(index);
            Entry {
                matrix: matrix as usize,
                row,
                column: wire,
                raw,
            }
        };
        let count = key.coefficients.len();
        let matrices = Csr::build(
            key.domain_size,
            key.wires,
            count,
            entry,
            Coefficient::value_of,
        )?;
        Ok(Self(matrices.map(Arc::new)))
    }

    /// What the quotient keeps on a GPU, and what it borrows for each proof.
    fn quotient_bytes(&self) -> (usize, usize) {
        let rows = self.0[0].rows();
        let mut kept = QuotientNumerator::<F>::resident_bytes(rows.ilog2(), Tuning::default());
        let mut borrowed = footprint(3 * rows * size_of::<F>()) + footprint(rows * size_of::<F>());
        for matrix in &self.0 {
            kept += Matrix::<F>::resident_bytes(rows, matrix.entries(), matrix.table_len());
            borrowed += Matrix::<F>::scratch_bytes(matrix.entries());
        }
        (kept, borrowed)
    }
}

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

/// All that leads to the sum over a range of H.
struct Quotient<F> {
    size: usize,
    matrices: [Matrix<F>; 2],
    numerator: QuotientNumerator<F>,
    first_row: usize,
    points: Shard<'static, F>,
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
        key: &Zkey<E>,
        matrices: &Matrices<E::ScalarField>,
        wires: Range<usize>,
        rows: Range<usize>,
        options: &Options,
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
                matrices.quotient_bytes()
            };
            let for_each_proof = borrowed + footprint(key.wires * size_of::<E::ScalarField>());
            // Bases that fit one chunk need less, which leaves the known-answer test its chance.
            let least = kept + for_each_proof + LEAST_MSM_BYTES.min(32 * point_bytes + (1 << 20));
            let available = unreserved();
            let spare = available
                .checked_sub(least)
                .ok_or_else(|| gpu.shortage(least, available))?;
            lanes =
                Budget::lanes_for(spare, point_bytes, options).min(1 + spare / 4 / for_each_proof);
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
            quotient = Some(Quotient::prepare(device, matrices, rows.start, points)?);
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
        let values = Vector::upload(&queue, needed)?;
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
        if let Some(over_h) = over_h {
            sums.c += over_h.wait()?.column::<E::G1Curve>(0);
        }
        Ok(sums)
    }
}

impl<F: Scalar> Quotient<F> {
    /// A zkey's H points go with the values of A B - C at the odd powers of g, where g has order 2n.
    fn prepare(
        device: &Device,
        Matrices([a, b]): &Matrices<F>,
        first_row: usize,
        points: Shard<'static, F>,
    ) -> Result<Self, Error> {
        let _span = timeline::span("prepare quotient");
        let size = a.rows();
        let g = lagrange::Domain::<F>::new(size.ilog2())?.g();
        let domain = Domain::new(size.ilog2())?
            .with_root(g.square())?
            .with_shift(g)?;
        Ok(Self {
            size,
            matrices: [
                Matrix::on(device, a.clone(), None)?,
                Matrix::on(device, b.clone(), None)?,
            ],
            numerator: QuotientNumerator::on(device, &domain, Tuning::default())?,
            first_row,
            points,
        })
    }

    fn enqueue(&self, queue: &Queue, witness: &Vector<F>) -> Result<Pending, Error> {
        let mut rows = Vector::unwritten(queue, 3 * self.size)?;
        let mut numerator = Vector::unwritten(queue, self.size)?;
        for (position, matrix) in self.matrices.iter().enumerate() {
            matrix.enqueue(queue, witness, &mut rows, position * self.size)?;
        }
        self.numerator.enqueue(queue, &mut rows, &mut numerator)?;
        drop(rows);
        Ok(self
            .points
            .enqueue(queue, &numerator, self.first_row, Profile::DENSE)?)
    }
}
