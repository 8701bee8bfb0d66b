//! A line of a FEN list or an EPD file (section 16.2), read as the header of a game.

use super::header::Header;
use super::token::tidy_comment;
use crate::game::Tags;
use crate::notation::{offset_in, starts_with_moves};

/// Where the placement of the pieces starts, if the text starts with one: bare, quoted, or after a
/// label or a number. One with a rank too few or too many counts, so that it is set aside and not skipped.
pub(crate) fn placement(text: &[u8]) -> Option<usize> {
    let number = number_length(text);
    let has_label =
        |label: &&[u8]| text[number..].get(..label.len()).is_some_and(|start| start.eq_ignore_ascii_case(label));
    let label =
        number + [&b"position fen "[..], b"fen: ", b"fen ", b"\""].into_iter().find(has_label).map_or(0, <[u8]>::len);
    let rest = &text[label..];
    let length = rest.iter().take(100).take_while(|b| b.is_ascii_alphanumeric() || **b == b'/').count();
    let is_rank =
        |rank: &[u8]| rank.len() <= 10 && rank.iter().all(|b| b"12345678pnbrqk".contains(&b.to_ascii_lowercase()));
    let ranks = rest[..length].split(|&b| b == b'/').filter(|rank| !rank.is_empty() && is_rank(rank));
    (ranks.count() >= 6).then_some(label)
}

/// The length of the `12. `, `12) ` or `12 ` that numbers an item of a list.
fn number_length(text: &[u8]) -> usize {
    let digits = text.iter().take(7).take_while(|b| b.is_ascii_digit()).count();
    let marks = text[digits..].iter().take(4).take_while(|b| b".):, \t".contains(b)).count();
    if digits > 0 && marks > 0 { digits + marks } else { 0 }
}

/// Reads the first line, if it is a position. Its `id` becomes the event, and the text of its
/// operations a comment. Moves may follow it.
pub(super) fn read(text: &str, tags: &mut Tags) -> Option<Header> {
    let start = placement(text.as_bytes())?;
    let line = text[start..].split(['\n', '\r']).next()?;
    let is_number = |field: &str| field.bytes().all(|b| b.is_ascii_digit());
    let (mut fields, mut end) = (Vec::new(), 0);
    for field in line.split([';', ',', '"', '|']).next()?.split_whitespace() {
        let fits = match fields.len() {
            0 => true,
            1 => field.len() == 1,
            2 => field.chars().all(|c| "-KQkqABCDEFGHabcdefgh".contains(c)) && field != "ce" && field != "acd",
            3 => matches!(field.as_bytes(), [b'-'] | [b'a'..=b'h', b'1'..=b'8']),
            4 | 5 => is_number(field),
            _ => false,
        };
        if !fits {
            break;
        }
        fields.push(field);
        end = offset_in(line, field) + field.len();
    }
    let rest = line[end..].trim_start_matches([' ', '\t', ';', ',', '"', '|']);
    let operand = |code: &str| {
        let mut is_quoted = false;
        let operations = rest.split(|c| {
            is_quoted ^= c == '"';
            c == ';' && !is_quoted
        });
        let mut operations = operations.filter_map(|operation| operation.trim().split_once(' '));
        operations.find(|(name, _)| *name == code).map(|(_, value)| value.trim().trim_matches('"'))
    };
    if fields.len() == 4 {
        let counter = |code, default| operand(code).filter(|value| is_number(value)).unwrap_or(default);
        fields.extend([counter("hmvc", "0"), counter("fmvn", "1")]);
    }
    if let Some(id) = operand("id") {
        tags.push("Event", id);
    }
    tags.push("SetUp", "1");
    tags.push("FEN", &fields.join(" "));
    let moves = rest.strip_prefix("moves ").unwrap_or(rest);
    Some(if starts_with_moves(moves) {
        Header { length: start + line.len() - moves.len(), comments: Vec::new() }
    } else {
        let comment = Some(tidy_comment(rest)).filter(|comment| !comment.is_empty());
        Header { length: start + line.len(), comments: comment.into_iter().collect() }
    })
}
