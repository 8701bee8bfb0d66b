//! ChessBase and Scid databases, as files, in folders and in archives.

use std::io::Write;

use crate::common::{Folder, fixture};

const CHESSBASE: [&str; 7] = ["cbh", "cbg", "cba", "cbp", "cbt", "cbc", "cbs"];
const SCID: [&str; 3] = ["si4", "sg4", "sn4"];

fn bytes(extension: &str) -> Vec<u8> {
    std::fs::read(fixture(&format!("native/games.{extension}"))).unwrap()
}

/// Both databases in `bases/`, with side files that would read as games.
fn folder() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("bases/games.html")).unwrap();
    CHESSBASE.iter().chain(&SCID).for_each(|end| folder.write(&format!("bases/games.{end}"), bytes(end)));
    ["ini", "cit", "html/page.txt"].iter().for_each(|end| folder.write(&format!("bases/games.{end}"), "1. e4 e5 *"));
    folder
}

fn counts(folder: &Folder, line: &str) -> [u64; 3] {
    let report = folder.json(line);
    ["imported", "skipped", "rejected"].map(|field| report[field].as_u64().unwrap())
}

#[test]
fn any_file_of_a_database_stands_for_it_once() {
    let folder = folder();
    assert_eq!(counts(&folder, "import t.db bases/games.cbp bases/games.cbh bases/games.ini"), [35, 0, 0]);
    assert_eq!(counts(&folder, "import t.db bases/games.cit"), [0, 35, 0]);
    assert_eq!(counts(&folder, "import t.db bases"), [4, 35, 0]);
    folder.ok("check t.db");
    assert_eq!(folder.ok("export t.db"), folder.ok("convert bases"));
    assert!(CHESSBASE.iter().chain(&SCID).all(|end| folder.read(&format!("bases/games.{end}")) == bytes(end)));
}

#[test]
fn filters_find_the_same_games_as_in_a_database() {
    let folder = folder();
    folder.ok("import t.db bases");
    for (filter, games) in
        [("--white Tarn", 12), ("--result 1-0", 9), ("--moves '1. f3'", 10), ("--tag WhiteClock=1:02:05", 1)]
    {
        let found = folder.ok(&format!("convert bases {filter}"));
        assert_eq!(found.matches("[Event ").count(), games, "{filter}");
        assert_eq!(found, folder.ok(&format!("export t.db {filter}")));
    }
}

#[test]
fn the_case_of_names_is_ignored() {
    let folder = Folder::new();
    ["Old.SI4", "OLD.sg4", "old.Sn4"].iter().zip(SCID).for_each(|(name, end)| folder.write(name, bytes(end)));
    assert_eq!(counts(&folder, "import t.db OLD.sg4"), [4, 0, 0]);
}

#[test]
fn importing_again_adds_only_what_is_new() {
    let folder = folder();
    let (whole, mut fewer) = (bytes("si4"), bytes("si4"));
    fewer[16] = 2;
    folder.write("bases/games.si4", &fewer);
    assert_eq!(counts(&folder, "import t.db bases/games.si4"), [2, 0, 0]);
    // As after sorting: the third game comes first.
    folder.write("bases/games.si4", [&whole[..182], &whole[276..], &whole[182..276]].concat());
    assert_eq!(counts(&folder, "import t.db bases/games.si4"), [2, 2, 0]);
}

