//! Odds that a heading declares.

use crate::rules::{Color, File, Position, Rank, Role, Square, Variant};

pub struct DeclaredOdds {
    /// The pieces that are given.
    removed: Vec<Square>,
    /// Whether White starts with two moves.
    pub two_moves: bool,
}

fn role(word: &str) -> Option<Role> {
    match word {
        "king" | "k" => Some(Role::King),
        "queen" | "q" => Some(Role::Queen),
        "rook" | "r" | "castle" => Some(Role::Rook),
        "bishop" | "b" => Some(Role::Bishop),
        "knight" | "kt" | "n" => Some(Role::Knight),
        "pawn" | "p" => Some(Role::Pawn),
        _ => None,
    }
}

/// The home of the piece that some words start by naming. By custom a piece is White's and the
/// queen's, and a pawn is Black's king's bishop's.
fn home(words: &[String], mut color: Option<Color>) -> Option<Square> {
    let mut roles = Vec::new();
    for word in words.iter().take(10).map(String::as_str) {
        let letters: Option<Vec<_>> =
            word.replace("kt", "n").chars().map(|c| role(c.encode_utf8(&mut [0; 4]))).collect();
        match (word, role(word), letters) {
            ("white" | "black", ..) if roles.is_empty() => color = Some(Color::from_white(word == "white")),
            ("the" | "a" | "his" | "of" | "odds", ..) if roles.is_empty() => {}
            ("s", ..) => {}
            (_, Some(role), _) => roles.push(role),
            (_, _, Some(letters)) => roles.extend(letters),
            _ => break,
        }
    }
    let file = |wing: Role, role: Role| {
        let file = [Role::Rook, Role::Knight, Role::Bishop]
            .iter()
            .position(|&other| other == role)
            .map(|index| File::ALL[index])?;
        Some(if wing == Role::King { file.flip_horizontal() } else { file })
    };
    let (file, is_pawn) = match roles[..] {
        [Role::Pawn] => (File::F, true),
        [Role::Queen] => (File::D, false),
        [Role::Queen, Role::Pawn] => (File::D, true),
        [Role::King, Role::Pawn] => (File::E, true),
        [piece] => (file(Role::Queen, piece)?, false),
        [wing @ (Role::King | Role::Queen), piece] => (file(wing, piece)?, false),
        [wing @ (Role::King | Role::Queen), piece, Role::Pawn] => (file(wing, piece)?, true),
        _ => return None,
    };
    let color = color.unwrap_or(Color::from_white(!is_pawn));
    Some(Square::from_coords(file, color.relative_rank(if is_pawn { Rank::Second } else { Rank::First })))
}

impl DeclaredOdds {
    /// "Remove White's Queen's Knight", or failing that "at the odds of Pawn and two moves".
    pub(super) fn declared(heading: &str) -> Option<DeclaredOdds> {
        let words: Vec<_> = heading
            .split(|c: char| !c.is_alphabetic())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect();
        let has = |phrase: &[&str]| words.windows(phrase.len()).any(|window| window == phrase);
        let after = |cues: &[&str]| -> Vec<Square> {
            let places = (0..words.len()).filter(|&index| cues.contains(&words[index].as_str()));
            let named = places.flat_map(|index| {
                let subject =
                    words[index.saturating_sub(2)..index].iter().find(|word| *word == "white" || *word == "black");
                let first = home(&words[index + 1..], subject.map(|word| Color::from_white(word == "white")));
                // "Queen's Rook and Queen's Knight"
                let and = words[index..].iter().take(8).position(|word| word == "and");
                [
                    first,
                    first.zip(and).and_then(|(first, and)| {
                        home(&words[index + and + 1..], Some(Color::from_white(first.rank() < Rank::Fourth)))
                    }),
                ]
            });
            named.flatten().collect()
        };
        let two_moves = has(&["pawn", "and", "two"]) || has(&["p", "and", "two"]);
        let mut removed = after(&["remove", "removed", "removing"]);
        if removed.is_empty() && has(&["odds"]) || removed.is_empty() && words.len() < 40 {
            removed = after(&["odds", "gives", "giving", "without"]);
        }
        if removed.is_empty() && (two_moves || has(&["pawn", "and", "move"])) {
            removed.push(Square::F7);
        }
        (!removed.is_empty()).then_some(DeclaredOdds { removed, two_moves })
    }

    /// With `absent_rook`, a king may still castle on the side of a rook that is given.
    pub(super) fn start(&self, absent_rook: bool) -> Option<Position> {
        let mut setup = Position::start(Variant::Chess).setup();
        for &square in &self.removed {
            setup.board.discard_piece_at(square);
        }
        if !absent_rook {
            setup.castling &= setup.board.rooks();
        }
        setup.position().ok()
    }
}
