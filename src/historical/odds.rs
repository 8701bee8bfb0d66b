//! Odds, recognised from the position that a game starts in.

use std::fmt;
use std::str::FromStr;

use super::old_names::{side_name, square_names};
use crate::cold_sort::ColdSort;
use crate::notation::{english_name, old_name, role_named};
use crate::rules::{Bitboard, Color, File, Move, Position, Rank, Role, Square, Variant};

/// More pieces than this missing from a side make an exercise, and no game at odds.
const MOST_PIECES: usize = 3;
/// What is given with the pieces, by the number of moves that the receiver starts with.
const MOVES: [&str; 4] = ["", "move", "two moves", "three moves"];

/// What the stronger player gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Odds {
    giver: Color,
    /// The greatest first.
    given: Vec<Role>,
    /// What the receiver gives back, as in rook for knight.
    returned: Vec<Role>,
    /// The empty homes of the pieces given.
    homes: Bitboard,
    /// Chess: how many moves the receiver makes before the giver's first.
    moves: usize,
    /// Shatranj: the place in the scale of thirteen, if the odds have one.
    pub degree: Option<u8>,
    is_shatranj: bool,
}

/// The usual order of worth, in which a firzān stands below a knight.
fn worth(role: Role, is_shatranj: bool) -> u32 {
    let scale = if is_shatranj { [1, 5, 2, 8, 3, 0] } else { [1, 3, 3, 5, 9, 0] };
    scale[role as usize - 1]
}

/// One side's homes that are empty, and its pieces that are not at home.
fn differences(start: &Position, full: &Position, color: Color) -> (Bitboard, Bitboard) {
    let at_home = Role::ALL.map(|role| start.by_piece(color, role) & full.by_piece(color, role));
    let at_home = at_home.into_iter().fold(Bitboard::EMPTY, |all, some| all | some);
    (full.by_color(color) & !at_home, start.by_color(color) & !at_home)
}

impl Odds {
    /// The odds of a game that has this start and these first moves, if it is at odds.
    pub fn of(start: &Position, moves: &[Move]) -> Option<Odds> {
        let usual = Position::start(start.variant());
        let starts = match start.variant() {
            Variant::Chess => vec![usual],
            Variant::Shatranj => vec![usual, usual.mirrored()],
            _ => Vec::new(),
        };
        let full = starts.into_iter().find(|full| full.by_role(Role::King) == start.by_role(Role::King))?;
        Color::ALL.into_iter().find_map(|giver| Odds::given_by(giver, start, &full, moves))
    }

    fn given_by(giver: Color, start: &Position, full: &Position, moves: &[Move]) -> Option<Odds> {
        let is_shatranj = start.variant() == Variant::Shatranj;
        let (mut homes, strays) = differences(start, full, giver);
        let (mut their_homes, their_strays) = differences(start, full, !giver);
        let on = |file: File, rank: Rank| Square::from_coords(file, giver.relative_rank(rank));
        let roles = |homes: Bitboard| {
            let mut roles: Vec<_> = homes.into_iter().filter_map(|home| full.role_at(home)).collect();
            roles.cold_sort_by_key(|&role| std::cmp::Reverse((worth(role, is_shatranj), role)));
            roles
        };
        if let Some(stray) = strays.first() {
            // Half a pawn puts a knight's pawn on the rook's third. In Europe the giver of a rook
            // often began with its pawn there, where the rook would have guarded it.
            let edge = stray.file();
            let inner = if edge == File::A { File::B } else { File::G };
            let from = on(if is_shatranj { inner } else { edge }, Rank::Second);
            let is_custom = if is_shatranj { homes == from.into() } else { homes.contains(on(edge, Rank::First)) };
            let is_pawn = strays == start.by_role(Role::Pawn) & on(edge, Rank::Third);
            if !(matches!(edge, File::A | File::H) && is_pawn && is_custom && homes.remove(from)) {
                return None;
            }
        }
        // A record of pawn and two moves may start after them.
        if their_strays.any() {
            let fits = !is_shatranj && roles(homes) == [Role::Pawn] && their_homes.count() == their_strays.count();
            if !fits || !are_one_move_from_home(start, full, !giver, their_homes, their_strays) {
                return None;
            }
            their_homes = Bitboard::EMPTY;
        }
        let (given, returned) = (roles(homes), roles(their_homes));
        let total = |roles: &[Role]| roles.iter().map(|&role| worth(role, is_shatranj)).sum::<u32>();
        let degree = match (is_shatranj && returned.is_empty(), &given[..]) {
            (false, _) => None,
            (_, []) if strays.any() => Some(2),
            (_, []) => (giver == Color::White && !start.white_to_move()).then_some(1),
            _ => degree(&given, homes, full),
        };
        let moves = if is_shatranj { 0 } else { their_strays.count() + moves_in_a_row(start, moves, !giver) };
        let is_usual = given.len() <= MOST_PIECES && returned.len() <= 1 && their_strays.count() < MOVES.len();
        (is_usual && (total(&given) > total(&returned) || degree.is_some())).then(|| {
            // A longer run is a list of one side's moves, and says nothing of the odds.
            let moves = if moves < MOVES.len() { moves } else { 1 };
            Odds { giver, given, returned, homes, moves, degree, is_shatranj }
        })
    }

