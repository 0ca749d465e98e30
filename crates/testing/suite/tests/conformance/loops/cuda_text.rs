//! Compiles loops that use every kind of node through NVRTC, which needs no card.

use ark_bn254::{Fr, G1Affine};
use proofmill_arith::Vector;
use proofmill_device::GpuInfo;
use proofmill_loops::{Loops, Result, batch, map, parallel, programs};
use proofmill_testkit::{SixLimbs, compile_for_cuda};

/// A launch on the host is enough to lower a loop.
fn launch_each(on: &Loops) -> Result<()> {
    let a: Vector<Fr> = on.zeros(8)?;
    let narrow: Vector<SixLimbs> = on.zeros(8)?;
    let points = on.zeros::<G1Affine>(8)?;
    let mut list = [on.zeros(8)?, on.zeros(8)?];
    let words = Vec::from([[1u32, 2]; 8]);
    let weights = [Fr::from(2); 2];
    let flag = a.is_empty();
    map!(
        on,
        for i in 0..8 {
            let mut sum = Fr::from(words[i][i % 2]);
            for k in 0..i {
                sum += weights[k % 2] * a[k];
            }
            select(
                flag || sum.is_zero(),
                -sum.square(),
                sum.inverse().unwrap_or_default(),
            )
        }
    )?;
    batch!(
        on,
        sum = Sum,
        least = Reduce([u64::MAX], |a, b| [a[0].min(b[0])]),
        for (t, i) in (0..2, 0..8) {
            let mut state = ([words[i][0].rotate_left(3); 3], (i as u64).reverse_bits());
            for k in 0..3 {
                state.0[k] ^= state.1.leading_zeros() / words[i][1];
            }
            list[t][i] = state.0;
            least += [state.1.rotate_right(state.0[t]) >> 1];
            sum += narrow[i];
        }
    )?
    .wait()?;
    parallel!(
        on,
        sum = Sum,
        for i in 0..8 {
            let multiple = (points[i].into_group() * a[i]).double() - points[i];
            if multiple.into_affine() != points[0] {
                sum += multiple;
            }
        }
    )?
    .wait()
    .map(drop)
}

#[test]
fn loops() {
    launch_each(Loops::host()).unwrap();
    let info = GpuInfo::reference();
    let all = [false, true]
        .map(|is_checked| programs(file!(), &info, is_checked))
        .concat();
    assert_eq!(all.len(), 6);
    compile_for_cuda(all);
}
