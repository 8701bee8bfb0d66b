//! Gives the copy that is kept whatever only another copy has.

use crate::game::{Date, Game, Line, Note, Tags, limits};
use crate::names::Name;
use crate::rules::Key;

/// Tags that describe one copy's own text or moves, and would be false of another.
const OWN_TAGS: &[&str] = &["PlyCount", "CurrentPosition", "SourceLine", "FEN", "SetUp", "Variant"];

/// Whether a tag's value says nothing.
pub(crate) fn is_unknown(tag: &str, value: &str) -> bool {
    let blank = value.trim_matches(['?', '.', '-', ' ']);
    blank.is_empty() || tag == "Result" && blank == "*" || blank == "0" && (tag.ends_with("Elo") || tag.ends_with("Id"))
}

/// Whether `theirs` says what `ours` does, and more.
fn says_more(tag: &str, ours: &str, theirs: &str) -> bool {
    let parts = |date: Date| [date.year(), date.month(), date.day()];
    match (tag, Date::from_pgn(ours).zip(Date::from_pgn(theirs))) {
        _ if ours == theirs => false,
        _ if is_unknown(tag, ours) => true,
        (_, Some((ours, theirs))) => parts(ours).iter().zip(parts(theirs)).all(|(a, b)| a.is_none() || *a == b),
        ("Round", _) => theirs.strip_prefix(ours).is_some_and(|rest| rest.starts_with('.')),
        ("White" | "Black", _) => Name::new(ours).is_anonymous() && !Name::new(theirs).is_anonymous(),
        _ => false,
    }
}

/// What a game took from a copy.
#[derive(Debug, Default)]
pub(crate) struct Gains {
    pub tags: Vec<String>,
    /// Comments, glyphs and variations.
    pub notes: usize,
}

impl Gains {
    pub(crate) fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.notes == 0
    }
}

/// Fills the unknown tags of `kept` from a copy that is no longer, and adds the notes that it lacks.
/// `None`, with nothing changed, if the result could pass the limits of a game.
pub(crate) fn absorb(kept: &mut Game, copy: &Game) -> Option<Gains> {
    if kept == copy {
        return Some(Gains::default());
    }
    let new_tags = copy.tags.iter().filter(|(tag, _)| kept.tags.get(tag).is_none()).count();
    if kept.tags.len() + new_tags > limits::TAGS || copy.mainline.depth() >= limits::NESTING {
        return None;
    }
    let mut gains = Gains { tags: fill_tags(&mut kept.tags, &copy.tags), notes: add_notes(kept, copy) };
    if let Some((ours, theirs)) = kept.tags.get("Annotator").zip(copy.tags.get("Annotator"))
        && gains.notes > 0
        && !is_unknown("Annotator", theirs)
        && !ours.contains(theirs)
    {
        kept.tags.set("Annotator", &format!("{ours}; {theirs}"));
        gains.tags.push("Annotator".to_owned());
    }
    Some(gains)
}

fn fill_tags(ours: &mut Tags, theirs: &Tags) -> Vec<String> {
    let mut filled: Vec<String> = Vec::new();
    // A broadcast saved during play is `Unterminated`, which the finished game is not.
    let is_open = |tags: &Tags| tags.get("Result").is_none_or(|result| is_unknown("Result", result));
    let outdated = is_open(theirs) && !is_open(ours);
    let is_own = |tag: &str| OWN_TAGS.contains(&tag) || outdated && tag == "Termination";
    for (tag, value) in theirs.iter().filter(|(tag, value)| !is_own(tag) && !is_unknown(tag, value)) {
        // What a value was before it was rewritten goes only where the value goes.
        let rewritten = tag.strip_prefix("Original").filter(|base| theirs.get(base).is_some());
        if rewritten.is_none_or(|base| filled.iter().any(|tag| tag == base))
            && ours.get(tag).is_none_or(|known| says_more(tag, known, value))
        {
            ours.set(tag, value);
            filled.push(tag.to_owned());
        }
    }
    filled
}

/// Returns how many notes were new.
fn add_notes(kept: &mut Game, copy: &Game) -> usize {
    if copy.mainline.notes.is_empty() {
        return 0;
    }
    let [our_keys, their_keys] = [&*kept, copy].map(|game| game.positions().map(|at| at.key()).collect::<Vec<Key>>());
    let (line, theirs) = (&mut kept.mainline, &copy.mainline);
    let common = line.moves.iter().zip(&theirs.moves).take_while(|(a, b)| a == b).count();
    // A note belongs to a move in a position. Those on moves of another order keep that order, as a variation.
    let (mut added, mut other_order) = (0, Line::default());
    for (at, note) in &theirs.notes {
        let same_move =
            |&ply: &usize| our_keys[ply - 1] == their_keys[at - 1] && line.moves[ply - 1] == theirs.moves[at - 1];
        let nearest = || (1..=line.moves.len()).filter(same_move).min_by_key(|ply| ply.abs_diff(*at));
        match if *at <= common { Some(*at) } else { nearest() } {
            Some(ply) => added += usize::from(line.annotate_if_new(ply, note)),
            None => {
                other_order.moves.extend(&theirs.moves[common + other_order.moves.len()..*at]);
                other_order.notes.push((at - common, note.clone()));
            }
        }
    }
    let notes = other_order.notes.len();
    added + if notes > 0 && line.annotate_if_new(common + 1, &Note::Variation(other_order)) { notes } else { 0 }
}
