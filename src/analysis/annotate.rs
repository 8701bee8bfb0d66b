//! Writes findings into a game, in place of those of an earlier analysis and beside everything else.
//!
//! Our notes carry an `[%auto]` command. A mark is `[%auto 4] Blunder.`, which names the glyph that
//! came with it, if one did. A variation stands beside a mark, and its one comment starts with
//! `[%auto best 3f2a]`: its kind, and a checksum of its moves and words. One that someone has since
//! changed no longer matches its checksum, and stays as theirs.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::judge::{Evaluation, Judgement, Review};
use super::novelty::Novelty;
use crate::game::{Command, Comment, Game, Line, Note, Part};
use crate::query::Figures;
use crate::rules::Move;

/// Names the engine and its limit, and shows that we have analysed the game before.
const TAG: &str = "Analysis";
const BEST_PLIES: usize = 10;
const EARLIER_MOVES: usize = 3;

/// The marks and variations that one source of findings adds.
struct Vocabulary {
    marks: &'static [(u8, &'static str)],
    /// The word that marks its variations.
    kind: &'static str,
}

/// The marks are in the order of [`Judgement`].
const ENGINE: Vocabulary = Vocabulary { marks: &[(6, "Inaccuracy."), (2, "Mistake."), (4, "Blunder.")], kind: "best" };
const DATABASE: Vocabulary = Vocabulary { marks: &[(146, "Novelty.")], kind: "earlier" };

impl Vocabulary {
    /// The value of `[%auto]` for a variation, however its caption is wrapped into lines.
    fn signature(&self, moves: &[Move], caption: &str) -> String {
        let bytes =
            moves.iter().flat_map(|m| m.bits().to_le_bytes()).chain(caption.split_whitespace().flat_map(str::bytes));
        format!("{} {:04x}", self.kind, xxh3_64(&bytes.collect::<Vec<_>>()) as u16)
    }

    fn owns(&self, line: &Line) -> bool {
        let [(_, Note::Comment(text))] = &line.notes[..] else { return false };
        let caption = Comment::new(text).without(|command| command.name == "auto");
        Comment::new(text).command("auto").is_some_and(|auto| auto.value == self.signature(&line.moves, &caption))
    }
}

/// Each command of a name in a comment, with its place.
fn commands<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = (Range<usize>, Command<'a>)> {
    let mut end = 0;
    Comment::new(text).parts().filter_map(move |part| {
        let place = end..end + part.as_str().len();
        end = place.end;
        match part {
            Part::Command(command) if command.name == name => Some((place, command)),
            _ => None,
        }
    })
}

/// Removes part of a comment, with the space that set it off.
fn cut(text: &mut String, part: Range<usize>) {
    let (before, after) = (&text[..part.start], &text[part.end..]);
    *text = if after.is_empty() { before.trim_end().to_owned() } else { [before, after.trim_start()].concat() };
}

/// The notes that follow one move.
struct MoveNotes(Vec<Note>);

impl MoveNotes {
    /// Changes each comment, and drops those that this empties.
    fn edit(&mut self, mut change: impl FnMut(&mut String)) {
        self.0.retain_mut(|note| match note {
            Note::Comment(text) if !text.is_empty() => {
                change(text);
                !text.is_empty()
            }
            _ => true,
        });
    }

    fn forget(&mut self, ours: &Vocabulary) {
        let (mut glyphs, mut was_marked) = (Vec::new(), false);
        self.edit(|text| {
            let mark = commands(text, "auto").find_map(|(place, auto)| {
                let rest = text[place.end..].trim_start();
                let (_, word) = ours.marks.iter().find(|(_, word)| rest.starts_with(word))?;
                glyphs.extend(auto.value.parse::<u8>());
                Some(place.start..text.len() - rest.len() + word.len())
            });
            was_marked |= mark.is_some();
            mark.into_iter().for_each(|mark| cut(text, mark));
        });
        if !was_marked {
            return;
        }
        self.0.retain(|note| match note {
            Note::Nag(glyph) => !glyphs.contains(glyph),
            Note::Variation(line) => !ours.owns(line),
            Note::Comment(_) => true,
        });
    }

