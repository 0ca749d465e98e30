//! The points at which polynomials are evaluated.

use proofmill_arith::Scalar;

use crate::ntt::powers::Powers;
use crate::ntt::{Error, Result};

/// Positions in a domain are 32 bits wide, and so is its size.
const MOST_LOG_SIZE: u32 = 31;

/// The n = 2^k powers of a root of unity w, and the coset of the points g w^i for a shift g.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Domain<F> {
    log_size: u32,
    root: F,
    shift: F,
}

impl<F: Scalar> Domain<F> {
    /// The domain of 2^`log_size` points with arkworks' root, and the field's generator as shift.
    pub fn new(log_size: u32) -> Result<Self> {
        let most = F::TWO_ADICITY.min(MOST_LOG_SIZE);
        let root = (log_size <= most).then(|| F::get_root_of_unity(1 << log_size));
        Ok(Self {
            log_size,
            root: (root.flatten()).ok_or(Error::DomainTooLarge { log_size, most })?,
            shift: F::GENERATOR,
        })
    }

    /// The same points in the order of another `root`, whose order must be exactly the size.
    pub fn with_root(self, root: F) -> Result<Self> {
        let log_size = self.log_size;
        let has_order = match log_size {
            0 => root == F::ONE,
            _ => root.pow([1 << (log_size - 1)]) == -F::ONE,
        };
        (has_order.then_some(Self { root, ..self })).ok_or(Error::WrongRoot { log_size })
    }

    /// The same domain with another coset. The `shift` must not be zero.
    pub fn with_shift(self, shift: F) -> Result<Self> {
        (!shift.is_zero())
            .then_some(Self { shift, ..self })
            .ok_or(Error::ZeroShift)
    }

    /// The base-2 logarithm of the size.
    pub fn log_size(&self) -> u32 {
        self.log_size
    }

    /// The number of points, n.
    pub fn size(&self) -> usize {
        1 << self.log_size
    }

    /// The root of unity, w.
    pub fn root(&self) -> F {
        self.root
    }

    /// The shift of the coset, g.
    pub fn shift(&self) -> F {
        self.shift
    }

    pub(crate) fn twiddles(&self) -> Powers<F> {
        Powers::new(F::ONE, self.root, self.log_size.saturating_sub(1))
    }

    pub(crate) fn size_inverse(&self) -> F {
        (F::from(self.size() as u64).inverse()).expect("n divides p - 1, so it is not zero")
    }

    pub(crate) fn shift_inverse(&self) -> F {
        self.shift.inverse().expect("a shift is never zero")
    }
}
