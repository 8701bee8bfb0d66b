//! Scores whose moves are sentences, each after `W.` or `B.`, with the number on a line above.

use super::page::footnote_key;
use super::passage::{Passage, Setting};
use super::tokens::{Cell, NumberedMoves};
use crate::notation::descriptive::parse_sentence;
use crate::notation::text::{offset_in, span_in};
use crate::rules::Color;

/// The number before a line's move, if it has one; the side; and the sentence.
fn labelled(line: &str) -> Option<(Option<u32>, Color, &str)> {
    let (number, rest) =
        super::tokens::number(line).map_or((None, line), |(number, rest)| (Some(number), rest.trim_start()));
    let (letter, sentence) = rest.split_once(". ").filter(|(letter, _)| matches!(*letter, "W" | "B"))?;
    Some((number, Color::from_white(letter == "W"), sentence.trim_start()))
}

/// Whether the text has enough such moves to be a book.
pub(super) fn are_in(text: &str) -> bool {
    let starts = memchr::memmem::find_iter(text.as_bytes(), "W. ").map(|at| &text[at + 3..]);
    starts
        .filter(|text| text.starts_with(['T', 'K', 'Q']) && parse_sentence(text, Color::White, None).is_some())
        .nth(1)
        .is_some()
}

/// A passage for each numbered pair of sentences.
pub(super) fn find(text: &str) -> Vec<Passage<'_>> {
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let alone =
        |line: &str| line.strip_suffix('.').and_then(|digits| digits.parse::<u32>().ok()).filter(|&number| number > 0);
    let mut passages: Vec<Passage> = Vec::new();
    let mut is_black_first = false;
    for (index, line) in lines.iter().enumerate() {
        let own = labelled(line).and_then(|(number, ..)| number);
        let Some(number) = own.or_else(|| alone(line)) else { continue };
        let below = lines[index + usize::from(own.is_none())..].iter().map_while(|line| labelled(line)).enumerate();
        let moves: Vec<_> = below.take(2).take_while(|(place, (number, ..))| *place == 0 || number.is_none()).collect();
        let mut group = NumberedMoves { number: Some(number), ..NumberedMoves::default() };
        let mut end = 0;
        for &(place, (_, side, sentence)) in &moves {
            let before = group.cells.last().map(|cell| cell.printed.constraints);
            end = span_in(text, sentence).end;
            let (words, rest) = sentence.split_at(sentence.find('(').unwrap_or(sentence.len()));
            let mut cell = Cell::unreadable(words.trim_end_matches(['.', ' ']), offset_in(text, sentence));
            match (parse_sentence(words, side, before), group.cells.last_mut()) {
                (Some(constraints), _) => cell.printed.constraints = constraints,
                // "Plays any where", "Loses the game"
                (None, Some(last)) if lines.get(index + 3).is_none_or(|next| alone(next) != Some(number + 1)) => {
                    last.remark = words;
                    break;
                }
                (None, _) => {}
            }
            if place == 0 {
                is_black_first = if moves.len() == 2 || number == 1 { side.is_black() } else { is_black_first };
                group.skips[0] = side.is_black() != is_black_first;
            }
            group.cells.push(Cell { key: footnote_key(rest).map(|(key, _)| key), ..cell });
        }
        let is_over = group.cells.iter().all(|cell| !cell.is_readable());
        let passage = Passage::new(vec![group], offset_in(text, line)..end, Setting::Table).filter(|_| !is_over);
        passages.extend(passage.map(|passage| Passage { is_black_first, ..passage }));
    }
    passages
}
