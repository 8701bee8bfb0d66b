//! Writing one descriptive move, in the shortest form that fits no other.

use arrayvec::ArrayVec;

use super::name::{self, FILE_PIECES};
use super::{ENGLISH, Vocabulary, parse_move};
use crate::notation::constraints::{Action, Constraints, Terms};
use crate::notation::lineage::Tracked;
use crate::notation::{Notation, excerpt};
use crate::rules::{Bitboard, CastlingSide, Color, File, Move, Role, Square, Variant};

/// How one language prints.
#[derive(Clone, Copy)]
pub(in crate::notation) struct Style {
    /// From pawn to king.
    letters: [&'static str; 6],
    romance: bool,
    en_passant: &'static str,
}

impl Style {
    /// `None` for the other notations.
    #[inline]
    pub(in crate::notation) fn of(notation: Notation) -> Option<Style> {
        let english =
            |knight| Style { letters: ["P", knight, "B", "R", "Q", "K"], romance: false, en_passant: " e.p." };
        let romance =
            |bishop, en_passant| Style { letters: ["P", "C", bishop, "T", "D", "R"], romance: true, en_passant };
        match notation {
            Notation::Descriptive => Some(english("N")),
            Notation::DescriptiveKt => Some(english("Kt")),
            Notation::DescriptiveSpanish => Some(romance("A", " a.p.")),
            Notation::DescriptivePortuguese => Some(romance("B", " e.p.")),
            Notation::DescriptiveFrench => Some(romance("F", " e.p.")),
            // Rank first, since Italy's other form makes `P-R4` of what is `P-K4` in English.
            Notation::DescriptiveItalian => Some(romance("A", " e.p.")),
            _ => None,
        }
    }

    /// Writes a name whose parts are given in English order.
    fn name(&self, out: &mut String, parts: &[Role]) {
        let letters = parts.iter().map(|&role| self.letters[role as usize - 1]);
        if self.romance { out.extend(letters.rev()) } else { out.extend(letters) }
    }

    fn square(&self, out: &mut String, square: Square, in_full: bool, mover: Color) {
        let rank = mover.relative_rank(square.rank()).char();
        out.extend(self.romance.then_some(rank));
        self.name(out, &file_name(square.file(), in_full));
        out.extend((!self.romance).then_some(rank));
    }

    fn piece(&self, out: &mut String, role: Role, square: Square, detail: Detail, mover: Color) {
        let mut parts = match detail {
            Detail::File(in_full) => file_name(square.file(), in_full),
            Detail::Wing(wing) => [wing_piece(wing)].into_iter().collect(),
            Detail::None | Detail::Square(_) => ArrayVec::new(),
        };
        parts.push(role);
        self.name(out, &parts);
        if let Detail::Square(in_full) = detail {
            out.push('(');
            self.square(out, square, in_full, mover);
            out.push(')');
        }
    }
}

fn wing_piece(wing: CastlingSide) -> Role {
    if wing.is_king_side() { Role::King } else { Role::Queen }
}

fn file_name(file: File, in_full: bool) -> ArrayVec<Role, 3> {
    let piece = FILE_PIECES[file as usize];
    let wing =
        (in_full && name::wing(piece).is_none()).then(|| wing_piece(CastlingSide::from_king_side(file >= File::E)));
    wing.into_iter().chain([piece]).collect()
}

/// What is said to pick out a piece or a target. The flag says that the file has its wing.
#[derive(Clone, Copy)]
enum Detail {
    None,
    Wing(CastlingSide),
    File(bool),
    Square(bool),
}

impl Detail {
    /// The ways to name the piece on a square.
    fn of_piece(at: &Tracked, square: Square) -> ArrayVec<Detail, 5> {
        let mut details: ArrayVec<_, 5> = [Detail::None].into_iter().collect();
        match at.position.role_at(square) {
            Some(Role::Pawn) => details.extend([Detail::File(false), Detail::File(true)]),
            // A shuffled bishop's colour tells nothing of its wing.
            Some(Role::Bishop) if at.position.variant() == Variant::Chess960 => {}
            _ => details.extend(at.undisputed_wing(square).map(Detail::Wing)),
        }
        details.extend([Detail::Square(false), Detail::Square(true)]);
        details
    }

    /// The characters that it adds, about.
    fn length(self) -> usize {
        match self {
            Detail::None => 0,
            Detail::Wing(_) => 1,
            Detail::File(in_full) => 1 + usize::from(in_full),
            Detail::Square(in_full) => 4 + usize::from(in_full),
        }
    }

    /// The squares that it allows, seen from the mover's side.
    fn squares(self, square: Square, mover: Color) -> Bitboard {
        let files = |in_full| name::files(&file_name(square.file(), in_full)).unwrap_or(Bitboard::FULL);
        match self {
            Detail::None | Detail::Wing(_) => Bitboard::FULL,
            Detail::File(in_full) => files(in_full),
            Detail::Square(in_full) => files(in_full) & mover.relative_rank(square.rank()),
        }
    }

