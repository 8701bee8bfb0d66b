//! Gives the copy that is kept whatever only another copy has.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::conflict::{has_words, identifies, is_unknown, known, normalized};
use crate::game::{Comment, Date, Game, Line, Note, RULES_TAG, Tags, limits};
use crate::names::Name;
use crate::rules::Key;

/// Tags that describe one copy's own text or moves, and would be false of another.
const OWN_TAGS: &[&str] = &["PlyCount", "CurrentPosition", "SourceLine", "FEN", "SetUp", "Variant"];
/// A game takes no more copies once the tags that list their values are this long together.
const MAX_LIST_BYTES: usize = 4096;
/// With more notes than this at one move, a new one is only looked up, and not compared with each.
const CROWDED: usize = 32;

/// What a game took from a copy.
#[derive(Debug, Default)]
pub(crate) struct Gains {
    pub tags: Vec<String>,
    /// Comments, glyphs and variations, and the doubts that the copy settled.
    pub notes: usize,
}

impl Gains {
    pub(crate) fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.notes == 0
    }
}

/// The plies of the mainline that are marked `[%doubt]`.
pub(super) fn doubts(game: &Game) -> impl Iterator<Item = usize> {
    let is_doubt = |note: &Note| matches!(note, Note::Comment(text) if Comment::new(text).command("doubt").is_some());
    game.mainline.notes.iter().filter(move |(_, note)| is_doubt(note)).map(|(ply, _)| *ply)
}

/// A note with no `[%doubt]`, unless that was all of it.
fn without_doubt(note: &Note) -> Option<Note> {
    match note {
        Note::Comment(text) if text.contains("[%doubt") => {
            let rest = Comment::new(text).without(|command| command.name == "doubt");
            (!rest.is_empty()).then_some(Note::Comment(rest))
        }
        _ => Some(note.clone()),
    }
}

/// A game that takes in its copies. The time for one copy does not grow with the number of copies.
pub(crate) struct Merger {
    pub game: Game,
    doubts: Vec<usize>,
    /// Roughly what the notes take as text.
    bytes: usize,
    /// A hash of each note at the crowded plies.
    seen: HashSet<u64>,
}

impl Merger {
    pub(crate) fn new(game: Game) -> Merger {
        Merger { doubts: doubts(&game).collect(), bytes: measure(&game.mainline).1, seen: HashSet::default(), game }
    }

    /// Takes the new tags and notes of a copy, which must not have more moves. `None`, with nothing changed, if the
    /// result could pass the limits of a game.
    pub(crate) fn absorb(&mut self, copy: &Game) -> Option<Gains> {
        if self.game == *copy {
            return Some(Gains::default());
        }
        let (tags, (depth, bytes)) = (&self.game.tags, measure(&copy.mainline));
        let list_lengths = tags.iter().filter(|(tag, _)| is_list_tag(tag)).map(|(_, value)| value.len());
        if tags.len() + copy.tags.len() > limits::TAGS
            || list_lengths.sum::<usize>() > MAX_LIST_BYTES && *tags != copy.tags
            || depth >= limits::NESTING
            || self.bytes + bytes > limits::TEXT_BYTES / 2
        {
            return None;
        }
        let notes = self.add_notes(copy);
        self.bytes += if notes > 0 { bytes } else { 0 };
        Some(Gains { tags: add_tags(&mut self.game.tags, &copy.tags, notes > 0), notes })
    }

    /// Returns how many notes were new or settled. A move stays in doubt only if both copies doubt it.
    fn add_notes(&mut self, copy: &Game) -> usize {
        let (line, theirs) = (&mut self.game.mainline, &copy.mainline);
        let common = line.moves.iter().zip(&theirs.moves).take_while(|(a, b)| a == b).count();
        let is_settled = |ply: &mut usize| *ply <= common && theirs.notes_at(*ply).command("doubt").is_none();
        let settled: HashSet<_> = self.doubts.extract_if(.., is_settled).collect();
        if !settled.is_empty() {
            let settle = |(ply, note)| Some((ply, if settled.contains(&ply) { without_doubt(&note)? } else { note }));
            line.notes = std::mem::take(&mut line.notes).into_iter().filter_map(settle).collect();
        }
        let keys = |game: &Game| game.positions().map(|position| position.key()).collect::<Vec<Key>>();
        let is_transposed = theirs.notes.last().is_some_and(|(ply, _)| *ply > common);
        let [our_keys, their_keys] = if is_transposed { [&self.game, copy].map(keys) } else { Default::default() };
        // A note belongs to a move in a position. Those on moves of another order keep that order, as a variation.
        let (mut added, mut other_order) = (settled.len(), Line::default());
        for (at, note) in &theirs.notes {
            let is_shared_doubt = *at <= common && self.doubts.binary_search(at).is_ok();
            let Some(note) = (if is_shared_doubt { Some(note.clone()) } else { without_doubt(note) }) else { continue };
            let moves = &self.game.mainline.moves;
            let same_move =
                |&ply: &usize| our_keys[ply - 1] == their_keys[at - 1] && moves[ply - 1] == theirs.moves[at - 1];
            let nearest = || (1..=moves.len()).filter(same_move).min_by_key(|ply| ply.abs_diff(*at));
            match if *at <= common { Some(*at) } else { nearest() } {
                Some(ply) => added += usize::from(self.add_note(ply, note)),
                None => {
                    other_order.moves.extend(&theirs.moves[common + other_order.moves.len()..*at]);
                    other_order.notes.push((at - common, note));
                }
            }
        }
        let notes = other_order.notes.len();
        added + if notes > 0 && self.add_note(common + 1, Note::Variation(other_order)) { notes } else { 0 }
    }

