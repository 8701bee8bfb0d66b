//! The list of filters, from which front ends make their flags and forms.

/// A filter's name, on the command line and in a URL.
#[derive(Debug)]
#[non_exhaustive]
pub struct FilterSpec {
    /// What [`Filter::with`](crate::Filter::with) takes.
    pub name: &'static str,
    /// What its value is called; `None` for a switch.
    pub value: Option<&'static str>,
    /// One line that says what it does.
    pub help: &'static str,
}

impl FilterSpec {
    /// Whether it may be given again, to add a further condition.
    pub fn repeats(&self) -> bool {
        matches!(self.name, "player" | "tag" | "pattern" | "pawns" | "comment" | "nag" | "cql" | "motif")
    }

    /// Its American spelling.
    pub fn alias(&self) -> Option<&'static str> {
        match self.name {
            "colour" => Some("color"),
            "either-colour" => Some("either-color"),
            _ => None,
        }
    }
}

const fn spec(name: &'static str, value: &'static str, help: &'static str) -> FilterSpec {
    FilterSpec { name, value: if value.is_empty() { None } else { Some(value) }, help }
}

/// Every filter.
#[rustfmt::skip]
pub const FILTERS: &[FilterSpec] = &[
    spec("fen", "FEN", "The mainline reaches this position, in any move order"),
    spec("moves", "TEXT", "The position after these moves, in any notation; from --fen if that is given"),
    spec("player", "NAME", "Either player: whole words in any order; * is a wildcard, | separates spellings, =NAME is exact"),
    spec("white", "NAME", "The player of White"),
    spec("black", "NAME", "The player of Black"),
    spec("opponent", "NAME", "The other player"),
    spec("colour", "COLOUR", "white or black: the colour that --player has"),
    spec("event", "WORDS", "Words of the Event tag"),
    spec("site", "WORDS", "Words of the Site tag"),
    spec("tag", "NAME=VALUE", "The whole value of any tag, with * as a wildcard; may be repeated"),
    spec("source", "FILE", "The file, folder or named stream that the game came from"),
    spec("id", "IDS", "Game ids, such as 7,20-25; in a file, games are numbered from 1"),
    spec("since", "DATE", "From this year, month or day on: 2015, 2015-06 or 2015-06-30"),
    spec("until", "DATE", "Up to and including this year, month or day"),
    spec("result", "RESULT", "1-0, 0-1, draw or *; or win or loss, for the player named"),
    spec("min-elo", "RATING", "Both players are rated at least this"),
    spec("max-elo", "RATING", "Both players are rated at most this"),
    spec("speed", "SPEEDS", "ultrabullet, bullet, blitz, rapid, classical or correspondence; separate several with commas"),
    spec("min-moves", "N", "The game has at least this many moves"),
    spec("max-moves", "N", "The game has at most this many moves"),
    spec("eco", "CODES", "By our own classification: B90, B90-B99, B9 or B; separate several with commas"),
    spec("opening", "WORDS", "Words of the opening's name, such as Najdorf"),
    spec("material", "PIECES", "Exactly this material at some point, White's first: KRPvKR; P* is any number of pawns"),
    spec("pattern", "PIECES", "Pieces on squares at some point, White's in capitals: \"Bh7 Ng5 kg8\"; Rd is a file, R7 a rank, ! negates"),
    spec("pawns", "PAWNS", "Exactly this pawn structure at some point: a FEN, or White's / Black's as in \"a2 d4 / a7 e6\""),
    spec("either-colour", "", "Also match the position, material, pattern or pawns with the colours reversed"),
    spec("mirror", "", "Also match the position, pattern or pawns with left and right reversed"),
    spec("together", "", "The position, material, patterns and pawns must all hold at the same point"),
    spec("variations", "", "Look for the position, material, patterns and pawns in side lines too"),
    spec("cql", "QUERY", "A query in the Chess Query Language, such as \"flipcolor {mate Nf7 kh8}\"; may be repeated"),
    spec("motif", "NAME", "A theme, such as greek-gift, lucena or smothered-mate; may be repeated"),
    spec("comment", "WORDS", "Whole words of the comments, with * as a wildcard; may be repeated"),
    spec("nag", "GLYPH", "Some move has this glyph, such as ??, +- or $146; may be repeated"),
    spec("marked", "MARK", "doubt or repair: some move was marked so when a book was read"),
    spec("ending", "ENDING", "checkmate, stalemate, insufficient material, repetition, fifty moves, bare king or both kings bare"),
    spec("odds", "ODDS", "any, the pieces given (knight, \"pawn and two moves\", \"rook for knight\"), or a shatranj degree from 1 to 13"),
    spec("variant", "VARIANT", "chess, chess960 or shatranj; also the rules by which --fen and --moves are read"),
    spec("invert", "", "Select the games that fail the other filters"),
];
