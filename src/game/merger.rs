//! Folds many games into one tree.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::{Comment, Event, Game, Line, Note, Outcome, RULES_TAG, limits};
use crate::cold_sort::ColdSort;
use crate::rules::{Key, Move, Position};

/// These are of one game's clocks, and would mislead in a tree of many.
const CLOCK_COMMANDS: [&str; 3] = ["clk", "emt", "timestamp"];

/// The games that are named in one place. Many end together if they were cut short.
const CITED: u64 = 3;

/// Folds games into one tree of variations for each starting position.
///
/// The move of most games is the main line, and each move at a fork has its results. A game is named where it ends.
/// Variations, glyphs and comments are kept, each once; clock times are not.
///
/// ```
/// use tabiya::game::Merger;
/// use tabiya::{Game, Notation};
///
/// let mut merger = Merger::default();
/// for text in ["1. e4 c5 *", "1. e4 e5 *", "1. e4 e5 2. f4 *"] {
///     merger.add(&Game::from_pgn(text, &())?)?;
/// }
/// let tree = merger.finish()?[0].to_pgn(Notation::San);
/// assert!(tree.contains("1. e4 e5 {2 games} (1... c5) 2. f4"));
/// # Ok::<(), tabiya::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Merger {
    nodes: Vec<TreeNode>,
    roots: Vec<Root>,
    root_of: HashMap<Key, usize>,
    /// Each node's comments, with their white space made uniform.
    known_comments: HashSet<(usize, String)>,
}

#[derive(Debug)]
struct Root {
    start: Position,
    rules: Option<String>,
    node: usize,
    /// The moves and notes of its tree.
    size: usize,
}

#[derive(Debug, Default)]
struct TreeNode {
    children: Vec<(Move, usize)>,
    /// The games whose mainline has it, by `Outcome`.
    results: [u64; 4],
    /// The comments that come before its move.
    introduction: Vec<String>,
    nags: Vec<u8>,
    comments: Vec<String>,
    /// The games with a known player that end here, and the first few.
    cited_games: u64,
    citations: Vec<String>,
}

/// Why games could not be folded into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MergeError {
    /// The tree would have more than 500,000 moves and notes, and so could not be read again.
    #[error("the merged game would have more than the limit of {} moves and notes", limits::MOVES_AND_NOTES)]
    TooLarge,
    /// Variations would nest more than 256 deep, or a line would have more than 20,000 plies.
    #[error(
        "the merged game would have variations nested deeper than {}, or a line longer than {} plies",
        limits::NESTING,
        limits::PLIES
    )]
    TooDeep,
}

impl TreeNode {
    fn games(&self) -> u64 {
        self.results.iter().sum()
    }

    /// `12 games, +5 =4 -3`, from White's side.
    fn figures(&self) -> Option<Note> {
        let [_, white, draws, black] = self.results;
        let results = if white + draws + black > 0 { format!(", +{white} ={draws} -{black}") } else { String::new() };
        (self.games() > 1).then(|| Note::Comment(format!("{} games{results}", self.games())))
    }

    fn notes(&self, has_figures: bool) -> impl Iterator<Item = Note> {
        let nags = self.nags.iter().copied().map(Note::Nag);
        let more = (self.cited_games > CITED).then(|| format!("and {} more", self.cited_games - CITED));
        let citations = self.citations.iter().cloned().chain(more).collect::<Vec<_>>().join("; ");
        let comments = self.comments.iter().cloned().chain(Some(citations).filter(|text| !text.is_empty()));
        nags.chain(self.figures().filter(|_| has_figures)).chain(comments.map(Note::Comment))
    }
}

impl Merger {
    /// Adds a game.
    ///
    /// # Errors
    /// [`MergeError::TooLarge`]
    pub fn add(&mut self, game: &Game) -> Result<(), MergeError> {
        let root = *self.root_of.entry(game.start.key()).or_insert_with(|| {
            let rules = game.tags.get(RULES_TAG).map(str::to_owned);
            self.roots.push(Root { start: game.start, rules, node: self.nodes.len(), size: 1 });
            self.nodes.push(TreeNode::default());
            self.roots.len() - 1
        });
        let (mut node, mut size) = (self.roots[root].node, self.roots[root].size);
        let mut events = game.mainline.events(node);
        while let Some(event) = events.next() {
            let at = *events.state();
            match event {
                Event::Moves(moves) => *events.state() = moves.iter().fold(at, |at, &m| self.child(at, m, &mut size)),
                Event::Nag(nag) if !self.nodes[at].nags.contains(&nag) => {
                    self.nodes[at].nags.push(nag);
                    size += 1;
                }
                Event::Comment(text) => {
                    let introduces = events.ply() == 0 && !events.path().is_mainline();
                    let first = events.line().moves.first().filter(|_| introduces);
                    let at = first.map_or(at, |&m| self.child(at, m, &mut size));
                    if let Some(text) = self.new_comment(at, text) {
                        let node = &mut self.nodes[at];
                        if introduces { &mut node.introduction } else { &mut node.comments }.push(text);
                        size += 1;
                    }
                }
                _ => {}
            }
        }
        self.nodes[node].results[game.result() as usize] += 1;
        for &m in &game.mainline.moves {
            node = self.child(node, m, &mut size);
            self.nodes[node].results[game.result() as usize] += 1;
        }
        if let Some(citation) = game.tags.citation() {
            let end = &mut self.nodes[node];
            size += usize::from(end.cited_games == 0);
            end.cited_games += 1;
            end.citations.extend((end.cited_games <= CITED).then_some(citation));
        }
        self.roots[root].size = size;
        if size > limits::MOVES_AND_NOTES { Err(MergeError::TooLarge) } else { Ok(()) }
    }