    /// Who gives the odds: `White` or `Black`.
    pub fn giver(&self) -> &'static str {
        side_name(self.giver)
    }

    /// As the `odds` filter takes it: `knight`, `pawn and two moves`, `rukh for baidaq`.
    pub fn name(&self) -> String {
        let piece = |role: Role| match self.is_shatranj {
            true => old_name(role).to_lowercase(),
            false => english_name(role).to_owned(),
        };
        let mut parts: Vec<_> = (self.given.chunk_by(|a, b| a == b))
            .map(|same| match same.len() {
                1 => piece(same[0]),
                count => format!("{} {}s", if count == 2 { "two" } else { "three" }, piece(same[0])),
            })
            .collect();
        match (parts.last_mut(), self.returned.first()) {
            (None, _) => return (if self.degree == Some(1) { "first move" } else { "half a baidaq" }).to_owned(),
            (Some(last), Some(&back)) => last.extend([" for ", &piece(back)]),
            _ => {}
        }
        parts.extend((self.moves > 0).then(|| MOVES[self.moves].to_owned()));
        parts.join(" and ")
    }
}

impl fmt::Display for Odds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} gives {}", self.giver(), self.name())?;
        if self.homes.any() {
            write!(f, " ({})", square_names(self.homes).join(", "))?;
        }
        self.degree.map_or(Ok(()), |degree| write!(f, ", degree {degree} of 13"))
    }
}

/// Whether one move each takes a side's pieces from those homes to those squares.
fn are_one_move_from_home(start: &Position, full: &Position, side: Color, homes: Bitboard, squares: Bitboard) -> bool {
    let mut position = if side.is_white() { *full } else { full.after(Move::NULL) };
    // Pawns first, since they open the way.
    let mut pieces =
        Role::ALL.into_iter().flat_map(|role| (squares & start.by_role(role)).into_iter().map(move |to| (role, to)));
    pieces.all(|(role, to)| {
        let from = position.origins(role, homes, to).first();
        from.map(|from| position = position.after(Move::new(from, to, None)).after(Move::NULL)).is_some()
    })
}

/// The turns that a side has before the other first does more than pass.
fn moves_in_a_row(start: &Position, moves: &[Move], side: Color) -> usize {
    let is_theirs = |ply: usize| ply.is_multiple_of(2) != (start.turn() == side);
    let passes = |ply: usize| moves.get(ply).is_some_and(|m| m.is_null());
    (0..=moves.len())
        .take_while(|&ply| !is_theirs(ply) || passes(ply))
        .filter(|&ply| !is_theirs(ply) && !passes(ply))
        .count()
}

/// Degrees 3 to 13 of the scale in the manuscript RAS, as Murray has it from Forbes.
fn degree(given: &[Role], homes: Bitboard, full: &Position) -> Option<u8> {
    let (file, kings) = (homes.first()?.file(), full.king(Color::White)?.file());
    let is_shahs = (file >= File::E) == (kings == File::E);
    Some(match given {
        [Role::Pawn] if file == kings => 7,
        [Role::Pawn] => 3 + file.min(file.flip_horizontal()) as u8,
        [Role::Bishop] if is_shahs => 8,
        [Role::Bishop] => 9,
        [Role::Queen] => 10,
        [Role::Queen, Role::Pawn] | [Role::Knight] => 11,
        [Role::Knight, Role::Pawn] => 12,
        [Role::Rook] => 13,
        _ => return None,
    })
}

