//! The ways in which one book prints the parts of a move.

use super::Vocabulary;
use super::confusions::Confusions;
use super::glyphs::Costs;
use crate::rules::Role::{self, Bishop, King, Knight, Queen, Rook};

/// The names of files, which are those of pieces too: a wing, if one is said, and a piece.
#[rustfmt::skip]
pub(super) const NAMES: [(Option<Role>, Role); 11] = [
    (None, Knight), (None, Bishop), (None, Rook), (None, Queen), (None, King),
    (Some(Queen), Knight), (Some(Queen), Bishop), (Some(Queen), Rook),
    (Some(King), Knight), (Some(King), Bishop), (Some(King), Rook),
];

/// The place in [`NAMES`] of a piece, with its wing if that is `Some(is_king_side)`.
pub(super) fn name_of(piece: Role, wing: Option<bool>) -> usize {
    let plain = piece as usize - 2;
    wing.filter(|_| plain < 3).map_or(plain, |is_king_side| plain + if is_king_side { 8 } else { 5 })
}

/// Other spellings of one thing, each with its cost.
pub(super) type Choices = Vec<(String, i32)>;

pub(in crate::notation) struct Spellings {
    pub vocabulary: &'static Vocabulary,
    /// From pawn to king.
    pub(super) letters: [Choices; 6],
    pub(super) to: Choices,
    pub(super) takes: Choices,
    pub(super) ranks: [Choices; 8],
    /// King's side, queen's side, and either.
    pub(super) castles: [Choices; 3],
    pub(super) check: Choices,
    /// What else may follow a move.
    pub(super) marks: Choices,
    /// Whether it says `K's 4th` and `his 2nd`.
    pub(super) possessives: bool,
    pub(super) confusions: Box<Confusions>,
}

fn free(spellings: &[&str]) -> Choices {
    spellings.iter().map(|&spelling| (spelling.to_owned(), 0)).collect()
}

impl Spellings {
    /// Learns from lines that may be rows of moves. A spelling that they hardly use would only mislead.
    pub fn of<'a>(rows: impl Iterator<Item = &'a str>, vocabulary: &'static Vocabulary) -> Spellings {
        let text: String = rows.flat_map(str::chars).filter(|c| *c != ' ').collect();
        let text = text.replace(['–', '—'], "-").replace('’', "'").replace(['X', '×'], "x");
        let count = |part: &str| text.matches(part).count();
        // Each spelling, with the text that shows it in use.
        let usual = |signs: &[(&str, &[&str])]| {
            let counts = signs.iter().map(|(_, shown)| shown.iter().map(|part| count(part)).sum::<usize>());
            let counts: Vec<_> = counts.collect();
            let most = counts.iter().copied().max().unwrap_or(0);
            let kept = signs.iter().zip(counts).filter(|(_, count)| 6 * count >= most);
            free(&kept.map(|((spelling, _), _)| *spelling).collect::<Vec<_>>())
        };
        let letters = Role::ALL.map(|role| {
            let short = vocabulary.pieces.iter().filter(|(text, other)| *other == role && text.len() <= 2);
            let signs: Vec<_> = short.map(|(text, _)| (*text, std::slice::from_ref(text))).collect();
            // A broad letter may fall into two.
            let halves = match role {
                Rook if !vocabulary.romance => Some(("Il".to_owned(), 14)),
                _ => None,
            };
            usual(&signs).into_iter().chain(halves).collect()
        });
        let has_ordinals = 3 * count("4th") > count("4");
        // Where the first rank is always printed, it is no likelier to be lost than another.
        let no_rank = if 8 * (count("sq") + count("K1") + count("Q1")) > count("4") { 55 } else { 20 };
        let ranks = std::array::from_fn(|index| {
            let digit = (index + 1).to_string();
            let endings: &[&str] = match index {
                0 if vocabulary.romance => &[""],
                // Some books leave the first rank out.
                0 => {
                    let mut firsts = usual(&[("sq", &["sq"]), ("1", &["K1", "Q1", "B1"])]);
                    firsts.extend((firsts[0].0 != "sq").then(|| ("sq".to_owned(), 12)));
                    firsts.push((String::new(), no_rank));
                    return firsts;
                }
                _ if !has_ordinals => &[""],
                1 => &["nd", "d"],
                2 => &["rd", "d"],
                _ => &["th"],
            };
            endings.iter().map(|ending| (format!("{digit}{ending}"), 0)).collect()
        });
        let in_words = count("stles") > 0;
        let in_letters = count("O-O") + count("0-0") > 0 || !in_words;
        let castles = |letters: &[&'static str], words: &[&'static str]| {
            free(&[if in_letters { letters } else { &[] }, if in_words { words } else { &[] }].concat())
        };
        let (to, check) = match vocabulary.romance {
            true => (free(&["", "-"]), free(&["+"])),
            false => (
                usual(&[("-", &["-K", "-Q", "-B"]), ("to", &["toK", "toQ", "toB"])]),
                usual(&[("ch", &["ch"]), ("+", &["+"])]),
            ),
        };
        // Two close letters may run into one.
        let to =
            to.iter().cloned().chain(to.iter().any(|(text, _)| text == "to").then(|| ("w".to_owned(), 22))).collect();
        Spellings {
            vocabulary,
            letters,
            to,
            takes: usual(&[
                ("x", &["xP", "xB", "xC"]),
                ("takes", &["takes"]),
                ("tks", &["tks"]),
                ("t.", &["t.P", "t.R"]),
            ]),
            ranks,
            castles: [
                castles(&["O-O", "0-0"], &["CastlesKR", "CastlesK", "CastlesKside"]),
                castles(&["O-O-O", "0-0-0"], &["CastlesQR", "CastlesQ", "CastlesQside"]),
                castles(&[], &["Castles"]),
            ],
            check: [check, free(&["mate", "mates"]), vec![("disch".to_owned(), 2), ("dblch".to_owned(), 2)]].concat(),
            marks: ["ep", "enpassant", "enpass", "=Q", "Queens"].map(|mark| (mark.to_owned(), 6)).into(),
            possessives: 20 * count("'s") > count("P"),
            confusions: Box::new(Confusions::usual().clone()),
        }
    }
}

