//! Getting bases onto the device, and their table of window multiples or of doublings.

use std::ops::Range;

use proofmill_arith::GroupSpec;
use proofmill_device::{Buffer, Gpu, Result, Stream, args, timeline};

use super::shared_sort::SharedSort;
use crate::column::HostPoints;
use crate::schedule::TableShape;
use crate::stages::programs;

/// Points gathered in host memory at a time.
const GATHER_POINTS: usize = 1 << 14;
/// The time of a doubling, and of taking a point to affine form, in products of coordinates.
const DOUBLING_PRODUCTS: usize = 9;
const AFFINE_PRODUCTS: usize = 60;

/// The multiples of the base vectors that share one sort.
pub(super) struct Table {
    /// For each base vector, its levels end to end.
    pub points: Vec<Buffer>,
    /// Each base's place in a level, or all ones if it was dropped; `None` if none was.
    pub slots: Option<Buffer>,
}

impl Table {
    /// Uploads the vectors on one stream, and fills the table of each on another meanwhile.
    pub fn build(
        gpu: &Gpu,
        columns: &[HostPoints<'_>],
        sort: &SharedSort,
        shape: TableShape,
    ) -> Result<Self> {
        let _span = timeline::span("prepare bases");
        let copying = gpu.stream()?;
        let filling = gpu.stream()?;
        let kept = sort.kept();
        let kept_bases = sort.kept_bases();
        let mut table = Self {
            points: Vec::new(),
            slots: None,
        };
        for column in sort.columns.iter().map(|column| &columns[*column]) {
            let points = gpu.resident(shape.copies() * kept * column.group().affine_bytes())?;
            match &kept_bases {
                Some(bases) => upload_chosen(&copying, column, bases, &points)?,
                None => upload_range(&copying, column, 0..kept, &points)?,
            }
            if shape.copies() > 1 {
                filling.wait_for(&copying.record()?)?;
                fill(&filling, column.group(), &points, kept, shape)?;
            }
            table.points.push(points);
        }
        if let Some(bases) = kept_bases {
            let mut slots = vec![u32::MAX; columns[0].len()];
            for (slot, base) in (0..).zip(bases) {
                slots[base as usize] = slot;
            }
            let buffer = table.slots.insert(gpu.resident(4 * slots.len())?);
            copying.upload(bytemuck::cast_slice(&slots), buffer, 0)?;
        }
        copying.synchronize()?;
        filling.synchronize()?;
        Ok(table)
    }
}

/// Computes the further copies of the first `count` of `points`, in launches that are short enough.
fn fill(
    stream: &Stream,
    group: &GroupSpec,
    points: &Buffer,
    count: usize,
    shape: TableShape,
) -> Result<()> {
    let gpu = stream.gpu();
    let kernel = (gpu.module(&programs::table(gpu.info(), group))?).kernel("fill_table")?;
    let copies = shape.copies();
    let stride = if shape.doublings > 0 { 1 } else { shape.stride };
    let products = (copies - 1) * (stride * DOUBLING_PRODUCTS + AFFINE_PRODUCTS);
    let batch = (gpu.info()).items_per_launch(products as f64 * group.multiplies_per_product());
    for first in (0..count).step_by(batch) {
        // No wait is then for more than one launch, which the time limit on waits relies on.
        if first > 0 {
            stream.synchronize()?;
        }
        let end = count.min(first.saturating_add(batch));
        let arguments = args![points, count, copies, stride, first, end];
        stream.launch(&kernel, end - first, arguments)?;
    }
    Ok(())
}

/// Uploads the bases at `range` to the start of `target`.
pub(super) fn upload_range(
    stream: &Stream,
    column: &HostPoints<'_>,
    range: Range<usize>,
    target: &Buffer,
) -> Result<()> {
    let (identities, stored) = column.parts(range);
    let offset = identities * column.group().affine_bytes();
    stream.zero(target, 0..offset)?;
    stream.upload(stored, target, offset)
}

/// Uploads the listed bases to the start of `target`.
pub(super) fn upload_chosen(
    stream: &Stream,
    column: &HostPoints<'_>,
    bases: &[u32],
    target: &Buffer,
) -> Result<()> {
    let size = column.group().affine_bytes();
    let mut gathered = Vec::new();
    for (piece, bases) in bases.chunks(GATHER_POINTS).enumerate() {
        gathered.clear();
        for base in bases {
            match column.get(*base as usize) {
                Some(point) => gathered.extend_from_slice(point),
                None => gathered.resize(gathered.len() + size, 0),
            }
        }
        stream.upload(&gathered, target, piece * GATHER_POINTS * size)?;
    }
    Ok(())
}
