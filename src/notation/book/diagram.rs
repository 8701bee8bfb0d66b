//! Boards drawn in characters.

use std::ops::Range;

use crate::notation::text::span_in;
use crate::rules::{Board, Color, File, Piece, Rank, Role, Square};

pub(super) struct Diagram {
    pub board: Board,
    /// The number in its caption.
    pub label: Option<u32>,
    /// With its frame and captions.
    pub span: Range<usize>,
}

/// `^Kt` and `#Kt`, `N` and `N*`, `WKt` and `BKt`, `N` and `n`, or a figurine. The inner `None` is an empty square.
fn square(cell: &str) -> Option<Option<Piece>> {
    let name = cell.trim_matches(|c: char| !c.is_alphabetic() && !('♔'..='♟').contains(&c));
    let role = |name: &str| match name {
        "Kt" | "Kn" | "KT" | "kt" | "S" | "s" => Some(Role::Knight),
        _ => Role::from_char(name.parse().ok()?),
    };
    let first = match name.chars().next() {
        None => return (!cell.contains(|c: char| c.is_ascii_digit())).then_some(None),
        Some(first) => first,
    };
    if ('♔'..='♟').contains(&first) {
        let index = first as usize - '♔' as usize;
        let role = [Role::King, Role::Queen, Role::Rook, Role::Bishop, Role::Knight, Role::Pawn][index % 6];
        return Some(Some(role.of(Color::from_white(index < 6))));
    }
    if let Some(role) = role(name) {
        return Some(Some(role.of(Color::from_white(first.is_uppercase() && !cell.contains(['#', '*'])))));
    }
    let role = role(name.strip_prefix(['W', 'w', 'B', 'b'])?.trim_start())?;
    Some(Some(role.of(Color::from_white(matches!(first, 'W' | 'w')))))
}

/// One rank, its squares separated by bars or by spaces.
fn rank(line: &str) -> Option<Vec<Option<Piece>>> {
    let inside = line.trim_matches(|c: char| c.is_whitespace() || c.is_ascii_digit());
    let inside = inside.strip_prefix('|').and_then(|inside| inside.strip_suffix('|')).unwrap_or(inside);
    if inside.len() > 64 || inside.contains("--") {
        return None;
    }
    let squares: Vec<_> = if inside.contains('|') {
        inside.split('|').map(square).collect::<Option<_>>()?
    } else {
        inside.split_whitespace().map(square).collect::<Option<_>>()?
    };
    (squares.len() == 8).then_some(squares)
}

fn is_frame(line: &str) -> bool {
    let letters: String = line.chars().take(100).filter(|c| c.is_alphanumeric()).collect();
    ["", "abcdefgh", "white", "black"].iter().any(|known| letters.eq_ignore_ascii_case(known))
}

/// The number in `Diag. 12`, `Diagram No. 12` or `No. 12.`, and the text after it.
pub(super) fn label(text: &str) -> Option<(u32, &str)> {
    let mut rest = text.trim_start();
    for word in ["diagrama", "diagramme", "diagram", "diag", "position", "no"] {
        if rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)) {
            rest = rest[word.len()..].trim_start_matches(|c: char| c == '.' || c.is_whitespace());
        }
    }
    let (after, number) = nom::character::complete::u32::<_, ()>(rest).ok()?;
    (rest.len() < text.trim_start().len()).then_some((number, after))
}

pub(super) fn find(text: &str) -> Vec<Diagram> {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let mut found = Vec::new();
    // The first line that belongs to no diagram yet.
    let (mut free, mut first) = (0, 0);
    while first < lines.len() {
        let Some((board, mut last)) = board(&lines, first) else {
            first += 1;
            continue;
        };
        while first > free && is_frame(lines[first - 1]) {
            first -= 1;
        }
        while lines.get(last + 1).is_some_and(|line| is_frame(line)) && self::board(&lines, last + 1).is_none() {
            last += 1;
        }
        let caption = |index: usize| {
            label(lines.get(index)?).filter(|(_, rest)| rest.trim().len() <= 1).map(|(number, _)| number)
        };
        let above = (first > free).then(|| caption(first - 1)).flatten();
        let below = caption(last + 1).filter(|_| above.is_none());
        (first, last) = (first - usize::from(above.is_some()), last + usize::from(below.is_some()));
        let span = span_in(text, lines[first]).start..span_in(text, lines[last]).end;
        found.push(Diagram { board, label: above.or(below), span });
        (free, first) = (last + 1, last + 1);
    }
    found
}

/// The board whose top rank is the line `first`, and its last line.
fn board(lines: &[&str], first: usize) -> Option<(Board, usize)> {
    let (mut board, mut index) = (Board::empty(), first);
    for board_rank in Rank::ALL.into_iter().rev() {
        let rule = usize::from(index > first && rank(lines.get(index)?).is_none() && is_frame(lines[index]));
        for (piece, file) in rank(lines.get(index + rule)?)?.into_iter().zip(File::ALL) {
            piece.into_iter().for_each(|piece| board.set_piece_at(Square::from_coords(file, board_rank), piece));
        }
        index += rule + 1;
    }
    board.occupied().any().then_some((board, index - 1))
}
