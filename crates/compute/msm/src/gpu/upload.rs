//! Getting each chunk's scalars, and its bases if they stream, onto the device.

use std::ops::Range;

use proofmill_device::{Buffer, Event, Result, Stream};

use super::prepared::Prepared;
use super::table;
use crate::schedule::Input;

/// The scalars of a run, as bytes.
#[derive(Clone, Copy)]
pub(crate) enum Scalars<'a> {
    /// Vectors of one length. With `indices` there is one, and term i goes with base `indices[i]`.
    Host {
        vectors: &'a [&'a [u8]],
        indices: Option<&'a [u32]>,
    },
    /// One scalar for each base in each vector. They are complete once `ready` has passed.
    Device {
        buffer: &'a Buffer,
        layout: Layout,
        ready: Option<&'a Event>,
    },
}

/// Where vectors of scalars lie in one buffer.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The element at which the first begins.
    pub first: usize,
    /// How many there are; at least one.
    pub vectors: usize,
    /// The elements from the beginning of one to that of the next.
    pub stride: usize,
}

impl Layout {
    /// One vector, from element `first` on.
    pub fn single(first: usize) -> Self {
        Self {
            first,
            vectors: 1,
            stride: 0,
        }
    }

    /// The vectors after the first `count`.
    pub(crate) fn skip(self, count: usize) -> Self {
        Self {
            first: self.first + count * self.stride,
            vectors: self.vectors - count,
            ..self
        }
    }
}

/// Device buffers for the host's data of one chunk. A run has two sets, and fills one while the
/// stages read the other.
pub(super) struct UploadBuffers {
    pub scalars: Option<Buffer>,
    pub indices: Option<Buffer>,
    pub points: Vec<Buffer>,
    /// The ends of the work that reads them, which the next upload must wait for.
    pub readers: Vec<Event>,
}

impl UploadBuffers {
    /// Room for `chunk` terms of each of `vectors` vectors.
    pub fn new(
        prepared: &Prepared<'_>,
        input: &Input,
        chunk: usize,
        vectors: usize,
    ) -> Result<Self> {
        let Prepared {
            gpu,
            scalar,
            streamed,
            ..
        } = prepared;
        let buffer = |wanted: bool, bytes: usize| wanted.then(|| gpu.scratch(bytes)).transpose();
        let points = streamed
            .iter()
            .map(|column| gpu.scratch(chunk * column.group().affine_bytes()));
        Ok(Self {
            scalars: buffer(input.from_host, chunk * vectors * scalar.bytes())?,
            // Streamed bases are gathered on the host, so their indices are not needed here.
            indices: buffer(input.indexed && streamed.is_empty(), 4 * chunk)?,
            points: points.collect::<Result<_>>()?,
            readers: Vec::new(),
        })
    }

    /// Uploads `terms`, and returns the end of the uploads if there were any.
    pub fn fill(
        &mut self,
        stream: &Stream,
        prepared: &Prepared<'_>,
        scalars: Scalars<'_>,
        terms: Range<usize>,
    ) -> Result<Option<Event>> {
        if self.scalars.is_none() && self.points.is_empty() {
            return Ok(None);
        }
        for reader in self.readers.drain(..) {
            stream.wait_for(&reader)?;
        }
        let mut bases = None;
        if let (Scalars::Host { vectors, indices }, Some(target)) = (scalars, &self.scalars) {
            let size = prepared.scalar.bytes();
            let bytes = terms.start * size..terms.end * size;
            for (position, vector) in vectors.iter().enumerate() {
                stream.upload(&vector[bytes.clone()], target, position * bytes.len())?;
            }
            bases = indices.map(|indices| &indices[terms.clone()]);
        }
        if let (Some(bases), Some(target)) = (bases, &self.indices) {
            stream.upload(bytemuck::cast_slice(bases), target, 0)?;
        }
        for (column, target) in prepared.streamed.iter().zip(&self.points) {
            match bases {
                Some(bases) => table::upload_chosen(stream, column, bases, target)?,
                None => table::upload_range(stream, column, terms.clone(), target)?,
            }
        }
        stream.record().map(Some)
    }
}
