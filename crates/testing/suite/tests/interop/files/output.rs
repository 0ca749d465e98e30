use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use proofmill_engine::output::Outputs;
use proofmill_formats::FileKind;
use tempfile::TempDir;

use crate::files::sample::{KEY_JSON, PROOF_JSON, R1CS, WTNS, ZKEY};

/// What an existing list of public signals holds.
const BEFORE: &str = "[\"7\"]";

fn assert_refused<T>(result: proofmill_engine::Result<T>, words: &str) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(message.contains(words), "{message}");
}

/// Checks places for lists of public signals.
fn check<const N: usize>(
    paths: [&Path; N],
    inputs: &[&Path],
) -> proofmill_engine::Result<Outputs<N>> {
    Outputs::check(paths.map(|path| (FileKind::PublicSignals, path)), inputs)
}

/// A new folder, and paths in it.
fn paths<const N: usize>(names: [&str; N]) -> (TempDir, [PathBuf; N]) {
    let folder = tempfile::tempdir().unwrap();
    let paths = names.map(|name| folder.path().join(name));
    (folder, paths)
}

fn entries(folder: &TempDir) -> usize {
    fs::read_dir(folder).unwrap().count()
}

fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn new_files_get_the_usual_permissions_and_old_ones_keep_theirs() {
    let (folder, [new, old, usual]) = paths(["preuve é.json", "old", "usual"]);
    fs::write(&usual, "").unwrap();
    fs::write(&old, BEFORE).unwrap();
    fs::set_permissions(&old, Permissions::from_mode(0o640)).unwrap();

    let outputs = check([&old, &new], &[&usual]).unwrap();
    assert_eq!(entries(&folder), 2);
    outputs.write([b"one", b"two"]).unwrap();
    assert_eq!([text(&old), text(&new)], ["one", "two"]);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(&old), mode(&new)], [0o640, mode(&usual)]);
    assert_eq!(entries(&folder), 3);
}

#[test]
fn bad_destinations_are_refused_up_front() {
    let (folder, [input, link, fresh, cycle]) = paths(["input", "link", "fresh", "cycle"]);
    fs::write(&input, "key").unwrap();
    symlink("input", &link).unwrap();
    fs::hard_link(&input, folder.path().join("hard link")).unwrap();
    symlink("cycle", &cycle).unwrap();
    for (name, words) in [
        ("missing/proof.json", "missing does not exist"),
        (".", "is a folder"),
        ("new/", "is a folder"),
        ("input/proof.json", "cannot be written"),
        ("cycle", "cannot be written"),
        ("input", "is the same file as"),
        ("link", "is the same file as"),
        ("hard link", "is the same file as"),
        ("./fresh", "is the same file as"),
    ] {
        let outputs = check([&fresh, &folder.path().join(name)], &[&input]);
        assert_refused(outputs, words);
    }
    assert_eq!(entries(&folder), 4);
}

