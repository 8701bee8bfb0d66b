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

/// A number that is not its move's.
pub(super) struct Misfit {
    pub warning: ParseWarning,
    /// If moves may be missing or doubled: a `[%doubt]` command, and the plies that come before it.
    pub doubt: Option<(usize, String)>,
}

/// The first number that is not its move's, in a game of `plies` plies. A set-up position may be
/// numbered from anywhere.
///
/// A slip in one number loses no move. So there is a doubt only where the count is still wrong at the
/// last move, and not because the writer counts from 0, by plies, or from Black's first move.
pub(super) fn first_misfit(numbers: &[Numbered], start: &Position, plies: usize) -> Option<Misfit> {
    let turn = |numbered: &Numbered| numbered.ply + usize::from(!start.white_to_move());
    let first = numbers.first()?;
    let own_base = i64::from(first.number) - turn(first) as i64 / 2;
    let base = if start.is_start() && start.move_number() == 1 { 1 } else { own_base };
    let expected = |numbered: &Numbered| base + turn(numbered) as i64 / 2;
    let shift = |numbered: &Numbered| i64::from(numbered.number) - expected(numbered);
    let is_wrong_side = |numbered: &Numbered| numbered.is_blacks && turn(numbered) % 2 == 0;
    let is_misfit = |numbered: &&Numbered| shift(numbered) != 0 || is_wrong_side(numbered);
    let first_misfit = numbers.iter().find(is_misfit)?;

    let mainline: Vec<_> = numbers.iter().filter(|numbered| numbered.in_mainline && numbered.ply < plies).collect();
    let counts_otherwise = mainline.len() > 2 && mainline.iter().all(|n| n.number as usize == n.ply + 1)
        || (first.number == 0 || !start.white_to_move())
            && mainline.iter().skip(1).all(|n| shift(n) == -1 && !is_wrong_side(n));
    let doubted = mainline.iter().copied().rev().take_while(is_misfit).last().filter(|_| !counts_otherwise);

    let misfit = doubted.unwrap_or(first_misfit);
    let dots = |is_blacks| if is_blacks { "..." } else { "." };
    let printed = format!("{}{}", misfit.number, dots(misfit.is_blacks));
    let consequence = match doubted {
        Some(doubted) if doubted.ply == 0 => "; the game may be a fragment that needs a FEN tag",
        Some(_) => "; moves may be missing or doubled",
        None if misfit.in_mainline => "",
        None => "; its variation may be misplaced",
    };
    let read = format!("{}{}", expected(misfit), dots(turn(misfit) % 2 == 1));
    let message = format!("the move numbered {printed} is read as move {read}{consequence}");
    Some(Misfit {
        warning: ParseWarning::new(Topic::Spelling, misfit.offset, message),
        doubt: doubted.map(|doubted| (doubted.ply + 1, format!("[%doubt numbered=\"{printed}\"]"))),
    })
}