/// Matches the parts of a move, from the start of a text or back from its end.
#[derive(Clone, Copy)]
pub(super) struct Matcher<'s> {
    pub spellings: &'s Spellings,
    pub backwards: bool,
}

impl Matcher<'_> {
    pub fn text<'a>(self, before: &Costs<'a>, text: &str) -> Costs<'a> {
        before.then(text.as_bytes(), &self.spellings.confusions, self.backwards)
    }

    pub fn any<'a>(self, before: &Costs<'a>, choices: &Choices) -> Costs<'a> {
        match &choices[..] {
            [(only, 0)] => self.text(before, only),
            _ => choices.iter().fold(before.never(), |best, (text, cost)| best.or(&self.text(before, text), *cost)),
        }
    }

    pub fn letter<'a>(self, before: &Costs<'a>, role: Role) -> Costs<'a> {
        self.any(before, &self.spellings.letters[role as usize - 1])
    }

    /// A letter that names a file or a wing, and so may be a possessive.
    pub fn owner<'a>(self, before: &Costs<'a>, role: Role) -> Costs<'a> {
        if !self.spellings.possessives {
            return self.letter(before, role);
        }
        let with_s = |costs: &Costs<'a>| self.text(costs, "s").or(costs, 2);
        let letter = match self.backwards {
            true => self.letter(&with_s(before), role),
            false => with_s(&self.letter(before, role)),
        };
        match role {
            King => letter.or(&self.text(before, "his"), 4),
            Queen => letter.or(&self.text(before, "her"), 4),
            _ => letter,
        }
    }

    /// Whether a wing is met before its piece, and a file before its pawn or its rank.
    pub fn meets_owner_first(self) -> bool {
        self.backwards == self.spellings.vocabulary.romance
    }

    /// Each of [`NAMES`], as a file or else as a piece.
    pub fn names<'a>(self, before: &Costs<'a>, is_file: bool) -> [Costs<'a>; 11] {
        let last =
            |before: &Costs<'a>, role| if is_file { self.owner(before, role) } else { self.letter(before, role) };
        let plain = [Knight, Bishop, Rook, Queen, King].map(|role| last(before, role));
        let wings = self.meets_owner_first().then(|| [Queen, King].map(|wing| self.owner(before, wing)));
        NAMES.map(|(wing, role)| match (wing, &wings) {
            (None, _) => plain[name_of(role, None)].clone(),
            (Some(wing), Some(wings)) => last(&wings[usize::from(wing == King)], role),
            (Some(wing), None) => self.owner(&plain[name_of(role, None)], wing),
        })
    }

    /// Each of [`NAMES`] as a piece, then as the file of a pawn, and last a pawn with no file.
    pub fn pieces<'a>(self, before: &Costs<'a>) -> Vec<Costs<'a>> {
        let pawn = self.letter(before, Role::Pawn);
        let pawns = match self.meets_owner_first() {
            true => self.names(before, true).map(|file| self.letter(&file, Role::Pawn)),
            false => self.names(&pawn, true),
        };
        self.names(before, false).into_iter().chain(pawns).chain([pawn]).collect()
    }
}