#[test]
fn a_failure_midway_leaves_the_old_file_and_nothing_else() {
    let (folder, [path]) = paths(["circuit.zkey"]);
    fs::write(&path, BEFORE).unwrap();
    let result = check([&path], &[]).unwrap().stream(&mut |out| {
        out.write_all(&[0; 100_000])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert_refused(result, "circuit.zkey: cannot be written");
    assert_eq!((text(&path).as_str(), entries(&folder)), (BEFORE, 1));
}

#[test]
fn when_the_last_rename_fails_the_earlier_ones_are_undone() {
    let (folder, [old, new, blocked]) = paths(["old", "new", "blocked"]);
    fs::write(&old, BEFORE).unwrap();
    let (mut reader, writer) = io::pipe().unwrap();
    let pipe = PathBuf::from(format!("/dev/fd/{}", writer.as_raw_fd()));
    let outputs = check([&old, &new, &blocked, &pipe], &[]).unwrap();
    // A stream is written between the files' last check and their renames. This one is longer than a
    // pipe holds, so the writer waits there while the folder is made.
    let contents = vec![0; 1 << 20];
    std::thread::scope(|scope| {
        scope.spawn(|| {
            reader.read_exact(&mut [0]).unwrap();
            fs::create_dir(&blocked).unwrap();
            reader.read_exact(&mut vec![0; contents.len() - 1]).unwrap();
        });
        let outcome = outputs.write([b"1", b"2", b"3", &contents]);
        assert_refused(outcome, "blocked: cannot be written");
    });
    assert_eq!((text(&old).as_str(), entries(&folder)), (BEFORE, 2));
}

#[test]
fn links_are_written_through() {
    let (_folder, [link, target, dangling, absent]) = paths(["a", "b", "c", "d"]);
    fs::write(&target, BEFORE).unwrap();
    symlink(&target, &link).unwrap();
    symlink("d", &dangling).unwrap();
    let outputs = check([&link, &dangling], &[]).unwrap();
    outputs.write([b"one", b"two"]).unwrap();
    assert!(link.is_symlink() && dangling.is_symlink());
    assert_eq!([text(&target), text(&absent)], ["one", "two"]);
}

#[test]
fn pipes_and_open_descriptors_are_written_in_place() {
    let descriptor = |file: &dyn AsRawFd| PathBuf::from(format!("/dev/fd/{}", file.as_raw_fd()));
    let (_folder, [log]) = paths(["log"]);
    let mut redirected = File::create(&log).unwrap();
    redirected.write_all(b"earlier ").unwrap();
    let (mut reader, writer) = io::pipe().unwrap();
    let pipe = descriptor(&writer);
    let open = descriptor(&redirected);

    let outputs = check([&pipe, &pipe, &open], &[]).unwrap();
    outputs.write([b"one", b"two", b"three"]).unwrap();
    assert!(pipe.metadata().unwrap().file_type().is_fifo());
    drop(writer);
    let mut piped = String::new();
    reader.read_to_string(&mut piped).unwrap();
    assert_eq!([piped, text(&log)], ["onetwo", "earlier three"]);
}

#[test]
fn an_output_replaces_only_an_empty_file_or_its_own_kind() {
    use FileKind::*;
    let utf16 = |text: &str| {
        Vec::from_iter(
            "\u{feff}"
                .encode_utf16()
                .chain(text.encode_utf16())
                .flat_map(u16::to_le_bytes),
        )
    };
    let files: [(Vec<u8>, Option<FileKind>); _] = [
        (WTNS.into(), Some(Wtns)),
        (KEY_JSON.into(), Some(VerifyingKey)),
        (PROOF_JSON.into(), Some(Proof)),
        (utf16(PROOF_JSON), Some(Proof)),
        (format!("\n{PROOF_JSON}\0\0").into(), Some(Proof)),
        (BEFORE.into(), Some(PublicSignals)),
        ("[\n]".into(), Some(PublicSignals)),
        ("null".into(), Some(PublicSignals)),
        ("zkey and so on".into(), Some(Zkey)),
        ("swky".into(), Some(ShockwaveKey)),
        ("swpf".into(), Some(ShockwaveProof)),
        (r#"{"traceEvents":[]}"#.into(), Some(Trace)),
        // It has had a contribution.
        (ZKEY.into(), None),
        (R1CS.into(), None),
        (r#"{"x": "3"}"#.into(), None),
        ("{}".into(), None),
        (r#"[{"x": 1}, {"x": 2}]"#.into(), None),
        (r#"["cafe", "dead"]"#.into(), None),
        // The inputs of a circuit that verifies proofs.
        (
            r#"{"pi_a": [], "pi_b": [], "pi_c": [], "protocol": 0, "secret": 5}"#.into(),
            None,
        ),
        ("pragma circom 2.0.0;".into(), None),
        ("1,1,0,main.out\n".into(), None),
        ("x".into(), None),
        (vec![0xff; 100], None),
    ];
    let (_folder, [path]) = paths(["output"]);
    for kind in [
        Zkey,
        Wtns,
        Ptau,
        VerifyingKey,
        Proof,
        PublicSignals,
        ShockwaveKey,
        ShockwaveProof,
        Trace,
    ] {
        fs::write(&path, "").unwrap();
        Outputs::check([(kind, &path)], &[]).unwrap();
        for (index, (contents, replaced_by)) in files.iter().enumerate() {
            fs::write(&path, contents).unwrap();
            let is_allowed = Outputs::check([(kind, &path)], &[]).is_ok();
            assert_eq!(
                is_allowed,
                *replaced_by == Some(kind),
                "{kind} over file {index}"
            );
        }
    }
}

#[test]
fn a_file_that_appears_during_the_job_is_checked_too() {
    let (folder, [path]) = paths(["public.json"]);
    let outputs = check([&path], &[]).unwrap();
    fs::write(&path, "my notes").unwrap();
    assert_refused(outputs.write([b"[]"]), "would be overwritten");
    assert_eq!((text(&path).as_str(), entries(&folder)), ("my notes", 1));
}

#[test]
fn a_witness_is_private_from_its_first_byte() {
    let (folder, [new, old]) = paths(["new.wtns", "old.wtns"]);
    fs::write(&old, WTNS).unwrap();
    fs::set_permissions(&old, Permissions::from_mode(0o666)).unwrap();
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    for path in [new, old] {
        let outputs = Outputs::check([(FileKind::Wtns, &path)], &[]).unwrap();
        let written = outputs.stream(&mut |out| {
            let mut entries = fs::read_dir(&folder)
                .unwrap()
                .map(|entry| entry.unwrap().path());
            let partial = entries.find(|path| path.extension().unwrap() == "partial");
            assert_eq!(mode(&partial.unwrap()), 0o600);
            out.write_all(WTNS)
        });
        written.unwrap();
        assert_eq!(mode(&path), 0o600);
    }
}
