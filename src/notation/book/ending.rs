//! What the words after the last move say of the result.

use crate::diagnostics::Topic;
use crate::game::Outcome;
use crate::notation::pgn::result;
use crate::notation::resolver::quotable;
use crate::notation::{ParseWarning, excerpt};
use crate::rules::Color;

#[rustfmt::skip]
const LOSES: &[&str] = &[
    "resigns", "resigned", "resign", "surrenders", "surrendered", "abandons", "abandoned", "loses", "lost",
    "abandona", "abandonan", "abandonam", "abandonne", "abandonnent", "abbandona", "rinde", "rinden",
];
#[rustfmt::skip]
const WINS: &[&str] = &[
    "wins", "won", "win", "winning", "mate", "mates", "mated", "checkmate", "checkmates", "checkmated",
    "gana", "ganan", "ganham", "gagne", "gagnent", "vince",
];
const DRAWS: &[&str] = &["draw", "draws", "drawn", "stalemate", "tablas", "empate", "nulle", "patta"];
/// After these the sentence tells of what did not happen.
const HEDGES: &[&str] = &["if", "not", "would", "could", "should", "might", "threatening", "threatens", "or"];

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Wins,
    Loses,
    Draws,
}

/// The words of the first sentence, in small letters.
fn words(text: &str) -> Vec<String> {
    let text =
        text[..text.floor_char_boundary(400)].trim_start_matches(|c: char| c.is_whitespace() || ".,;".contains(c));
    let mut found = Vec::new();
    // Resignation may have a move number.
    let text = super::tokens::number(text).map_or(text, |(_, rest)| rest.trim_start_matches([' ', '.']));
    for word in super::page::paragraphs(&text[..text.floor_char_boundary(160)]).take(1).flat_map(str::split_whitespace)
    {
        let bare = word.split('[').next().unwrap_or(word).trim_matches(|c: char| !c.is_alphanumeric());
        found.push(bare.to_lowercase());
        let is_title = word.len() <= 3 && word.starts_with(char::is_uppercase);
        if word.contains(['.', '!', ':']) && !is_title {
            break;
        }
    }
    found
}

/// The verdict in some words, and how many come before it.
fn verdict(words: &[String]) -> Option<(Verdict, usize)> {
    let word = |index: usize| words.get(index).map_or("", String::as_str);
    (0..words.len()).take_while(|&index| !HEDGES.contains(&word(index))).find_map(|index| {
        // "Wins the Queen" and "loses a move" end nothing.
        let has_object = matches!(word(index + 1), "a" | "an" | "the" | "his" | "two" | "time" | "back" | "both")
            && !matches!(word(index + 2), "game" | "battle" | "partie" | "contest" | "day");
        let is_passive = matches!(word(index.wrapping_sub(1)), "is" | "was" | "be");
        // "Fool's Mate" is a name.
        let before = word(index.wrapping_sub(1));
        if before == "cannot" || before.ends_with("'s") || before.ends_with("’s") {
            return None;
        }
        let verdict = match word(index) {
            _ if has_object => return None,
            "cannot" if words[index..].iter().any(|later| later == "save") => Verdict::Loses,
            "gives" | "gave" if word(index + 1) == "up" => Verdict::Loses,
            "mated" | "checkmated" if is_passive => Verdict::Loses,
            "abandoned" if words[index..].iter().any(|later| DRAWS.contains(&later.as_str())) => Verdict::Draws,
            word if LOSES.contains(&word) => Verdict::Loses,
            word if WINS.contains(&word) => Verdict::Wins,
            word if DRAWS.contains(&word) => Verdict::Draws,
            _ => return None,
        };
        Some((verdict, index))
    })
}

/// Whether the text starts by closing a game, in a few words: `Resigns`, `And Black wins`.
pub(super) fn is_final(text: &str) -> bool {
    let words = words(text);
    let is_formula = words.len() <= 5 || words[0] == "and";
    result::marker(text.trim_start()).is_ok_and(|(_, outcome)| outcome != Outcome::Unknown)
        || is_formula && verdict(&words).is_some()
}

/// Whether the text starts with a resignation, or with a draw in so many words.
pub(super) fn is_resignation(text: &str) -> bool {
    let words = words(text);
    let is_draw = matches!(&words[..], [only] if DRAWS.contains(&only.as_str()));
    is_draw
        || words.len() <= 3
            && verdict(&words).is_some()
            && words.last().is_some_and(|last| LOSES.contains(&last.as_str()) && !last.starts_with("los"))
}

/// The result that the text gives, where `turn` would be next to move.
pub(super) fn outcome(text: &str, turn: Color, players: [Option<&str>; 2]) -> Option<Outcome> {
    if let Ok((_, outcome)) = result::marker(text.trim_start()) {
        return Some(outcome);
    }
    let words = words(text);
    let (verdict, before) = verdict(&words)?;
    let side = |word: &String| {
        let is_player = |name: Option<&str>| {
            name.and_then(|name| name.rsplit(' ').next()).is_some_and(|last| last.to_lowercase() == *word)
        };
        match word.as_str() {
            "white" | "blancas" | "brancas" | "blancs" | "bianco" => Some(Color::White),
            "black" | "negras" | "pretas" | "noirs" | "nero" => Some(Color::Black),
            _ => players.into_iter().position(is_player).map(|index| Color::from_white(index == 0)),
        }
    };
    let subject = words[..before].iter().rev().find_map(side).or_else(|| words[before..].iter().take(3).find_map(side));
    // With no one named, only a formula is about this game.
    if subject.is_none()
        && before > 3
        && words[0] != "and"
        && !matches!(words[before].as_str(), "abandoned" | "resigned")
    {
        return None;
    }
    Some(Outcome::from_winner(match verdict {
        Verdict::Wins => Some(subject.unwrap_or(!turn)),
        Verdict::Loses => Some(!subject.unwrap_or(turn)),
        Verdict::Draws => None,
    }))
}

/// The mark and the warning for a game whose score goes on with some text that could not be read.
pub(super) fn stops_short(unread: &str, offset: usize) -> (String, ParseWarning) {
    let unread = quotable(&excerpt(unread));
    let message = format!("the game stops short: its score goes on, but cannot be read from \"{unread}\"");
    (format!("[%doubt unread=\"{unread}\"]"), ParseWarning::new(Topic::Truncated, offset, message))
}
