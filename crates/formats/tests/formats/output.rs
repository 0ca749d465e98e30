use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use proofmill_formats::{FileKind, Outputs};
use tempfile::TempDir;

use crate::sample::assert_refused;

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
    fs::write(&old, "before").unwrap();
    fs::set_permissions(&old, Permissions::from_mode(0o640)).unwrap();

    let outputs = Outputs::check([&old, &new], &[&usual]).unwrap();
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
        let outputs = Outputs::check([&fresh, &folder.path().join(name)], &[&input]);
        assert_refused(outputs, words);
    }
    assert_eq!(entries(&folder), 4);
}

#[test]
fn a_failure_midway_leaves_the_old_file_and_nothing_else() {
    let (folder, [path]) = paths(["circuit.zkey"]);
    fs::write(&path, "before").unwrap();
    let result = Outputs::check([&path], &[]).unwrap().stream(|out| {
        out.write_all(&[0; 100_000])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert_refused(result, "circuit.zkey: cannot be written");
    assert_eq!((text(&path).as_str(), entries(&folder)), ("before", 1));
}

#[test]
fn when_the_last_rename_fails_the_earlier_ones_are_undone() {
    let (folder, [old, new, blocked]) = paths(["old", "new", "blocked"]);
    fs::write(&old, "before").unwrap();
    let outputs = Outputs::check([&old, &new, &blocked], &[]).unwrap();
    fs::create_dir(&blocked).unwrap();
    assert_refused(
        outputs.write([b"1", b"2", b"3"]),
        "blocked: cannot be written",
    );
    assert_eq!((text(&old).as_str(), entries(&folder)), ("before", 2));
}

#[test]
fn links_are_written_through() {
    let (_folder, [link, target, dangling, absent]) = paths(["a", "b", "c", "d"]);
    fs::write(&target, "before").unwrap();
    symlink(&target, &link).unwrap();
    symlink("d", &dangling).unwrap();
    let outputs = Outputs::check([&link, &dangling], &[]).unwrap();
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
    let (pipe, open) = (descriptor(&writer), descriptor(&redirected));

    let outputs = Outputs::check([&pipe, &pipe, &open], &[]).unwrap();
    outputs.write([b"one", b"two", b"three"]).unwrap();
    assert!(pipe.metadata().unwrap().file_type().is_fifo());
    drop(writer);
    let mut piped = String::new();
    reader.read_to_string(&mut piped).unwrap();
    assert_eq!([piped, text(&log)], ["onetwo", "earlier three"]);
}

#[test]
fn a_key_or_witness_is_replaced_only_by_its_own_kind() {
    let (_folder, [key, witness]) = paths(["key", "witness"]);
    fs::write(&key, "zkey and so on").unwrap();
    fs::write(&witness, "wtns and so on").unwrap();
    assert!(Outputs::check_for(FileKind::Zkey, [&key], &[]).is_ok());
    for refusal in [
        Outputs::check([&key], &[]),
        Outputs::check_for(FileKind::Zkey, [&witness], &[]),
    ] {
        assert!(
            refusal
                .unwrap_err()
                .to_string()
                .contains("would be overwritten")
        );
    }
}
