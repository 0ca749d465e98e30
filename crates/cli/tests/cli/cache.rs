//! The kernel cache, seen through the line that announces compiling.

use std::fs;

use proofmill_testkit::accelerator_name;

use crate::folder::{Folder, Outcome};

const KERNELS: &str = "cache/kernels";

/// The benchmark checks its result, and has few kernels.
fn transform(folder: &Folder) -> Outcome {
    let device = accelerator_name();
    let mut command = folder.command(&format!(
        "bench ntt --log-size 4 --runs 1 --device {device}"
    ));
    Outcome::of(command.env("PROOFMILL_CACHE", "cache")).succeeds()
}

fn compiles(folder: &Folder) -> bool {
    transform(folder).stderr.contains("compiling kernels")
}

#[test]
fn kernels_compile_once_and_again_if_their_entry_is_damaged() {
    let folder = Folder::cube();
    assert!(compiles(&folder));
    assert!(!compiles(&folder));

    let damages: [fn(&mut Vec<u8>); 2] = [
        |entry| entry.truncate(entry.len() / 2),
        |entry| *entry.last_mut().unwrap() ^= 1,
    ];
    for damage in damages {
        let (name, mut entry) = folder.contents(KERNELS).pop_first().unwrap();
        damage(&mut entry);
        fs::write(folder.path(KERNELS).join(name), entry).unwrap();
        assert!(compiles(&folder));
        assert!(!compiles(&folder));
    }
}

#[test]
fn processes_may_fill_one_cache_at_once() {
    let (alone, together) = (Folder::cube(), Folder::cube());
    assert!(compiles(&alone));
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| transform(&together))));
    assert!(!compiles(&together));
    let (alone, together) = (alone.contents(KERNELS), together.contents(KERNELS));
    assert!(alone.keys().eq(together.keys()));
}

#[test]
fn an_unwritable_cache_is_only_a_warning() {
    let folder = Folder::cube();
    folder.write("cache", "a file in the folder's place");
    transform(&folder).logs(&["warning: kernels cannot be cached", "PROOFMILL_CACHE"]);
}
