//! Atomic file output.

use std::io::ErrorKind as IoKind;

use basrelief::io::Outputs;
use basrelief::{ColorMap, ErrorKind};

use super::samples::*;

#[test]
fn a_full_disk_leaves_the_old_files_and_nothing_else() {
    let folder = Folder::new();
    let (first, second) = (folder.write("a", "old"), folder.path("b"));
    let outputs = Outputs::new();
    outputs.stage(&first, |file| file.write_all(b"new")).unwrap();
    let failed = outputs.stage(second, |file| file.write_all(&[0; 1 << 20]).and(Err(IoKind::StorageFull.into())));
    assert_refused(failed, ErrorKind::Io, &["free some space"]);
    drop(outputs);
    assert_eq!((folder.names(), folder.read("a")), (vec!["a".into()], b"old".to_vec()));
}

#[test]
fn cancelling_in_the_middle_of_a_write_leaves_nothing() {
    let folder = Folder::new();
    let outputs = Outputs::new();
    let interrupted = outputs.stage(folder.path("a"), |file| {
        assert_eq!(folder.names().len(), 1);
        outputs.cancel();
        file.write_all(b"rest")
    });
    assert_refused(interrupted.and_then(|()| outputs.commit()), ErrorKind::Io, &["cancelled"]);
    assert!(folder.names().is_empty());
}

#[test]
fn what_cannot_be_written_is_known_beforehand() {
    let folder = Folder::new();
    let locked = folder.write("locked", "old");
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&locked, permissions).unwrap();
    let outputs = Outputs::new();
    assert_refused(outputs.check(locked), ErrorKind::Io, &["locked", "permissions"]);
    assert_refused(outputs.check(folder.path("no/such.glb")), ErrorKind::Io, &["such.glb", "create its folder"]);
    assert_refused(outputs.check(folder.path("")), ErrorKind::Io, &["directory"]);
    outputs.check(folder.path("fine")).unwrap();
    assert_eq!(folder.names(), ["locked"]);
    outputs.stage(folder.path("twice"), |_| Ok(())).unwrap();
    assert_refused(outputs.stage(folder.path("twice"), |_| Ok(())), ErrorKind::Io, &["same name"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through_and_permissions_are_usual() {
    let folder = Folder::new();
    let usual = folder.write("target.png", "old").metadata().unwrap().permissions();
    std::os::unix::fs::symlink("target.png", folder.path("link.png")).unwrap();
    let picture = ColorMap::from_rgba8(1, 1, [1, 2, 3, 255]).unwrap();
    picture.save_png(folder.path("link.png")).unwrap();
    picture.save_png(folder.path("new.png")).unwrap();
    assert!(folder.path("link.png").is_symlink());
    assert_eq!(folder.read("target.png"), folder.read("new.png"));
    assert_eq!(folder.path("new.png").metadata().unwrap().permissions(), usual);
}

#[test]
fn a_png_reads_back() {
    let folder = Folder::new();
    for alpha in [255, 7] {
        let picture = ColorMap::from_rgba8(2, 1, [1, 2, 3, 255, 4, 5, 6, alpha]).unwrap();
        picture.save_png(folder.path("picture.png")).unwrap();
        assert_eq!(ColorMap::open(folder.path("picture.png")).unwrap().pixels(), picture.pixels());
    }
}
