//! The address of a place in a game's tree.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

/// A place in a game: after a move, or at the start of a line.
///
/// As text it is a ply of the mainline, followed by two numbers for each variation entered: which
/// variation of that move it is, from 1, and how many of its moves are played.
///
/// | Path | In `1. e4 e5 (1... c5 2. Nf3 (2. c3)) (1... e6) 2. f4` |
/// |---|---|
/// | `0` | the starting position |
/// | `3` | after `2. f4` |
/// | `2.2.1` | after `1... e6` |
/// | `2.1.2.1.1` | after `2. c3` |
///
/// Paths sort in the order in which PGN writes their moves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct NodePath {
    /// The variations entered, outermost first.
    pub(super) branches: Vec<Branch>,
    pub(super) ply: usize,
}

/// One variation of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Branch {
    /// The move that it replaces, from 1.
    pub ply: usize,
    /// Its place among that move's variations, from 0.
    pub index: usize,
}

impl NodePath {
    /// The place after `ply` moves of the mainline.
    pub fn mainline(ply: usize) -> NodePath {
        NodePath { branches: Vec::new(), ply }
    }

    /// Whether the place is in no variation.
    pub fn is_mainline(&self) -> bool {
        self.branches.is_empty()
    }

    /// How many variations it lies within.
    pub fn depth(&self) -> usize {
        self.branches.len()
    }

    /// The number of moves that lead here from the start of the game.
    pub fn ply(&self) -> usize {
        self.branches.iter().fold(self.ply, |sum, branch| sum.saturating_add(branch.ply - 1))
    }

    /// The place one move earlier, or `None` at the start of the game.
    pub fn parent(&self) -> Option<NodePath> {
        let mut path = self.clone().outermost();
        path.ply = path.ply.checked_sub(1)?;
        Some(path.outermost())
    }

    /// The start of a variation is also a place in the line that it leaves. This gives the latter.
    pub(super) fn outermost(mut self) -> NodePath {
        while self.ply == 0
            && let Some(branch) = self.branches.pop()
        {
            self.ply = branch.ply - 1;
        }
        self
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        self.branches.iter().flat_map(|branch| [branch.ply, branch.index + 1]).chain([self.ply])
    }
}

impl Ord for NodePath {
    fn cmp(&self, other: &NodePath) -> Ordering {
        self.numbers().cmp(other.numbers())
    }
}

impl PartialOrd for NodePath {
    fn partial_cmp(&self, other: &NodePath) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for NodePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.numbers().map(|number| number.to_string()).collect::<Vec<_>>().join("."))
    }
}

/// The text is not a [`NodePath`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a ply, such as 20, or a path into a variation, such as 7.1.3")]
#[non_exhaustive]
pub struct ParsePathError;

impl FromStr for NodePath {
    type Err = ParsePathError;

    fn from_str(text: &str) -> Result<NodePath, ParsePathError> {
        let numbers: Vec<usize> =
            text.trim().split('.').map(str::parse).collect::<Result<_, _>>().map_err(|_| ParsePathError)?;
        match numbers.as_chunks() {
            (pairs, &[ply]) if !pairs.as_flattened().contains(&0) => {
                let branches = pairs.iter().map(|&[ply, number]| Branch { ply, index: number - 1 }).collect();
                Ok(NodePath { branches, ply })
            }
            _ => Err(ParsePathError),
        }
    }
}

impl TryFrom<String> for NodePath {
    type Error = ParsePathError;

    fn try_from(text: String) -> Result<NodePath, ParsePathError> {
        text.parse()
    }
}

impl Serialize for NodePath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
