//! Move numbers are the only sign of a lost or doubled move when the rest happens to be legal.

use crate::diagnostics::Topic;
use crate::notation::ParseWarning;
use crate::rules::Position;

/// A printed move number.
#[derive(Clone, Copy)]
pub(super) struct Numbered {
    pub number: u32,
    /// Whether it has the dots of Black's move. Without them it may be either side's.
    pub is_blacks: bool,
    /// The plies from the start of the game to the move that follows it.
    pub ply: usize,
    pub in_mainline: bool,
    pub offset: usize,
}

/// The first number that is not its move's. The game may be numbered from anywhere.
pub(super) fn first_misfit(numbers: &[Numbered], start: &Position) -> Option<ParseWarning> {
    let turn = |numbered: &Numbered| numbered.ply + usize::from(!start.white_to_move());
    let base = numbers.first().map(|first| i64::from(first.number) - turn(first) as i64 / 2)?;
    let expected = |numbered: &Numbered| base + turn(numbered) as i64 / 2;
    let misfit = numbers.iter().find(|n| i64::from(n.number) != expected(n) || n.is_blacks && turn(n) % 2 == 0)?;
    let dots = |is_blacks| if is_blacks { "..." } else { "." };
    let message = format!(
        "the move numbered {}{} is read as move {}{}; {}",
        misfit.number,
        dots(misfit.is_blacks),
        expected(misfit),
        dots(turn(misfit) % 2 == 1),
        if misfit.in_mainline { "moves may be missing or doubled" } else { "its variation may be misplaced" },
    );
    Some(ParseWarning::new(Topic::Spelling, misfit.offset, message))
}
