use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::*;

/// A cache in `above/kernels` of a new folder, where neither exists yet.
fn empty() -> (TempDir, Cache) {
    let root = tempfile::tempdir().unwrap();
    set_mode(root.path(), 0o755);
    let cache = Cache::at(root.path().join("above/kernels"));
    (root, cache)
}

fn filled() -> (TempDir, Cache) {
    let (root, cache) = empty();
    cache.put("card", "source", b"binary");
    assert!(is_loaded(&cache));
    (root, cache)
}

fn is_loaded(cache: &Cache) -> bool {
    cache.get("card", "source").is_some()
}

fn entry_path(cache: &Cache) -> PathBuf {
    cache.folder.join(entry_name("card", "source"))
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn is_untrusted(cache: &Cache) -> bool {
    let entry = cache.read(&entry_name("card", "source"));
    matches!(entry, Err(Refusal::Untrusted { .. })) && !is_loaded(cache)
}

#[test]
fn an_entry_belongs_to_its_toolchain_and_source() {
    let (_root, cache) = empty();
    cache.put("sm_90", "source", b"binary");
    assert_eq!(cache.get("sm_90", "source").unwrap(), b"binary");
    assert_eq!(cache.get("sm_80", "source"), None);
    assert_eq!(cache.get("sm_90", "other"), None);
    assert_eq!(cache.get("sm_90s", "ource"), None);
}

#[test]
fn a_damaged_entry_is_absent_until_replaced() {
    let (_root, cache) = empty();
    cache.put("card", "source", b"binary");
    let path = entry_path(&cache);
    let whole = fs::read(&path).unwrap();
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        for damaged in [&whole[..at], &flipped] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(cache.get("card", "source"), None);
        }
    }
    cache.put("card", "source", b"binary");
    assert_eq!(cache.get("card", "source").unwrap(), b"binary");
}

#[test]
fn concurrent_writers_always_leave_a_whole_entry() {
    let (_root, cache) = empty();
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let cache = &cache;
            scope.spawn(move || {
                for _ in 0..20 {
                    cache.put("card", "source", &[writer; 50_000]);
                    let binary = cache.get("card", "source").unwrap();
                    assert_eq!(binary, [binary[0]; 50_000]);
                }
            });
        }
    });
    assert_eq!(fs::read_dir(&cache.folder).unwrap().count(), 1);
}

#[test]
fn an_unwritable_folder_only_loses_the_entry() {
    let (_root, cache) = empty();
    fs::write(
        cache.folder.parent().unwrap(),
        "a file in the folder's place",
    )
    .unwrap();
    cache.put("card", "source", b"binary");
    assert_eq!(cache.get("card", "source"), None);
}

#[test]
fn what_the_cache_makes_is_private() {
    let (root, cache) = filled();
    for path in [
        &root.path().join("above"),
        &cache.folder,
        &entry_path(&cache),
    ] {
        assert_eq!(fs::metadata(path).unwrap().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn others_may_read_a_cache_but_not_write_any_part_of_it() {
    let (root, cache) = filled();
    let above = root.path().join("above");
    for path in [root.path(), &above, &cache.folder, &entry_path(&cache)] {
        for mode in [0o775, 0o757] {
            set_mode(path, mode);
            assert!(is_untrusted(&cache), "{path:?} with mode {mode:o}");
        }
        for mode in [0o555, 0o755] {
            set_mode(path, mode);
            assert!(is_loaded(&cache), "{path:?} with mode {mode:o}");
        }
    }
}

#[test]
fn a_sticky_folder_may_lie_above_a_cache_but_not_hold_its_entries() {
    let (root, cache) = filled();
    set_mode(&root.path().join("above"), 0o1777);
    assert!(is_loaded(&cache));
    set_mode(&cache.folder, 0o1777);
    assert!(is_untrusted(&cache));
}

#[test]
fn what_another_user_owns_is_not_trusted() {
    const OTHER: u32 = 54_321;
    for part in ["link", "above", "above/kernels", "entry"] {
        let (root, real) = filled();
        symlink("above", root.path().join("link")).unwrap();
        let mut cache = Cache::at(root.path().join("link/kernels"));
        assert!(is_loaded(&cache));
        if cache.user.0 == 0 {
            // Root's files are everyone's to trust, and root can give one away.
            cache.user = User(OTHER + 1);
            assert!(is_loaded(&cache));
            let path = match part {
                "entry" => entry_path(&real),
                _ => root.path().join(part),
            };
            lchown(path, Some(OTHER), None).unwrap();
        } else {
            cache.user = User(OTHER);
        }
        assert!(is_untrusted(&cache), "{part}");
    }
}

#[test]
fn a_link_is_followed_only_through_trusted_folders() {
    let (root, real) = filled();
    let links = root.path().join("links");
    fs::create_dir(&links).unwrap();
    set_mode(&links, 0o755);
    symlink("../above", links.join("relative")).unwrap();
    symlink(links.join("relative"), root.path().join("absolute")).unwrap();
    let cache = Cache::at(root.path().join("absolute/kernels/../kernels"));
    assert!(is_loaded(&cache));

    // The first holds a link on the way, and the second is where the links lead.
    for folder in [&links, &root.path().join("above")] {
        set_mode(folder, 0o777);
        assert!(is_untrusted(&cache), "{folder:?}");
        set_mode(folder, 0o755);
    }

    symlink("circle", root.path().join("circle")).unwrap();
    assert!(!is_loaded(&Cache::at(root.path().join("circle"))));

    let elsewhere = root.path().join("elsewhere");
    fs::rename(entry_path(&real), &elsewhere).unwrap();
    symlink(&elsewhere, entry_path(&real)).unwrap();
    assert!(is_untrusted(&real));
}

#[test]
fn an_untrusted_entry_is_replaced_and_an_untrusted_folder_is_left_alone() {
    let (_root, cache) = filled();
    set_mode(&entry_path(&cache), 0o666);
    cache.put("card", "source", b"fresh");
    assert_eq!(cache.get("card", "source").unwrap(), b"fresh");

    set_mode(&cache.folder, 0o777);
    cache.put("card", "other", b"binary");
    assert_eq!(fs::read_dir(&cache.folder).unwrap().count(), 1);
}

#[test]
fn temporary_files_go_once_their_writer_has() {
    let (_root, cache) = filled();
    let create = |name: &str, bytes: &[u8]| {
        let path = cache.folder.join(name);
        fs::write(&path, bytes).unwrap();
        File::open(path).unwrap()
    };
    create(".tmpKilled", b"half");
    let writing = create(".tmpWriting", b"half");
    writing.lock().unwrap();
    create(".tmpJustMade", b"");
    let yesterday = SystemTime::now() - Duration::from_secs(24 * 3600);
    create(".tmpOld", b"").set_modified(yesterday).unwrap();
    File::open(entry_path(&cache))
        .unwrap()
        .set_modified(yesterday)
        .unwrap();

    cache.put("card", "other", b"binary");
    let names = [".tmpKilled", ".tmpOld", ".tmpWriting", ".tmpJustMade"];
    let remain = names.map(|name| cache.folder.join(name).exists());
    assert_eq!(remain, [false, false, true, true]);
    assert!(is_loaded(&cache));
}
