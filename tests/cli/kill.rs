//! A kill at any moment leaves the old state or the new. The moments depend on the machine, but the verdict does not.

use std::process::Stdio;
use std::time::Instant;

use crate::common::{Folder, fixture};

const KILLS: u32 = 12;

fn state(folder: &Folder) -> (String, usize) {
    folder.ok("check t.db");
    (folder.ok("export t.db"), folder.json_lines("history t.db").len())
}

/// Runs `command` on fresh copies of a folder's database, and kills it at even steps through the time that it takes.
fn assert_atomic(origin: &Folder, command: &str) {
    let copy = || {
        let folder = Folder::new();
        ["t.db", "t.db-undo"]
            .iter()
            .filter(|name| origin.path(name).exists())
            .for_each(|name| folder.write(name, origin.read(name)));
        folder
    };
    let (old, whole, started) = (state(&copy()), copy(), Instant::now());
    whole.ok(command);
    let (duration, new) = (started.elapsed(), state(&whole));
    for step in 1..=KILLS {
        let folder = copy();
        let mut child = folder.command(command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration * step / KILLS);
        child.kill().and_then(|()| child.wait()).unwrap();
        if state(&folder) != new {
            assert!(state(&folder) == old, "{command}, killed at step {step}");
            folder.ok(command);
            assert!(state(&folder) == new, "{command}, run again after step {step}");
        }
    }
}

#[test]
fn a_change_and_an_undo_are_whole_or_absent() {
    let folder = Folder::with_classics();
    assert_atomic(&folder, "edit t.db --all --set Round=7 --apply");
    assert_atomic(&folder, "delete t.db --until 1900 --apply");
    folder.ok("delete t.db --until 1900 --apply");
    assert_atomic(&folder, "undo t.db --apply");
}

#[test]
fn a_migration_is_whole_or_absent() {
    let folder = Folder::new();
    folder.write("t.db", std::fs::read(fixture("format-1/games.db")).unwrap());
    assert_atomic(&folder, "info t.db");
}
