//! The choice of a back end.

use proofmill_device::{Device, Error};

use super::constants::Constants;
use super::step::Step;
use super::{cpu, gpu};

pub(super) struct Backend {
    pub constants: &'static Constants,
    on_gpu: Option<gpu::Tile>,
}

impl Backend {
    /// One for a list of so many `points`.
    pub fn new(
        device: &Device,
        constants: &'static Constants,
        points: usize,
    ) -> Result<Self, Error> {
        let on_gpu = device
            .gpu()
            .map(|gpu| gpu::Tile::new(gpu, constants, points));
        Ok(Self {
            constants,
            on_gpu: on_gpu.transpose()?,
        })
    }

    /// The most points that [`Self::run`] takes: a power of two, from two up.
    pub fn tile_length(&self) -> usize {
        (self.on_gpu.as_ref()).map_or_else(cpu::tile_length, |tile| tile.length)
    }

    /// Does `steps` in turn, and tells `count` the products of each.
    pub fn run<E: From<Error>>(
        &self,
        points: &mut [u8],
        steps: &mut dyn Iterator<Item = Step>,
        count: &dyn Fn(usize) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(tile) = &self.on_gpu {
            tile.upload(points)?;
        }
        for step in steps {
            match &self.on_gpu {
                Some(tile) => tile.start(self.constants, &step)?,
                None => cpu::run(self.constants, points, &step),
            }
            count(step.products())?;
        }
        Ok((self.on_gpu.as_ref()).map_or(Ok(()), |tile| tile.download(points))?)
    }
}