    /// Readers take the first `[%eval]` that they find, so someone else's is kept under another name.
    /// Ours is the first of a game that we have analysed before, if it is in our form.
    fn retire_evaluations(&mut self, new: &str, is_repeat: bool) {
        let mut is_first = true;
        self.edit(|text| {
            let is_ours = |value: &str| value == new || is_repeat && value.contains(',') && value.contains(['.', '#']);
            let places: Vec<_> = commands(text, "eval").map(|(place, eval)| (place, is_ours(eval.value))).collect();
            for (index, (place, is_ours)) in places.into_iter().enumerate().rev() {
                if index == 0 && std::mem::take(&mut is_first) && is_ours {
                    cut(text, place);
                } else {
                    text.insert_str(place.start + 2, "original");
                }
            }
        });
    }

    /// The comment to add to, since some programs keep only one for a move. One with a brace is
    /// written after a semicolon, where they do not look for commands.
    fn comment(&mut self) -> &mut String {
        let at = self.0.iter().take_while(|note| matches!(note, Note::Nag(_))).count();
        if !matches!(self.0.get(at), Some(Note::Comment(text)) if !text.contains(['{', '}'])) {
            self.0.insert(at, Note::Comment(String::new()));
        }
        match &mut self.0[at] {
            Note::Comment(text) => text,
            _ => unreachable!("a comment was just put there"),
        }
    }

    fn evaluate(&mut self, Evaluation { score, depth, .. }: &Evaluation, is_repeat: bool) {
        let value = depth.map_or(score.to_string(), |depth| format!("{score},{depth}"));
        self.retire_evaluations(&value, is_repeat);
        let text = self.comment();
        *text = format!("[%eval {value}] {text}").trim_end().to_owned();
    }

    /// Adds a mark, with its glyph unless the move has one of that kind.
    fn mark(&mut self, (glyph, word): (u8, &str)) {
        let is_rival = |other: u8| other == glyph || [other, glyph].iter().all(|nag| (1..=6).contains(nag));
        let mut mark = format!(" [%auto] {word}");
        if !self.0.iter().any(|note| matches!(note, Note::Nag(other) if is_rival(*other))) {
            // `??` belongs next to the move, before any other glyph.
            self.0.insert(0, Note::Nag(glyph));
            mark = format!(" [%auto {glyph}] {word}");
        }
        let text = self.comment();
        text.push_str(if text.is_empty() { mark.trim_start() } else { &mark });
    }

    fn suggest(&mut self, ours: &Vocabulary, moves: &[Move], caption: &str) {
        let notes = vec![(moves.len(), Note::Comment(format!("[%auto {}] {caption}", ours.signature(moves, caption))))];
        self.0.push(Note::Variation(Line { moves: moves.to_vec(), notes }));
    }

    fn has_line(&self, moves: &[Move]) -> bool {
        self.0.iter().any(|note| matches!(note, Note::Variation(line) if line.moves.starts_with(moves)))
    }
}

/// The results are the mover's.
fn earlier_caption(&Figures { games, white, draws, black, score, .. }: &Figures, white_moved: bool) -> String {
    let (wins, losses) = if white_moved { (white, black) } else { (black, white) };
    let score = score.map(|score| format!(" (+{wins} ={draws} -{losses}), score {:.0}%", 100.0 * score));
    format!("Earlier games: {games}{}", score.unwrap_or_default())
}

/// Takes a position's score from the game wherever its `[%eval]` is deeper, or does not give its depth.
pub(super) fn keep_deeper(game: &Game, evaluations: &mut [Evaluation]) {
    for (ply, evaluation) in evaluations.iter_mut().enumerate() {
        if let Some((ours, theirs)) = evaluation.depth.zip(game.mainline.notes_at(ply).eval())
            && theirs.depth.is_none_or(|depth| depth > ours)
        {
            (evaluation.score, evaluation.depth, evaluation.is_kept) = (theirs.score, theirs.depth, true);
        }
    }
}

