//! A tree of moves as the rows of a table.

use std::borrow::Borrow;

use crate::cli::table::clipped;
use tabiya::notation::MoveWriter;
use tabiya::stats::{Branch, walk};
use tabiya::{Figures, Opening};

/// A longer run of moves goes on in a row of its own.
const RUN: usize = 7;

/// A run of moves with no fork.
pub(in crate::cli) struct Run<'a, T> {
    /// The moves, after the lines that show their place in the tree.
    pub text: String,
    /// Those of the last move, and so of the whole line.
    pub stats: &'a T,
    /// How often the line is played from the position before the run.
    pub share: f64,
    /// The last name that the run brings, less what the names before it have said.
    pub name: String,
}

/// `writer` stands at the root, whose opening is `named`.
pub(in crate::cli) fn runs<'a, T: Borrow<Figures>>(
    tree: &'a [Branch<T>],
    writer: MoveWriter,
    named: Option<&'a Opening>,
) -> Vec<Run<'a, T>> {
    let mut runs = Vec::new();
    add(&mut runs, tree, writer, None, named);
    runs
}

fn add<'a, T: Borrow<Figures>>(
    runs: &mut Vec<Run<'a, T>>,
    tree: &'a [Branch<T>],
    before: MoveWriter,
    indent: Option<&str>,
    named: Option<&'a Opening>,
) {
    for (place, first) in tree.iter().enumerate() {
        let figures = |branch: &'a Branch<T>| -> &Figures { branch.stats.borrow() };
        // A row ends before it has lost half of its games, or its figures would say little of its first move.
        let only_reply = |branch: &&'a Branch<T>| match &branch.replies[..] {
            [reply] if 2 * figures(reply).games > figures(first).games => Some(reply),
            _ => None,
        };
        let run: Vec<_> = std::iter::successors(Some(first), only_reply).take(RUN).collect();
        let (last, mut writer) = (run[run.len() - 1], before);
        let moves = writer.numbered(&run.iter().map(|branch| branch.played).collect::<Vec<_>>());
        let (own_prefix, reply_prefix) = if place + 1 < tree.len() { ("├ ", "│ ") } else { ("└ ", "  ") };
        let [own_prefix, reply_prefix] =
            [own_prefix, reply_prefix].map(|mark| indent.map(|indent| format!("{indent}{mark}")).unwrap_or_default());
        let opening = run.iter().rev().find_map(|branch| branch.opening.as_ref());
        let name = opening.filter(|_| opening != named).map(|opening| short_name(opening, named));
        let name = if last.transposes { "(transposes)".to_owned() } else { name.unwrap_or_default() };
        let share = run.iter().map(|branch| figures(branch).share).product();
        runs.push(Run { text: own_prefix + &moves, stats: &last.stats, share, name });
        add(runs, &last.replies, writer, Some(&reply_prefix), opening.or(named));
    }
}

/// The code and the name, without the parts that it shares with an earlier name.
pub(in crate::cli) fn short_name(opening: &Opening, earlier: Option<&Opening>) -> String {
    let earlier = earlier.iter().flat_map(|earlier| earlier.name.split([':', ',']));
    let shared = opening.name.split([':', ',']).zip(earlier).take_while(|(part, other)| part == other);
    let rest = opening.name.get(shared.map(|(part, _)| part.len() + 1).sum::<usize>()..).unwrap_or_default();
    clipped(&format!("{} {}", opening.eco, rest.trim_start()), 44)
}

/// Each branch, parents first, with the whole line that ends in it.
pub(in crate::cli) fn lines<T>(tree: &[Branch<T>], writer: MoveWriter) -> Vec<(String, &Branch<T>)> {
    let mut lines = Vec::new();
    walk(tree, &mut |path| {
        let moves: Vec<_> = path.iter().map(|branch| branch.played).collect();
        lines.extend(path.last().map(|&last| ({ writer }.numbered(&moves), last)));
    });
    lines
}
