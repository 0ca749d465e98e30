//! A long list of points in one of gnark's files.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::AdditiveGroup;
use bytes::{Buf, Bytes};
use parking_lot::Mutex;
use proofmill_arith::{Curve, parallel};
use proofmill_device::{Devices, DevicesExt, Error as DeviceError, ErrorExt, timeline};
use proofmill_formats::{Cause, CauseExt, PointFault};
use proofmill_msm::roots;

use super::encoding::{Form, Reader, choose_root, point, unreadable};
use crate::error::Error;

const POINTS_PER_TASK: usize = 1 << 12;
/// The roots of so many points are found at a time, which fills any card.
const TILE: usize = 1 << 21;

/// Where in the file each point of a decoded list is, or `None` for an identity that it leaves out.
pub(super) type Places<'a> = &'a (dyn Fn(usize) -> Option<usize> + Sync);

pub(super) struct List {
    name: &'static str,
    form: Form,
    point_bytes: usize,
    bytes: Bytes,
}

impl List {
    /// Takes a count and as many points, which it does not look at.
    pub fn read<C: Curve>(
        reader: &mut Reader,
        name: &'static str,
        form: Form,
    ) -> Result<Self, Cause> {
        let count = match form {
            Form::Dump => reader.items(name, 1, 8)?.get_u64_le(),
            Form::Compressed | Form::Raw => reader.u32(name)?,
        };
        let point_bytes = form.point_bytes::<C>();
        Ok(Self {
            name,
            form,
            point_bytes,
            bytes: reader.items(name, count, point_bytes)?,
        })
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.point_bytes
    }

    /// Checks that it has as many points as the rest of its file implies.
    pub fn expect(&self, count: u64) -> Result<(), Cause> {
        let problem = format_args!("has {} points instead of {count}", self.len());
        (self.len() as u64 == count)
            .then_some(())
            .ok_or_else(|| unreadable(self.name, problem))
    }

    /// Whether its last point is all zeros, as in a download that has only set its length aside.
    pub fn ends_in_zeros(&self) -> bool {
        let last = self.bytes.rchunks(self.point_bytes).next();
        last.is_some_and(|bytes| bytes.iter().all(|byte| *byte == 0))
    }

    /// A rough time for the CPU to decompress it.
    pub fn cpu_seconds<C: Curve>(&self) -> f64 {
        match self.form {
            Form::Compressed => roots::cpu_seconds::<C>(self.len()),
            Form::Raw | Form::Dump => 0.0,
        }
    }

    fn at(&self, place: usize) -> &[u8] {
        &self.bytes[place * self.point_bytes..][..self.point_bytes]
    }

    /// The point at `place`, read on this thread.
    pub fn get<C: Curve>(&self, place: usize) -> Result<Affine<C>, Cause> {
        point(self.form, self.at(place))
            .map_err(|fault| unreadable(format_args!("point {place} of {}", self.name), fault))
    }

    /// `len` points that are on their curve, from `places`. The first of `devices` finds the square
    /// roots, if any are needed, and each is checked here. `file` is for messages.
    pub fn decode<C: Curve>(
        &self,
        file: &str,
        devices: &Devices,
        len: usize,
        places: Places<'_>,
    ) -> Result<Vec<Affine<C>>, Error> {
        let _span = timeline::span("decode points");
        let suspect = Mutex::new(None::<usize>);
        let note = |place: usize, _: PointFault| {
            let mut suspect = suspect.lock();
            *suspect = Some(suspect.map_or(place, |other| other.min(place)));
        };
        let start = |place| {
            (self.form.start(self.at(place)))
                .map_err(|fault| note(place, fault))
                .ok()
        };
        let mut points = parallel::map(len, POINTS_PER_TASK, |index| {
            places(index).and_then(start).unwrap_or(Affine::<C>::zero())
        });
        if self.form == Form::Compressed && suspect.lock().is_none() {
            let device = &devices.open()?[0];
            let mut roots = parallel::map(len.min(TILE), POINTS_PER_TASK, |_| C::BaseField::ZERO);
            for (offset, tile) in (0..).step_by(TILE).zip(points.chunks_mut(TILE)) {
                let roots = &mut roots[..tile.len()];
                parallel::for_each_part(roots, POINTS_PER_TASK, &|first, part| {
                    (part.iter_mut().zip(&tile[first..])).for_each(|(root, point)| *root = point.y);
                });
                roots::square_roots::<C>(device, roots)?;
                parallel::for_each_part(tile, POINTS_PER_TASK, &|first, part| {
                    for (index, point) in (first..).zip(part) {
                        if let Some(place) = places(offset + index) {
                            choose_root(self.at(place), point, roots[index])
                                .unwrap_or_else(|fault| note(place, fault));
                        }
                    }
                });
            }
        }
        let Some(place) = suspect.into_inner() else {
            return Ok(points);
        };
        // If it is sound here, the device was wrong.
        _ = self.get::<C>(place).map_err(|cause| cause.in_file(file))?;
        let device = devices.open()?[0].id();
        let action = "decompressing points";
        Err(DeviceError::failed(device, action, "it gave a wrong answer").into())
    }
}
