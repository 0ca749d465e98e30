//! Base vectors on one device, for a protocol that divides the device's memory and orders its work.

use std::marker::PhantomData;

use proofmill_arith::{Scalar, Vector};
use proofmill_device::{Device, Queue};

use crate::backend::{DeviceBases, Pending};
use crate::budget::Budget;
use crate::column::Column;
use crate::error::Result;
use crate::gpu::Layout;
use crate::options::Options;
use crate::scalars::Profile;

/// Base vectors of one length on one device.
pub struct ResidentBases<'a, F> {
    bases: DeviceBases<'a>,
    scalars: PhantomData<F>,
}

impl<'a, F: Scalar> ResidentBases<'a, F> {
    /// Prepares `columns`, which all have one length.
    pub fn prepare(
        device: &Device,
        columns: Vec<Column<'a, F>>,
        options: &Options,
        budget: Budget,
    ) -> Result<Self> {
        let columns = columns.into_iter().map(|column| column.points).collect();
        Ok(Self {
            bases: DeviceBases::prepare(device, columns, options, budget)?,
            scalars: PhantomData,
        })
    }

    /// The least [`Budget::at_most`] with which [`Self::prepare`] succeeds, for one sum at a time over
    /// scalars that are on the device. For n sums at once, n times as much will do. It is zero on the
    /// CPU.
    ///
    /// It need not be small for few bases, since a method with a fixed window has as many buckets
    /// for one base as for a million.
    pub fn least_bytes(
        device: &Device,
        columns: &[Column<'a, F>],
        options: &Options,
    ) -> Result<usize> {
        let columns: Vec<_> = columns.iter().map(|column| column.points.clone()).collect();
        DeviceBases::least_bytes(device, &columns, options)
    }

    /// Starts the sums for the scalars at `layout` in `vector`, after the work so far in
    /// `queue`, which is on the same device and made the vector. It does not hold up the queue.
    pub fn enqueue(
        &self,
        queue: &Queue,
        vector: &Vector<F>,
        layout: Layout,
        profile: Profile,
    ) -> Result<Pending> {
        self.bases.enqueue(queue, vector, layout, profile)
    }
}
