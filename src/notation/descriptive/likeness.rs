//! How like a scanned cell is to each way that a move could be printed.

use arrayvec::ArrayVec;

use super::confusions::DAMAGED;
use super::glyphs::{self, Costs, NEVER, trailer};
use super::name::{self, FILE_PIECES};
use super::parse_move;
use super::spellings::{Matcher, NAMES, Spellings, name_of};
use crate::notation::Constraints;
use crate::notation::constraints::Action;
use crate::notation::lineage::{Fit, Tracked};
use crate::rules::{Bitboard, CastlingSide, File, Move, Position, Rank, Role, Square};

/// The pieces, the pawns by their files, and the plain pawn.
const PIECES: usize = 2 * NAMES.len() + 1;
/// The files, and the mover's own, as in `K. to his 2nd`.
const FILES: usize = NAMES.len() + 1;
/// The squares, and then the victims.
const OBJECTS: usize = 8 * FILES + PIECES;
/// A move that is this much less like the text than another is not worth costing.
const HOPELESS: i16 = 130;
const WRONG_ORIGIN: i32 = 35;

pub(in crate::notation) struct Likeness {
    /// For each mover and object, above `least`.
    table: Box<[[u8; OBJECTS]; PIECES]>,
    /// The least in the table for each kind of mover, and each square as the mover sees it or kind of victim.
    floors: [[u8; 64 + 6]; 6],
    /// On the queen's side and the king's, above `least`.
    castling: [i32; 2],
    /// The cost of the likeliest move, legal or not.
    pub least: i32,
    /// What the text adds for a move that gives no check, and for one that does.
    pub check: [i32; 2],
    pub says_mate: bool,
    /// Where brackets put the mover and the victim, as the mover sees the board.
    places: [Bitboard; 2],
    /// What the grammar reads, in a form that the table lacks.
    pub exact: Option<Constraints>,
}

impl Likeness {
    pub fn of(text: &str, spellings: &Spellings) -> Likeness {
        let glyphs = glyphs::glyphs(text).unwrap_or_default();
        let reversed: Vec<_> = glyphs.iter().rev().copied().collect();
        let [forwards, backwards] = [false, true].map(|backwards| Matcher { spellings, backwards });
        let length = glyphs.len();

        let start = Costs::start(&glyphs);
        let movers = forwards.pieces(&start);
        let unchecked = Costs::start(&reversed).then_strays(trailer);
        let checked = backwards.any(&unchecked, &spellings.check);
        let [unchecked, checked] = [unchecked, checked].map(|end| backwards.any(&end, &spellings.marks).or(&end, 0));
        let end = unchecked.clone().or(&checked, 0);

        let own = |before: &Costs<'_>| -> Vec<i32> {
            let said = ["his", "her"].map(|word| backwards.text(before, word));
            let cost = |at| if spellings.possessives { said[0].cost(at).min(said[1].cost(at)) } else { NEVER };
            (0..=length).map(cost).collect()
        };
        // For each place where the object may start, the cost of each object.
        let mut objects = vec![[NEVER as i16; OBJECTS]; length + 1];
        let mut put = |object: usize, cost: &dyn Fn(usize) -> i32| {
            (0..=length).for_each(|at| objects[at][object] = cost(length - at).min(NEVER) as i16);
        };
        for (rank, choices) in spellings.ranks.iter().enumerate() {
            let ranked = backwards.any(&end, choices);
            let squares = match backwards.meets_owner_first() {
                true => backwards.names(&end, true).map(|file| backwards.any(&file, choices)),
                false => backwards.names(&ranked, true),
            };
            squares.iter().enumerate().for_each(|(file, costs)| put(8 * file + rank, &|at| costs.cost(at)));
            if spellings.possessives {
                let own = own(&ranked);
                put(8 * NAMES.len() + rank, &|at| own[at]);
            }
        }
        backwards
            .pieces(&end)
            .iter()
            .enumerate()
            .for_each(|(piece, costs)| put(8 * FILES + piece, &|at| costs.cost(at)));

        let mut costs = [[NEVER as i16; OBJECTS]; PIECES];
        let mut known = NEVER as i16;
        for (verb, range) in [(&spellings.to, 0..8 * FILES), (&spellings.takes, 8 * FILES..OBJECTS)] {
            let cheapest = objects.iter().map(|objects| objects[range.clone()].iter().copied().min().unwrap_or(0));
            let cheapest: Vec<_> = cheapest.collect();
            for (mover, row) in movers.iter().zip(&mut costs) {
                let head = forwards.any(mover, verb);
                for (at, objects) in objects.iter().enumerate() {
                    let head = head.cost(at).min(NEVER) as i16;
                    if head + cheapest[at] > known + HOPELESS {
                        continue;
                    }
                    known = known.min(head + cheapest[at]);
                    let pairs = row[range.clone()].iter_mut().zip(&objects[range.clone()]);
                    pairs.for_each(|(cost, object)| *cost = (*cost).min(head + object));
                }
            }
        }

        let joined = |head: &Costs, end: &Costs| (0..=length).map(|at| head.cost(at) + end.cost(length - at)).min();
        let [short, long, either] =
            spellings.castles.each_ref().map(|choices| joined(&forwards.any(&start, choices), &end).unwrap_or(NEVER));
        // In `Castles (Q. R.)` the brackets are not to be skipped.
        let either = either + 2 * i32::from(short.min(long) <= either) * DAMAGED;
        let castling = [long, short].map(|cost| cost.min(either));
        let least = costs.as_flattened().iter().copied().min().map_or(0, i32::from).min(castling[0]).min(castling[1]);

