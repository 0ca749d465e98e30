//! Trees on a GPU.

use proofmill_device::{Buffer, Gpu, GpuInfo, Module, Program, Result, Stream, args};

use crate::leaves::Strides;
use crate::{Digest, NODE_KEY};

const KERNELS: &str = concat!(
    include_str!("../kernels/blake3.cl"),
    include_str!("../kernels/leaves.cl"),
    include_str!("../kernels/tree.cl")
);
const GROUP: usize = 256;
const DIGEST_BYTES: usize = size_of::<Digest>();

pub(crate) fn program(info: &GpuInfo, item_bytes: usize) -> Program {
    let body = move || {
        let word = |bytes: &[u8; 4]| format!("{:#x}u", u32::from_le_bytes(*bytes));
        let key: Vec<_> = NODE_KEY.as_chunks().0.iter().map(word).collect();
        let key = key.join(", ");
        format!("#define ITEM_BYTES {item_bytes}\n#define NODE_KEY {key}\n{KERNELS}")
    };
    Program::new(format!("merkle {item_bytes}"), info.group_size(GROUP), body)
}

/// A tree's nodes in device memory, numbered as in `tree.cl`.
pub(crate) struct Nodes {
    gpu: Gpu,
    module: Module,
    buffer: Buffer,
}

impl Nodes {
    /// Builds the tree on `stream`, and waits for its root.
    pub fn build(stream: &Stream, input: &Buffer, strides: Strides) -> Result<(Self, Digest)> {
        let gpu = stream.gpu().clone();
        let nodes = Self {
            module: gpu.module(&program(gpu.info(), strides.item_bytes))?,
            buffer: gpu.scratch(2 * strides.width() * DIGEST_BYTES)?,
            gpu,
        };
        nodes.hash_leaves(stream, input, strides)?;
        let levels = nodes.module.kernel("merkle_levels")?;
        let mut width = strides.width() / 2;
        while width > 0 {
            stream.launch(&levels, width, args![&nodes.buffer, width])?;
            width /= 2 * levels.group();
        }
        let mut root = Digest::default();
        stream.download(&nodes.buffer, DIGEST_BYTES, &mut root)?;
        Ok((nodes, root))
    }

    fn hash_leaves(&self, stream: &Stream, input: &Buffer, strides: Strides) -> Result<()> {
        let nodes = &self.buffer;
        let first = strides.width();
        let leaves = strides.leaves;
        stream.zero(nodes, (first + leaves) * DIGEST_BYTES..nodes.size())?;

        let chunks = strides.leaf_bytes().div_ceil(blake3::CHUNK_LEN).max(1);
        let (chains, offset) = match chunks {
            1 => (nodes.clone(), first),
            _ => (self.gpu.scratch(chunks * leaves * DIGEST_BYTES)?, 0),
        };
        let strides_struct = [leaves, strides.items, strides.leaf_step, strides.item_step]
            .map(|count| (count as u32).to_le_bytes());
        stream.launch(
            &self.module.kernel("merkle_chunks")?,
            chunks * leaves,
            args![
                &chains,
                offset,
                input,
                strides_struct.as_flattened(),
                chunks
            ],
        )?;
        for span in (0..chunks.next_power_of_two().ilog2()).map(|level| 1usize << level) {
            stream.launch(
                &self.module.kernel("merkle_subtrees")?,
                chunks.div_ceil(2 * span) * leaves,
                args![nodes, first, &chains, leaves, chunks, span],
            )?;
        }
        Ok(())
    }

    /// The nodes with these numbers, all of which the tree has.
    pub fn gather(&self, wanted: &[usize]) -> Result<Vec<Digest>> {
        let numbers: Vec<_> = (wanted.iter())
            .map(|&node| (node as u32).to_le_bytes())
            .collect();
        let mut digests = vec![Digest::default(); wanted.len()];
        let list = self.gpu.scratch(size_of_val(&numbers[..]))?;
        let output = self.gpu.scratch(size_of_val(&digests[..]))?;
        let stream = self.gpu.stream()?;
        stream.upload(numbers.as_flattened(), &list, 0)?;
        stream.launch(
            &self.module.kernel("merkle_gather")?,
            wanted.len(),
            args![&output, &self.buffer, &list, wanted.len()],
        )?;
        stream.download(&output, 0, digests.as_flattened_mut())?;
        Ok(digests)
    }
}