    fn terms(self, of: fn(CastlingSide) -> Terms) -> Terms {
        if let Detail::Wing(wing) = self { of(wing) } else { Terms::NONE }
    }
}

/// Writes a legal move, and plays it. `language_is_plain` says that the text so far cannot be
/// English; until then a king's `RxP` is spelt out, so that it is not read as a rook's.
pub(in crate::notation) fn write_move(
    out: &mut String,
    at: &mut Tracked,
    m: Move,
    style: Style,
    language_is_plain: &mut bool,
) {
    match (at.position.role_at(m.from()).filter(|_| !m.is_null()), m.castling_side()) {
        (None, _) => out.push_str("--"),
        (_, Some(side)) if m.is_free_castling() => {
            out.push_str(if side.is_king_side() { "O-O" } else { "O-O-O" });
            let squares = m.rook_move().map(|(_, rook)| [(" (", Role::King, m.to()), (", ", Role::Rook, rook)]);
            for (lead, role, square) in squares.into_iter().flatten() {
                out.push_str(lead);
                style.name(out, &[role]);
                out.extend((!style.romance).then_some('-'));
                style.square(out, square, true, at.position.turn());
            }
            out.push(')');
        }
        (_, Some(CastlingSide::KingSide)) => out.push_str("O-O"),
        (_, Some(CastlingSide::QueenSide)) => out.push_str("O-O-O"),
        (Some(role), None) => {
            let start = out.len();
            let is_english = |text: &str| parse_move(text, &ENGLISH).is_ok();
            let mut shortest = shortest(at, m, role);
            write_form(out, at, m, role, shortest, style);
            if style.romance && !*language_is_plain && &out[start..] != "PxP" {
                if is_english(&out[start..]) {
                    out.truncate(start);
                    shortest.1 = Detail::Square(true);
                    write_form(out, at, m, role, shortest, style);
                }
                *language_is_plain = true;
            }
        }
    }
    let en_passant = !m.is_null() && at.position.is_en_passant(m);
    out.push_str(if en_passant { style.en_passant } else { "" });
    at.play(m);
    if at.position.is_check() {
        out.push_str(match (style.romance, at.position.has_legal_move()) {
            (true, true) => "+",
            (true, false) => "++",
            (false, true) if en_passant => " ch",
            (false, true) => "ch",
            (false, false) => " mate",
        });
    }
}

/// The least that must be said of the piece, and of its target or victim.
fn shortest(at: &Tracked, m: Move, role: Role) -> (Detail, Detail) {
    let (position, mover) = (&at.position, at.position.turn());
    let victim = position.victim(m);
    let target = victim.map_or(m.to(), |(square, _)| square);
    let kind = match victim {
        None => Terms::QUIET,
        Some(_) if position.is_en_passant(m) => Terms::EN_PASSANT,
        Some(_) => Terms::CAPTURES,
    };
    let is_unique = |&(subject, object): &(Detail, Detail)| {
        let constraints = Constraints {
            from: subject.squares(m.from(), mover),
            to: object.squares(target, mover),
            promotion: m.promotion(),
            victim: victim.map(|(_, role)| role),
            terms: kind | subject.terms(Terms::mover_of) | object.terms(Terms::victim_of),
            ..Constraints::new(Action::Described(role))
        };
        let candidates = constraints.candidates(position);
        candidates.into_iter().all(|other| other == m || at.wings_fit(&constraints, other).is_none())
    };
    let plainest = (Detail::None, if victim.is_some() { Detail::None } else { Detail::Square(false) });
    if is_unique(&plainest) {
        return plainest;
    }
    let objects = match victim {
        Some(_) => Detail::of_piece(at, target),
        None => [Detail::Square(false), Detail::Square(true)].into_iter().collect(),
    };
    let subjects = Detail::of_piece(at, m.from());
    let forms = subjects.iter().flat_map(|&subject| objects.iter().map(move |&object| (subject, object)));
    // Of two as short, the first: editors print `N-KB3` rather than `KN-B3`.
    let best = forms.filter(is_unique).min_by_key(|(subject, object)| subject.length() + object.length());
    best.unwrap_or((Detail::Square(true), Detail::Square(true)))
}

fn write_form(out: &mut String, at: &Tracked, m: Move, role: Role, (subject, object): (Detail, Detail), style: Style) {
    let mover = at.position.turn();
    style.piece(out, role, m.from(), subject, mover);
    if let Some((square, victim)) = at.position.victim(m) {
        out.push('x');
        style.piece(out, victim, square, object, mover);
    } else {
        out.extend((!style.romance).then_some('-'));
        style.square(out, m.to(), matches!(object, Detail::Square(true)), mover);
    }
    if let Some(promoted) = m.promotion() {
        out.push('=');
        style.name(out, &[promoted]);
    }
}

/// A legal move, in the letters that some printed text uses.
pub(in crate::notation) fn spelled_like(at: &Tracked, m: Move, printed: &str, vocabulary: &Vocabulary) -> String {
    if vocabulary.names_squares_algebraically() {
        return at.position.san(m);
    }
    let spelling = |role: Role| {
        let mut short = vocabulary.pieces.iter().filter(|(spelling, other)| *other == role && spelling.len() <= 2);
        let usual = short.clone().next();
        short.find(|(spelling, _)| printed.contains(spelling)).or(usual).map_or("", |(spelling, _)| spelling)
    };
    let style = Style { letters: Role::ALL.map(spelling), romance: vocabulary.romance, en_passant: " e.p." };
    let mut text = String::new();
    write_move(&mut text, &mut at.clone(), m, style, &mut true);
    text
}

/// The three legal moves whose text is most like that of one which cannot be played.
pub(in crate::notation) fn nearest_moves(at: &Tracked, printed: &str, vocabulary: &Vocabulary) -> Vec<String> {
    let wordy = [("takes", "x"), ("to", "-"), ("'s", ""), ("th", ""), ("sq", "1"), (".", ""), (" ", "")];
    let short = wordy.iter().fold(excerpt(printed), |text, (long, short)| text.replace(long, short));
    let legal = at.position.legal_moves().into_iter();
    let mut moves: Vec<_> = legal.map(|m| spelled_like(at, m, printed, vocabulary)).collect();
    moves.sort_by_cached_key(|text| strsim::levenshtein(text, &short));
    moves.truncate(3);
    moves
}