impl Spellings {
    /// Whether the book says `4th` for `4`.
    pub fn has_ordinals(&self) -> bool {
        self.ranks[3].iter().any(|(text, _)| text.len() > 1)
    }

    /// Goes on with any move and its marks.
    pub fn any_move<'a>(&self, before: &Costs<'a>) -> Costs<'a> {
        let (matcher, bare) = (Matcher { spellings: self, backwards: false }, self.any_move_unmarked(before));
        let marked = matcher.any(&bare, &self.marks).or(&bare, 0);
        matcher.any(&marked, &self.check).or(&marked, 0)
    }

    /// It allows a little more than the grammar does, to be quick.
    pub(super) fn any_move_unmarked<'a>(&self, before: &Costs<'a>) -> Costs<'a> {
        let matcher = Matcher { spellings: self, backwards: false };
        let one_of = |before: &Costs<'a>, roles: &[Role]| {
            roles.iter().fold(before.never(), |best, &role| best.or(&matcher.owner(before, role), 0))
        };
        let name = |before: &Costs<'a>| match matcher.meets_owner_first() {
            true => {
                let wing = one_of(before, &[King, Queen]);
                one_of(&before.clone().or(&wing, 1), &[Knight, Bishop, Rook]).or(&wing, 0)
            }
            false => {
                let piece = one_of(before, &[Knight, Bishop, Rook]);
                one_of(&before.clone().or(&piece, 1), &[King, Queen]).or(&piece, 0)
            }
        };
        let piece_or_pawn = |before: &Costs<'a>| match matcher.meets_owner_first() {
            true => {
                let piece = name(before);
                matcher.letter(&before.clone().or(&piece, 1), Role::Pawn).or(&piece, 0)
            }
            false => {
                let pawn = matcher.letter(before, Role::Pawn);
                name(&before.clone().or(&pawn, 1)).or(&pawn, 0)
            }
        };
        let any_of = |before: &Costs<'a>, all: &[Choices]| {
            all.iter().fold(before.never(), |best, choices| best.or(&matcher.any(before, choices), 0))
        };
        let mover = piece_or_pawn(before);
        let to = matcher.any(&mover, &self.to);
        let quiet = match matcher.meets_owner_first() {
            true => any_of(&name(&to), &self.ranks),
            false => name(&any_of(&to, &self.ranks)),
        };
        let castling = any_of(before, &self.castles[..2]).or(&matcher.any(before, &self.castles[2]), -2);
        let takes = matcher.any(&mover, &self.takes);
        // No king is taken.
        let victim = match matcher.meets_owner_first() {
            true => {
                let wing = one_of(&takes, &[King, Queen]);
                let piece = one_of(&takes.clone().or(&wing, 1), &[Knight, Bishop, Rook]);
                let pawn = matcher.letter(&takes.clone().or(&piece, 1).or(&wing, 1), Role::Pawn);
                pawn.or(&piece, 0).or(&matcher.letter(&takes, Queen), 0)
            }
            false => piece_or_pawn(&takes),
        };
        quiet.or(&victim, 0).or(&castling, 2)
    }
}
