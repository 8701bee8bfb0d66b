//! A whole game in one blob, which needs no table: for earlier versions, undo records and plans.
//!
//! It is a byte for the variant; the length of the `moves` blob, and that; the number of tags, and the
//! name and the value of each as texts; and the `notes` blob.

use super::{moves, notes};
use crate::game::{Game, Line, Tags};
use crate::rules::{ReplayLog, Variant};
use crate::store::bytes::{Cursor, put_text, put_varint};

pub(in crate::store) fn encode(game: &Game) -> Vec<u8> {
    let (mut blob, mut mainline) = (vec![game.variant() as u8], Vec::new());
    moves::put_start(&mut mainline, &game.start);
    moves::put_moves(&mut mainline, ReplayLog::default().of(&game.start, &game.mainline.moves).0);
    put_varint(&mut blob, mainline.len() as u64);
    blob.extend(mainline);
    put_varint(&mut blob, game.tags.in_export_order().count() as u64);
    game.tags.in_export_order().flat_map(<[&str; 2]>::from).for_each(|text| put_text(&mut blob, text));
    notes::put_notes(&mut blob, &game.mainline);
    blob
}

pub(in crate::store) fn decode(blob: &[u8]) -> Option<Game> {
    let mut blob = Cursor(blob);
    let (variant, length) = (*Variant::ALL.get(usize::from(blob.byte()?))?, blob.varint()?);
    let mut played = Cursor(blob.take(length)?);
    let start = moves::get_start(&mut played, variant)?;
    let (mut position, mut mainline, mut tags) = (start, Line::default(), Tags::default());
    while !played.0.is_empty() {
        let m = moves::get_move(&mut played, &position)?;
        position.play_unchecked(m);
        mainline.moves.push(m);
    }
    for _ in 0..blob.varint::<usize>()? {
        tags.push(blob.text()?, blob.text()?);
    }
    notes::get_notes(blob.0, &start, &mut mainline)?;
    Some(Game { tags, start, mainline })
}
