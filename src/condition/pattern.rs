//! Conditions on the board: some pieces on some squares, a pawn structure, a material balance.

use crate::rules::{Bitboard, Board, Color, File, Material, Piece, Position, Rank, Role};

/// A wildcard may stand for this many balances, each a lookup in every segment.
const MAX_MATERIALS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Term {
    /// `None` is any piece.
    piece: Option<Piece>,
    squares: Bitboard,
    /// Whether such a piece must stand on one of the squares, or none may.
    present: bool,
}

/// Terms that must all hold in one position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pattern {
    terms: Vec<Term>,
    /// For each colour, the squares that must hold its pawns, and how many those are.
    pawns: [(Bitboard, usize); 2],
}

impl Pattern {
    fn new(terms: Vec<Term>) -> Pattern {
        let pawns = [Color::Black, Color::White].map(|color| {
            let fixed = terms
                .iter()
                .filter(|term| term.present && term.piece == Some(color.pawn()) && term.squares.count() == 1);
            let squares = fixed.fold(Bitboard::EMPTY, |squares, term| squares | term.squares);
            (squares, squares.count())
        });
        Pattern { terms, pawns }
    }

    /// Reads `Bh7 Ng5 kg8 !pf7`.
    pub(super) fn pieces(text: &str) -> Result<Pattern, String> {
        let terms = text.split([' ', ',', ';']).filter(|word| !word.is_empty()).map(|word| {
            term(word).ok_or_else(|| {
                format!("cannot read {word:?}; write a piece and a square, White's in capitals, as in \"Bh7 Pe5 kg8\"")
            })
        });
        let terms: Vec<_> = terms.collect::<Result<_, _>>()?;
        if terms.is_empty() { Err("it names no piece".to_owned()) } else { Ok(Pattern::new(terms)) }
    }

    /// Reads a FEN, `d4 e5 / d5 e6`, or `Pd4 Pe5 pd5 pe6`.
    pub(super) fn pawns(text: &str) -> Result<Pattern, String> {
        let sides: Vec<_> = text.split('/').collect();
        let mut board = Board::empty();
        if sides.len() > 2 {
            board = text.split(' ').next().unwrap_or_default().parse().map_err(|_| "this is no FEN")?;
        } else {
            for (side, list) in sides.into_iter().enumerate() {
                for word in list.split([' ', ',', ';']).filter(|word| !word.is_empty()) {
                    let pawn = term(word)
                        .and_then(|term| Some((term.squares.single_square()?, term.piece.filter(|_| term.present)?)));
                    let (square, piece) = pawn
                        .filter(|(_, piece)| piece.role == Role::Pawn)
                        .ok_or_else(|| format!("{word:?} is no pawn on a square"))?;
                    board.set_piece_at(square, if side == 1 { Color::Black.pawn() } else { piece });
                }
            }
        }
        let terms = Color::ALL.into_iter().flat_map(|color| {
            let (piece, pawns) = (Some(color.pawn()), board.by_piece(color.pawn()));
            let present = pawns.into_iter().map(move |square| Term { piece, squares: square.into(), present: true });
            [Term { piece, squares: !pawns, present: false }].into_iter().chain(present)
        });
        Ok(Pattern::new(terms.collect()))
    }

    pub(super) fn turned(&self, colours_swapped: bool, mirrored: bool) -> Pattern {
        let turn = |term: &Term| {
            let squares = if mirrored { term.squares.flip_horizontal() } else { term.squares };
            match colours_swapped {
                true => Term {
                    piece: term.piece.map(|piece| piece.role.of(!piece.color)),
                    squares: squares.flip_vertical(),
                    ..*term
                },
                false => Term { squares, ..*term },
            }
        };
        Pattern::new(self.terms.iter().map(turn).collect())
    }

    #[inline]
    pub(super) fn fits(&self, position: &Position) -> bool {
        self.terms.iter().all(|term| {
            let pieces = term.piece.map_or(position.occupied(), |piece| position.by_piece(piece.color, piece.role));
            (pieces & term.squares).any() == term.present
        })
    }

    /// Whether no later position can fit: pawns never come back, to the board or to their home rank.
    #[inline]
    pub(super) fn is_out_of_reach(&self, position: &Position) -> bool {
        Color::ALL.into_iter().any(|color| {
            let ((wanted, count), pawns) = (self.pawns[color as usize], position.by_piece(color, Role::Pawn));
            count > 0 && ((wanted & color.relative_rank(Rank::Second) & !pawns).any() || pawns.count() < count)
        })
    }
}

fn term(word: &str) -> Option<Term> {
    let body = word.trim_start_matches(['!', '-']);
    let present = body.len() == word.len();
    let letters: Vec<_> = body.chars().filter(|&c| c != '?' && c != '*').collect();
    let figurine = |c: char| {
        "♔♕♖♗♘♙♚♛♜♝♞♟".chars().zip("KQRBNPkqrbnp".chars()).find(|(picture, _)| *picture == c).map(|(_, letter)| letter)
    };
    let (piece, place) = match letters[..] {
        // A bare square is a white pawn, as in a move; negated, it is empty.
        ['a'..='h', '1'..='8'] => (present.then_some(Color::White.pawn()), &letters[..]),
        [color @ ('w' | 'b'), role @ 'A'..='Z', ..] => {
            (Some(Role::from_char(role)?.of(Color::from_white(color == 'w'))), &letters[2..])
        }
        [letter, ..] => (Some(Piece::from_char(figurine(letter).unwrap_or(letter))?), &letters[1..]),
        [] => return None,
    };
    let squares = match *place {
        [] => Bitboard::FULL,
        [line] => File::from_char(line).map(Bitboard::from).or(Rank::from_char(line).map(Bitboard::from))?,
        [file, rank] => Bitboard::from(File::from_char(file)?) & Rank::from_char(rank)?,
        _ => return None,
    };
    Some(Term { piece, squares, present })
}

/// Reads `KRPvKR`, into several balances where a letter is followed by `*`.
pub(super) fn materials(text: &str) -> Result<Vec<Material>, String> {
    let text = text.to_ascii_uppercase().replace("VS", "V").replace([' ', '+', '.'], "");
    let (white, black) =
        text.split_once(['V', '-', ':']).ok_or("write White's pieces, v, and Black's, as in KRPvKR")?;
    let mut balances = vec![Material::default()];
    for (color, pieces) in [(Color::White, white), (Color::Black, black)] {
        let mut letters = pieces.chars().take(64).peekable();
        while let Some(letter) = letters.next() {
            let role = Role::from_char(letter).ok_or_else(|| format!("{letter:?} is no piece"))?;
            let most = if role == Role::Pawn { 8 } else { 3 };
            let counts = if letters.next_if_eq(&'*').is_some() { 0..=most } else { 1..=1 };
            let with = |mut balance: Material, count| {
                (0..count).for_each(|_| balance.add(color, role));
                balance
            };
            balances =
                balances.iter().flat_map(|&balance| counts.clone().map(move |count| with(balance, count))).collect();
            if balances.len() > MAX_MATERIALS {
                return Err("it has too many wildcards".to_owned());
            }
        }
    }
    Ok(balances)
}
