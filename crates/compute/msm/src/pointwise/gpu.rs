//! Steps on a GPU, with a thread for each product (`kernels/pointwise.cl`).

use proofmill_arith::{GroupSpec, Products, as_bytes};
use proofmill_device::{Buffer, Gpu, GpuInfo, Module, Program, Result, Stream, args};

use super::constants::Constants;
use super::digits::{Digits, WINDOWS};
use super::step::{Kind, Step};
use crate::schedule::{point_group, resident_xyzz_groups};

/// The products of coordinates in a point's product and its inversion.
const PRODUCTS: f64 = 2200.0;
/// A tile of this many points fills the largest card many times over.
const LONGEST_TILE: usize = 1 << 21;
/// The pool rounds each buffer up, and an MSM may run meanwhile, so a tile takes only this part of what is free.
const BUDGET_DIVISOR: usize = 8;

/// The kernels for one group.
pub fn program(info: &GpuInfo, group: GroupSpec) -> Program {
    let name = format!("pointwise {}", group.name());
    let resident = resident_xyzz_groups(&group);
    // A product in an extension is long enough to hide a call, and a window's would overflow the cache in line.
    let products = match group.degree() {
        1 => Products::InlinedApart,
        _ => Products::Called,
    };
    let text = move || {
        let kernels = include_str!("../../kernels/pointwise.cl");
        format!(
            "{}#define WINDOWS {WINDOWS}\n{kernels}",
            group.source(products)
        )
    };
    Program::new(name, point_group(info), text).resident(resident)
}

/// The kernels, and room for a tile and its digits.
pub(super) struct Tile {
    /// The most points, which is a power of two.
    pub length: usize,
    longest_launch: usize,
    module: Module,
    stream: Stream,
    points: Buffer,
    digits: Buffer,
}

impl Tile {
    /// With room for `points` if they fit.
    pub fn new(gpu: &Gpu, constants: &Constants, points: usize) -> Result<Self> {
        let info = gpu.info();
        let group = &constants.curve.group;
        let size = constants.point_bytes();
        let fitting = (gpu.unreserved() / BUDGET_DIVISOR / (size + size_of::<Digits>()))
            .min(info.max_buffer / size)
            .min(points.next_power_of_two());
        let length = 1 << fitting.clamp(2, LONGEST_TILE).ilog2();
        Ok(Self {
            length,
            longest_launch: info.items_per_launch(PRODUCTS * group.multiplies_per_product()),
            module: gpu.module(&program(info, group.clone()))?,
            stream: gpu.stream()?,
            points: gpu.scratch(length * size)?,
            digits: gpu.scratch(length * size_of::<Digits>())?,
        })
    }

    pub fn upload(&self, points: &[u8]) -> Result<()> {
        self.stream.upload(points, &self.points, 0)
    }

    pub fn download(&self, points: &mut [u8]) -> Result<()> {
        self.stream.download(&self.points, 0, points)
    }

    /// Waits for the step before, and starts this one.
    pub fn start(&self, constants: &Constants, step: &Step) -> Result<()> {
        let Self {
            stream,
            points,
            digits,
            ..
        } = self;
        stream.synchronize()?;
        let digit_bytes = as_bytes(&step.digits);
        stream.upload(digit_bytes, digits, 0)?;
        let is_secret = step.kind == Kind::SecretProducts;
        let is_paired = matches!(step.kind, Kind::Butterflies(_));
        let (skip, log_sharing) = (step.skip, step.log_sharing());
        let beta = constants.beta.as_slice();
        let multiply = self.module.kernel("multiply_points")?;
        for first in (0..step.products()).step_by(self.longest_launch) {
            let end = step.products().min(first + self.longest_launch);
            stream.launch(
                &multiply,
                end - first,
                args![
                    beta,
                    points,
                    digits,
                    skip,
                    first,
                    end,
                    log_sharing,
                    is_paired,
                    is_secret
                ],
            )?;
            if is_paired {
                let combine = self.module.kernel("add_and_subtract")?;
                stream.launch(
                    &combine,
                    end - first,
                    args![points, skip, first, end, log_sharing],
                )?;
            }
        }
        if is_secret {
            stream.zero(digits, 0..digit_bytes.len())?;
        }
        Ok(())
    }
}
