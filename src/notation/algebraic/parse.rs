//! The grammar of one algebraic move.

use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case};
use nom::character::complete::{anychar, char, one_of, satisfy, space0};
use nom::combinator::{map_opt, not, opt, value, verify};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::{Letters, Plain, word_at};
use crate::notation::constraints::{Action, Constraints, Terms};
use crate::rules::{Bitboard, CastlingSide, File, Rank, Role};

type Parsed<'a, T> = IResult<&'a str, T, ()>;

const DASHES: &str = "-–—−‐‑";
/// The last is Cyrillic.
const CAPTURES: &str = "x:×Xх";

#[inline(always)]
pub(in crate::notation) fn parse_move<'a>(text: &'a str, letters: &Letters) -> Parsed<'a, Constraints> {
    // A pawn's capture may be followed by a detached "e.p.", which the lexer skips.
    match Plain::scan(word_at(text.as_bytes(), 0))
        .filter(|plain| letters.reads_san && text.as_bytes().get(plain.length) != Some(&b'/'))
    {
        Some(plain @ Plain { length, role, to, takes, checks, .. }) => {
            let marks =
                Constraints { marked_capture: takes, marked_check: checks, ..Constraints::new(Action::Piece(role)) };
            Ok((&text[length..], Constraints { from: plain.origins(), to: to.into(), ..marks }))
        }
        None => any_move(text, letters),
    }
}

#[inline(never)]
fn any_move<'a>(text: &'a str, letters: &Letters) -> Parsed<'a, Constraints> {
    let finished = |parsed: Parsed<'a, Constraints>| {
        let (rest, constraints) = parsed?;
        let (after, mark) = check_mark(rest)?;
        // A sign ends a move as well as a space does.
        if !mark.is_some_and(|mark| mark.starts_with(['+', '#'])) {
            not(satisfy(char::is_alphanumeric)).parse(after)?;
        }
        let terms = if matches!(mark, Some("#" | "‡" | "≠" | "mate")) { Terms::MATE } else { Terms::NONE };
        Ok((after, Constraints { marked_check: mark.is_some(), terms, ..constraints }))
    };
    if letters.any_case && text.starts_with(['b', 'B']) {
        let pawn = finished(pawn_move(text, letters));
        return match (pawn, finished(piece_move(text, letters))) {
            (Ok((rest, pawn)), Ok(_)) => Ok((rest, Constraints { action: Action::PawnOrBishop, ..pawn })),
            (pawn, bishop) => pawn.or(bishop),
        };
    }
    finished(castling(text))
        .or_else(|_| finished(free_castling(text, letters)))
        .or_else(|_| finished(piece_move(text, letters)))
        .or_else(|_| finished(pawn_move(text, letters)))
        .or_else(|_| finished(null_move(text)))
}

fn castling(text: &str) -> Parsed<'_, Constraints> {
    // Latin, digit, Cyrillic and Greek.
    let ring = || one_of("Oo0ОоΟο");
    let again = || preceded(opt(alt((one_of(DASHES), delimited(char(' '), one_of(DASHES), char(' '))))), ring());
    let (rest, (_, _, third)) = (ring(), again(), opt(again())).parse(text)?;
    Ok((rest, Constraints::new(Action::Castle(CastlingSide::from_queen_side(third.is_some())))))
}

/// `Kh1/Re1` or `e1h1/e1`: where the king goes, and where the rook does.
fn free_castling<'a>(text: &'a str, letters: &Letters) -> Parsed<'a, Constraints> {
    let square = || terminated(file(letters), one_of("18")).map(Bitboard::from);
    let king = preceded(alt((tag("K"), tag("e1"), tag("e8"))), square());
    let (rest, (to, from)) = (king, preceded((char('/'), opt(char('R'))), square())).parse(text)?;
    Ok((rest, Constraints { from, to, ..Constraints::new(Action::CastleFreely) }))
}

fn null_move(text: &str) -> Parsed<'_, Constraints> {
    let dashes = terminated(tag("--"), not(one_of("-+")));
    let spelling =
        alt((dashes, tag("Z0"), tag("0000"), tag("@@@@"), tag("<>"), tag_no_case("null"), tag_no_case("pass")));
    value(Constraints::new(Action::Pass), spelling).parse(text)
}

fn piece<'a>(text: &'a str, letters: &Letters) -> Parsed<'a, Role> {
    const ROLES: [Role; 5] = [Role::King, Role::Queen, Role::Rook, Role::Bishop, Role::Knight];
    let figurine = map_opt(anychar, |c| {
        let index = (c as usize).checked_sub('♔' as usize).filter(|&index| index < 12)?;
        ROLES.get(index % 6).copied()
    });
    // A variation selector asks for the text form of the picture.
    terminated(figurine, opt(one_of("\u{fe0e}\u{fe0f}"))).parse(text).or_else(|error: nom::Err<()>| {
        let spellings =
            ROLES.into_iter().zip(letters.pieces).flat_map(|(role, list)| list.split(' ').map(move |s| (role, s)));
        let longest =
            spellings.filter(|(_, spelling)| text.starts_with(spelling)).max_by_key(|(_, spelling)| spelling.len());
        longest.map(|(role, spelling)| (&text[spelling.len()..], role)).ok_or(error)
    })
}

fn file<'a>(letters: &Letters) -> impl Parser<&'a str, Output = File, Error = ()> {
    let any_case = letters.any_case;
    map_opt(anychar, move |c| match c {
        // Cyrillic.
        'а' => Some(File::A),
        'с' => Some(File::C),
        'е' => Some(File::E),
        _ => File::from_char(if any_case { c.to_ascii_lowercase() } else { c }),
    })
}

