//! Comments, glyphs, arrows, clocks and evaluations.
//!
//! Each annotation has three bytes for its move, counted in stored order with -1 for the game, a byte for its
//! kind, two for its length, and its data.

use std::collections::BTreeMap;

use super::header::result_text;
use super::signs;
use super::state::square;
use crate::formats::binary::bytes::{before_zero, big, little, take_counted};
use crate::formats::binary::text::{Encodings, tidy_comment};
use crate::formats::binary::{Draft, Fault, LeftOut, Place, TreeBuilder};

const TEXT_AFTER: u8 = 0x02;
const GLYPHS: u8 = 0x03;
const SQUARES: u8 = 0x04;
const ARROWS: u8 = 0x05;
const TIME_SPENT: u8 = 0x07;
const QUOTATION: u8 = 0x13;
const WHITE_CLOCK: u8 = 0x16;
const BLACK_CLOCK: u8 = 0x17;
const LINK: u8 = 0x1c;
const EVALUATION: u8 = 0x21;
const MEDALS: u8 = 0x22;
const TIME_CONTROL: u8 = 0x24;
const MAINLINE_EVALUATIONS: u8 = 0x26;
const TEXT_BEFORE: u8 = 0x82;

struct Annotation<'a> {
    /// `None` is for the game as a whole.
    move_index: Option<usize>,
    kind: u8,
    data: &'a [u8],
}

/// Takes the next annotation, unless it is cut short.
fn take<'a>(bytes: &mut &'a [u8]) -> Option<Annotation<'a>> {
    let head = bytes.first_chunk::<6>()?;
    let length = Some(big(&head[4..]) as usize).filter(|&length| length >= 6)?;
    let move_index = (head[0] < 128).then(|| big(&head[..3]) as usize);
    Some(Annotation { move_index, kind: head[3], data: &bytes.split_off(..length)?[6..] })
}

fn each(mut bytes: &[u8]) -> impl Iterator<Item = Annotation<'_>> {
    std::iter::from_fn(move || take(&mut bytes))
}

/// The bytes of each comment, which follow two for its language.
pub(super) fn texts(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let texts = each(bytes).filter(|annotation| matches!(annotation.kind, TEXT_AFTER | TEXT_BEFORE));
    texts.filter_map(|annotation| annotation.data.get(2..).map(before_zero))
}

pub(super) fn count_left_out(bytes: &[u8], left_out: &mut LeftOut) {
    for Annotation { kind, data, .. } in each(bytes) {
        let what = match (kind, data) {
            (QUOTATION, [_, _, 0, 2, ..]) => "moves of quoted games",
            (EVALUATION, _) if data.len() != 6 => "annotations of unknown kinds",
            (TEXT_AFTER | TEXT_BEFORE | GLYPHS | SQUARES | ARROWS | TIME_SPENT | QUOTATION | LINK | MEDALS, _)
            | (WHITE_CLOCK | BLACK_CLOCK | TIME_CONTROL | EVALUATION | MAINLINE_EVALUATIONS, _) => continue,
            (0x09, _) => "training questions",
            (0x10 | 0x11 | 0x20 | 0x25, _) => "sounds, pictures and videos",
            (0x14 | 0x15 | 0x18, _) => "marks of pawn structures, piece paths and critical positions",
            (0x23, _) => "colours of variations",
            _ => "annotations of unknown kinds",
        };
        *left_out.entry(what).or_default() += 1;
    }
}

