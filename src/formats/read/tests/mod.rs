mod archives;

use std::io::{self, Cursor, Read};

use encoding_rs::{Encoding, KOI8_R, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253};

use crate::notation::pgn::tests::{read_all, san};
use crate::testing::{random_games, to_pgn};
use crate::{Error, Game, Input, ReadOptions, Reader, Record, Topic};
use archives::STREAMS;

const CLASSICS: &str = include_str!("../../../../fixtures/classics.pgn");

/// The games, the topics of those set aside, and the error that ended the reading.
fn read(stream: impl Read + Send + 'static, options: ReadOptions) -> (Vec<Game>, Vec<Topic>, Option<Error>) {
    let (mut games, mut set_aside, mut error) = (Vec::new(), Vec::new(), None);
    for record in Reader::new(stream, "test", options) {
        match record {
            Ok(Record::Game(game)) => games.push(game),
            Ok(Record::SetAside { diagnostic, text }) => {
                assert!(text.len() < 10_000);
                set_aside.push(diagnostic.topic);
            }
            Ok(Record::Warning(_)) => {}
            Err(fault) => error = Some(fault),
        }
    }
    (games, set_aside, error)
}

fn read_bytes(bytes: Vec<u8>) -> (Vec<Game>, Vec<Topic>, Option<Error>) {
    read(Cursor::new(bytes), ReadOptions::default())
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn the_classics_saved_in_other_ways_read_the_same() {
    let flat = |games: &[Game]| to_pgn(games).split_whitespace().collect::<Vec<_>>().join(" ");
    let (games, diagnostics) = read_all(CLASSICS);
    assert_eq!((games.len(), diagnostics), (20, vec![]));
    let marked = format!("\u{feff}{CLASSICS}");
    let variants: [(&str, Vec<u8>); 12] = [
        ("byte order mark", marked.clone().into()),
        ("UTF-16LE", utf16(&marked, u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
        ("CR LF", CLASSICS.replace('\n', "\r\n").into()),
        ("CR", CLASSICS.replace('\n', "\r").into()),
        ("CR CR LF", CLASSICS.replace('\n', "\r\r\n").into()),
        ("double spacing", CLASSICS.replace('\n', "\n\n").into()),
        ("no empty lines", CLASSICS.replace("\n\n", "\n").into()),
        ("one line", CLASSICS.replace('\n', " ").into()),
        ("indented", CLASSICS.replace('\n', " \t\n    ").into()),
        ("no-break spaces", CLASSICS.replace(". ", ".\u{a0}").into()),
        ("forum", CLASSICS.replace("[Event", "[/pgn] Next, see:\n[pgn][Event").into()),
    ];
    for (name, bytes) in variants {
        let (again, set_aside, _) = read_bytes(bytes);
        assert_eq!((flat(&again), set_aside), (flat(&games), vec![]), "{name}");
    }
}

#[test]
fn each_game_is_decoded_by_its_own_alphabet() {
    let cases: [&[(&'static Encoding, &str)]; 5] = [
        &[
            (WINDOWS_1252, "Sämisch, Friedrich"),
            (WINDOWS_1251, "Чигорин, Михаил Иванович"),
            (encoding_rs::UTF_8, "Przepiórka, Dawid"),
        ],
        &[(WINDOWS_1252, "Tromsø"), (WINDOWS_1252, "½–½"), (WINDOWS_1252, "won the £50 prize, ² or ³")],
        &[(WINDOWS_1252, "Ólafsson, Friðrik"), (WINDOWS_1252, "Þórhallsson, Þröstur")],
        &[(KOI8_R, "Ботвинник, Михаил Моисеевич")],
        &[(WINDOWS_1253, "Παπαϊωάννου, Ιωάννης")],
    ];
    for case in cases {
        let encode = |(encoding, name): &(&'static Encoding, &str)| {
            encoding.encode(&format!("[White \"{name}\"]\n\n1. e4 *\n\n")).0.into_owned()
        };
        let (games, _) = read_all(case.iter().flat_map(encode).collect::<Vec<_>>());
        assert_eq!(
            games.iter().map(|game| game.tags.get("White").unwrap()).collect::<Vec<_>>(),
            case.iter().map(|(_, name)| *name).collect::<Vec<_>>()
        );
    }
}

#[test]
fn utf16_with_no_byte_order_mark_needs_its_encoding_named() {
    let bytes = utf16(CLASSICS, u16::to_le_bytes);
    assert!(read_bytes(bytes.clone()).2.unwrap().to_string().contains("utf-16le"));
    let options = ReadOptions { encoding: Some("utf-16le".to_owned()), ..ReadOptions::default() };
    assert_eq!(read(Cursor::new(bytes), options).0.len(), 20);
}

#[test]
fn a_book_past_the_limit_is_refused() {
    let score = "GAME 1.\n\n1. P-K4 P-K4 2. Kt-KB3 Kt-QB3\n\nAnd White wins.\n\n".repeat(400);
    let (games, _, error) = read(Cursor::new(score).chain(io::repeat(b'a')), ReadOptions::default());
    assert!(games.is_empty() && error.unwrap().to_string().contains("limit of 32 MiB"));
}

#[test]
fn gzip_may_be_padded() {
    let (games, _, error) =
        read_bytes([STREAMS[1].1(b"1. e4 *\n"), vec![0; 9], STREAMS[1].1(b"1. d4 *"), vec![0; 500]].concat());
    assert!(games.len() == 2 && error.is_none(), "{error:?}");
}

#[test]
fn a_given_encoding_is_obeyed() {
    let options = |label: &str| ReadOptions { encoding: Some(label.to_owned()), ..ReadOptions::default() };
    let (games, ..) = read(&b"[White \"R\xe9ti\"]\n1. e4 *"[..], options("windows-1251"));
    assert_eq!(games[0].tags.get("White"), Some("Rйti"));
    let (games, ..) = read(Cursor::new(WINDOWS_1250.encode("[White \"Gąsior\"]\n1. e4 *").0), options("windows-1250"));
    assert_eq!(games[0].tags.get("White"), Some("Gąsior"));
    assert!(matches!(Reader::open(Input::stream(io::empty()), &options("klingon")), Err(Error::Invalid(_))));
}

#[test]
fn a_missing_file_fails_at_once_and_a_bad_one_does_not_end_a_folder() {
    let (folder, options) = (tempfile::tempdir().unwrap(), ReadOptions::default());
    assert!(matches!(Reader::open(folder.path().join("none.pgn"), &options), Err(Error::Input { .. })));
    for (name, bytes) in
        [("a.pgn", &b"1. e4 *"[..]), ("b.pgn.gz", &STREAMS[1].1(b"1. c4 *")[..11]), ("c.pgn", b"1. d4 *")]
    {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let records: Vec<_> = Reader::open(folder.path(), &options).unwrap().collect();
    let [Ok(Record::Game(first)), Err(Error::Input { name, .. }), Ok(Record::Game(last))] = &records[..] else {
        panic!("{records:?}");
    };
    assert!(san(first) == "e4" && name.contains("b.pgn.gz") && san(last) == "d4");
}

#[test]
fn other_kinds_of_file_are_named() {
    let chessbase = [&b"\0\0\x2c\0\x2e\x01"[..], &[1, 2, 0, 0].repeat(30)].concat();
    for (bytes, word) in [
        (&b"%PDF-1.7\n"[..], "pdftotext"),
        (b"\n<!DOCTYPE html><html>", "HTML"),
        (b"SQLite format 3\0", "through a pipe"),
        (b"Scid.si\0\x01\x90", "Scid"),
        (&chessbase, "ChessBase database;"),
    ] {
        let error = read_bytes(bytes.to_vec()).2.unwrap().to_string();
        assert!(error.contains(word), "{error}");
    }
}

#[test]
fn games_are_cut_alike_wherever_the_window_ends() {
    let games = random_games(11, 40);
    let text = to_pgn(&games).repeat(50);
    for padding in [0, 1, 77, 300] {
        let (read, diagnostics) = read_all(format!("{}{text}", "\n".repeat(padding)));
        assert!(read.chunks(40).all(|some| some == games) && read.len() == 2000 && diagnostics.is_empty());
    }
}

#[test]
fn a_huge_piece_costs_at_most_its_own_game() {
    let filler = |byte| io::repeat(byte).take(40 << 20);
    let next = &b"} e5 *\n\n[Event \"Next\"]\n\n1. d4 *\n"[..];
    for (head, byte, cause) in [
        (&b"[Event \"One\"]\n1. e4 {"[..], b'a', Some(Topic::Limit)),
        (b"[Event \"", b'a', Some(Topic::Limit)),
        (b"Text ", 0, None),
    ] {
        let (games, set_aside, error) = read(head.chain(filler(byte)).chain(next), ReadOptions::default());
        assert_eq!((games.last().map(san), set_aside), (Some("d4".to_owned()), Vec::from_iter(cause)));
        assert!(error.is_none());
    }
}
