//! A matrix placed on a device.

use std::sync::Arc;

use proofmill_arith::VectorExt;
use proofmill_arith::{FieldSpec, Scalar, Vector, as_bytes};
use proofmill_device::DevicesExt;
use proofmill_device::{Device, Devices, GpuInfo, Program, Queue};

use crate::sparse::error::check_count;
use crate::sparse::{Csr, Error, Method, Result, cpu, gpu};

/// A sparse matrix on one device, ready to multiply vectors. Any thread may use it.
pub struct Matrix<F> {
    rows: usize,
    columns: usize,
    backend: Backend<F>,
}

enum Backend<F> {
    Cpu(Arc<Csr<F>>),
    Gpu(gpu::Resident),
}

impl<F: Scalar> Matrix<F> {
    /// Places `csr` on the first of `devices`. A GPU takes a copy, and the CPU shares it.
    pub fn new(devices: &Devices, csr: impl Into<Arc<Csr<F>>>) -> Result<Self> {
        Self::on(&devices.open()?[0], csr.into(), None)
    }

    /// The product with `input`, which has a value for each column. Both end up on this matrix's
    /// device.
    pub fn multiply(&self, input: &mut Vector<F>) -> Result<Vector<F>> {
        let queue = match &self.backend {
            Backend::Cpu(_) => Queue::Cpu,
            Backend::Gpu(resident) => Queue::Gpu(resident.gpu.stream()?),
        };
        input.move_to(&queue)?;
        let mut output = Vector::unwritten(&queue, self.rows)?;
        self.enqueue(&queue, input, 1, &mut output, 0)?;
        queue.synchronize()?;
        Ok(output)
    }
}

/// A [`Matrix`] as one step of a prover, which plans a GPU's memory and orders its own queues.
pub trait MatrixExt<F: Scalar>: Sized {
    /// Places `csr` on one device. A GPU uses `method` if there is one, and otherwise chooses.
    fn on(device: &Device, csr: Arc<Csr<F>>, method: Option<Method>) -> Result<Self>;

    /// The kernels that it loads on such a device.
    fn programs(info: &GpuInfo) -> Vec<Program>;

    /// The most that a matrix with these sizes, as [`Csr`] reports them, keeps of a GPU's budget.
    fn resident_bytes(rows: usize, entries: usize, table_len: usize) -> usize;

    /// The most that one product borrows from a GPU's pool until its queue is synchronised.
    fn scratch_bytes(entries: usize) -> usize;

    /// Puts on `queue` the products with the `count` vectors that lie end to end in `input`. They are
    /// written whole and end to end, from `output[offset]` on. The queue and both vectors must be on
    /// this matrix's device.
    fn enqueue(
        &self,
        queue: &Queue,
        input: &Vector<F>,
        count: usize,
        output: &mut Vector<F>,
        offset: usize,
    ) -> Result<()>;
}

impl<F: Scalar> MatrixExt<F> for Matrix<F> {
    fn on(device: &Device, csr: Arc<Csr<F>>, method: Option<Method>) -> Result<Self> {
        Ok(Self {
            rows: csr.rows(),
            columns: csr.columns(),
            backend: match device {
                Device::Cpu => Backend::Cpu(csr),
                Device::Gpu(gpu) => Backend::Gpu(gpu::Resident::new(
                    gpu,
                    FieldSpec::of::<F>(),
                    &csr.row_starts,
                    &csr.terms,
                    as_bytes(&csr.table),
                    method,
                )?),
            },
        })
    }

    fn programs(info: &GpuInfo) -> Vec<Program> {
        vec![gpu::program(info, FieldSpec::of::<F>())]
    }

    fn resident_bytes(rows: usize, entries: usize, table_len: usize) -> usize {
        gpu::resident_bytes(&FieldSpec::of::<F>(), rows, entries, table_len)
    }

    fn scratch_bytes(entries: usize) -> usize {
        gpu::scratch_bytes(&FieldSpec::of::<F>(), entries)
    }

    fn enqueue(
        &self,
        queue: &Queue,
        input: &Vector<F>,
        count: usize,
        output: &mut Vector<F>,
        offset: usize,
    ) -> Result<()> {
        let rows = count * self.rows;
        let columns = count * self.columns;
        if input.len() != columns {
            let len = input.len();
            return Err(Error::WrongLength { len, columns });
        }
        if offset
            .checked_add(rows)
            .is_none_or(|end| end > output.len())
        {
            let len = output.len();
            return Err(Error::OutputTooShort { len, offset, rows });
        }
        check_count("values before the first row", offset)?;
        check_count("rows", rows)?;
        check_count("columns", columns)?;
        match (&self.backend, queue) {
            (Backend::Cpu(csr), Queue::Cpu) => {
                let (input, output) =
                    (input.host().zip(output.host_mut())).ok_or(Error::WrongDevice)?;
                for vector in 0..count {
                    let input = &input[vector * self.columns..][..self.columns];
                    let output = &mut output[offset + vector * self.rows..][..self.rows];
                    cpu::multiply(csr, input, output);
                }
                Ok(())
            }
            (Backend::Gpu(resident), Queue::Gpu(stream)) if resident.runs_on(stream) => {
                let buffers = (input.buffer_on(stream.gpu())).zip(output.buffer_on(stream.gpu()));
                let (input, output) = buffers.ok_or(Error::WrongDevice)?;
                Ok(resident.multiply(stream, input, [count, self.columns], output, offset)?)
            }
            _ => Err(Error::WrongDevice),
        }
    }
}
