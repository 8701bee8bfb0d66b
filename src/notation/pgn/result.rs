//! Results: their spellings, and which to believe when they differ.

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, digit1, one_of, space0};
use nom::combinator::{map_opt, not, opt, value};
use nom::sequence::{delimited, separated_pair, terminated};
use nom::{IResult, Parser};

use crate::diagnostics::Topic;
use crate::game::{Game, MEDINESE, Outcome};
use crate::notation::{ParseWarning, excerpt};
use crate::rules::{Ending, Position};

/// One side's score, in half points.
fn score(text: &str) -> IResult<&str, u8, ()> {
    let half = alt((tag("1/2"), tag("½"), tag("0.5"), tag("0,5"), tag("1⁄2")));
    alt((value(1, half), value(2, tag("1")), value(0, tag("0")))).parse(text)
}

/// The marker that ends a game's moves.
pub(crate) fn marker(text: &str) -> IResult<&str, Outcome, ()> {
    let scores = separated_pair(score, delimited(space0, one_of("-–—−‐‑:"), space0), score);
    // `0:15` and `1:0:30` are times on a clock.
    let scores = terminated(scores, not((opt(char(':')), digit1)));
    let both = map_opt(scores, |scores| match scores {
        (2, 0) => Some(Outcome::WhiteWins),
        (1, 1) => Some(Outcome::Draw),
        (0, 2) => Some(Outcome::BlackWins),
        _ => None,
    });
    let half = terminated(value(Outcome::Draw, alt((tag("1/2"), tag("½")))), not(one_of("-–—−0123456789")));
    alt((both, half, value(Outcome::Unknown, tag("*")))).parse(text)
}

/// The `Result` tag, where it is not in the standard's spelling. Signs mark a forfeit.
fn spelled(text: &str) -> Option<Outcome> {
    if let Ok(("", outcome)) = marker(text.trim()) {
        return Some(outcome);
    }
    let squeezed: String = text.to_lowercase().split_whitespace().collect();
    match squeezed.replace(['–', '—', '−'], "-").as_str() {
        "+-" | "+/-" | "+:-" | "+--" | "1-0ff" | "1f-0f" | "whitewins" | "whitewon" => Some(Outcome::WhiteWins),
        "-+" | "-/+" | "-:+" | "--+" | "0-1ff" | "0f-1f" | "blackwins" | "blackwon" => Some(Outcome::BlackWins),
        "=" | "=-=" | "=:=" | "draw" | "drawn" | "remis" | "0.5" | ".5-.5" => Some(Outcome::Draw),
        _ => None,
    }
}

/// The text without a last token that repeats an irregular `Result` tag, such as the `0-0` of a
/// double forfeit, which is no castling.
pub(super) fn without_double_forfeit<'a>(text: &'a str, header: usize, tagged: Option<&str>) -> &'a str {
    if tagged.is_some_and(|tagged| Outcome::from_pgn(tagged).is_some()) && text.len() > header + 16 {
        return text;
    }
    let movetext = text[header..].trim();
    let token =
        tagged.filter(|tagged| marker(tagged).is_err() && *tagged != "?").or((movetext == "0-0").then_some("0-0"));
    match token.and_then(|token| text.trim_end().strip_suffix(token)) {
        Some(rest) if rest.len() >= header && rest.ends_with(char::is_whitespace) => rest,
        _ => text,
    }
}

/// Sets the `Result` tag from itself, the end marker and its offset, and the last position.
pub(super) fn settle(
    game: &mut Game,
    end: &Position,
    marker: Option<(Outcome, usize)>,
    warnings: &mut Vec<ParseWarning>,
) {
    let written = game.tags.get("Result");
    let standard = written.and_then(Outcome::from_pgn);
    let tagged = standard.or_else(|| spelled(written?));
    let mate = end.is_checkmate().then(|| Outcome::from_winner(Some(!end.turn())));
    let offset = marker.map_or(0, |(_, offset)| offset);
    let mut warn = |message: String| warnings.push(ParseWarning::new(Topic::Result, offset, message));
    let result = match (tagged, marker.map(|(outcome, _)| outcome)) {
        (Some(tagged), Some(marked)) if tagged != marked => {
            let (result, reason) = match mate {
                Some(mate) => (mate, "the mate on the board decides"),
                None if tagged == Outcome::Unknown => (marked, "the known result stands"),
                None => (tagged, "the tag stands"),
            };
            let [tagged, marked, taken] = [tagged, marked, result].map(Outcome::as_str);
            warn(format!("the Result tag says {tagged} and the moves end in {marked}; {reason}: {taken}"));
            result
        }
        (Some(result), _) | (None, Some(result)) => {
            if let Some(mate) = mate.filter(|&mate| mate != result && result != Outcome::Unknown) {
                warn(format!(
                    "the result {} stands, though the mate on the board makes it {}",
                    result.as_str(),
                    mate.as_str()
                ));
            }
            result
        }
        // Stalemate and baring decide too, but a repetition need not have been claimed.
        (None, None) => end
            .ending(&[], game.tags.has_rule(MEDINESE))
            .filter(|&ending| ending != Ending::FiftyMoves)
            .map_or(Outcome::Unknown, |ending| Outcome::from_winner(ending.winner(end))),
    };
    if let Some(written) = written.filter(|_| standard.is_none()) {
        warn(format!("result {:?} read as {}", excerpt(written), result.as_str()));
    }
    if standard != Some(result) {
        game.tags.rewrite("Result", result.as_str());
    }
}