fn rank(text: &str) -> Parsed<'_, Rank> {
    map_opt(anychar, Rank::from_char).parse(text)
}

/// What follows the piece's letter: an optional origin, an optional sign, and the target.
fn squares<'a>(text: &'a str, letters: &Letters, action: Action) -> Parsed<'a, Constraints> {
    let sign = || {
        opt(alt((
            value(true, one_of(CAPTURES)),
            value(false, one_of(DASHES)),
            value(false, tag(" - ")),
            value(true, tag(" x ")),
        )))
    };
    let target = || (sign(), file(letters), rank);
    let spaced_sign = alt((value(Some(true), tag("x ")), value(Some(false), tag("- "))));
    let spaced = ((file(letters).map(Some), rank.map(Some)), (spaced_sign, file(letters), rank));
    let origin = (opt(file(letters)), opt(rank));
    let (rest, ((from_file, from_rank), (sign, to_file, to_rank))) =
        alt((spaced, (origin, target()), target().map(|target| ((None, None), target)))).parse(text)?;
    // Old German and Russian print puts the capture sign last.
    let (rest, trailing_sign) = opt(char(':')).parse(rest)?;
    let constraints = Constraints {
        from: from_file.map_or(Bitboard::FULL, Bitboard::from) & from_rank.map_or(Bitboard::FULL, Bitboard::from),
        to: Bitboard::from(to_file) & Bitboard::from(to_rank),
        marked_capture: sign == Some(true) || trailing_sign.is_some(),
        ..Constraints::new(action)
    };
    Ok((rest, constraints))
}

fn piece_move<'a>(text: &'a str, letters: &Letters) -> Parsed<'a, Constraints> {
    let (rest, role) = piece(text, letters)?;
    squares(rest, letters, Action::Piece(role))
}

/// A pawn's move, or any piece's in bare coordinates.
fn pawn_move<'a>(text: &'a str, letters: &Letters) -> Parsed<'a, Constraints> {
    let (rest, named) = opt(terminated(one_of("P♙♟"), opt(one_of("\u{fe0e}\u{fe0f}")))).parse(text)?;
    let (rest, mut constraints) =
        squares(rest, letters, Action::Piece(Role::Pawn)).or_else(|_| files_only(rest, letters))?;
    if constraints.from.count() == 1 && named.is_none() {
        constraints.action = Action::AnyPiece;
    } else if let (Bitboard::FULL, Some(to), false) =
        (constraints.from, constraints.to.single_square(), constraints.marked_capture)
    {
        constraints.from = to.file().into();
    }
    let (rest, promotion) = opt(|text| promotion(text, letters)).parse(rest)?;
    let (rest, _) = opt(preceded(space0, alt((tag("e.p."), tag("e.p"), tag("ep"))))).parse(rest)?;
    Ok((rest, Constraints { promotion, ..constraints }))
}

/// `ed` and `exd`, as older books print a pawn's capture.
fn files_only<'a>(text: &'a str, letters: &Letters) -> Parsed<'a, Constraints> {
    let files = (file(letters), opt(one_of(CAPTURES)), file(letters));
    let (rest, (from, _, to)) = verify(files, |(from, _, to)| from.distance(*to) == 1).parse(text)?;
    Ok((rest, Constraints { from: from.into(), to: to.into(), ..Constraints::new(Action::Piece(Role::Pawn)) }))
}

fn promotion<'a>(text: &'a str, letters: &Letters) -> Parsed<'a, Role> {
    // Programs that translate the pieces often leave the promotion in English.
    let promoted = || {
        alt((|text| piece(text, letters), map_opt(anychar, |c| Role::from_char(c).filter(|&role| role != Role::Pawn))))
    };
    alt((delimited((opt(char('=')), char('(')), promoted(), char(')')), preceded(opt(one_of("=/")), promoted())))
        .parse(text)
}

/// A promotion that stands after a check sign or a space, and the text after it.
pub(in crate::notation) fn late_promotion<'a>(text: &'a str, letters: &Letters) -> Option<(&'a str, Role)> {
    let lead = (opt(alt((tag("++"), tag("+")))), opt(terminated(one_of("=/"), space0)));
    let end = alt((value((), tag("ch")), value((), tag("mate")), not(satisfy(char::is_alphanumeric))));
    delimited(lead, |text| promotion(text, letters), end).parse(text).ok()
}

fn check_mark(text: &str) -> Parsed<'_, Option<&str>> {
    // `+-`, `+=` and `+/-` are verdicts on the position.
    let plus = terminated(alt((tag("++"), tag("+"))), not(one_of("-–−=/")));
    let mark = alt((plus, tag("#"), tag("†"), tag("‡"), tag("≠"), tag("mate"), tag("ch")));
    opt(mark).parse(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_agrees_with_the_grammar() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut taken = 0;
        for _ in 0..200_000 {
            let word: String =
                (0..rng.usize(2..7)).map(|_| rng.choice(*b"NBKabdehxx11458+=P-").unwrap() as char).collect();
            let text = format!("{word}        ");
            if Plain::scan(word_at(text.as_bytes(), 0)).is_some() {
                assert_eq!(
                    any_move(&text, &super::super::ENGLISH),
                    parse_move(&text, &super::super::ENGLISH),
                    "{word}"
                );
                taken += 1;
            }
        }
        assert!(taken > 1000);
    }
}