/// `novelty` is `None` if no database was asked, and then an earlier finding of one stays.
pub(super) fn annotate(game: &mut Game, engine: &str, review: &Review, novelty: Option<Option<&Novelty>>) {
    let signature = format!("tabiya, {engine}");
    let is_repeat = game.tags.get(TAG).is_some_and(|value| value.starts_with("tabiya, "));
    // The tag speaks for the evaluations, so it stays as it is if they all do.
    if review.evaluations[1..].iter().any(|evaluation| !evaluation.is_kept && evaluation.depth.is_some()) {
        if is_repeat { game.tags.set(TAG, &signature) } else { game.tags.rewrite(TAG, &signature) }
    }

    let mut old = std::mem::take(&mut game.mainline.notes).into_iter().peekable();
    for at in 0..=game.mainline.moves.len() {
        let here = std::iter::from_fn(|| old.next_if(|(other, _)| *other == at));
        let mut notes = MoveNotes(here.map(|(_, note)| note).collect());
        if let Some(ply) = at.checked_sub(1) {
            // The mark and best line of a deeper analysis of ours stay with its evaluation.
            let evaluation = &review.evaluations[at];
            let is_settled = is_repeat && evaluation.is_kept;
            if !is_settled {
                notes.forget(&ENGINE);
            }
            if novelty.is_some() {
                notes.forget(&DATABASE);
            }
            if !evaluation.is_kept {
                notes.evaluate(evaluation, is_repeat);
            }
            let novelty = novelty.flatten().filter(|novelty| novelty.ply == ply);
            if novelty.is_some() {
                notes.mark(DATABASE.marks[0]);
            }
            if let Some(judgement) = review.judgements[ply].filter(|_| !is_settled) {
                add_judgement(&mut notes, judgement, review, ply);
            }
            for (m, figures) in novelty.iter().flat_map(|novelty| &novelty.earlier).take(EARLIER_MOVES) {
                notes.suggest(
                    &DATABASE,
                    &[*m],
                    &earlier_caption(figures, game.start.white_to_move() == (ply % 2 == 0)),
                );
            }
        }
        game.mainline.notes.extend(notes.0.into_iter().map(|note| (at, note)));
    }
}

