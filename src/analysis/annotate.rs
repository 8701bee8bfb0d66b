//! Writes findings into a game, in place of those of an earlier analysis and beside everything else.
//!
//! Our notes are known again by their form. A mark is `[%auto 4] Blunder.`, which names the glyph
//! that came with it, if one did. A variation stands beside a mark, and has one comment, at its end,
//! in a fixed form. One that someone has since added to is theirs, and stays.

use std::ops::Range;

use super::judge::{Judgement, Review};
use super::novelty::Novelty;
use crate::game::{Game, Line, Note};
use crate::rules::Move;
use crate::store::Tally;

/// Names the engine and its limit, and shows that the game's evaluations are ours.
const TAG: &str = "Analysis";
const BEST_PLIES: usize = 10;
const EARLIER_MOVES: usize = 3;

/// The marks and variations that one source of findings adds.
struct Vocabulary {
    marks: &'static [(u8, &'static str)],
    /// The comments that end its variations, without their digits, minus signs and spaces.
    captions: &'static [&'static str],
}

/// The marks are in the order of [`Judgement`].
const ENGINE: Vocabulary = Vocabulary {
    marks: &[(6, "Inaccuracy."), (2, "Mistake."), (4, "Blunder.")],
    captions: &["Bestline:.", "Bestline:#"],
};
const DATABASE: Vocabulary =
    Vocabulary { marks: &[(146, "Novelty.")], captions: &["Earliergames:", "Earliergames:(+=),score%"] };

/// Each `[%name ...]` in a comment: its place, and what follows the name.
fn commands<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = (Range<usize>, &'a str)> {
    text.match_indices("[%").filter_map(move |(start, _)| {
        let rest = text[start + 2..].strip_prefix(name)?;
        let value = &rest[..rest.bytes().take(200).position(|b| b == b']')?];
        let is_whole = value.chars().next().is_none_or(char::is_whitespace);
        is_whole.then(|| (start..start + 3 + name.len() + value.len(), value.trim()))
    })
}

/// Removes part of a comment, with the space that set it off.
fn cut(text: &mut String, part: Range<usize>) {
    let (before, after) = (&text[..part.start], &text[part.end..]);
    *text = if after.is_empty() { before.trim_end().to_owned() } else { [before, after.trim_start()].concat() };
}

/// The notes that follow one move.
struct Notes(Vec<Note>);

