use std::io::Cursor;

use super::write_game;
use crate::{Diagnostic, Game, Notation, Note, ReadOptions, Reader, Record, Topic};

/// The games of some text, and everything that was reported.
pub(crate) fn read_all(text: impl AsRef<[u8]>) -> (Vec<Game>, Vec<Diagnostic>) {
    let (mut games, mut diagnostics) = (Vec::new(), Vec::new());
    for record in Reader::new(Cursor::new(text.as_ref().to_vec()), "test", ReadOptions::default()) {
        match record.unwrap() {
            Record::Game(game) => games.push(game),
            Record::SetAside { diagnostic, .. } | Record::Warning(diagnostic) => diagnostics.push(diagnostic),
        }
    }
    (games, diagnostics)
}

pub(crate) fn read_one(text: &str) -> Game {
    let (mut games, diagnostics) = read_all(text);
    assert_eq!(games.len(), 1, "{text}: {diagnostics:?}");
    games.remove(0)
}

pub(crate) fn pgn(game: &Game) -> String {
    let mut out = String::new();
    write_game(&mut out, game, Notation::San);
    out
}

pub(crate) fn san(game: &Game) -> String {
    game.positions().zip(game.mainline().moves()).map(|(position, &m)| position.san(m)).collect::<Vec<_>>().join(" ")
}

fn comments_and_variations(line: &crate::Line, comments: &mut String) -> usize {
    let each = line.notes.iter().map(|(_, note)| match note {
        Note::Variation(line) => 1 + comments_and_variations(line, comments),
        Note::Comment(text) => {
            comments.extend(text.split_whitespace().flat_map(|word| [word, " "]));
            0
        }
        Note::Nag(_) => 0,
    });
    each.sum::<usize>()
}

#[test]
fn files_as_people_save_them() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/pgn-cases");
    let cases: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    for (name, want) in cases.as_object().unwrap() {
        let (read, diagnostics) = read_all(std::fs::read(folder.join(name)).unwrap());
        let (games, complaints) = read_all(read.iter().map(pgn).collect::<String>());
        assert!(complaints.iter().all(|d| matches!(d.topic, Topic::Date)), "{name}: {complaints:?}");
        let wanted = want["games"].as_array().unwrap();
        assert_eq!(games.len(), wanted.len(), "{name}: {diagnostics:?}");
        assert_eq!(want["rejected"], diagnostics.iter().filter(|d| d.set_aside).count(), "{name}");
        for (game, want) in games.iter().zip(wanted) {
            assert_eq!(want["san"], san(game), "{name}");
            for (tag, value) in want["tags"].as_object().unwrap() {
                assert_eq!(game.tags().get(tag), value.as_str(), "{name}");
            }
            let mut comments = String::new();
            assert_eq!(want["variations"], comments_and_variations(game.mainline(), &mut comments), "{name}");
            for comment in want["comments"].as_array().unwrap() {
                assert!(comments.contains(comment.as_str().unwrap()), "{name}: {comment}");
            }
        }
        let said = diagnostics.iter().map(|d| d.message.to_lowercase()).collect::<String>();
        let words = want["message"].as_array().unwrap();
        assert!(words.is_empty() || words.iter().any(|word| said.contains(word.as_str().unwrap())), "{name}: {said}");
    }
}
