//! The cache of kernels and of witness generators, seen through the line that announces compiling.

use std::fs;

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
    folder: Folder::cube,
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
    folder: || Folder::compiled("cube", "bn128"),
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
        let (alone, together) = ((kind.folder)(), &(kind.folder)());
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
    let folder = Folder::compiled("cube", "bn128");
    // The witness fits, and the compiled generator does not.
    let limited = |is_fatal| {
        let mut command = folder.with_file_limit(1000, is_fatal, CALCULATE);
        Outcome::of(command.env("PROOFMILL_CACHE", "cache"))
    };
    limited(false)
        .succeeds()
        .logs(&["generators cannot be cached"]);
    assert!(folder.contents(&GENERATORS.place()).is_empty());
    assert_eq!(limited(true).status, None);
    assert!(GENERATORS.compiles(&folder));
    assert!(!GENERATORS.compiles(&folder));
}
