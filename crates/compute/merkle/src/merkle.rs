//! Building trees on one device.

use proofmill_arith::VectorExt;
use proofmill_arith::{Scalar, Vector, as_bytes};
use proofmill_device::DevicesExt;
use proofmill_device::{Device, Devices, GpuInfo, Program, Queue};

use crate::leaves::Strides;
use crate::{Leaves, Result, Tree, gpu};

/// Builds Merkle trees on one device. Any thread may use it.
pub struct Merkle {
    device: Device,
}

impl Merkle {
    /// Builds on the first of `devices`.
    pub fn new(devices: &Devices) -> Result<Self> {
        let device = devices.open()?[0].clone();
        Ok(Self { device })
    }

    /// The tree over the `leaves` of `values`, which are hashed where they lie. The vector is moved
    /// to this device, and stays there.
    pub fn tree<F: Scalar>(&self, values: &mut Vector<F>, leaves: Leaves) -> Result<Tree> {
        let strides = Strides::new(values.len(), size_of::<F>(), leaves)?;
        let queue = Queue::new(&self.device)?;
        values.move_to(&queue)?;
        match &queue {
            Queue::Cpu => {
                let values = values.host().expect("the vector was moved here");
                Ok(Tree::on_host(as_bytes(values), strides))
            }
            Queue::Gpu(stream) => {
                let input = (values.buffer_on(stream.gpu())).expect("the vector was moved here");
                Tree::on_device(stream, input, strides)
            }
        }
    }

    /// The tree over `leaves` equal runs of `bytes`.
    pub fn tree_of_bytes(&self, bytes: &[u8], leaves: usize) -> Result<Tree> {
        let strides = Strides::new(bytes.len(), 1, Leaves::Rows(leaves))?;
        let Some(gpu) = self.device.gpu() else {
            return Ok(Tree::on_host(bytes, strides));
        };
        // Kernels read unaligned bytes as pairs of words.
        let input = gpu.scratch(bytes.len().next_multiple_of(4) + 4)?;
        let stream = gpu.stream()?;
        stream.zero(&input, bytes.len() / 4 * 4..input.size())?;
        stream.upload(bytes, &input, 0)?;
        Tree::on_device(&stream, &input, strides)
    }
}

/// The kernels of [`Merkle`], for compiling them ahead of their first use.
pub trait MerkleExt: Sized {
    /// The kernels that it loads on such a device, for elements of `item_bytes`, or for bytes if
    /// that is 1.
    fn programs(info: &GpuInfo, item_bytes: usize) -> Vec<Program>;
}

impl MerkleExt for Merkle {
    fn programs(info: &GpuInfo, item_bytes: usize) -> Vec<Program> {
        vec![gpu::program(info, item_bytes)]
    }
}
