//! The GPU back end. Each term goes up with its own point and magnitude, so nothing stays on the
//! device between blocks, and any memory budget will do.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{
    Curve, ElementExt, GroupSpec, PairingCurve, Products, as_bytes, as_bytes_mut,
};
use proofmill_device::{
    Buffer, Device, Error, ErrorExt, Gpu, GpuInfo, Module, Program, Result, Stream, args,
};

use super::block::Block;
use crate::parallel;

/// Terms for one thread.
const PIECE: usize = 8;
/// Pieces that one thread adds up at each level of the tree.
const FAN_IN: usize = 16;
/// Enough terms to fill a large card.
const LONGEST_BLOCK: usize = 1 << 19;
/// The products of coordinates in a doubling and an addition.
const PRODUCTS_FOR_A_BIT: usize = 19;
/// Terms or sums that a thread of the host handles at a time.
const HOST_TASK: usize = 1 << 10;
/// The pool rounds each buffer up, so the buffers ask for only this part of what is free.
const BUDGET_DIVISOR: usize = 4;

/// The kernels for one curve.
pub fn program<C: Curve>(info: &GpuInfo) -> Program {
    let group = GroupSpec::of::<C>();
    let words = size_of::<C::ScalarField>() / 4;
    let name = format!("combine {} {words}", group.name());
    Program::new(name, info.group_size(128), move || {
        let definitions = format!("#define WORDS {words}u\n#define FAN_IN {FAN_IN}u\n");
        group.source(Products::Called) + &definitions + include_str!("../../kernels/combine.cl")
    })
}

/// Loads whatever `device` needs for both groups of a pairing, side by side.
pub fn prepare<E: PairingCurve>(device: &Device) -> Result<()> {
    let programs = |info| [program::<E::G1Curve>(info), program::<E::G2Curve>(info)];
    (device.gpu()).map_or(Ok(()), |gpu| gpu.load(&programs(gpu.info())))
}

/// The kernels and the buffers for a block.
pub(crate) struct Backend {
    pub block_length: usize,
    module: Module,
    stream: Stream,
    /// The terms' points on the way in, and the runs' sums on the way out.
    points: Buffer,
    magnitudes: Buffer,
    pieces: Buffer,
    first_pieces: Buffer,
    sums: Buffer,
}

impl Backend {
    pub fn new<C: Curve>(gpu: &Gpu, terms: usize) -> Result<Self> {
        let point = size_of::<Affine<C>>();
        let scalar = size_of::<C::ScalarField>();
        // At worst, every term is a run and a piece, and every bit of it is set.
        let multiplies = (8 * scalar * PRODUCTS_FOR_A_BIT) as f64
            * GroupSpec::of::<C>().multiplies_per_product();
        let block_length = (gpu.unreserved() / BUDGET_DIVISOR / (3 * point + scalar + 12))
            .min(gpu.info().max_buffer / (2 * point))
            .min(gpu.info().items_per_launch(multiplies))
            .min(terms)
            .clamp(PIECE, LONGEST_BLOCK);
        Ok(Self {
            block_length,
            module: gpu.module(&program::<C>(gpu.info()))?,
            stream: gpu.stream()?,
            points: gpu.resident(block_length * point)?,
            magnitudes: gpu.resident(block_length * scalar)?,
            pieces: gpu.resident((block_length + 1) * 8)?,
            first_pieces: gpu.resident(block_length * 4)?,
            sums: gpu.resident(block_length * 2 * point)?,
        })
    }

    /// The sum of each run.
    pub fn sum<C: Curve>(&self, block: &Block<'_, C>) -> Result<Vec<Affine<C>>> {
        let terms = block.terms;
        let mut points = parallel::filled(Affine::identity(), terms.len());
        parallel::for_each_piece(&mut points, HOST_TASK, &|first, points| {
            for (point, term) in points.iter_mut().zip(&terms[first..]) {
                *point = block.point(*term);
            }
        });
        let limbs = size_of::<C::ScalarField>() / 8;
        let mut magnitudes = vec![0u64; limbs * terms.len()];
        parallel::for_each_piece(&mut magnitudes, limbs * HOST_TASK, &|first, magnitudes| {
            for (target, term) in magnitudes
                .chunks_exact_mut(limbs)
                .zip(&terms[first / limbs..])
            {
                target.copy_from_slice(block.magnitudes[term.weight()].as_ref());
            }
        });
        self.stream.upload(as_bytes(&points), &self.points, 0)?;
        (self.stream).upload(bytemuck::cast_slice(&magnitudes), &self.magnitudes, 0)?;
        self.launch(&block.runs, points.len())?;

        points.truncate(block.runs.len());
        (self.stream).download(&self.points, 0, as_bytes_mut(&mut points))?;
        // A fault is most unlikely to leave a point on the curve, and nothing later would notice it.
        let is_sound = |sum: &Affine<C>| sum.is_reduced() && (sum.is_zero() || sum.is_on_curve());
        let is_faulty = AtomicBool::new(false);
        parallel::for_each_piece(&mut points, HOST_TASK, &|_, sums| {
            is_faulty.fetch_or(!sums.iter().all(is_sound), Ordering::Relaxed);
        });
        if is_faulty.into_inner() {
            let device = self.stream.gpu().id();
            let cause = "a sum is not on the curve";
            return Err(Error::failed(device, "summing points", cause));
        }
        Ok(points)
    }

    fn launch(&self, runs: &[Range<usize>], terms: usize) -> Result<()> {
        let mut pieces = Vec::<[u32; 2]>::new();
        let mut first_pieces = Vec::new();
        for run in runs {
            first_pieces.push(pieces.len() as u32);
            let first_terms = run.clone().step_by(PIECE).zip(0..);
            pieces.extend(first_terms.map(|(first, rank)| [first as u32, rank]));
        }
        let count = pieces.len();
        pieces.push([terms as u32, 0]);
        let stream = &self.stream;
        let kernel = |name| self.module.kernel(name);
        stream.upload(bytemuck::cast_slice(&pieces), &self.pieces, 0)?;
        stream.upload(bytemuck::cast_slice(&first_pieces), &self.first_pieces, 0)?;

        let points = &self.points;
        let sums = &self.sums;
        let arguments = args![&self.pieces, count, points, &self.magnitudes, sums];
        stream.launch(&kernel("sum_pieces")?, count, arguments)?;
        let longest = runs.iter().map(Range::len).max().unwrap_or(0);
        let mut stride = 1;
        while stride * PIECE < longest {
            let arguments = args![&self.pieces, count, stride, sums];
            stream.launch(&kernel("merge_pieces")?, count, arguments)?;
            stride *= FAN_IN;
        }
        let arguments = args![&self.first_pieces, runs.len(), sums, points];
        stream.launch(&kernel("finish_runs")?, runs.len(), arguments)
    }
}
