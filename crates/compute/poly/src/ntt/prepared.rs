//! The prepared transform.

use proofmill_arith::VectorExt;
use proofmill_arith::{FieldSpec, Scalar, Vector, as_bytes, as_bytes_mut};
use proofmill_device::DevicesExt;
use proofmill_device::{Device, Devices, GpuInfo, Program, Queue};

use crate::ntt::gpu::Table;
use crate::ntt::powers::{Powers, Shape};
use crate::ntt::transform::Factors;
use crate::ntt::{Domain, Error, Result, Transform, Tuning, cpu, gpu};

/// The tables for every transform over one domain, on one device. Any thread may use it.
///
/// Each call takes a batch: one or more vectors of the domain's size, back to back. Any other
/// length is an error, and nothing is padded.
pub struct Ntt<F> {
    domain: Domain<F>,
    backend: Backend<F>,
}

enum Backend<F> {
    Cpu(cpu::Butterflies<F>, Factors<Powers<F>>),
    Gpu(gpu::Butterflies, Factors<Table>),
}

impl<F: Scalar> Ntt<F> {
    /// Prepares for `domain` on the first of `devices`, which then holds n / 2 twiddles.
    pub fn new(devices: &Devices, domain: &Domain<F>) -> Result<Self> {
        Self::on(&devices.open()?[0], domain, Tuning::default())
    }

    /// The domain that it was prepared for.
    pub fn domain(&self) -> &Domain<F> {
        &self.domain
    }

    /// Transforms `batch` in place. It is moved to this transform's device, and stays there.
    pub fn apply(&self, transform: Transform, batch: &mut Vector<F>) -> Result<()> {
        self.check_length(batch.len())?;
        let queue = match &self.backend {
            Backend::Cpu(..) => Queue::Cpu,
            Backend::Gpu(butterflies, _) => Queue::Gpu(butterflies.gpu.stream()?),
        };
        batch.move_to(&queue)?;
        self.enqueue(&queue, transform, batch)?;
        Ok(queue.synchronize()?)
    }

    /// Transforms `batch` in place in host memory. On a GPU that takes a copy each way.
    pub fn apply_to_slice(&self, transform: Transform, batch: &mut [F]) -> Result<()> {
        self.check_length(batch.len())?;
        match &self.backend {
            Backend::Cpu(butterflies, factors) => {
                butterflies.transform(transform, factors.of(transform), batch);
            }
            Backend::Gpu(butterflies, factors) => {
                let gpu = &butterflies.gpu;
                let factors = factors.of(transform);
                let stream = gpu.stream()?;
                let buffer = gpu.scratch(size_of_val(batch))?;
                stream.upload(as_bytes(batch), &buffer, 0)?;
                butterflies.transform(&stream, transform, factors, &buffer, batch.len())?;
                stream.download(&buffer, 0, as_bytes_mut(batch))?;
            }
        }
        Ok(())
    }

    fn check_length(&self, len: usize) -> Result<()> {
        let size = self.domain.size();
        if len == 0 || !len.is_multiple_of(size) {
            return Err(Error::NotWholeTransforms { len, size });
        }
        if matches!(self.backend, Backend::Gpu(..)) && u32::try_from(len).is_err() {
            return Err(Error::BatchTooLarge { len });
        }
        Ok(())
    }
}

/// An [`Ntt`] as one step of a prover, which plans a GPU's memory and orders its own queues.
pub trait NttExt<F: Scalar>: Sized {
    /// Prepares for `domain` on one device.
    fn on(device: &Device, domain: &Domain<F>, tuning: Tuning) -> Result<Self>;

    /// The kernels that it loads on such a device.
    fn programs(info: &GpuInfo, tuning: Tuning) -> Vec<Program>;

    /// The most that it takes from a GPU's budget, for a domain of 2^`log_size` points.
    fn resident_bytes(log_size: u32) -> usize;

    /// Puts a transform of `batch` on `queue`. Both must be on this transform's device.
    fn enqueue(&self, queue: &Queue, transform: Transform, batch: &mut Vector<F>) -> Result<()>;
}

impl<F: Scalar> NttExt<F> for Ntt<F> {
    fn on(device: &Device, domain: &Domain<F>, tuning: Tuning) -> Result<Self> {
        let log_size = domain.log_size();
        let size_inverse = domain.size_inverse();
        let factors = Factors {
            onto_coset: Powers::new(F::ONE, domain.shift(), log_size),
            off_domain: Powers::constant(size_inverse),
            off_coset: Powers::new(size_inverse, domain.shift_inverse(), log_size),
        };
        let backend = match Queue::new(device)? {
            Queue::Cpu => Backend::Cpu(cpu::Butterflies::new(domain), factors),
            Queue::Gpu(stream) => {
                let butterflies = gpu::Butterflies::new(&stream, domain, tuning)?;
                let factors = Factors {
                    onto_coset: Table::upload(&stream, &factors.onto_coset)?,
                    off_domain: Table::upload(&stream, &factors.off_domain)?,
                    off_coset: Table::upload(&stream, &factors.off_coset)?,
                };
                stream.synchronize()?;
                Backend::Gpu(butterflies, factors)
            }
        };
        Ok(Self {
            domain: *domain,
            backend,
        })
    }

    fn programs(info: &GpuInfo, tuning: Tuning) -> Vec<Program> {
        vec![gpu::program(info, FieldSpec::of::<F>(), tuning)]
    }

    fn resident_bytes(log_size: u32) -> usize {
        let field = FieldSpec::of::<F>();
        gpu::Butterflies::resident_bytes(&field, log_size)
            + gpu::table_bytes(&field, Shape::whole(0))
            + 2 * gpu::table_bytes(&field, Shape::halved(log_size))
    }

    fn enqueue(&self, queue: &Queue, transform: Transform, batch: &mut Vector<F>) -> Result<()> {
        self.check_length(batch.len())?;
        match (&self.backend, queue) {
            (Backend::Cpu(..), Queue::Cpu) => {
                self.apply_to_slice(transform, batch.host_mut().ok_or(Error::WrongDevice)?)
            }
            (Backend::Gpu(butterflies, factors), Queue::Gpu(stream))
                if butterflies.runs_on(stream) =>
            {
                let buffer = batch.buffer_on(stream.gpu()).ok_or(Error::WrongDevice)?;
                let factors = factors.of(transform);
                Ok(butterflies.transform(stream, transform, factors, buffer, batch.len())?)
            }
            _ => Err(Error::WrongDevice),
        }
    }
}
