//! Annotation symbols, as books print them and as Scid and ChessBase export them.

/// Symbols and their numbers (section 10; 140 and above are ChessBase's and Scid's). Where one symbol
/// serves both colours, it has White's number.
#[rustfmt::skip]
const GLYPHS: &[(&str, u8)] = &[
    ("!", 1), ("(!)", 1), ("?", 2), ("(?)", 2), ("!!", 3), ("!!!", 3), ("‼", 3), ("??", 4), ("???", 4), ("⁇", 4),
    ("!?", 5), ("⁉", 5), ("?!", 6), ("⁈", 6), ("forced", 7), ("□", 7), ("[]", 7), ("worst", 9),
    ("=", 10), ("=, quiet", 11), ("↹", 12), ("∞", 13), ("~", 13),
    ("+=", 14), ("+/=", 14), ("⩲", 14), ("=+", 15), ("=/+", 15), ("⩱", 15),
    ("+/-", 16), ("+/−", 16), ("±", 16), ("-/+", 17), ("−/+", 17), ("∓", 17),
    ("+-", 18), ("+–", 18), ("+−", 18), ("-+", 19), ("–+", 19), ("−+", 19), ("+--", 20), ("--+", 21),
    ("⨀", 22), ("⊙", 22), ("◯", 24), ("◯◯", 26), ("○", 26), ("◯◯◯", 28),
    ("↻", 30), ("↺", 31), ("↻↻", 32), ("⟳", 32), ("↺↺", 33), ("↻↻↻", 34), ("↺↺↺", 35),
    ("↑", 36), ("↓", 37), ("⇑", 38), ("⇓", 39), ("→", 40), ("+>", 40), ("←", 41), ("->", 41),
    ("&/-", 42), ("&/+", 43), ("=/&", 44), ("=/∞", 44), ("=∞", 44), ("~=", 44), ("=/~", 44), ("+/&", 46), ("-/&", 47),
    ("⊞", 48), ("⊞⊞", 50), ("⊞⊞⊞", 52), ("⟩", 54), ("⟫", 56), ("⋙", 58), ("⟨", 60), ("⟪", 62), ("⋘", 64),
    ("↗", 92), ("↖", 93), ("⇈", 96), ("⇊", 97),
    ("⇆", 132), ("⇄", 132), ("⇄⇄", 132), ("⇆⇆", 133), ("⇄⇄⇄", 134), ("⇆⇆⇆", 135),
    ("⊖", 137), ("⊕", 138), ("⊕⊕", 138), ("⊖⊖", 139), ("∆", 140), ("Δ", 140), ("△", 140), ("⌓", 142),
    ("R", 144), ("RR", 145), ("N", 146), ("TN", 146), ("×", 147), ("⊥", 148), ("⟺", 149), ("⇗", 150), ("◫", 151),
    ("◨", 153), ("⊶", 154), ("ǁ", 190), ("⡁", 191), ("⚯", 192), ("⚮", 193), ("D", 201), ("⚨", 212), ("⌊", 214), ("⌋", 215),
];

/// The longest symbol that the text starts with, and its number. One made of letters must be a whole word.
pub(crate) fn glyph(text: &str) -> Option<(&'static str, u8)> {
    let first = *text.as_bytes().first()?;
    let is_whole = |symbol: &str| {
        !symbol.ends_with(|c: char| c.is_ascii_alphabetic())
            || text[symbol.len()..].chars().next().is_none_or(|c| c.is_whitespace() || "()!?{$".contains(c))
    };
    let fits = |(symbol, _): &(&str, u8)| symbol.as_bytes()[0] == first && text.starts_with(symbol) && is_whole(symbol);
    GLYPHS.iter().copied().filter(fits).max_by_key(|(symbol, _)| symbol.len())
}

/// Whether a symbol is also the letter of a piece in some language.
pub(super) fn is_piece_letter(symbol: &str) -> bool {
    matches!(symbol, "N" | "R" | "D")
}
