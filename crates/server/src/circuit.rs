//! The circuits in the operator's folder. It is read once, so no request ever names a file.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use proofmill::formats::ZkeyFile;
use proofmill::witness::{Generator, Limits};

use crate::Error;
use crate::key::{self, Key, Shape};

pub struct Circuit {
    /// Its place in every list that has an item for each circuit.
    pub index: usize,
    pub name: String,
    pub shape: Shape,
    pub key: Box<dyn Key>,
    pub generator: Option<Generator>,
}

/// At least one circuit, in the order of their files' names.
pub fn read_folder(folder: &Path, limits: Limits) -> Result<Vec<Arc<Circuit>>, Error> {
    let mut paths = keys_in(folder).map_err(|error| Error::Folder(folder.into(), error))?;
    if paths.is_empty() {
        return Err(Error::NoKeys(folder.into()));
    }
    paths.sort();
    (paths.iter().enumerate())
        .map(|(index, path)| read(index, path, limits).map(Arc::new))
        .collect()
}

/// Hidden files are passed over, such as the `._NAME.zkey` that macOS leaves.
fn keys_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        let is_key = path.extension().is_some_and(|ending| ending == "zkey");
        if is_key && !name.as_encoded_bytes().starts_with(b".") {
            paths.push(path);
        }
    }
    Ok(paths)
}

fn read(index: usize, path: &Path, limits: Limits) -> Result<Circuit, Error> {
    let name = path.file_stem().and_then(|name| name.to_str());
    let name = name.ok_or_else(|| Error::Name(path.into()))?.to_owned();
    let key = key::parse(&ZkeyFile::open(path)?)?;
    let shape = key.shape();
    if shape.is_for_tests_only {
        let path = path.display();
        log::warn!("{path} has had no contribution, so it is fit for tests only");
    }

    let wasm = path.with_extension("wasm");
    // A broken link is an error, not a circuit without a generator.
    let generator = (wasm.symlink_metadata().ok())
        .map(|_| Generator::open(&wasm, limits))
        .transpose()?;
    if let Some(generator) = &generator {
        generator.check_fits(shape.curve, shape.wires)?;
    }
    Ok(Circuit {
        index,
        name,
        shape,
        key,
        generator,
    })
}