impl Notes {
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
            let mark = commands(text, "auto").find_map(|(place, glyph)| {
                let rest = text[place.end..].trim_start();
                let (_, word) = ours.marks.iter().find(|(_, word)| rest.starts_with(word))?;
                glyphs.extend(glyph.parse::<u8>());
                Some(place.start..text.len() - rest.len() + word.len())
            });
            was_marked |= mark.is_some();
            mark.into_iter().for_each(|mark| cut(text, mark));
        });
        if !was_marked {
            return;
        }
        let varies = |c: char| c.is_ascii_digit() || c == '-' || c.is_whitespace();
        let is_caption = |text: &str| ours.captions.contains(&&*text.replace(varies, ""));
        self.0.retain(|note| match note {
            Note::Nag(glyph) => !glyphs.contains(glyph),
            Note::Variation(line) => {
                !matches!(&line.notes[..], [(at, Note::Comment(text))] if *at == line.moves.len() && is_caption(text))
            }
            Note::Comment(_) => true,
        });
    }

    /// Readers take the first `[%eval]` that they find, so someone else's is kept under another name.
    fn retire_evaluations(&mut self, mut first_is_ours: bool) {
        self.edit(|text| {
            let places: Vec<_> = commands(text, "eval").map(|(place, _)| place).collect();
            for (index, place) in places.into_iter().enumerate().rev() {
                if index == 0 && std::mem::take(&mut first_is_ours) {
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

    fn evaluate(&mut self, command: &str) {
        let text = self.comment();
        *text = format!("{command} {text}").trim_end().to_owned();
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
        self.comment().push_str(&mark);
    }

    fn suggest(&mut self, moves: &[Move], caption: String) {
        let notes = vec![(moves.len(), Note::Comment(caption))];
        self.0.push(Note::Variation(Line { moves: moves.to_vec(), notes }));
    }

    fn has_line(&self, moves: &[Move]) -> bool {
        self.0.iter().any(|note| matches!(note, Note::Variation(line) if line.moves.starts_with(moves)))
    }
}

/// The results are the mover's.
fn earlier_caption(tally: &Tally, white_moved: bool) -> String {
    let [_, white, draws, black] = tally.results;
    let (wins, losses) = if white_moved { (white, black) } else { (black, white) };
    let score = crate::Figures::new(tally, 0, crate::rules::Color::from_white(white_moved))
        .score
        .map(|score| format!(" (+{wins} ={draws} -{losses}), score {:.0}%", 100.0 * score));
    format!("Earlier games: {}{}", tally.games(), score.unwrap_or_default())
}

/// `novelty` is `None` if no database was asked, and then an earlier finding of one stays.
pub(super) fn annotate(game: &mut Game, engine: &str, review: &Review, novelty: Option<Option<&Novelty>>) {
    let signature = format!("tabiya, {engine}");
    let again = game.tags.get(TAG).is_some_and(|value| value.starts_with("tabiya, "));
    if again {
        game.tags.set(TAG, &signature)
    } else {
        game.tags.rewrite(TAG, &signature)
    }

    let mut old = std::mem::take(&mut game.mainline.notes).into_iter().peekable();
    for at in 0..=game.mainline.moves.len() {
        let here = std::iter::from_fn(|| old.next_if(|(other, _)| *other == at));
        let mut notes = Notes(here.map(|(_, note)| note).collect());
        if let Some(ply) = at.checked_sub(1) {
            notes.forget(&ENGINE);
            if novelty.is_some() {
                notes.forget(&DATABASE);
            }
            notes.retire_evaluations(again);
            notes.evaluate(&format!("[%eval {}]", review.evaluations[at].score));
            let novelty = novelty.flatten().filter(|novelty| novelty.ply == ply);
            if novelty.is_some() {
                notes.mark(DATABASE.marks[0]);
            }
            if let Some(judgement) = review.judgements[ply] {
                add_judgement(&mut notes, judgement, review, ply);
            }
            for (m, tally) in novelty.iter().flat_map(|novelty| &novelty.earlier).take(EARLIER_MOVES) {
                notes.suggest(&[*m], earlier_caption(tally, game.start.white_to_move() == (ply % 2 == 0)));
            }
        }
        game.mainline.notes.extend(notes.0.into_iter().map(|note| (at, note)));
    }
}

fn add_judgement(notes: &mut Notes, judgement: Judgement, review: &Review, ply: usize) {
    notes.mark(ENGINE.marks[judgement as usize]);
    let before = &review.evaluations[ply];
    let best = &before.best[..before.best.len().min(BEST_PLIES)];
    if !notes.has_line(best) {
        notes.suggest(best, format!("Best line: {}", before.score));
    }
}

#[cfg(test)]
mod tests {
    use super::super::judge::Evaluation;
    use super::*;
    use crate::game::Score;
    use crate::notation::pgn::tests::read_one;
    use crate::notation::{Notation, pgn};

    /// Annotates a game of one move each, where the engine likes 1. d4 and 1... c5.
    fn annotated(pgn: &str, scores: [i32; 3]) -> Game {
        let mut game = read_one(pgn);
        let evaluate = |((position, best), score): ((crate::Position, &str), i32)| Evaluation {
            score: Score::Centipawns(score),
            best: vec![position.parse_move(best).unwrap()],
        };
        let review = Review::new(&game, game.positions().zip(["d4", "c5", "a3"]).zip(scores).map(evaluate).collect());
        annotate(&mut game, "Engine", &review, None);
        game
    }

    fn movetext(game: &Game) -> String {
        let mut text = String::new();
        pgn::write_moves(&mut text, game, Notation::San);
        text.trim_end().to_owned()
    }

    #[test]
    fn what_was_there_is_kept() {
        let game = annotated("{Start} 1. e4! {[%eval 0.3] [%clk 0:01:00]} e5 $10 {Solid} (1... e6) *", [0, -60, 200]);
        assert_eq!(
            movetext(&game),
            "{Start} 1. e4 $1 {[%eval -0.60] [%originaleval 0.3] [%clk 0:01:00] [%auto] Inaccuracy.} \
             (1. d4 {Best line: 0.00}) 1... e5 $4 $10 {[%eval 2.00] Solid [%auto 4] Blunder.} (1... e6) \
             (1... c5 {Best line: -0.60}) *"
        );
    }

    #[test]
    fn a_second_analysis_replaces_the_first() {
        let long = "word ".repeat(9);
        for source in [
            "1. e4 e5 *".to_owned(),
            "1. e4?? {[%eval 0.3]} e5 ; a } brace\n (1... c5 2. Nf3) {After} *".to_owned(),
            format!("1. e4 {{{long}}} {{Two}} e5 {{{long} more}} *"),
        ] {
            let first = annotated(&source, [0, -200, 200]).to_pgn(Notation::San);
            for scores in [[0, -200, 200], [0, 0, 0], [0, -60, 0]] {
                let words = |game: Game| game.to_pgn(Notation::San).split_whitespace().collect::<Vec<_>>().join(" ");
                assert_eq!(words(annotated(&first, scores)), words(annotated(&source, scores)));
            }
        }
    }

    #[test]
    fn notes_that_only_look_like_ours_are_kept() {
        let source = "1. e4 (1. c4 {Best line: 0.10}) e5 (1... e6 {Best line!}) *";
        let first = annotated(source, [0, 0, 200]).to_pgn(Notation::San);
        let edited = first.replace("Blunder.}", "Blunder.} {[%eval 1.5]}");
        assert_eq!(
            movetext(&annotated(&edited, [0, 0, 0])).replace('\n', " "),
            "1. e4 {[%eval 0.00]} (1. c4 {Best line: 0.10}) 1... e5 {[%eval 0.00] [%originaleval 1.5]} \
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
            "1. e4 {[%eval 0.00]} 1... e5 $5 {[%eval 0.00] Is it?} (1... c5 {Best line, I agree: 0.00}) *"
        );
    }
}
