//! Powers of tau with a known τ. The tests of `kzg` read the files that snarkjs makes.

use ark_bls12_381::Bls12_381;
use ark_bn254::{Bn254, Fq, Fr, G1Affine, G2Affine};
use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::Affine;
use proofmill_arith::{Curve, as_bytes};
use proofmill_formats::{Error, Ptau, PtauFile};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::files::sample::*;

fn powers<C: Curve<ScalarField = Fr>>(count: u32) -> Vec<Affine<C>> {
    (0..count)
        .map(|i| (C::GENERATOR * Fr::from(5u64.pow(i))).into_affine())
        .collect()
}

/// A file of power 2.
fn sample() -> Vec<u8> {
    let [length, power] = [32u32, 2].map(u32::to_le_bytes);
    let g1: Vec<G1Affine> = powers(7);
    let g2: Vec<G2Affine> = powers(4);
    rebuilt(b"ptau\x01\0\0\0\0\0\0\0", |sections| {
        sections.extend([
            (1, [&length[..], &modulus::<Fq>(), &power, &power].concat()),
            (2, as_bytes(&g1).to_vec()),
            (3, as_bytes(&g2).to_vec()),
            (7, vec![0; 4]),
        ]);
    })
}

fn read(file: &[u8]) -> Result<Ptau<Bn254>, Error> {
    let file = PtauFile::from_bytes("sample", bytes(file))?;
    file.parse(file.max_degree())
}

#[test]
fn the_powers_are_read_up_to_the_degree_asked_for() {
    let file = PtauFile::from_bytes("sample", bytes(sample())).unwrap();
    for degree in 0..=6 {
        let ptau = file.parse::<Bn254>(degree).unwrap();
        assert_eq!(ptau.powers_g1, powers(degree as u32 + 1));
        assert_eq!(ptau.powers_g2[..], powers(2));
    }
    for degree in [7, usize::MAX] {
        assert_refused(file.parse::<Bn254>(degree), "up to degree 6");
    }
    assert_refused(file.parse::<Bls12_381>(0), "is for the curve bn128");
    assert_refused(read(ZKEY), "should be a powers-of-tau file");
}

#[test]
fn a_cut_at_any_byte_is_refused_on_opening_and_names_its_section() {
    let file = sample();
    let open = |length| PtauFile::from_bytes("sample", bytes(&file[..length])).map(drop);
    for length in 4..file.len() {
        assert_refused(open(length), "sample: is cut short");
    }
    let mut start = 12;
    for (id, contents) in sections(&file) {
        start += 12;
        for length in start..start + contents.len() {
            assert_refused(open(length), &format!("short: section {id} ("));
        }
        start += contents.len();
    }
}

#[test]
fn damage_is_named() {
    let file = sample();
    for index in 0..3 {
        let name = format!("section {} (", index + 1);
        assert_refused(read(&rebuilt(&file, |all| drop(all.remove(index)))), &name);
        assert_refused(read(&rebuilt(&file, |all| all[index].1.clear())), &name);
    }
    let off_subgroup = (1..)
        .find_map(|x| G2Affine::get_point_from_x_unchecked(x.into(), true))
        .unwrap();
    for (id, offset, patch, words) in [
        (1, 4, &[0][..], "unsupported curve"),
        (1, 36, &[0], "has the power 0"),
        (1, 36, &[255], "has the power 255"),
        (1, 36, &[62], "section 2 ("),
        (2, 64 * 6, &[0; 64], "point 6 of section 2"),
        (2, 64, &[0xff; 32], "not below the field's prime"),
        (3, 128, &[1; 8], "is not on the curve"),
        (3, 128, as_bytes(&[off_subgroup]), "is not in the subgroup"),
    ] {
        assert_refused(read(&patched(&file, id, offset, patch)), words);
    }
}

#[test]
fn random_damage_is_refused_or_changes_nothing_that_is_read() {
    let file = sample();
    let mut rng = StdRng::seed_from_u64(1);
    let intact = read(&file).unwrap();
    for _ in 0..1000 {
        let mut damaged = file.clone();
        let word = [0, 1, 1 << 31, u32::MAX, rng.r#gen()][rng.gen_range(0..5)];
        damaged[rng.gen_range(0..file.len() / 4) * 4..][..4].copy_from_slice(&word.to_le_bytes());
        assert!(read(&damaged).ok().is_none_or(|ptau| ptau == intact));
    }
}

/// The file is nearly all holes, so it takes a few blocks on disk.
#[test]
fn sections_may_be_longer_than_4_gib_and_lie_beyond_it() {
    use std::os::unix::fs::FileExt;

    const POWER: u8 = 26;
    let sample = patched(&sample(), 1, 36, &[POWER]);
    let file = tempfile::NamedTempFile::new().unwrap();
    let write = |bytes: &[u8], offset| file.as_file().write_all_at(bytes, offset).unwrap();
    write(&sample[..12], 0);
    let lengths: [u64; _] = [44, 64 * ((2 << POWER) - 1), 128 << POWER, 4];
    let mut end = 12;
    for ((id, contents), length) in sections(&sample).into_iter().zip(lengths) {
        let heading = [&id.to_le_bytes()[..], &length.to_le_bytes()].concat();
        write(&[heading, contents].concat(), end);
        end += 12 + length;
    }

    let large = PtauFile::open(file.path()).unwrap();
    assert_eq!(large.max_degree(), (2 << POWER) - 2);
    assert_eq!(large.parse(6).ok(), read(&self::sample()).ok());
    assert_refused(large.parse::<Bn254>(7), "is the identity");
    drop(large);
    file.as_file().set_len(5 << 30).unwrap();
    assert_refused(PtauFile::open(file.path()).map(drop), "short: section 2 (");
}
