//! Moves, glyphs and variations in PGN's order, and then the comments.

use super::state::State;
use crate::diagnostics::Topic;
use crate::formats::binary::text::{Encodings, tidy_comment};
use crate::formats::binary::{Draft, Fault, Place};
use crate::rules::{LoggedMove, ReplayLog, Variant};

const NAG: u8 = 11;
const COMMENT: u8 = 12;
const START_VARIATION: u8 = 13;
const END_VARIATION: u8 = 14;
const END_GAME: u8 = 15;

/// A line that waits for its variations to end.
struct SuspendedLine {
    line: usize,
    state: State,
    checkpoint: (State, usize),
}

/// Reads from the first move to the end of the game's bytes.
pub(super) fn read(
    bytes: &[u8],
    is_set_up: bool,
    encodings: Encodings,
    draft: &mut Draft,
    log: &mut ReplayLog,
) -> Result<(), Fault> {
    if draft.start.variant() == Variant::Shatranj {
        return Err(Fault::new(Topic::Variant, "the game is tagged as shatranj, but Scid stores moves of chess"));
    }
    let mut stream = Stream { bytes, ..Stream::default() };
    let start = State::new(draft.start, is_set_up)?;
    if stream.read_tree(start, true, draft, log).is_err() {
        // The fast path cannot say what is wrong.
        (draft.tree, stream) = (Default::default(), Stream { bytes, ..Stream::default() });
        stream.read_tree(start, false, draft, log)?;
    }
    draft.passes_in_check = stream.passes_in_check;
    // Comments go to the marks, and any more to the places that follow the last mark.
    let unmarked = stream.unmarked.into_iter().flat_map(|(line, plies)| plies.map(move |ply| Place { line, ply }));
    let (marks, mut places) = (stream.marked.len(), stream.marked.into_iter().chain(unmarked));
    let mut count = 0;
    for comment in stream.bytes.split_inclusive(|&byte| byte == 0) {
        let (Some(text), Some(place)) = (comment.strip_suffix(&[0]), places.next()) else {
            return Err(Fault::damage("bytes that are no comment follow its moves"));
        };
        draft.tree.add_comment(place, tidy_comment(&encodings.game_text(text)));
        count += 1;
    }
    if count < marks { Err(Fault::damage("some of its comments are missing")) } else { Ok(()) }
}

#[derive(Default)]
struct Stream<'a> {
    bytes: &'a [u8],
    /// The places that are marked as having a comment.
    marked: Vec<Place>,
    /// The places since the last mark, as runs of plies in a line.
    unmarked: Vec<(usize, std::ops::Range<usize>)>,
    passes_in_check: bool,
}

impl Stream<'_> {
    fn read_tree(
        &mut self,
        mut state: State,
        uses_fast_path: bool,
        draft: &mut Draft,
        log: &mut ReplayLog,
    ) -> Result<(), Fault> {
        let (tree, mut line, mut outer) = (&mut draft.tree, 0, Vec::<SuspendedLine>::new());
        // The state at some ply of this line, from which the one before a variation is replayed.
        let mut checkpoint = (state, 0);
        // The first ply of this line that is not yet among the marked or unmarked.
        let mut next = 0;
        log.clear();
        loop {
            let logged = log.steps.len();
            let marker = self.read_run(&mut state, uses_fast_path, &mut log.steps);
            tree.extend(line, log.steps[logged..].iter().map(|step| step.played))?;
            log.steps.truncate(tree.moves(0).len());
            let (marker, here) = (marker?, tree.end(line));
            if marker != END_GAME || !self.bytes.is_empty() {
                self.unmarked.push((line, next..here.ply + 1));
                next = here.ply + 1;
            }
            match marker {
                NAG => tree.add_nag(here, self.byte()?),
                COMMENT => {
                    self.marked.push(here);
                    self.unmarked.clear();
                }
                START_VARIATION if here.ply > 0 => {
                    tree.moves(line)[checkpoint.1..here.ply - 1].iter().for_each(|&m| checkpoint.0.play(m));
                    checkpoint.1 = here.ply - 1;
                    outer.push(SuspendedLine { line, state, checkpoint });
                    (line, state, checkpoint.1, next) = (tree.branch(here)?, checkpoint.0, 0, 0);
                }
                END_VARIATION if !outer.is_empty() => {
                    if let Some(resumed) = outer.pop() {
                        SuspendedLine { line, state, checkpoint } = resumed;
                        next = tree.end(line).ply + 1;
                    }
                }
                END_GAME if outer.is_empty() => {
                    log.end = Some(state.position);
                    return Ok(());
                }
                _ => return Err(Fault::damage("the marks of its variations do not pair up")),
            }
        }
    }

    /// Plays the moves up to the next marker, and returns that.
    fn read_run(&mut self, state: &mut State, uses_fast_path: bool, steps: &mut Vec<LoggedMove>) -> Result<u8, Fault> {
        loop {
            if uses_fast_path && state.position.has_fast_path() {
                state.shifts(&mut self.bytes, steps).ok_or_else(|| Fault::bad_move(&state.position, None))?;
            }
            let byte = self.byte()?;
            if (NAG..=END_GAME).contains(&byte) {
                return Ok(byte);
            }
            let decoded = state.take_move(byte, &mut self.bytes);
            let legal = decoded.filter(|&m| m.is_null() || state.position.is_legal(m));
            let m = legal.ok_or_else(|| Fault::bad_move(&state.position, decoded))?;
            self.passes_in_check |= m.is_null() && state.position.is_check();
            steps.push(LoggedMove::new(&state.position, m));
            state.play(m);
        }
    }

    fn byte(&mut self) -> Result<u8, Fault> {
        self.bytes.split_off_first().copied().ok_or_else(|| Fault::new(Topic::Truncated, "its moves do not end"))
    }
}

/// The comments of a game, found without playing its moves.
pub(super) fn comments(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    while let Some(&byte) = bytes.split_off_first().filter(|&&byte| byte != END_GAME) {
        if byte == NAG {
            bytes.split_off_first();
        }
    }
    bytes.split(|&byte| byte == 0)
}
