//! What rustc says about a loop that it refuses.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Each statement, and words that its first error must hold.
const REFUSED: &[(&str, &str)] = &[
    (
        "parallel!(on, for i in 0..n { while i > 0 {} })",
        "only with a counted `for",
    ),
    (
        "parallel!(on, for i in 0..n { if i > 2 { break; } })",
        "cannot leave early",
    ),
    (
        "parallel!(on, for i in 0..n { out[i] = match i { _ => 1 } })",
        "use `if` or `select`",
    ),
    (
        "parallel!(on, for i in 0..n { println!(\"{i}\"); })",
        "cannot hold macros",
    ),
    (
        "parallel!(on, for i in 0..n { list.push(1); })",
        "only effects are assignments",
    ),
    (
        "parallel!(on, for i in 0..n { count += a[i] })",
        "would race on `count`",
    ),
    (
        "parallel!(on, for i in 0..n { out[i] = a[i].isqrt() })",
        "no method `isqrt`",
    ),
    (
        "parallel!(on, for i in 0..n { out[i] = *&a[i] })",
        "no references",
    ),
    (
        "parallel!(on, for i in 0..n { let f = |x| x; })",
        "cannot define closures",
    ),
    (
        "parallel!(on, for i in 0..n { for k in (0..i).rev() {} })",
        "counts up through `a..b`",
    ),
    (
        "parallel!(on, for i in 0..n { out[i] = plain(a[i]) })",
        "`plain`",
    ),
    (
        "parallel!(on, for i in 0..n { out[i] = a[i] + i })",
        "cannot add `usize` to `u32`",
    ),
    (
        "parallel!(on, for i in 0..n { let x = 1.5; })",
        "cannot hold a value of type",
    ),
    (
        "parallel!(on, for i in 0..n { let x = [a[i]] < [1]; })",
        "takes a `u32`, `u64` or `usize`",
    ),
    (
        "parallel!(on, for i in 0..n { a[i] = 1 })",
        "cannot borrow `*a` as mutable",
    ),
    (
        "{ let same = &*out; parallel!(on, for i in 0..n { out[i] = same[0] }) }",
        "cannot borrow `*out`",
    ),
    (
        "parallel!(on, sum = Sum, for i in 0..n { out[i] = sum })",
        "no value until the loop ends",
    ),
    (
        "parallel!(on, sum = Sum, for i in 0..n { sum *= a[i] })",
        "takes its terms with `+=`",
    ),
    (
        "parallel!(on, sum = 0, for i in 0..n { sum += a[i] })",
        "a reducer is `name = Sum`",
    ),
    ("parallel!(on, |i| i)", "write `parallel!(on, for i in 0..n"),
    (
        "batch!(on, sum = Sum, for i in 0..n { sum += a[i] })",
        "two or three ranges",
    ),
    ("map!(on, for i in 0..n { a[i]; })", "must end in a value"),
    (
        "filter!(on, for i in 0..n { a[i] })",
        "must end in `if condition",
    ),
];

/// The library that this test was linked with. Cargo does not name it, but it is the newest.
fn library(folder: &Path) -> PathBuf {
    let files = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let is_library = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libproofmill_loops-") && name.ends_with(".rlib")
    };
    let newest =
        (files.filter(is_library)).max_by_key(|path| path.metadata().unwrap().modified().unwrap());
    newest.unwrap()
}

/// Compiles `statement` on line 2 of a crate that forbids `unsafe`, and returns rustc's errors.
fn errors(statement: &str) -> String {
    let source = format!(
        "#![forbid(unsafe_code)] use proofmill_loops::*; fn plain(x: u32) -> u32 {{ x }} \
         pub fn test(on: &Loops, n: usize) {{ let (mut count, mut list) = (0u32, vec![0u32]); \
         let (a, out) = (&on.zeros::<u32>(n).unwrap(), &mut on.zeros::<u32>(n).unwrap()); let _ =
         {statement};
         }}"
    );
    let test = std::env::current_exe().unwrap();
    let folder = test.parent().unwrap();
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"))
        .args(["-", "--edition=2024", "--crate-type=lib", "--emit=metadata"])
        .args([
            "--error-format=short",
            "-Awarnings",
            "--out-dir",
            env!("CARGO_TARGET_TMPDIR"),
        ])
        .arg(format!("-Ldependency={}", folder.display()))
        .arg(format!(
            "--extern=proofmill_loops={}",
            library(folder).display()
        ))
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    rustc
        .stdin
        .take()
        .unwrap()
        .write_all(source.as_bytes())
        .unwrap();
    String::from_utf8(rustc.wait_with_output().unwrap().stderr).unwrap()
}

#[test]
fn a_valid_loop_compiles() {
    assert_eq!(
        errors("parallel!(on, for i in 0..n { out[i] = a[i] + plain(count) })"),
        ""
    );
}

#[test]
fn each_mistake_is_explained_at_its_line() {
    let unexplained = REFUSED.iter().filter_map(|(statement, words)| {
        let errors = errors(statement);
        let first = errors.lines().next().unwrap_or_default();
        (!(first.starts_with("<anon>:2:") && first.contains(words)))
            .then(|| format!("{statement}\n{errors}\n"))
    });
    let unexplained: String = unexplained.collect();
    assert!(unexplained.is_empty(), "{unexplained}");
}
