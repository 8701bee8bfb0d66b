//! The length of a game from the look of its text, for jobs that need none of its moves.

use super::Header;

impl Header {
    /// The plies of the game whose text this header was read from, if they can be counted without being played: it is
    /// ordinary chess, has no variations, and is numbered as its count of moves would have it. The moves may be illegal.
    pub(crate) fn plies(&self, text: &[u8]) -> Option<u32> {
        let is_ordinary = |(name, value)| match name {
            "Variant" => value == "Standard",
            _ => !matches!(name, "FEN" | "RuleVariants"),
        };
        if !self.has_final_result || !self.tags.iter().all(is_ordinary) {
            return None;
        }
        let mut rest = text.get(self.length..)?.trim_ascii_end().strip_suffix(self.tags.get("Result")?.as_bytes())?;
        // The last run of moves that has a number, and the plies before it.
        let (mut plies, mut numbered) = (0, None);
        while !rest.is_empty() {
            let (moves, comment) = rest.split_at(memchr::memchr(b'{', rest).unwrap_or(rest.len()));
            plies += count_moves(moves)?;
            if let Some(dot) = memchr::memrchr(b'.', moves) {
                numbered = Some((moves, dot, plies));
            }
            rest = if comment.is_empty() { comment } else { &comment[memchr::memchr(b'}', comment)? + 1..] };
        }
        let (moves, dot, through) = numbered?;
        let before = through - count_moves(&moves[dot..])?;
        let label = moves[..=dot].rsplit(u8::is_ascii_whitespace).next()?;
        let (number, dots) = str::from_utf8(label).ok()?.split_once('.')?;
        (number.parse() == Ok(before / 2 + 1) && dots.len() as u32 == 2 * (before % 2)).then_some(plies)
    }
}

/// The words that start with a letter, after the first byte. `None` if there is anything but numbers and SAN.
fn count_moves(text: &[u8]) -> Option<u32> {
    let (mut moves, mut is_plain) = (0, true);
    // Short runs with no branches and one-byte sums, which the compiler turns into vector instructions.
    for (befores, bytes) in text.chunks(224).zip(text.get(1..).unwrap_or_default().chunks(224)) {
        let (mut starts, mut odd) = (0_u8, 0_u8);
        for (&before, &byte) in befores.iter().zip(bytes) {
            let is_after_gap = (before <= b' ') | (before == b'.');
            let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
            starts += u8::from(is_after_gap & is_letter);
            let is_odd_start = is_after_gap & ((byte == b'-') | (byte == b'0') | (byte == b'x'));
            odd |= u8::from(is_odd_start | (byte > b'x') | (byte == b'(') | (byte == b';') | (byte == b'%'));
        }
        (moves, is_plain) = (moves + u32::from(starts), is_plain && odd == 0);
    }
    (is_plain && !text.first().is_some_and(|&first| first > b' ' && first != b'.')).then_some(moves)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted(text: &str) -> Option<u32> {
        Header::read(text)?.plies(text.as_bytes())
    }

    #[test]
    fn plain_moves_are_counted_and_anything_else_is_left_to_the_reader() {
        for (moves, plies) in [
            ("1.e4 e5 2.Nf3", Some(3)),
            ("1. e4 { [%clk 0:01:00] } 1... e5?! { Not 1... f6 (weak). } 2. Nf3 $1 Nc6 {End.}", Some(4)),
            ("1. e4 {a} e5", Some(2)),
            ("1. e4 e5 (1... c5) 2. Nf3", None),
            ("1. e4 e5 3. Bb5", None),
            ("1. e4 N f6 2. e5", None),
            ("1. e4 e5 2. Nf3 Nf6 3. Be2 Be7 4. 0-0", None),
            ("1. e4 -- 2. d4", None),
            ("1. e4 e5 ; Nf3\n", None),
            ("1. e4 {open", None),
            ("", None),
        ] {
            assert_eq!(counted(&format!("[Result \"1-0\"]\n\n{moves} 1-0\n")), plies, "{moves}");
        }
        assert_eq!(counted("[Result \"1-0\"]\n[Variant \"Atomic\"]\n\n1. e4 1-0"), None);
        assert_eq!(counted("[Result \"1-0\"]\n\n1. e4 0-1"), None);
    }

    #[test]
    fn the_count_agrees_with_the_reader() {
        let mut taken = 0;
        for game in crate::testing::random_games(21, 200) {
            if let Some(plies) = counted(&game.to_pgn(crate::Notation::San)) {
                assert_eq!(plies as usize, game.mainline().moves().len());
                taken += 1;
            }
        }
        assert!(taken > 50, "{taken}");
    }
}
