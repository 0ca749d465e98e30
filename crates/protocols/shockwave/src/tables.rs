//! Multilinear polynomials in the same variables, which a sumcheck binds one at a time.

use proofmill_arith::{Scalar, Secret, Vector};
use proofmill_loops::{Loops, map, parallel};

use crate::Result;
use crate::multilinear::{eq_values, line};

/// A round over so few elements takes one core less time than a launch and its wait.
const MOST_ON_HOST: usize = 1024;

/// The weights for this many variables fit a kernel's arguments.
pub(crate) const MOST_BOUND_AT_ONCE: usize = 3;

/// Where to work on a vector of this many elements.
pub(crate) fn place_for(on: &Loops, elements: usize) -> &Loops {
    if elements <= MOST_ON_HOST {
        Loops::host()
    } else {
        on
    }
}

/// The first `len` elements of each of `rows`, which start `stride` apart, padded with zeros to
/// `width`.
pub(crate) fn copy_rows<F: Scalar>(
    on: &Loops,
    source: &Vector<F>,
    [rows, stride, len, width]: [usize; 4],
) -> Result<Vector<F>> {
    Ok(map!(
        on,
        for (row, column) in (0..rows, 0..width) {
            if column < len {
                source[row * stride + column]
            } else {
                F::ZERO
            }
        }
    )?)
}

/// `count` tables of `len` values, which start `stride` apart and shrink in place.
pub(crate) struct Tables<F: Scalar> {
    pub values: Vector<F>,
    pub count: usize,
    pub stride: usize,
    pub len: usize,
    is_small: bool,
}

impl<F: Scalar> Tables<F> {
    /// Takes `values` as `count` tables, back to back.
    pub fn new(values: Vector<F>, count: usize) -> Self {
        let len = values.len() / count;
        Self {
            is_small: values.len() <= MOST_ON_HOST,
            values,
            count,
            stride: len,
            len,
        }
    }

    /// Copies of two tables of one length.
    pub fn of_pair(on: &Loops, left: &Vector<F>, right: &Vector<F>) -> Result<Self> {
        let len = left.len();
        let mut values = on.zeros::<F>(2 * len)?;
        on.copy(left, 0..len, &mut values, 0)?;
        on.copy(right, 0..len, &mut values, len)?;
        Ok(Self::new(values, 2))
    }

    /// What is left of one table.
    pub fn copy_of(&self, on: &Loops, table: usize) -> Result<Vector<F>> {
        let start = table * self.stride;
        let mut copy = on.zeros::<F>(self.len)?;
        on.copy(&self.values, start..start + self.len, &mut copy, 0)?;
        Ok(copy)
    }

    pub fn is_small(&self) -> bool {
        self.is_small
    }

    /// Where the next loop should run. Tables that have just become small are first packed, so
    /// that only what is left of them moves to the host.
    pub fn place<'a>(&mut self, on: &'a Loops) -> Result<&'a Loops> {
        let count = self.count;
        let len = self.len;
        if !self.is_small && count * len <= MOST_ON_HOST {
            let packed = copy_rows(on, &self.values, [count, self.stride, len, len])?;
            *self = Self::new(packed, count);
        }
        Ok(place_for(on, count * len))
    }

    /// Sets the first variable of every table to `challenge`.
    pub fn bind(&mut self, on: &Loops, challenge: F) -> Result<()> {
        let on = self.place(on)?;
        let count = self.count;
        let stride = self.stride;
        let half = self.len / 2;
        let values = &mut self.values;
        parallel!(
            on,
            for (table, j) in (0..count, 0..half) {
                let at = table * stride + j;
                values[at] = line(values[at], values[at + half], challenge);
            }
        )?;
        self.len = half;
        Ok(())
    }

    /// Sets the first variables of every table to `challenges`, in one loop.
    pub fn bind_several(&mut self, on: &Loops, challenges: &[F]) -> Result<()> {
        match *challenges {
            [] => return Ok(()),
            [challenge] => return self.bind(on, challenge),
            _ => {}
        }
        let on = self.place(on)?;
        let count = self.count;
        let stride = self.stride;
        let parts = 1usize << challenges.len();
        let len = self.len / parts;
        let mut weights = [F::ZERO; 1 << MOST_BOUND_AT_ONCE];
        weights[..parts].copy_from_slice(&eq_values(F::ONE, challenges));
        let values = &mut self.values;
        parallel!(
            on,
            for (table, j) in (0..count, 0..len) {
                let mut sum = F::ZERO;
                for part in 0..parts {
                    sum += weights[part] * values[table * stride + part * len + j];
                }
                values[table * stride + j] = sum;
            }
        )?;
        self.len = len;
        Ok(())
    }

    /// The one value of each table, once every variable is bound.
    pub fn into_values(mut self, on: &Loops) -> Result<Secret<F>> {
        self.place(on)?;
        let values = self.values.as_slice()?;
        Ok(values.iter().step_by(self.stride).copied().collect())
    }
}
