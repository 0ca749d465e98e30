//! `bench arith`: the rates that no stage of an MSM or NTT can pass.

use ark_ec::short_weierstrass::{Affine, Bucket, Projective};
use proofmill_arith::{Curve, GroupSpec, as_bytes, as_bytes_mut};
use proofmill_device::DevicesExt;
use proofmill_device::{Device, Gpu, args};
use proofmill_msm::program_like_accumulation;

use crate::curves::{CurveName, GroupName, name};
use crate::runner::Clock;
use crate::{Case, RandomBases, Result, Runner, parallel};

const INPUTS: usize = 64;
/// The field products, and below the point additions, that one thread does in a run.
const PRODUCTS: usize = 2048;
const ADDITIONS: usize = 256;
/// Work-groups for each multiprocessor of a card: whole waves at any residency up to 4.
const GROUPS_PER_UNIT: usize = 24;

#[derive(clap::Args)]
pub struct Arguments {
    /// The curve
    #[arg(long, default_value = "bn254", ignore_case = true)]
    curve: CurveName,
    /// The group, whose coordinates are multiplied and whose points are added
    #[arg(long, default_value = "g1", ignore_case = true)]
    group: GroupName,
}

impl Arguments {
    pub(crate) fn run(&self, runner: &mut Runner<'_>) -> Result<()> {
        on_group!(self.curve, self.group, C => self.run_on::<C>(runner))
    }

    fn run_on<C: Curve>(&self, runner: &mut Runner<'_>) -> Result<()> {
        let device = runner.devices.open()?[0].clone();
        let bases = RandomBases::<C>::new(&proofmill_device::Devices::cpu(), INPUTS)?;
        let inputs = bases.points();
        let threads = match device.gpu().map(Gpu::info) {
            Some(info) if info.is_cpu => info.units * info.group_size(128),
            Some(info) => info.units * info.group_size(128) * GROUPS_PER_UNIT,
            None => rayon::current_num_threads() * INPUTS,
        };
        let case = |operation: &str, each: usize| Case {
            benchmark: "arith",
            curve: name(self.curve),
            log_size: None,
            settings: [("group", name(self.group)), ("operation", operation.into())].into(),
            operations: Some(threads * each),
        };

        let expected: Vec<_> = (0..INPUTS).map(|thread| multiply(inputs, thread)).collect();
        runner.measure(case("product", PRODUCTS), &mut |clock| {
            let results = match &device {
                Device::Gpu(gpu) => launch(gpu, "multiply", inputs, threads, 1, clock)?,
                Device::Cpu => {
                    clock.time(|| parallel::map(threads, |thread| multiply(inputs, thread)))
                }
            };
            Ok(results.iter().eq(expected.iter().cycle().take(threads)))
        })?;

        let expected: Vec<Projective<C>> = (0..INPUTS)
            .map(|thread| add(inputs, thread).into())
            .collect();
        runner.measure(case("addition", ADDITIONS), &mut |clock| {
            let results: Vec<_> = match &device {
                Device::Gpu(gpu) => (launch(gpu, "add", inputs, threads, 4, clock)?
                    .as_chunks()
                    .0
                    .iter())
                .map(|&[x, y, zz, zzz]| Bucket { x, y, zz, zzz })
                .collect(),
                Device::Cpu => clock.time(|| parallel::map(threads, |thread| add(inputs, thread))),
            };
            let is_right =
                |thread: usize| Projective::from(results[thread]) == expected[thread % INPUTS];
            Ok(!parallel::map(threads, is_right).contains(&false))
        })
    }
}

/// What one thread of the kernel `multiply` computes. Each product needs the one before it.
fn multiply<C: Curve>(inputs: &[Affine<C>], thread: usize) -> C::BaseField {
    let mut a = inputs[thread % INPUTS].x;
    let mut b = inputs[thread % INPUTS].y;
    for _ in 0..PRODUCTS / 2 {
        a *= b;
        b *= a;
    }
    b
}

/// What one thread of the kernel `add` computes.
fn add<C: Curve>(inputs: &[Affine<C>], thread: usize) -> Bucket<C> {
    let mut sum = Bucket::ZERO;
    (0..=ADDITIONS).for_each(|step| sum += inputs[(thread + step) % INPUTS]);
    sum
}

/// Times a kernel of `ceilings.cl`, each thread of which writes `width` coordinates.
fn launch<C: Curve>(
    gpu: &Gpu,
    kernel: &'static str,
    inputs: &[Affine<C>],
    threads: usize,
    width: usize,
    clock: &mut Clock,
) -> Result<Vec<C::BaseField>> {
    let text = format!(
        "#define INPUTS {INPUTS}\n#define PRODUCTS {PRODUCTS}\n#define ADDITIONS {ADDITIONS}\n{}",
        include_str!("../kernels/ceilings.cl")
    );
    let program = program_like_accumulation(gpu.info(), &GroupSpec::of::<C>(), "ceilings", text);
    let kernel = gpu.module(&program)?.kernel(kernel)?;
    let stream = gpu.stream()?;
    let mut results = vec![C::BaseField::default(); threads * width];
    let input = gpu.scratch(size_of_val(inputs))?;
    let output = gpu.scratch(size_of_val(&results[..]))?;
    stream.upload(as_bytes(inputs), &input, 0)?;
    stream.synchronize()?;
    clock.time(|| {
        stream.launch(&kernel, threads, args![&input, &output])?;
        stream.synchronize()
    })?;
    stream.download(&output, 0, as_bytes_mut(&mut results))?;
    Ok(results)
}
