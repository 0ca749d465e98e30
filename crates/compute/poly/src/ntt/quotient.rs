//! The polynomial arithmetic of a Groth16 proof, as one operation.

use proofmill_arith::VectorExt;
use proofmill_arith::{FieldSpec, Scalar, Vector, parallel};
use proofmill_device::{Device, GpuInfo, Program, Queue};

use crate::ntt::gpu::Table;
use crate::ntt::powers::{PRODUCTS_PER_TASK, Powers, Shape};
use crate::ntt::{Domain, Error, Result, Tuning, cpu, gpu};

/// Evaluates A B - C on a domain's coset, given the values of A and B on the domain.
///
/// A and B have degree below n, and C is A B modulo X^n - 1, so the result is the numerator of the
/// exact quotient (A B - C) / (X^n - 1). The steps are:
///
/// 1. c = a b, point by point on the domain.
/// 2. For each of a, b and c: an inverse transform, coefficient k times g^k / n, and a forward
///    transform. The coefficients stay in bit-reversed order, so nothing is permuted.
/// 3. a b - c, point by point on the coset.
///
/// That is about (3 log n - 1) n products.
pub struct QuotientNumerator<F> {
    size: usize,
    backend: Backend<F>,
}

enum Backend<F> {
    Cpu(cpu::Butterflies<F>, Powers<F>),
    Gpu(gpu::Butterflies, Table),
}

impl<F: Scalar> QuotientNumerator<F> {
    /// Prepares for `domain` on one device.
    pub fn on(device: &Device, domain: &Domain<F>, tuning: Tuning) -> Result<Self> {
        let size = domain.size();
        let log_size = domain.log_size();
        let factors = Powers::new(domain.size_inverse(), domain.shift(), log_size);
        let backend = match Queue::new(device)? {
            Queue::Cpu => Backend::Cpu(cpu::Butterflies::new(domain), factors),
            Queue::Gpu(_) if u32::try_from(3 * size).is_err() => {
                return Err(Error::BatchTooLarge { len: 3 * size });
            }
            Queue::Gpu(stream) => {
                let butterflies = gpu::Butterflies::new(&stream, domain, tuning)?;
                let mut factors = Table::upload(&stream, &factors)?;
                if log_size <= tuning.log_whole_table {
                    factors = butterflies.expand(&stream, &factors)?;
                }
                stream.synchronize()?;
                Backend::Gpu(butterflies, factors)
            }
        };
        Ok(Self { size, backend })
    }

    /// The kernels that it loads on such a device.
    pub fn programs(info: &GpuInfo, tuning: Tuning) -> Vec<Program> {
        vec![gpu::program(info, FieldSpec::of::<F>(), tuning)]
    }

    /// The most that it takes from a GPU's budget, for a domain of 2^`log_size` points.
    pub fn resident_bytes(log_size: u32, tuning: Tuning) -> usize {
        let field = FieldSpec::of::<F>();
        let factors = if log_size <= tuning.log_whole_table {
            gpu::expanded_bytes(&field, log_size, gpu::Form::Element)
        } else {
            gpu::table_bytes(&field, Shape::halved(log_size))
        };
        gpu::Butterflies::resident_bytes(&field, log_size) + factors
    }

    /// Puts the operation on `queue`. `values` holds a | b | n elements that need not have been
    /// written, and is overwritten. Entry i of `numerator` becomes the value at g w^i.
    ///
    /// For several proofs at once, each of the four has a whole number of vectors end to end.
    pub fn enqueue(
        &self,
        queue: &Queue,
        values: &mut Vector<F>,
        numerator: &mut Vector<F>,
    ) -> Result<()> {
        let size = self.size * (numerator.len() / self.size).max(1);
        for (len, expected) in [(values.len(), 3 * size), (numerator.len(), size)] {
            if len != expected {
                return Err(Error::WrongLength { len, expected });
            }
        }
        match (&self.backend, queue) {
            (Backend::Cpu(butterflies, factors), Queue::Cpu) => {
                let vectors = values.host_mut().zip(numerator.host_mut());
                let (values, numerator) = vectors.ok_or(Error::WrongDevice)?;
                on_cpu(butterflies, factors, values, numerator);
                Ok(())
            }
            (Backend::Gpu(butterflies, factors), Queue::Gpu(stream))
                if butterflies.runs_on(stream) =>
            {
                let buffers =
                    (values.buffer_on(stream.gpu())).zip(numerator.buffer_on(stream.gpu()));
                let (values, numerator) = buffers.ok_or(Error::WrongDevice)?;
                if u32::try_from(3 * size).is_err() {
                    return Err(Error::BatchTooLarge { len: 3 * size });
                }
                Ok(butterflies.numerator(stream, factors, values, numerator, size)?)
            }
            _ => Err(Error::WrongDevice),
        }
    }
}

fn on_cpu<F: Scalar>(
    butterflies: &cpu::Butterflies<F>,
    factors: &Powers<F>,
    values: &mut [F],
    numerator: &mut [F],
) {
    let size = numerator.len();
    let (inputs, c) = values.split_at_mut(2 * size);
    parallel::for_each_part(c, PRODUCTS_PER_TASK, &|first, part| {
        for (i, c) in (first..).zip(part) {
            *c = inputs[i] * inputs[size + i];
        }
    });
    butterflies.round_trip(factors, values);
    parallel::for_each_part(numerator, PRODUCTS_PER_TASK, &|first, part| {
        for (i, h) in (first..).zip(part) {
            *h = values[i] * values[size + i] - values[2 * size + i];
        }
    });
}