/// The odds that a filter asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum WantedOdds {
    Any,
    Degree(u8),
    /// The pieces are in the order of [`Role`]. With no `moves`, any number will do.
    Pieces {
        given: Vec<Role>,
        returned: Vec<Role>,
        moves: Option<usize>,
    },
}

impl WantedOdds {
    /// Whether a game with this start and these first moves is at the odds.
    pub(crate) fn fits(&self, start: &Position, moves: &[Move]) -> bool {
        Odds::of(start, moves).is_some_and(|mut odds| match self {
            WantedOdds::Any => true,
            WantedOdds::Degree(degree) => odds.degree == Some(*degree),
            WantedOdds::Pieces { given, returned, moves } => {
                odds.given.cold_sort_by(Ord::cmp);
                odds.given == *given && odds.returned == *returned && moves.is_none_or(|moves| moves == odds.moves)
            }
        })
    }
}

impl FromStr for WantedOdds {
    type Err = String;

    fn from_str(text: &str) -> Result<WantedOdds, String> {
        let help = || {
            "write any, a degree from 1 to 13, or odds such as knight, rook for knight or pawn and two moves".to_owned()
        };
        let lower = text.to_lowercase();
        let words: Vec<_> = (lower.split(|c: char| c.is_whitespace() || "-_,+&".contains(c)))
            .filter(|word| !matches!(*word, "" | "a" | "the" | "and" | "odds" | "degree"))
            .collect();
        match words[..] {
            ["any"] => return Ok(WantedOdds::Any),
            ["first", "move"] | ["move"] => return Ok(WantedOdds::Degree(1)),
            ["half", piece] if role_named(piece) == Some(Role::Pawn) => return Ok(WantedOdds::Degree(2)),
            [word] if let Ok(degree @ 1..=13) = word.parse() => return Ok(WantedOdds::Degree(degree)),
            _ => {}
        }
        let (mut pieces, mut side, mut count, mut moves) = ([Vec::new(), Vec::new()], 0, None, None);
        for word in words {
            match word {
                "one" | "1" => count = Some(1),
                "two" | "2" => count = Some(2),
                "three" | "3" => count = Some(3),
                "for" => side = 1,
                "move" | "moves" => moves = count.take().or(Some(1)),
                _ => {
                    let role = role_named(word).or_else(|| role_named(word.strip_suffix('s')?));
                    let role = role.filter(|&role| role != Role::King).ok_or_else(help)?;
                    pieces[side].extend(std::iter::repeat_n(role, count.take().unwrap_or(1)));
                }
            }
        }
        let [mut given, returned] = pieces;
        given.cold_sort_by(Ord::cmp);
        // "Pawn and two" is how players said it.
        if given.is_empty() { Err(help()) } else { Ok(WantedOdds::Pieces { given, returned, moves: moves.or(count) }) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The odds of a starting position with some squares emptied, and a check that its name finds it.
    fn odds(full: Position, emptied: &str, turn: Color, moves: &str) -> Option<Odds> {
        let mut setup = full.setup();
        emptied.split_whitespace().for_each(|square| setup.board.discard_piece_at(square.parse().unwrap()));
        setup.turn = turn;
        let start = setup.position().unwrap();
        let line = crate::notation::read_moves(&start, moves).unwrap();
        let odds = Odds::of(&start, line.moves())?;
        assert!(odds.name().parse::<WantedOdds>().unwrap().fits(&start, line.moves()), "{odds}");
        Some(odds)
    }

    fn of_fen(fen: &str, variant: Variant) -> Option<String> {
        Odds::of(&Position::from_fen(fen, variant).unwrap(), &[]).map(|odds| odds.to_string())
    }

    #[test]
    fn european_odds() {
        let (white, black) = (Color::White, Color::Black);
        for (emptied, turn, moves, said) in [
            ("f7", white, "e4 e6", "Black gives pawn and move (f7)"),
            ("f7", white, "e4 -- d4 e6", "Black gives pawn and two moves (f7)"),
            ("f7", white, "e4 -- d4 -- Bd3 e6", "Black gives pawn and three moves (f7)"),
            ("f2", black, "e5 -- d5 e3", "White gives pawn and two moves (f2)"),
            ("f2", white, "", "White gives pawn (f2)"),
            ("b1", white, "e4", "White gives knight (b1)"),
            ("b8", black, "e5", "Black gives knight (b8)"),
            ("b8", white, "e4", "Black gives knight and move (b8)"),
            ("a1", white, "", "White gives rook (a1)"),
            ("d1", white, "", "White gives queen (d1)"),
            ("b1 g1", white, "", "White gives two knights (b1, g1)"),
            ("a1 b1", white, "", "White gives rook and knight (a1, b1)"),
            ("a1 b8", white, "", "White gives rook for knight (a1)"),
        ] {
            assert_eq!(odds(Position::start(Variant::Chess), emptied, turn, moves).unwrap().to_string(), said);
        }
        for (emptied, turn) in [("", white), ("", black), ("b1 b8", white), ("a1 b1 c1 d1", white), ("e1", white)] {
            assert_eq!(odds(Position::start(Variant::Chess), emptied, turn, ""), None, "{emptied}");
        }
    }

    #[test]
    fn odds_with_pieces_away_from_home() {
        let two = Some("Black gives pawn and two moves (f7)".to_owned());
        assert_eq!(of_fen("rnbqkbnr/ppppp1pp/8/8/4P3/8/PPPP1PPP/RNBQKBNR w KQkq", Variant::Chess), two);
        assert_eq!(of_fen("rnbqkbnr/ppppp1pp/8/8/3PP3/8/PPP2PPP/RNBQKBNR b KQkq", Variant::Chess), two);
        assert_eq!(of_fen("rnbqkbnr/ppppp1pp/8/4P3/8/8/PPPP1PPP/RNBQKBNR w KQkq", Variant::Chess), None);
        let rook = of_fen("rnbqkbnr/pppppppp/8/8/8/P7/1PPPPPPP/1NBQKBNR w Kkq", Variant::Chess);
        assert_eq!(rook.unwrap(), "White gives rook (a1)");
        let half = of_fen("rnbkqbnr/pppppppp/8/8/8/7P/PPPPPP1P/RNBKQBNR w", Variant::Shatranj);
        assert_eq!(half.unwrap(), "White gives half a baidaq, degree 2 of 13");
        assert_eq!(of_fen("rnbkqbnr/pppppppp/8/8/8/7P/PPPPPPP1/RNBKQBNR w", Variant::Shatranj), None);
    }

    #[test]
    fn the_degrees_in_both_starting_positions() {
        let on_d = Position::start(Variant::Shatranj);
        let scale = [
            ("h2", "a7", 3),
            ("b2", "b7", 4),
            ("f2", "f7", 5),
            ("e2", "d7", 6),
            ("d2", "e7", 7),
            ("c1", "f8", 8),
            ("f1", "c8", 9),
            ("e1", "d8", 10),
            ("e1 a2", "g8", 11),
            ("b1 h2", "b8 c7", 12),
            ("a1", "h8", 13),
        ];
        for (with_d, with_e, degree) in scale {
            assert_eq!(odds(on_d, with_d, Color::White, "").unwrap().degree, Some(degree), "{with_d}");
            assert_eq!(odds(on_d.mirrored(), with_e, Color::White, "").unwrap().degree, Some(degree), "{with_e}");
        }
        assert_eq!(odds(on_d, "", Color::Black, "").unwrap().degree, Some(1));
        assert_eq!(odds(on_d.mirrored(), "", Color::White, ""), None);
        assert_eq!(odds(on_d, "a1 h7", Color::White, "").unwrap().to_string(), "White gives rukh for baidaq (a1)");
    }

    #[test]
    fn odds_as_people_ask_for_them() {
        let wanted = |text: &str| text.parse::<WantedOdds>();
        assert_eq!(wanted("Pawn and two"), wanted("pawn-and-two-moves"));
        assert_eq!(wanted("firzan"), wanted("queen odds"));
        assert_eq!(wanted("degree 13"), Ok(WantedOdds::Degree(13)));
        assert!(["", "14", "king", "horse", "two moves"].iter().all(|text| wanted(text).is_err()));
    }
}