fn add_judgement(notes: &mut MoveNotes, judgement: Judgement, review: &Review, ply: usize) {
    notes.mark(ENGINE.marks[judgement as usize]);
    let before = &review.evaluations[ply];
    let best = &before.best[..before.best.len().min(BEST_PLIES)];
    if !notes.has_line(best) {
        notes.suggest(&ENGINE, best, &format!("Best line: {}", before.score));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Score;
    use crate::notation::pgn::tests::read_one;
    use crate::notation::{Notation, pgn};

    /// Annotates a game of one move each, where the engine likes 1. d4 and 1... c5.
    fn annotated(pgn: &str, scores: [i32; 3]) -> Game {
        annotated_at(16, pgn, scores)
    }

    fn annotated_at(depth: u32, pgn: &str, scores: [i32; 3]) -> Game {
        let mut game = read_one(pgn);
        let evaluate = |((position, best), score): ((crate::Position, &str), i32)| Evaluation {
            score: Score::Centipawns(score),
            depth: Some(depth),
            is_kept: false,
            best: vec![position.parse_move(best).unwrap()],
        };
        let mut evaluations: Vec<_> = game.positions().zip(["d4", "c5", "a3"]).zip(scores).map(evaluate).collect();
        keep_deeper(&game, &mut evaluations);
        let review = Review::new(&game, evaluations);
        annotate(&mut game, &format!("Engine, depth {depth}"), &review, None);
        game
    }

    fn movetext(game: &Game) -> String {
        let mut text = String::new();
        pgn::write_moves(&mut text, game, Notation::San);
        text.trim_end().to_owned()
    }

    #[test]
    fn what_was_there_is_kept() {
        let game = annotated("{Start} 1. e4! {[%eval 0.3,9] [%clk 0:01:00]} e5 $10 {Solid} (1... e6) *", [0, -60, 200]);
        assert_eq!(
            movetext(&game),
            "{Start} 1. e4 $1 {[%eval -0.60,16] [%originaleval 0.3,9] [%clk 0:01:00] [%auto] Inaccuracy.} \
             (1. d4 {[%auto best b177] Best line: 0.00}) 1... e5 $4 $10 {[%eval 2.00,16] Solid [%auto 4] Blunder.} (1... e6) \
             (1... c5 {[%auto best 6c56] Best line: -0.60}) *"
        );
    }

    #[test]
    fn a_second_analysis_replaces_the_first() {
        let long = "word ".repeat(9);
        for source in [
            "1. e4 e5 *".to_owned(),
            "1. e4?? {[%eval 0.3,9]} e5 ; a } brace\n (1... c5 2. Nf3) {After} *".to_owned(),
            format!("1. e4 {{{long}}} {{Two}} e5 {{{long} more}} *"),
        ] {
            // Writing splits a comment at a brace, which is not the analysis's doing.
            let source = read_one(&source).to_pgn(Notation::San);
            let first = annotated(&source, [0, -200, 200]).to_pgn(Notation::San);
            for scores in [[0, -200, 200], [0, 0, 0], [0, -60, 0]] {
                let words = |game: Game| game.to_pgn(Notation::San).split_whitespace().collect::<Vec<_>>().join(" ");
                assert_eq!(words(annotated(&first, scores)), words(annotated(&source, scores)));
            }
        }
    }

    #[test]
    fn an_evaluation_is_never_replaced_by_a_shallower_one() {
        let deep = annotated_at(30, "1. e4 e5 *", [0, 0, 200]);
        assert_eq!(annotated_at(8, &deep.to_pgn(Notation::San), [0, -300, -300]), deep);

        // Theirs stay, whether deeper or of unknown depth, and the marks follow them.
        let theirs = annotated("1. e4 {[%eval 10,17]} e5 {[%eval 0.7]} *", [0, -300, -300]);
        assert_eq!(theirs.tags.get(TAG), None);
        assert!(
            movetext(&theirs)
                .starts_with("1. e4 {[%eval 10,17]} 1... e5 $6 {[%eval 0.7] [%auto 6] Inaccuracy.} (1... c5")
        );
    }

    #[test]
    fn notes_that_only_look_like_ours_are_kept() {
        let source = "1. e4 (1. c4 {Best line: 0.10}) e5 (1... e6 {Best line!}) *";
        let first = annotated(source, [0, 0, 200]).to_pgn(Notation::San);
        let edited = first.replace("Blunder.}", "Blunder.} {[%eval 1.5]}");
        assert_eq!(
            movetext(&annotated(&edited, [0, 0, 0])).replace('\n', " "),
            "1. e4 {[%eval 0.00,16]} (1. c4 {Best line: 0.10}) 1... e5 {[%eval 0.00,16] [%originaleval 1.5]} \
             (1... e6 {Best line!}) *"
        );
    }

    #[test]
    fn later_work_on_our_notes_is_kept() {
        let first = annotated("1. e4 e5 *", [0, 0, 200]).to_pgn(Notation::San);
        let edited =
            first.replace("$4", "$5").replace("Blunder.", "Blunder. Is it?").replace("line:", "line, I agree:");
        assert_eq!(
            movetext(&annotated(&edited, [0, 0, 0])).replace('\n', " "),
            "1. e4 {[%eval 0.00,16]} 1... e5 $5 {[%eval 0.00,16] Is it?} (1... c5 {[%auto best 057d] Best line, I agree: 0.00}) *"
        );
    }
}