    fn child(&mut self, parent: usize, m: Move, size: &mut usize) -> usize {
        let (new, children) = (self.nodes.len(), &mut self.nodes[parent].children);
        if let Some(&(_, child)) = children.iter().find(|(played, _)| *played == m) {
            return child;
        }
        // A fork also brings a variation, and figures for both moves at most.
        *size += if children.is_empty() { 1 } else { 4 };
        children.push((m, new));
        self.nodes.push(TreeNode::default());
        new
    }

    /// What a comment adds to a node. A position has one evaluation.
    fn new_comment(&mut self, node: usize, text: &str) -> Option<String> {
        let has_eval = Comment::new(text).command("eval").is_some();
        let repeats_eval = has_eval && !self.known_comments.insert((node, "[%eval]".to_owned()));
        let text = Comment::new(text)
            .without(|command| CLOCK_COMMANDS.contains(&command.name) || command.name == "eval" && repeats_eval);
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        (!words.is_empty() && self.known_comments.insert((node, words))).then_some(text)
    }

    /// A game for each starting position, in the order in which they came.
    ///
    /// # Errors
    /// [`MergeError::TooDeep`]
    pub fn finish(mut self) -> Result<Vec<Game>, MergeError> {
        let games: Vec<_> = self.nodes.iter().map(TreeNode::games).collect();
        self.nodes.iter_mut().for_each(|node| node.children.cold_sort_by_key(|&(_, child)| Reverse(games[child])));
        let tree = |root: &Root| {
            let (mut game, count) = (Game::new(root.start), games[root.node]);
            game.tags.push("Event", &format!("{} merged", super::games_text(count)));
            game.tags.push("Result", Outcome::Unknown.as_str());
            root.rules.iter().for_each(|rules| game.tags.push(RULES_TAG, rules));
            let node = &self.nodes[root.node];
            game.mainline.notes.extend(node.notes(true).map(|note| (0, note)));
            self.extend(&mut game.mainline, &node.children, false, 0)?;
            Ok(game)
        };
        self.roots.iter().map(tree).collect()
    }

    /// Plays the first of some moves, with the others as its variations, and so on to the end of the line.
    fn extend<'a>(
        &'a self,
        line: &mut Line,
        mut choices: &'a [(Move, usize)],
        is_variation: bool,
        depth: usize,
    ) -> Result<(), MergeError> {
        while let [(m, first), others @ ..] = choices {
            if depth > limits::NESTING || line.moves.len() == limits::PLIES {
                return Err(MergeError::TooDeep);
            }
            let (node, ply) = (&self.nodes[*first], line.moves.len() + 1);
            // The notes before a move of the line itself follow the variations of the move before.
            line.notes.extend(node.introduction.iter().map(|text| (ply - 1, Note::Comment(text.clone()))));
            line.moves.push(*m);
            let forks = others.iter().any(|&(_, other)| self.nodes[other].games() > 0) || is_variation && ply == 1;
            line.notes.extend(node.notes(forks).map(|note| (ply, note)));
            for other in others.chunks(1) {
                let mut variation = Line::default();
                self.extend(&mut variation, other, true, depth + 1)?;
                line.notes.push((ply, Note::Variation(variation)));
            }
            choices = &node.children;
        }
        Ok(())
    }
}

#[test]
fn a_merged_game_has_every_line_and_can_be_read_again() {
    let (games, mut merger) = (crate::testing::random_games(5, 60), Merger::default());
    games.iter().for_each(|game| merger.add(game).unwrap());
    let read_back = |tree: &Game| Game::from_pgn(&tree.to_pgn(crate::Notation::San), &()).unwrap();
    let trees: Vec<_> = merger.finish().unwrap().iter().map(read_back).collect();
    let steps = |games: &[Game]| -> HashSet<_> {
        games.iter().flat_map(Game::walk).filter_map(|node| Some((node.previous.key(), node.played?))).collect()
    };
    assert_eq!(steps(&trees), steps(&games));
    assert_eq!(trees.len(), games.iter().map(|game| game.start.key()).collect::<HashSet<_>>().len());
}

#[test]
fn a_tree_too_large_to_read_again_is_refused() {
    let (mut game, mut merger) = (Game::new(Position::start(crate::Variant::Chess)), Merger::default());
    // The merger plays no moves, so any will do.
    let outcomes = (1..=26).map(|bits| {
        game.mainline = Line::from_moves(vec![Move::from_bits(bits); limits::PLIES - 10]);
        merger.add(&game)
    });
    assert_eq!({ outcomes }.position(|outcome| outcome == Err(MergeError::TooLarge)), Some(25));
}