    /// Returns whether the note was new.
    fn add_note(&mut self, ply: usize, note: Note) -> bool {
        let line = &mut self.game.mainline;
        let Some(first) = line.notes_after(ply).next().filter(|_| line.notes_after(ply).nth(CROWDED).is_some()) else {
            return line.annotate_if_new(ply, &note);
        };
        let hash = |note: &Note| xxh3_64_with_seed(format!("{note:?}").as_bytes(), ply as u64);
        if !self.seen.contains(&hash(first)) {
            self.seen.extend(line.notes_after(ply).map(hash));
        }
        let is_new = self.seen.insert(hash(&note));
        if is_new {
            line.notes.insert(line.notes.partition_point(|(at, _)| *at <= ply), (ply, note));
        }
        is_new
    }
}

/// A game with the notes of another version of it. `None` if they have no place, or could pass the limits of a game.
pub(crate) fn with_notes_of(game: Game, mut other: Game) -> Option<Game> {
    let Some(&(last_noted, _)) = other.mainline.notes.last() else { return Some(game) };
    let has_room = other.start == game.start && last_noted <= game.mainline.moves.len();
    other.mainline.moves.truncate(last_noted);
    other.tags = game.tags.clone();
    // The other version settles no doubt.
    let mut merger = Merger { doubts: Vec::new(), ..Merger::new(game) };
    has_room.then(|| merger.absorb(&other)).flatten().map(|_| merger.game)
}

/// Whether a tag is about one copy's own text or state, and may be false of a later one.
pub(crate) fn describes_one_copy(tag: &str) -> bool {
    OWN_TAGS.contains(&tag) || tag == "Termination" || tag == RULES_TAG || tag.starts_with("Original")
}

/// How deep a line's variations go, and roughly the bytes of its text.
fn measure(line: &Line) -> (usize, usize) {
    line.notes.iter().fold((0, 8 * line.moves.len()), |(depth, bytes), (_, note)| match note {
        Note::Variation(line) => {
            let inner = measure(line);
            (depth.max(1 + inner.0), bytes + inner.1)
        }
        Note::Comment(text) => (depth, bytes + text.len() + 3),
        Note::Nag(_) => (depth, bytes + 4),
    })
}

/// Whether a tag holds a list of values from several copies.
fn is_list_tag(tag: &str) -> bool {
    tag == "Annotator" || tag.starts_with("Other")
}

/// Whether `fuller` says all that `value` does. Both are known, and from copies of one game.
fn says_all(tag: &str, fuller: &str, value: &str) -> bool {
    let parts = |date: Date| [date.year(), date.month(), date.day()];
    match (tag, Date::from_pgn(fuller).zip(Date::from_pgn(value))) {
        _ if normalized(fuller) == normalized(value) => true,
        (_, Some((fuller, date))) => parts(date).iter().zip(parts(fuller)).all(|(a, b)| a.is_none() || *a == b),
        ("Round", _) => {
            fuller.split('.').filter(|part| *part != "?").count()
                >= value.split('.').filter(|part| *part != "?").count()
        }
        ("White" | "Black", _) => Name::new(fuller).letters() >= Name::new(value).letters(),
        _ => !identifies(tag) && has_words(fuller, value),
    }
}

/// Takes the values that are new or fuller. One that only differs, such as a rating, is kept as `Other<tag>`.
/// Returns the tags that changed.
fn add_tags(ours: &mut Tags, theirs: &Tags, took_notes: bool) -> Vec<String> {
    let mut changed: Vec<String> = Vec::new();
    // A broadcast saved during play is `Unterminated`, which the finished game is not.
    let outdated = known(theirs, "Result").is_none() && known(ours, "Result").is_some();
    let is_own = |tag: &str| OWN_TAGS.contains(&tag) || outdated && tag == "Termination";
    for (tag, value) in theirs.iter().filter(|(tag, value)| !is_own(tag) && !is_unknown(tag, value)) {
        // What a value was before it was rewritten goes only where the value goes.
        let rewritten = tag.strip_prefix("Original").filter(|base| theirs.get(base).is_some());
        if rewritten.is_some_and(|base| !changed.iter().any(|tag| tag == base)) {
            continue;
        }
        // A name that an alias gave was chosen by the user.
        let is_chosen = matches!(tag, "White" | "Black") && ours.get(&format!("Original{tag}")).is_some();
        let (name, value) = match known(ours, tag) {
            None => (tag.to_owned(), value.to_owned()),
            Some(own) if own == value || is_chosen || says_all(tag, own, value) => continue,
            Some(own) if !is_list_tag(tag) && says_all(tag, value, own) => (tag.to_owned(), value.to_owned()),
            Some(_) => {
                let is_list = tag.starts_with("Other") || tag == "Annotator" && took_notes;
                let name = if is_list { tag.to_owned() } else { format!("Other{tag}") };
                match known(ours, &name) {
                    Some(list) if list.split("; ").any(|listed| listed == value) => continue,
                    Some(list) => (name, format!("{list}; {value}")),
                    None => (name, value.to_owned()),
                }
            }
        };
        ours.set(&name, &value);
        changed.push(name);
    }
    changed
}