fn clock(seconds: u32) -> String {
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// Adds the clocks at the end of the game and the time control. Times are in hundredths of a second.
pub(super) fn add_tags(bytes: &[u8], draft: &mut Draft) {
    for Annotation { kind, data, .. } in each(bytes).take_while(|annotation| annotation.move_index.is_none()) {
        match (kind, data.len()) {
            (WHITE_CLOCK, 4) => draft.tags.set("WhiteClock", &clock(big(data) / 100)),
            (BLACK_CLOCK, 4) => draft.tags.set("BlackClock", &clock(big(data) / 100)),
            (TIME_CONTROL, 33..) => {
                let stages: Vec<_> = data.as_chunks().0.iter().take(3).filter_map(time_control_stage).collect();
                if !stages.is_empty() {
                    draft.tags.set("TimeControl", &stages.join(":"));
                }
            }
            _ => {}
        }
    }
}

fn time_control_stage(stage: &[u8; 11]) -> Option<String> {
    const REST_OF_GAME: u32 = 1000;
    let (seconds, increment, moves) = (big(&stage[..4]) / 100, big(&stage[4..8]) / 100, big(&stage[8..10]));
    let moves = if (1..REST_OF_GAME).contains(&moves) { format!("{moves}/") } else { String::new() };
    match (seconds, increment) {
        (0, 0) => None,
        (_, 0) => Some(format!("{moves}{seconds}")),
        _ => Some(format!("{moves}{seconds}+{increment}")),
    }
}

/// What is written at one place: commands, which open its first comment, and a comment for each language.
#[derive(Default)]
struct NotesAtPlace {
    evaluation: Option<String>,
    commands: Vec<String>,
    texts: Vec<String>,
}

/// Adds the notes to a tree whose moves were stored in this order.
pub(super) fn add_notes(
    mut bytes: &[u8],
    order: &[Place],
    encodings: Encodings,
    tree: &mut TreeBuilder,
) -> Result<(), Fault> {
    let mut notes = BTreeMap::<Place, NotesAtPlace>::new();
    while !bytes.is_empty() {
        let Annotation { move_index, kind, data } =
            take(&mut bytes).ok_or_else(|| Fault::damage("its annotations are damaged"))?;
        // Some games have annotations past their last move, which ChessBase shows at the end.
        let place = move_index.map_or(Some(Place::default()), |index| order.get(index).copied());
        let (place, is_past_end) = (place.unwrap_or(tree.end(0)), place.is_none());
        let here = notes.entry(place).or_default();
        match (kind, data) {
            (TEXT_BEFORE, [_, _, text @ ..]) if !is_past_end && move_index.is_some() => {
                tree.add_comment_before(place, signs::comment(text, encodings));
            }
            (TEXT_AFTER | TEXT_BEFORE, [_, _, text @ ..]) => here.texts.push(signs::comment(text, encodings)),
            (GLYPHS, _) => data.iter().take(3).filter(|&&nag| nag != 0).for_each(|&nag| tree.add_nag(place, nag)),
            (SQUARES, _) => here.commands.extend(shapes("csl", data.chunks_exact(2))),
            (ARROWS, _) => here.commands.extend(shapes("cal", data.chunks_exact(3))),
            (TIME_SPENT, &[hours, minutes, seconds, ..]) => {
                let seconds = [hours, minutes, seconds].into_iter().fold(0, |sum, part| 60 * sum + u32::from(part));
                here.commands.push(format!("[%emt {}]", clock(seconds)));
            }
            (MEDALS, [_, _, _, _]) => here.commands.push(format!("[%mdl {}]", big(data))),
            (EVALUATION, [_, _, _, _, _, _]) => {
                let [value, unit, depth] = [0, 2, 4].map(|at| little(&data[at..at + 2]));
                here.evaluation = evaluation(unit, value as i16, depth).or(here.evaluation.take());
            }
            (MAINLINE_EVALUATIONS, [_, _, entries @ ..]) => {
                for (ply, &[unit, depth, high, low]) in (0..=tree.end(0).ply).zip(entries.as_chunks().0) {
                    // Here the distance to mate is in plies.
                    let value = i16::from_be_bytes([high, low]);
                    let value = if unit == 1 { value / 2 + value % 2 } else { value };
                    let known = &mut notes.entry(Place { line: 0, ply }).or_default().evaluation;
                    *known = known.take().or_else(|| evaluation(unit.into(), value, depth.into()));
                }
            }
            (QUOTATION, _) => here.texts.extend(quotation(data, encodings)),
            (LINK, [_, _, rest @ ..]) => {
                let mut rest = rest;
                let parts = [(); 2].map(|()| encodings.game_text(take_counted(&mut rest).unwrap_or_default()));
                here.texts.push(tidy_comment(&parts.join(" ")));
            }
            _ => {}
        }
    }
    for (place, NotesAtPlace { evaluation, commands, texts }) in notes {
        let mut texts = texts.into_iter().filter(|text| !text.is_empty());
        let first: Vec<_> = evaluation.into_iter().chain(commands).chain(texts.next()).collect();
        [first.join(" ")].into_iter().chain(texts).for_each(|text| tree.add_comment(place, text));
    }
    Ok(())
}

/// Coloured squares or arrows: each is a colour, then squares counted from 1. An unknown colour becomes green.
fn shapes<'a>(command: &str, shapes: impl Iterator<Item = &'a [u8]>) -> Option<String> {
    let on_board = shapes.filter(|shape| shape[1..].iter().all(|number| (1..=64).contains(number)));
    let write = |shape: &[u8]| {
        let colour = match shape[0] {
            3 => "Y",
            4 => "R",
            7 => "B",
            _ => "G",
        };
        shape[1..].iter().fold(colour.to_owned(), |text, &number| format!("{text}{}", square(u32::from(number) - 1)))
    };
    let list: Vec<_> = on_board.map(write).collect();
    (!list.is_empty()).then(|| format!("[%{command} {}]", list.join(",")))
}

/// From White's side: in centipawns for unit 0, and in moves to mate for unit 1.
fn evaluation(unit: u32, value: i16, depth: u32) -> Option<String> {
    let depth = if depth > 0 { format!(",{depth}") } else { String::new() };
    match (unit, value) {
        (0, _) => Some(format!("[%eval {:.2}{depth}]", f64::from(value) / 100.0)),
        (1, _) if value != 0 => Some(format!("[%eval #{value}{depth}]")),
        _ => None,
    }
}

/// Names a quoted game. Its layout was found by the cbvault project.
fn quotation(mut data: &[u8], encodings: Encodings) -> Option<String> {
    let text = |data: &mut &[u8]| {
        let text = encodings.name(take_counted(data)?).trim().to_owned();
        data.split_off_first().map(|_| text)
    };
    data.split_off(..6)?;
    let (white, black) = (text(&mut data)?, text(&mut data)?);
    let mut words = vec![format!("{white} - {black}")];
    // After the ratings and the ECO code.
    let event = data.split_off(..6).and_then(|_| Some((text(&mut data)?, text(&mut data)?, data.first_chunk::<15>()?)));
    if let Some((event, site, numbers)) = event {
        let year = Some(big(&numbers[..4]) >> 9 & 4095).filter(|&year| year > 0).map(|year| year.to_string());
        let result = Some(result_text(numbers[14])).filter(|&result| result != "*").map(str::to_owned);
        words.extend([event, site].into_iter().chain(year).chain(result).filter(|word| !word.is_empty()));
    }
    Some(tidy_comment(&words.join(", ")))
}
