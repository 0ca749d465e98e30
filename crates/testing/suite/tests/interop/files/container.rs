//! What holds for all three binary formats.

use std::fs;

use proofmill_formats::R1csExt;
use proofmill_formats::{Cause, CurveId, Error, WtnsFile};
use proofmill_groth16::ZkeyExt;
use proofmill_groth16::ZkeyFile;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::files::sample::*;

/// Reads a file and uses all of it, giving a text that depends on its contents.
type Digest = fn(&[u8]) -> Result<String, Error>;

const FORMATS: [(&[u8], Digest); 3] = [
    (ZKEY, |file| {
        let key = zkey(file)?;
        let entries: Vec<_> = key.coefficients().iter().collect();
        let points = [
            &key.queries().a,
            &key.queries().b1,
            &key.queries().l,
            &key.queries().h,
        ]
        .map(|list| list.bytes());
        Ok(format!(
            "{key:?}{entries:?}{points:?}{:?}",
            key.queries().b2.bytes()
        ))
    }),
    (WTNS, |file| Ok(format!("{:?}", &wtns(file)?[..]))),
    (R1CS, |file| {
        let circuit = r1cs(file)?;
        let lists = (0..circuit.constraints()).flat_map(|row| circuit.constraint(row));
        let terms: Vec<_> = lists.flat_map(|list| list.terms()).collect();
        Ok(format!("{circuit:?}{terms:?}"))
    }),
];

#[test]
fn a_cut_at_any_byte_is_refused_and_names_its_section() {
    for (file, read) in FORMATS {
        assert_refused(read(&[]), "sample: is empty");
        // Some compilers write a circuit so, with its labels counted and left out.
        let without_labels = (file == R1CS).then(|| file.len() - 12 - 5 * 8);
        for length in (4..file.len()).filter(|&length| Some(length) != without_labels) {
            assert_refused(read(&file[..length]), "sample: is cut short");
        }
        let mut start = 12;
        for (id, contents) in sections(file) {
            start += 12;
            for length in [start, start + contents.len() - 1] {
                assert_refused(read(&file[..length]), &format!("short: section {id} ("));
            }
            start += contents.len();
        }
    }
}

#[test]
fn sections_may_have_any_order_and_alignment() {
    for (file, read) in FORMATS {
        for shift in 0..8 {
            let shuffled = rebuilt(file, |sections| {
                sections.reverse();
                let turn = shift % sections.len();
                sections.rotate_left(turn);
                sections.insert(0, (99, vec![0xff; shift]));
            });
            assert_eq!(read(&shuffled).unwrap(), read(file).unwrap());
        }
    }
}

#[test]
fn a_thousand_sections_are_the_most() {
    for (file, read) in FORMATS {
        let padded = |count| rebuilt(file, |all| all.resize(count, (99, Vec::new())));
        assert_eq!(read(&padded(1000)).unwrap(), read(file).unwrap());
        assert_refused(read(&padded(1001)), "counts 1001 sections");
    }
}

#[test]
fn a_missing_repeated_or_emptied_section_is_named() {
    for (file, read) in FORMATS {
        for (index, (id, _)) in sections(file).into_iter().enumerate() {
            let name = format!("section {id} (");
            let repeated = rebuilt(file, |all| all.push(all[index].clone()));
            // Nothing reads a circuit's labels.
            if (file, id) == (R1CS, 3) {
                continue;
            }
            assert_refused(read(&repeated), &name);
            assert_refused(read(&rebuilt(file, |all| all[index].1.clear())), &name);
            if id != 10 {
                assert_refused(read(&rebuilt(file, |all| drop(all.remove(index)))), &name);
            }
        }
    }
}

#[test]
fn counts_larger_than_the_file_and_new_versions_are_refused() {
    for (file, read) in FORMATS {
        for (range, words) in [
            (4..8, "version"),
            (8..9, "cut short"),
            (8..12, "sections, and the limit is 1000"),
            (16..24, "cut short"),
        ] {
            let mut damaged = file.to_vec();
            damaged[range.clone()].fill(0xff);
            // Some compilers count sections that they do not write.
            if file == R1CS && range == (8..9) {
                assert_eq!(read(&damaged).unwrap(), read(file).unwrap());
                continue;
            }
            assert_refused(read(&damaged), words);
        }
    }
}

#[test]
fn random_damage_is_read_or_refused_without_a_panic() {
    let mut rng = StdRng::seed_from_u64(1);
    for (file, read) in FORMATS {
        let mut refused = 0;
        for _ in 0..500 {
            let mut damaged = file.to_vec();
            for _ in 0..rng.gen_range(1..4) {
                let word = [0, 1, 1 << 31, u32::MAX, rng.r#gen()][rng.gen_range(0..5)];
                let offset = rng.gen_range(0..file.len() / 4) * 4;
                damaged[offset..][..4].copy_from_slice(&word.to_le_bytes());
            }
            refused += usize::from(read(&damaged).is_err());
        }
        assert!((1..500).contains(&refused), "{refused} refused");
    }
}

#[test]
fn a_file_of_another_kind_is_called_what_it_is() {
    assert_refused(
        zkey(WTNS),
        "is a witness (.wtns), but should be a proving key",
    );
    assert_refused(wtns(ZKEY), "check the order of the arguments");
    assert_refused(r1cs(KEY_JSON.as_bytes()), "is a JSON document");
    assert_refused(r1cs(b"\xfd7zXZ\0\0\0"), "unpack it first");
    assert_refused(zkey(b"version https://git-lfs"), "git lfs pull");
    assert_refused(zkey(b"<html>"), "is not a proving key");
}

#[test]
fn paths_are_opened_or_refused_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("clé de test.zkey");
    let cause = |path| ZkeyFile::open(path).err().unwrap().cause;
    assert!(matches!(cause(folder.path()), Cause::IsFolder));
    assert!(matches!(cause(&path), Cause::Read(_)));
    fs::write(&path, "").unwrap();
    assert!(matches!(cause(&path), Cause::Empty(_)));
    fs::write(&path, ZKEY).unwrap();
    assert_eq!(ZkeyFile::open(&path).unwrap().curve(), CurveId::Bn254);
}

#[test]
fn a_pipe_is_read() {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(WTNS).unwrap();
    drop(writer);
    let file = WtnsFile::open(format!("/dev/fd/{}", reader.as_raw_fd())).unwrap();
    assert_eq!(
        *file.parse::<ark_bn254::Bn254>().unwrap(),
        *wtns(WTNS).unwrap()
    );
}

#[test]
fn a_mapped_file_that_changes_is_an_error_and_a_snapshot_is_immune() {
    use proofmill_engine::{Devices, Input, Key, Options, Source};

    use super::sample::{WTNS, ZKEY};

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("circuit.zkey");
    for replacement in [&[][..], &ZKEY[..100], &vec![0xff; ZKEY.len() + 1]] {
        std::fs::write(&path, ZKEY).unwrap();
        let load = |source| {
            Key::open(source)
                .unwrap()
                .load(&Devices::cpu(), &Options::default())
                .unwrap()
        };
        let unread = Source::open(&path).unwrap();
        let mapped = load(Source::open(&path).unwrap());
        let copied = load(Source::snapshot(&path).unwrap());
        std::fs::write(&path, replacement).unwrap();

        let witness = || Input::Wtns(Source::new("witness", WTNS));
        copied.prove(witness()).unwrap();
        for error in [mapped.prove(witness()).err(), Key::open(unread).err()] {
            let message = error.unwrap().to_string();
            assert!(message.contains("circuit.zkey: changed while"), "{message}");
        }
    }
}