#[test]
fn databases_are_read_inside_archives() {
    let folder = Folder::new();
    let mut zip = zip::ZipWriter::new(std::fs::File::create(folder.path("all.zip")).unwrap());
    let mut tar = tar::Builder::new(std::fs::File::create(folder.path("all.tar")).unwrap());
    let members = CHESSBASE.iter().chain(&SCID).chain(&["cbv"]).rev().map(|end| (*end, bytes(end)));
    for (end, bytes) in members.chain([("ini", b"1. e4 e5 *".to_vec())]) {
        zip.start_file(format!("in/games.{end}"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
        let mut header = tar::Header::new_ustar();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, format!("in/games.{end}"), &bytes[..]).unwrap();
    }
    zip.finish().unwrap();
    tar.finish().unwrap();
    assert_eq!(counts(&folder, "import t.db all.zip"), [74, 0, 0]);
    assert_eq!(folder.ok("export t.db"), folder.ok("convert all.tar"));
    assert_eq!(folder.pipe("convert -", bytes("cbv")).stdout.matches("[Event ").count(), 35);
    assert_eq!(
        std::fs::read_dir(folder.path("")).unwrap().filter(|entry| entry.as_ref().unwrap().path().is_dir()).count(),
        0
    );
}

#[test]
fn a_faulty_database_is_named_and_keeps_no_other_out() {
    let folder = folder();
    std::fs::remove_file(folder.path("bases/games.cba")).unwrap();
    assert!(folder.fails(1, "import t.db bases").contains("games.cba: this file of the ChessBase database is missing"));
    assert_eq!(folder.count(""), 4);
    folder.write("cut.cbv", &bytes("cbv")[..3000]);
    assert!(folder.fails(1, "import t.db cut.cbv").contains("the archive is cut short"));
}

#[test]
fn a_cut_database_is_finished_once_it_is_whole() {
    let folder = folder();
    folder.write("bases/games.cbg", &bytes("cbg")[..600]);
    assert!(folder.fails(1, "import t.db bases/games.cbh").contains("games.cbg: the file is cut short"));
    assert!(folder.ok("rejects t.db").contains("record 37"));
    folder.write("bases/games.cbg", bytes("cbg"));
    folder.ok("import t.db bases/games.cbh");
    assert_eq!(folder.count(""), 35);
}

#[test]
fn unsupported_kinds_are_refused_with_what_to_do() {
    let folder = Folder::new();
    for (name, advice) in [("mega.2cbh", "copy the games into a new database"), ("secret.cbz", "with its password")] {
        folder.write(name, [7; 64]);
        let message = folder.fails(1, &format!("import t.db {name}"));
        assert!(message.contains(name) && message.contains(advice), "{message}");
    }
}

#[test]
fn no_file_of_a_database_is_overwritten() {
    let folder = folder();
    folder.ok("import t.db bases/games.si4");
    for (command, end) in
        [("convert bases/games.cbh", "cbg"), ("convert bases/games.si4", "sg4"), ("export t.db", "sn4")]
    {
        assert!(
            folder.fails(2, &format!("{command} -o bases/games.{end} --force")).contains("will not be overwritten")
        );
        assert_eq!(folder.read(&format!("bases/games.{end}")), bytes(end));
    }
}

#[test]
fn games_in_a_folder_that_cannot_be_read_fail_the_command() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&bytes("si4")).unwrap();
    for (name, contents) in [
        ("x.2cbh", vec![7; 64]),
        ("y.cbz", vec![7; 64]),
        ("z.si4.gz", packed.finish().unwrap()),
        ("alone.sg4", bytes("sg4")),
        ("page.zip", b"<html>Not found".to_vec()),
        ("wide.txt", "[Event \"A\"]\n1. e4 *".bytes().flat_map(|byte| [byte, 0]).collect()),
    ] {
        let folder = folder();
        folder.write(&format!("bases/{name}"), contents);
        assert!(folder.fails(1, "import t.db bases").contains(&name[..name.len() - 3]), "{name}");
        assert_eq!(folder.count(""), 39);
    }
}

#[test]
fn dot_files_in_a_folder_are_read_if_they_are_named_for_games() {
    let folder = folder();
    for (name, moves) in [("...Nf6 lines.pgn", "1. d4 Nf6 *"), (".old.pgn", "1. c4 *"), (".notes", "1. h4 *")] {
        folder.write(&format!("bases/{name}"), moves);
    }
    ["._games.cbh", "._a.pgn"].iter().for_each(|name| folder.write(&format!("bases/{name}"), "\0\x05\x16\x07\0\x02"));
    assert_eq!(counts(&folder, "import t.db bases"), [41, 0, 0]);
}

#[test]
fn rejects_go_when_their_annotations_are_restored() {
    let folder = folder();
    folder.write("bases/games.cba", &bytes("cba")[..600]);
    folder.fails(1, "import t.db bases/games.cbh");
    assert!(folder.ok("rejects t.db").contains("games.cba"));
    folder.write("bases/games.cba", bytes("cba"));
    folder.ok("import t.db bases/games.cbh");
    assert!(folder.count("") == 35 && !folder.ok("rejects t.db").contains("games.cba"));
}

#[test]
fn the_rejects_of_a_cut_file_go_when_it_is_restored() {
    let folder = Folder::new();
    let read = |extension: &str| std::fs::read(fixture(&format!("native/games.{extension}"))).unwrap();
    ["si4", "sn4"].into_iter().for_each(|extension| folder.write(&format!("g.{extension}"), read(extension)));
    folder.write("g.sg4", &read("sg4")[..read("sg4").len() / 2]);
    folder.run("import t.db g.si4");
    assert!(!folder.json_lines("rejects t.db").is_empty());
    folder.write("g.sg4", read("sg4"));
    folder.ok("import t.db g.si4");
    assert_eq!(folder.ok("rejects t.db --format json"), "");
}
