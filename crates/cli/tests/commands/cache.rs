//! The cache of kernels and of witness generators, seen through the line that announces compiling.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use proofmill_testkit::accelerator_name;

use crate::folder::{CALCULATE, Folder, Outcome};

/// A folder in the cache, and a command that needs an entry of it and whose result is checked.
struct Kind {
    name: &'static str,
    folder: fn() -> Folder,
    run: fn(&Folder, usize) -> Outcome,
}

const KERNELS: Kind = Kind {
    name: "kernels",
    folder: || private(Folder::cube()),
    run: |folder, _| {
        // The benchmark checks its result, and has few kernels.
        let line = format!(
            "bench ntt --log-size 4 --runs 1 --device {}",
            accelerator_name()
        );
        Outcome::of(folder.command(&line).env("PROOFMILL_CACHE", "cache")).succeeds()
    },
};

const GENERATORS: Kind = Kind {
    name: "generators",
    folder: || private(Folder::compiled("cube", "bn128")),
    run: |folder, process| {
        let output = format!("{process}.wtns");
        folder.write(&output, "");
        let mut command = folder.command(&CALCULATE.replace("new.wtns", &output));
        let outcome = Outcome::of(command.env("PROOFMILL_CACHE", "cache")).succeeds();
        // snarkjs made the bundled witness.
        assert_eq!(folder.read(&output), folder.read("witness.wtns"));
        outcome
    },
};

fn set_mode(folder: &Folder, name: impl AsRef<std::path::Path>, mode: u32) {
    fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap();
}

/// Under a umask of 002, a new folder would be too open to hold a cache.
pub fn private(folder: Folder) -> Folder {
    set_mode(&folder, ".", 0o700);
    folder
}

impl Kind {
    fn compiles(&self, folder: &Folder) -> bool {
        (self.run)(folder, 0).stderr.contains("compiling ")
    }

    fn place(&self) -> String {
        format!("cache/{}", self.name)
    }
}

#[test]
fn code_compiles_once_and_again_if_its_entry_is_damaged_or_of_another_version() {
    const VERSION: usize = "proofmill kernel".len();
    let damages: [fn(&mut Vec<u8>); 3] = [
        |entry| entry.truncate(entry.len() / 2),
        |entry| *entry.last_mut().unwrap() ^= 1,
        |entry| entry[VERSION] += 1,
    ];
    for kind in [KERNELS, GENERATORS] {
        let folder = (kind.folder)();
        assert!(kind.compiles(&folder));
        assert!(!kind.compiles(&folder));
        for damage in damages {
            let (name, mut entry) = folder.contents(&kind.place()).pop_first().unwrap();
            assert!(entry.starts_with(b"proofmill kernel\x01"));
            damage(&mut entry);
            fs::write(folder.path(kind.place()).join(name), entry).unwrap();
            assert!(kind.compiles(&folder));
            assert!(!kind.compiles(&folder));
        }
    }
}

#[test]
fn processes_may_share_one_cache_and_one_device() {
    for kind in [KERNELS, GENERATORS] {
        let alone = (kind.folder)();
        let together = &(kind.folder)();
        assert!(kind.compiles(&alone));
        std::thread::scope(|scope| {
            for process in 0..4 {
                scope.spawn(move || (kind.run)(together, process));
            }
        });
        assert!(!kind.compiles(together));
        let [alone, together] = [&alone, together].map(|folder| folder.contents(&kind.place()));
        assert!(alone.keys().eq(together.keys()));
    }
}

/// Permissions would not stop root, as whom tests often run.
#[test]
fn an_unwritable_cache_is_only_a_warning() {
    for kind in [KERNELS, GENERATORS] {
        let folder = (kind.folder)();
        folder.write("cache", "a file in the folder's place");
        let warning = format!("warning: {} cannot be cached", kind.name);
        (kind.run)(&folder, 0).logs(&[&warning, "PROOFMILL_CACHE"]);
    }
}

#[test]
fn a_full_disk_or_a_kill_leaves_no_entry_that_is_used() {
    let folder = (GENERATORS.folder)();
    // The compiled generator does not fit, and the witness needs no room.
    let limited = |is_fatal| {
        let line = CALCULATE.replace("new.wtns", "/dev/null");
        let mut command = folder.with_file_limit(100, is_fatal, &line);
        Outcome::of(command.env("PROOFMILL_CACHE", "cache"))
    };
    limited(false)
        .succeeds()
        .logs(&["generators cannot be cached"]);
    assert!(folder.contents(&GENERATORS.place()).is_empty());
    assert_eq!(limited(true).status, None);
    assert!(GENERATORS.compiles(&folder));
    assert!(!GENERATORS.compiles(&folder));
    assert_eq!(folder.contents(&GENERATORS.place()).len(), 1);

    // A run that only reads the cache also removes what a killed one left.
    folder.write("cache/generators/.tmpAbc123", "half an entry");
    assert!(!GENERATORS.compiles(&folder));
    assert_eq!(folder.contents(&GENERATORS.place()).len(), 1);
}

#[test]
fn a_cache_that_others_can_write_is_passed_over_with_one_warning() {
    for kind in [KERNELS, GENERATORS] {
        let folder = (kind.folder)();
        assert!(kind.compiles(&folder));
        let (name, _) = folder.contents(&kind.place()).pop_first().unwrap();
        let entry = format!("{}/{}", kind.place(), name.display());
        for (path, mode) in [("cache", 0o777), (&kind.place(), 0o775), (&entry, 0o664)] {
            set_mode(&folder, path, mode);
            let outcome = (kind.run)(&folder, 0);
            let outcome = outcome.logs(&["compiling ", "passed over", "PROOFMILL_CACHE", path]);
            assert_eq!(outcome.stderr.matches("warning: ").count(), 1);
            set_mode(&folder, path, 0o755);
        }
        assert!(!kind.compiles(&folder));
    }
}

#[test]
fn a_cache_is_private_and_usable_under_any_umask() {
    let folder = (GENERATORS.folder)();
    for compiles in [true, false] {
        let mut command = folder.shell(&format!(r#"umask 000 && "$0" {CALCULATE}"#));
        let outcome = Outcome::of(command.env("PROOFMILL_CACHE", "cache")).succeeds();
        assert_eq!(outcome.stderr.contains("compiling "), compiles);
        assert!(!outcome.stderr.contains("warning"));
    }
    let (name, _) = folder.contents("cache/generators").pop_first().unwrap();
    let entry = folder.path("cache/generators").join(name);
    for path in entry.ancestors().take(3) {
        assert_eq!(fs::metadata(path).unwrap().mode() & 0o077, 0, "{path:?}");
    }
}
