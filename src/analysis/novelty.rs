//! Where a game leaves all the earlier games of a database.

use std::cmp::{Ordering, Reverse};
use std::ops::ControlFlow;

use crate::Result;
use crate::game::{Date, Game};
use crate::query::{Filter, Selection};
use crate::rules::Move;
use crate::store::{Column, Database, Id, Tally, Totals};

/// A game that is back on known ground within this many plies has only transposed. After more, it
/// has met another game by chance, as happens in simple endings.
const DETOUR: usize = 10;

pub struct Novelty {
    /// The number of moves before the new one.
    pub ply: usize,
    /// What earlier games played in its place, the most played first.
    pub earlier: Vec<(Move, Tally)>,
}

/// The order of two dates, where they settle it.
fn by_date(a: Date, b: Date) -> Option<Ordering> {
    a.year().and(b.year())?;
    let precedes = |a: Date, b: Date| a.latest_bits() < b.bits();
    precedes(a, b).then_some(Ordering::Less).or(precedes(b, a).then_some(Ordering::Greater))
}

/// The stored games that may be this very game: with its moves, and no date that tells them apart.
fn copies(database: &Database, selection: &Selection, game: &Game) -> Result<Vec<Id>> {
    let (mut candidates, mut copies) = (Vec::new(), Vec::new());
    let (end, year) = (game.end(), game.date().year());
    selection.each_visit(&end, |visit| {
        if visit.score.year == 0 || year.is_none_or(|year| year == u32::from(visit.score.year)) {
            candidates.push(visit.id);
        }
    })?;
    candidates.sort_unstable();
    for ids in candidates.chunks(512) {
        for row in database.rows(ids)?.iter().filter(|row| row.plies() as usize == game.mainline.moves.len()) {
            if row.mainline()?.moves()? == game.mainline.moves && by_date(row.tags()?.date(), game.date()).is_none() {
                copies.push(row.id());
            }
        }
    }
    Ok(copies)
}

/// By id, whether each game is earlier. Import order decides where the dates do not, and a game
/// that is not in the database comes last in that.
fn earlier_games(database: &Database, selection: &Selection, game: &Game) -> Result<Vec<bool>> {
    let (date, mut earlier) = (game.date(), Vec::new());
    let place = copies(database, selection, game)?.first().copied().unwrap_or(Id::MAX);
    selection.each_segment(|segment, columns, offsets| {
        let dates = columns.get(Column::Date)?;
        earlier.resize(segment.ids().end as usize, false);
        for &offset in offsets {
            let id = segment.id_at(offset);
            earlier[id as usize] = by_date(Date::from_bits(dates.get(offset)), date).unwrap_or(id.cmp(&place)).is_lt();
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(earlier)
}

/// The move after the last known position. There is none if the game ends on known ground, or
/// never stands on any.
pub(super) fn find(database: &Database, game: &Game) -> Result<Option<Novelty>> {
    if game.mainline.moves.is_empty() {
        return Ok(None);
    }
    let everything = Filter::default();
    let selection = Selection::new(database, &everything, &())?;
    let earlier = earlier_games(database, &selection, game)?;
    let mut known: Option<(usize, Totals)> = None;
    for (ply, position) in game.positions().enumerate() {
        if ply > known.as_ref().map_or(0, |(last, _)| *last) + DETOUR {
            break;
        }
        let mut totals = Totals::default();
        selection.each_visit(&position, |visit| {
            if earlier.get(visit.id as usize) == Some(&true) {
                totals.add(visit.id, visit.next, visit.score, position.white_to_move());
            }
        })?;
        totals.moves.retain(|(next, _)| next.is_none_or(|m| position.is_legal(m)));
        if totals.games() > 0 {
            known = Some((ply, totals));
        }
    }
    let is_move = |ply: usize| game.mainline.moves.get(ply).is_some_and(|m| !m.is_null());
    Ok(known.filter(|(ply, _)| is_move(*ply)).map(|(ply, totals)| {
        let mut earlier: Vec<_> = totals.moves.iter().filter_map(|&(next, tally)| Some((next?, tally))).collect();
        earlier.sort_by_key(|&(m, tally)| (Reverse(tally.games()), m));
        Novelty { ply, earlier }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::pgn::tests::read_one;
    use crate::testing::Scratch;

    #[test]
    fn only_earlier_games_count_and_by_any_move_order() {
        let pgn = |date: &str, moves: &str| format!("[Date \"{date}\"]\n\n{moves} *\n\n");
        let stored = [
            ("1990.05.01", "1. d4 Nf6 2. c4 e6 3. Nc3 Bb4"),
            ("1980.??.??", "1. d4 Nf6 2. c4 e6 3. Nf3 b6"),
            ("1990.05.01", "1. d4 Nf6 2. c4 e6 3. Nc3 d5"),
            ("1990.04.30", "1. d4 Nf6 2. c4 e6 3. Nf3 d5"),
        ];
        let mut scratch = Scratch::new();
        scratch.import_text(&stored.map(|(date, moves)| pgn(date, moves)).concat(), None);
        for ((date, moves), expected) in [
            (stored[0], "4: Nf3 2"),
            (stored[1], "none"),
            (stored[2], "5: Bb4 1"),
            (("2000.01.01", stored[0].1), "none"),
            (("1985.01.01", "1. d4 Nf6 2. c4 e6 3. Nc3 c5"), "4: Nf3 1"),
            (("????.??.??", "1. c4 e6 2. d4 Nf6 3. Nc3 c5"), "5: d5 1, Bb4 1"),
            (("2000.01.01", "1. d4 Nf6 2. c4"), "none"),
            (("2000.01.01", "1. d4 Nf6 2. c4 e6 3. Nf3 b6 4. g3"), "6: "),
        ] {
            let game = read_one(&pgn(date, moves));
            let found = find(&scratch, &game).unwrap().map_or("none".to_owned(), |Novelty { ply, earlier }| {
                let position = game.positions().nth(ply).unwrap();
                let mut played: Vec<_> =
                    earlier.iter().map(|(m, tally)| format!("{} {}", position.san(*m), tally.games())).collect();
                played.sort_by(|a, b| b.cmp(a));
                format!("{ply}: {}", played.join(", "))
            });
            assert_eq!(found, expected, "{date} {moves}");
        }
    }
}
