//! A file imports another if it names one of its items, through any number of re-exports. Declaring
//! a module and re-exporting from it are not imports.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, ItemMod, ItemUse, UseTree, Visibility};

use super::crates::packages;

/// The segments after `crate`.
type ModulePath = Vec<String>;

#[derive(Default)]
struct File {
    /// Paths as they are written.
    imports: Vec<Vec<String>>,
    /// The path that each re-exported name stands for.
    exports: BTreeMap<String, Vec<String>>,
}

fn is_for_tests(module: &ItemMod) -> bool {
    module.ident == "tests"
}

/// The name and the whole path of each leaf of a `use`.
fn leaves(tree: &UseTree, prefix: &[String]) -> Vec<(String, Vec<String>)> {
    let with = |last: &syn::Ident| [prefix, &[last.to_string()]].concat();
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &with(&path.ident)),
        UseTree::Name(name) => vec![(name.ident.to_string(), with(&name.ident))],
        UseTree::Rename(name) => vec![(name.rename.to_string(), with(&name.ident))],
        UseTree::Glob(_) => vec![("*".into(), prefix.to_vec())],
        UseTree::Group(group) => group
            .items
            .iter()
            .flat_map(|tree| leaves(tree, prefix))
            .collect(),
    }
}

impl Visit<'_> for File {
    fn visit_item_use(&mut self, item: &ItemUse) {
        for (name, path) in leaves(&item.tree, &[]) {
            if matches!(item.vis, Visibility::Inherited) {
                self.imports.push(path);
            } else {
                self.exports.insert(name, path);
            }
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.imports.push(
                path.segments
                    .iter()
                    .map(|segment| segment.ident.to_string())
                    .collect(),
            );
        }
        visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, module: &ItemMod) {
        if !is_for_tests(module) {
            visit::visit_item_mod(self, module);
        }
    }
}

struct Crate(BTreeMap<ModulePath, File>);

impl Crate {
    fn read(&mut self, module: ModulePath, file: &Path) {
        let syntax = syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap();
        for item in &syntax.items {
            if let Item::Mod(child) = item
                && child.content.is_none()
                && !is_for_tests(child)
            {
                let folder = file.with_file_name(child.ident.to_string());
                let places = [folder.with_extension("rs"), folder.join("mod.rs")];
                let path = [&module[..], &[child.ident.to_string()]].concat();
                self.read(path, places.iter().find(|place| place.exists()).unwrap());
            }
        }
        self.0.entry(module).or_default().visit_file(&syntax);
    }

    /// The file that defines what `path` means in `from`, unless that is in another crate.
    fn resolve(&self, from: &ModulePath, path: &[String]) -> Option<ModulePath> {
        let mut at = from.clone();
        for (position, segment) in path.iter().enumerate() {
            let child = [&at[..], std::slice::from_ref(segment)].concat();
            match segment.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => at = child,
                _ if position == 0 => return None,
                name => match self.0[&at].exports.get(name) {
                    Some(target) => {
                        return self.resolve(&at, &[target, &path[position + 1..]].concat());
                    }
                    None => break,
                },
            }
        }
        Some(at)
    }

    /// Which of a folder's files and folders import which, for every folder at once.
    fn edges(&self) -> BTreeSet<(ModulePath, ModulePath)> {
        let mut edges = BTreeSet::new();
        for (from, file) in &self.0 {
            for to in file
                .imports
                .iter()
                .filter_map(|path| self.resolve(from, path))
            {
                let shared = from
                    .iter()
                    .zip(&to)
                    .take_while(|(one, other)| one == other)
                    .count();
                // Only a path that ends at the folder means its `mod.rs`, and not the whole of it.
                let sibling = |path: &ModulePath| match path.get(shared) {
                    Some(_) => path[..=shared].to_vec(),
                    None => [path, &["mod".to_owned()][..]].concat(),
                };
                if *from != to {
                    edges.insert((sibling(from), sibling(&to)));
                }
            }
        }
        edges
    }
}

/// What is left once every import that cannot be on a circle is taken away.
fn circles(mut edges: BTreeSet<(ModulePath, ModulePath)>) -> BTreeSet<(ModulePath, ModulePath)> {
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|(_, other)| other == from)
                && before.iter().any(|(other, _)| other == to)
        });
        if edges == before {
            return edges;
        }
    }
}

#[test]
fn no_crate_has_a_circle_of_imports() {
    let mut found = String::new();
    let mut imports = 0;
    for package in packages() {
        let root = package.folder.join("src/lib.rs");
        if !root.exists() {
            continue;
        }
        let mut files = Crate(BTreeMap::new());
        files.read(Vec::new(), &root);
        let edges = files.edges();
        imports += edges.len();
        for (from, to) in circles(edges) {
            found += &format!(
                "{}: {} imports {}\n",
                package.name,
                from.join("/"),
                to.join("/")
            );
        }
    }
    assert!(imports > 100 && found.is_empty(), "\n{found}");
}

#[test]
fn a_circle_through_a_re_export_is_found() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("lib.rs", "mod a; mod b; mod c; pub use a::A;"),
        ("a.rs", "use crate::b::B; pub struct A(B);"),
        ("b.rs", "pub struct B(Box<crate::A>);"),
        ("c.rs", "use super::A;"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut files = Crate(BTreeMap::new());
    files.read(Vec::new(), &folder.path().join("lib.rs"));
    let found = circles(files.edges())
        .into_iter()
        .map(|(from, to)| from.concat() + &to.concat());
    assert_eq!(Vec::from_iter(found), ["ab", "ba"]);
}