        let any = spellings.any_move_unmarked(&start);
        let [without, with] = [&unchecked, &checked].map(|end| joined(&any, end).unwrap_or(NEVER));
        // Brackets make letters cheap to skip, but `(ch.)` is a mark for all that.
        let without = without + if with <= without { 30 } else { 0 };
        let check = [(without - with).clamp(0, 45), (with - without).clamp(0, 28)];

        let exact = parse_move(text, spellings.vocabulary).ok().filter(|(rest, constraints)| {
            let has_rank = constraints.marked_capture || !constraints.to.is_subset(Rank::First);
            !rest.contains(char::is_alphanumeric)
                && constraints.action != Action::Pass
                && (least >= DAMAGED && has_rank || constraints.promotion.is_some() && text.contains('='))
        });
        let table = Box::new(costs.map(|row| row.map(|cost| (cost - least as i16).min(255) as u8)));
        Likeness {
            floors: floors(&table),
            table,
            castling: castling.map(|cost| cost - least),
            least,
            check,
            says_mate: (check[0] > 0 || exact.is_some())
                && (text.contains("mat") || text.contains("Mat") || text.contains("++")),
            places: places(text, spellings),
            exact: exact.map(|(_, constraints)| constraints),
        }
    }

    /// A quick lower bound of [`Likeness::cost`].
    #[inline]
    pub fn floor(&self, position: &Position, m: Move) -> i32 {
        let Some(role) = position.role_at(m.from()).filter(|_| m.castling_side().is_none()) else { return 0 };
        let square = m.to() as usize ^ position.turn().fold_wb(0, 56);
        self.floors[role as usize - 1][position.victim(m).map_or(square, |(_, victim)| 63 + victim as usize)].into()
    }

    /// What a move costs above the likeliest text, its check apart.
    pub fn cost(&self, at: &Tracked, m: Move) -> i32 {
        let position = &at.position;
        if let Some(side) = m.castling_side() {
            return self.castling[usize::from(side.is_king_side())];
        }
        let Some(role) = position.role_at(m.from()) else { return NEVER };
        let seen = |square: Square| if position.white_to_move() { square } else { square.flip_vertical() };
        let misplaced = |which: usize, square| if self.places[which].contains(seen(square)) { 0 } else { WRONG_ORIGIN };
        let mut extra = misplaced(0, m.from());
        let objects: ArrayVec<_, 3> = match position.victim(m) {
            Some((square, victim)) => {
                extra += misplaced(1, square);
                pieces(at, square, victim).into_iter().map(|(piece, cost)| (8 * FILES + piece, cost)).collect()
            }
            None => {
                let own = (FILE_PIECES[m.to().file() as usize] == role).then_some(NAMES.len());
                let files = files(m.to().file()).into_iter().chain(own);
                files.map(|file| (8 * file + seen(m.to()).rank() as usize, 0)).collect()
            }
        };
        let mut least = NEVER;
        for (piece, cost) in pieces(at, m.from(), role) {
            for &(object, more) in &objects {
                least = least.min(i32::from(self.table[piece][object]) + cost + more);
            }
        }
        least + extra
    }

    /// Whether a move of this cost is other than what the text says.
    pub fn is_repair(&self, cost: i32) -> bool {
        self.least + cost >= DAMAGED
    }
}

fn floors(table: &[[u8; OBJECTS]; PIECES]) -> [[u8; 64 + 6]; 6] {
    let role_of = |piece: usize| NAMES.get(piece).map_or(Role::Pawn, |&(_, role)| role) as usize - 1;
    let mut by_role = [[u8::MAX; OBJECTS]; 6];
    for (piece, row) in table.iter().enumerate() {
        by_role[role_of(piece)].iter_mut().zip(row).for_each(|(least, &cost)| *least = cost.min(*least));
    }
    by_role.map(|row| {
        let mut floors = [u8::MAX; 64 + 6];
        for square in Square::ALL {
            let [short, full] = files(square.file());
            let [short, full, own] = [short, full, NAMES.len()].map(|file| row[8 * file + square.rank() as usize]);
            floors[square as usize] = short.min(full).min(own);
        }
        (0..PIECES)
            .for_each(|piece| floors[64 + role_of(piece)] = floors[64 + role_of(piece)].min(row[8 * FILES + piece]));
        floors
    })
}

/// A file without its wing, and with it.
pub(super) fn files(file: File) -> [usize; 2] {
    [None, Some(file >= File::E)].map(|wing| name_of(FILE_PIECES[file as usize], wing))
}

/// The names that a piece or pawn may go by, each with its cost.
pub(super) fn pieces(at: &Tracked, square: Square, role: Role) -> ArrayVec<(usize, i32), 3> {
    if role == Role::Pawn {
        let [short, full] = files(square.file()).map(|file| (NAMES.len() + file, 0));
        return [(PIECES - 1, 0), short, full].into();
    }
    let mut names = ArrayVec::from_iter([(name_of(role, None), 0)]);
    for wing in CastlingSide::ALL.into_iter().filter(|_| role < Role::Queen) {
        let cost = at.fit(square, wing).map(|fit| if fit == Fit::Good { 0 } else { 12 });
        names.extend(cost.map(|cost| (name_of(role, Some(wing.is_king_side())), cost)));
    }
    names
}

/// The squares in brackets: the mover's if more of the move follows, and else the victim's.
fn places(text: &str, spellings: &Spellings) -> [Bitboard; 2] {
    let mut places = [Bitboard::FULL; 2];
    for (at, _) in text.match_indices('(') {
        let Ok((rest, squares)) = name::origin(&text[at..], spellings.vocabulary) else { continue };
        let is_mover = text[..at].split_whitespace().map(str::len).sum::<usize>() <= 4 && rest.len() > 1;
        if is_mover || squares.count() <= 2 {
            places[usize::from(!is_mover)] = squares;
        }
    }
    places
}
