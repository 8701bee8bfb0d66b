//! A tree of the most played lines.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;
use serde::Serialize;

use crate::Result;
use crate::notation::MoveWriter;
use crate::openings::{Opening, OpeningId};
use crate::rules::{Move, Position};

/// A move, what is known of it, and the main replies.
#[derive(Clone, Debug, Serialize)]
pub struct Branch<T> {
    /// The move.
    #[serde(skip)]
    pub played: Move,
    /// In SAN.
    pub san: String,
    /// In UCI's notation.
    pub uci: String,
    /// In the notation asked for.
    pub text: String,
    /// The position after the move.
    pub fen: String,
    /// The name of that position, if it has one.
    pub opening: Option<Opening>,
    /// The games that played the move in that position, by any route.
    #[serde(flatten)]
    pub stats: T,
    /// Whether the tree has that position elsewhere, with its replies.
    pub transposes: bool,
    /// The most played first.
    pub replies: Vec<Branch<T>>,
}

/// The limits of a tree.
#[derive(Clone, Copy, Debug)]
pub struct TreeLimits {
    /// Plies from the root.
    pub depth: usize,
    /// Leaves.
    pub lines: usize,
    /// The games that a move needs.
    pub min_games: u64,
}

impl TreeLimits {
    /// Trees are walked by recursion, and become PGN variations.
    pub const MAX_DEPTH: usize = 100;
}

struct Node<T> {
    position: Position,
    played: Move,
    depth: usize,
    parent: usize,
    stats: Option<T>,
    transposes: bool,
    children: Vec<usize>,
}

/// Takes moves in the order of their games until the lines are used up, and then follows each
/// line along its most played moves. `moves_of` gives a position's moves with their games.
pub(super) fn grow<T>(
    root: MoveWriter,
    limits: TreeLimits,
    mut moves_of: impl FnMut(&Position) -> Result<Vec<(Move, u64, T)>>,
) -> Result<Vec<Branch<T>>> {
    let node = |position, played, depth, parent, stats| Node {
        position,
        played,
        depth,
        parent,
        stats,
        transposes: false,
        children: Vec::new(),
    };
    let mut nodes = vec![node(*root.position(), Move::NULL, 0, 0, None)];
    let (mut waiting, mut seen, mut lines) = (BinaryHeap::from([(0, Reverse(0))]), HashSet::default(), 1);
    while let Some((_, Reverse(index))) = waiting.pop() {
        let Node { position, depth, parent, .. } = nodes[index];
        if index > 0 {
            let forks = !nodes[parent].children.is_empty();
            if forks && lines >= limits.lines {
                continue;
            }
            lines += usize::from(forks);
            nodes[parent].children.push(index);
        }
        nodes[index].transposes = !seen.insert(position.key());
        if !nodes[index].transposes && depth < limits.depth.min(TreeLimits::MAX_DEPTH) {
            for (m, games, stats) in moves_of(&position)?.into_iter().filter(|(_, games, _)| *games >= limits.min_games)
            {
                waiting.push((games, Reverse(nodes.len())));
                nodes.push(node(position.after(m), m, depth + 1, index, Some(stats)));
            }
        }
    }
    Ok(branches(&mut nodes, 0, root))
}

fn branches<T>(nodes: &mut [Node<T>], parent: usize, writer: MoveWriter) -> Vec<Branch<T>> {
    let (before, children) = (nodes[parent].position, std::mem::take(&mut nodes[parent].children));
    let branch = |index: usize| {
        let Node { position, played, transposes, .. } = nodes[index];
        let mut writer = writer;
        Some(Branch {
            played,
            san: before.san(played),
            uci: before.uci(played),
            text: writer.play(played),
            fen: position.to_fen(),
            opening: OpeningId::at(position.key()).map(OpeningId::opening),
            stats: nodes[index].stats.take()?,
            transposes,
            replies: branches(nodes, index, writer),
        })
    };
    children.into_iter().filter_map(branch).collect()
}

/// Shows `visit` each branch with the path that ends in it, parents first.
pub fn walk<'a, T>(tree: &'a [Branch<T>], visit: &mut dyn FnMut(&[&'a Branch<T>])) {
    fn descend<'a, T>(tree: &'a [Branch<T>], path: &mut Vec<&'a Branch<T>>, visit: &mut dyn FnMut(&[&'a Branch<T>])) {
        for branch in tree {
            path.push(branch);
            visit(path);
            descend(&branch.replies, path, visit);
            path.pop();
        }
    }
    descend(tree, &mut Vec::new(), visit);
}
