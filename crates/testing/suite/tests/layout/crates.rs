use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::crates_folder;

const FRONT_ENDS: &[&str] = &["bench", "capi", "cli", "node", "python", "server"];
/// The folders of `crates`, from the bottom up.
const LAYERS: [&[&str]; 9] = [
    &["base"],
    &["compute"],
    &["circuits"],
    &["protocols"],
    &["engine"],
    &["adapters"],
    &["proofmill"],
    FRONT_ENDS,
    &["testing"],
];

pub struct Package {
    pub name: String,
    pub folder: PathBuf,
    /// The name and, for one of ours, the folder of each dependency that is not only for tests.
    dependencies: Vec<(String, Option<PathBuf>)>,
}

pub fn packages() -> Vec<Package> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--format-version=1", "--offline"]);
    let output = cargo.current_dir(crates_folder()).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let name = |value: &Value| value["name"].as_str().unwrap().to_owned();
    let package = |package: &Value| {
        let manifest = PathBuf::from(package["manifest_path"].as_str().unwrap());
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        Package {
            name: name(package),
            folder: manifest.parent().unwrap().into(),
            dependencies: dependencies
                .filter(|dependency| dependency["kind"] != "dev")
                .map(|dependency| {
                    (
                        name(dependency),
                        dependency["path"].as_str().map(PathBuf::from),
                    )
                })
                .collect(),
        }
    };
    Vec::from_iter(metadata["packages"].as_array().unwrap().iter().map(package))
}

fn top_folder(folder: &std::path::Path) -> String {
    let folder = folder.canonicalize().unwrap();
    // The fuzz targets are tests, in the folder where cargo-fuzz looks for them.
    let below = folder
        .strip_prefix(crates_folder())
        .unwrap_or("testing".as_ref());
    below.iter().next().unwrap().to_str().unwrap().to_owned()
}

fn layer(top: &str) -> usize {
    let layer = LAYERS.iter().position(|folders| folders.contains(&top));
    layer.unwrap_or_else(|| panic!("crates/{top} is in no layer"))
}

#[test]
fn a_crate_imports_only_from_its_own_layer_and_those_below() {
    let packages = packages();
    assert!(packages.len() > LAYERS.len());
    for package in packages {
        let own = layer(&top_folder(&package.folder));
        for (name, folder) in package.dependencies {
            let is_below = folder.is_none_or(|folder| layer(&top_folder(&folder)) <= own);
            assert!(is_below, "{} imports {name}", package.name);
        }
    }
}

#[test]
fn a_front_end_reaches_the_prover_only_through_the_engine() {
    let mut checked = 0;
    for package in packages() {
        let top = top_folder(&package.folder);
        // The benchmarks time every layer.
        if !FRONT_ENDS.contains(&top.as_str()) || top == "bench" {
            continue;
        }
        for (name, folder) in package.dependencies {
            let is_allowed = match folder.map(|folder| top_folder(&folder)) {
                Some(other) => other == "engine" || FRONT_ENDS.contains(&other.as_str()),
                // Without arkworks, it cannot name a curve.
                None => !name.starts_with("ark-"),
            };
            assert!(is_allowed, "{} imports {name}", package.name);
        }
        checked += 1;
    }
    assert_eq!(checked, FRONT_ENDS.len() - 1);
}
