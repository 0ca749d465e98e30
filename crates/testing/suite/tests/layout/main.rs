//! Holds the direction of imports: between crates by their folders, and inside each crate.

mod crates;
mod modules;

use std::path::{Path, PathBuf};

fn crates_folder() -> PathBuf {
    // Cargo runs a test in the folder of its package.
    let folder = Path::new("../..");
    folder.canonicalize().unwrap()
}
