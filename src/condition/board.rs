//! Tests of the board: a position, a material balance or a pattern at some point of a game.

use std::ops::ControlFlow;

use super::MatchPlace;
use super::pattern::Pattern;
use crate::game::{Game, NodePath};
use crate::rules::{Key, Material, Move, Position, Variant};

/// The name of the test that all the board's filters hold in one position.
pub(super) const TOGETHER: &str = "together";

/// A position asked for, or one of its reflections.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Symmetry {
    pub colours_swapped: bool,
    pub mirrored: bool,
}

impl Symmetry {
    /// The plain view first.
    pub(crate) fn all(either_colour: bool, mirror: bool) -> Vec<Symmetry> {
        let views = [(false, false), (true, false), (false, true), (true, true)].into_iter();
        let wanted = views.filter(|&(swapped, mirrored)| (either_colour || !swapped) && (mirror || !mirrored));
        wanted.map(|(colours_swapped, mirrored)| Symmetry { colours_swapped, mirrored }).collect()
    }

    pub(crate) fn key(self, position: &Position) -> Key {
        let position = if self.colours_swapped { position.colours_swapped() } else { *position };
        if self.mirrored { position.mirrored().key() } else { position.key() }
    }

    /// Turns a move of the reflection into one of the position asked for.
    pub(crate) fn turn(self, m: Move) -> Move {
        let flip = u16::from(self.colours_swapped) * 56 + u16::from(self.mirrored) * 7;
        if m.is_null() { m } else { Move::from_bits(m.bits() ^ flip ^ flip << 6) }
    }
}

fn material_key(position: &Position) -> Key {
    position.material().key(position.variant())
}

/// What one filter asks of a position.
#[derive(Clone, Debug)]
pub(super) enum Sought {
    /// Either of two readings of a FEN, which are nearly always the same.
    Position(Box<[Position; 2]>),
    /// Any of these.
    Material(Vec<Material>),
    Pattern(Pattern),
}

/// A [`Sought`] in one view.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Term {
    Position([Key; 2]),
    /// Sorted.
    Material(Vec<u64>),
    Pattern(Pattern),
}

/// In some position of a game, all the terms of one view hold.
#[derive(Clone, Debug)]
pub(crate) struct BoardTest {
    name: &'static str,
    views: Vec<Vec<Term>>,
    /// Whether that position may be in a side line.
    pub in_variations: bool,
}

/// A line passes a test just if it has one of these keys.
pub(crate) struct IndexKeys {
    pub keys: Vec<Key>,
    pub key_of: fn(&Position) -> Key,
}

impl BoardTest {
    /// With no `variant`, the material may be that of chess or of shatranj.
    pub(super) fn new<'a>(
        name: &'static str,
        all: impl Iterator<Item = &'a Sought> + Clone,
        views: &[Symmetry],
        variant: Option<Variant>,
        in_variations: bool,
    ) -> BoardTest {
        let variants = variant.map_or(vec![Variant::Chess, Variant::Shatranj], |variant| vec![variant]);
        let term = |sought: &Sought, view: &Symmetry| match sought {
            Sought::Position(readings) => Term::Position(readings.each_ref().map(|position| view.key(position))),
            Sought::Pattern(pattern) => Term::Pattern(pattern.turned(view.colours_swapped, view.mirrored)),
            Sought::Material(balances) => {
                let turned = balances.iter().map(|&one| if view.colours_swapped { one.colours_swapped() } else { one });
                let mut keys: Vec<_> =
                    turned.flat_map(|one| variants.iter().map(move |&rules| one.key(rules).0)).collect();
                keys.sort_unstable();
                Term::Material(keys)
            }
        };
        let views = views.iter().map(|view| all.clone().map(|sought| term(sought, view)).collect()).collect();
        BoardTest { name, views, in_variations }
    }

    /// Whether it is the test of the filter's own position.
    pub(crate) fn is_position(&self) -> bool {
        matches!(self.views[0][..], [Term::Position(_)])
    }

    /// For a test of a position or of material alone.
    pub(crate) fn index_keys(&self) -> Option<IndexKeys> {
        let mut keys = Vec::new();
        for view in &self.views {
            match &view[..] {
                [Term::Position(readings)] => keys.extend(readings.map(|key| key.0)),
                [Term::Material(some)] => keys.extend(some),
                _ => return None,
            }
        }
        keys.sort_unstable();
        keys.dedup();
        let key_of = if self.is_position() { Position::key } else { material_key };
        Some(IndexKeys { keys: keys.into_iter().map(Key).collect(), key_of })
    }

    /// Whether it asks for a pattern or for pawns.
    pub(crate) fn has_pattern(&self) -> bool {
        self.views[0].iter().any(|term| matches!(term, Term::Pattern(_)))
    }

    #[inline]
    fn fits(&self, position: &Position) -> bool {
        (0..self.views.len()).any(|view| self.fits_in(view, position))
    }

    /// Whether a position fits in one of the condition's views.
    #[inline]
    pub(crate) fn fits_in(&self, view: usize, position: &Position) -> bool {
        let holds = |term: &Term| match term {
            Term::Position(readings) => readings.contains(&position.key()),
            Term::Material(keys) => keys.binary_search(&material_key(position).0).is_ok(),
            Term::Pattern(pattern) => pattern.fits(position),
        };
        self.views[view].iter().all(holds)
    }

    /// One step of a replay, which breaks with the matching ply, or with `None` once no later position can match.
    #[inline]
    pub(crate) fn step(&self, ply: usize, position: &Position) -> ControlFlow<Option<usize>> {
        let is_hopeless = |term: &Term| matches!(term, Term::Pattern(pattern) if pattern.is_out_of_reach(position));
        if self.fits(position) {
            ControlFlow::Break(Some(ply))
        } else if ply.is_multiple_of(4) && self.views.iter().all(|terms| terms.iter().any(is_hopeless)) {
            ControlFlow::Break(None)
        } else {
            ControlFlow::Continue(())
        }
    }

    pub(super) fn find(&self, game: &Game) -> Option<MatchPlace> {
        let mainline = game.positions().enumerate().try_for_each(|(ply, position)| self.step(ply, &position));
        let in_side_line = || {
            let has_some = self.in_variations && game.mainline().depth() > 0;
            has_some.then(|| game.walk().find(|node| self.fits(&node.position)))?.map(|node| node.path)
        };
        let path = mainline.break_value().flatten().map(NodePath::mainline).or_else(in_side_line)?;
        Some(MatchPlace::new(self.name, path))
    }
}
