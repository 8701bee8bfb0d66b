//! Compares a repertoire with a database, and makes the report.

use std::cmp::Reverse;

use super::chances::{Chances, figures_of};
use super::followed::{Followed, MoveGames};
use super::report::{
    Choice, Contradiction, Exit, Gap, LeftBy, ListLengths, ReachedMove, ReachedTree, RepertoireOptions,
    RepertoireReport, WhoseGames, WrittenMove,
};
use super::{GivenMove, Repertoire};
use crate::Result;
use crate::cold_sort::ColdSort;
use crate::diagnostics::Observer;
use crate::notation::Notation;
use crate::query::{Figures, Filter, Selection, Total};
use crate::rules::{Color, Move, Position};
use crate::stats::Sequence;
use crate::stats::tree::{self, TreeLimits};
use crate::store::Database;

/// All that is known of a repertoire and some games, from which the report and the file to study are made.
pub(super) struct Comparison<'a> {
    pub repertoire: &'a Repertoire,
    pub side: Color,
    side_is_guessed: bool,
    pub subject: Option<WhoseGames>,
    pub selection: Selection<'a>,
    pub everyone: Selection<'a>,
    pub followed: Followed,
    pub chances: Chances,
    pub top: usize,
    pub notation: Notation,
}

impl Database {
    /// Compares a repertoire with the games that a filter selects. The filter's `player` has the repertoire's colour
    /// unless it says otherwise, and its `opponent` has the other. Each name means one person.
    ///
    /// # Errors
    /// As for [`Database::one_person_each`] and [`Database::search`].
    pub fn repertoire_report(
        &self,
        repertoire: &Repertoire,
        filter: &Filter,
        options: &RepertoireOptions,
        observer: &dyn Observer,
    ) -> Result<RepertoireReport> {
        Comparison::new(self, repertoire, filter, options, observer)?.report()
    }
}

impl<'a> Comparison<'a> {
    pub(super) fn new(
        database: &'a Database,
        repertoire: &'a Repertoire,
        filter: &Filter,
        options: &RepertoireOptions<'a>,
        observer: &'a dyn Observer,
    ) -> Result<Comparison<'a>> {
        let (side, side_is_guessed) =
            options.side.map_or_else(|| repertoire.side(filter.colour()), |side| (side, false));
        let (filter, named_colour) = database.one_person_each(filter)?.seated(side);
        let selection = Selection::new(database, &filter, observer)?;
        let everyone = Selection::new(options.reference.unwrap_or(database), &Filter::default(), observer)?;
        let followed = repertoire.follow(&selection, side, observer)?;
        Ok(Comparison {
            repertoire,
            side,
            side_is_guessed,
            subject: named_colour.map(|colour| if colour == side { WhoseGames::Player } else { WhoseGames::Opponent }),
            chances: repertoire.chances(side, &followed, &everyone)?,
            selection,
            everyone,
            followed,
            top: options.top.unwrap_or(usize::MAX),
            notation: options.notation,
        })
    }

    pub(super) fn report(&self) -> Result<RepertoireReport> {
        let (exits, left, exit_count) = self.exits();
        let ((gaps, gap_count), (contradictions, contradiction_count)) = (self.gaps(), self.contradictions()?);
        Ok(RepertoireReport {
            side: self.side,
            side_is_guessed: self.side_is_guessed,
            positions: self.repertoire.entries.len(),
            subject: self.subject,
            names: self.selection.names().to_vec(),
            selected: self.followed.selected,
            left,
            games: self.followed.games.iter().take(self.top).copied().collect(),
            exits,
            trees: self.repertoire.roots().map(|root| self.tree(root)).collect::<Result<_>>()?,
            gaps,
            contradictions,
            totals: ListLengths { exits: exit_count, gaps: gap_count, contradictions: contradiction_count },
        })
    }

    fn line_to(&self, index: usize) -> Sequence {
        self.repertoire.line_to(&self.repertoire.entries[index].place, self.notation)
    }

    /// The figures of the selected games that played a move in an entry's position.
    pub(super) fn selected_figures(&self, index: usize, m: Move) -> Figures {
        let groups = &self.followed.played[index];
        let group = groups.iter().find(|group| group.next == Some(m));
        group.map(|group| group.total.figures(groups.iter().map(MoveGames::games).sum())).unwrap_or_default()
    }

    fn exits(&self) -> (Vec<Exit>, LeftBy, usize) {
        let by_entry = self.followed.exits.iter().enumerate();
        let mut all: Vec<_> =
            by_entry.flat_map(|(index, groups)| groups.iter().map(move |group| (index, group))).collect();
        all.cold_sort_by_key(|(_, group)| Reverse(group.games()));
        let (games, mut exits, mut kinds) = (self.followed.games.len() as u64, Vec::new(), [(Total::default(), 0); 3]);
        for &(index, group) in &all {
            let left = self.repertoire.left_by(index, group.next, self.side);
            let (total, listed) = &mut kinds[left as usize];
            total.merge(&group.total);
            *listed += 1;
            if *listed > self.top {
                continue;
            }
            let (entry, sequence) = (&self.repertoire.entries[index], self.line_to(index));
            let expected: Vec<_> = match entry.position.turn() == self.side {
                true => entry.recommended().collect(),
                false => entry.moves.iter().collect(),
            };
            exits.push(Exit {
                left,
                played: group.next.map(|m| WrittenMove::after(&sequence, m)),
                expected: expected.into_iter().map(|given| WrittenMove::after(&sequence, given.played)).collect(),
                figures: group.total.figures(games),
                latest: group.latest(),
                sequence,
            });
        }
        let [player, opponent, end] = kinds.map(|(total, _)| total.figures(games));
        (exits, LeftBy { player, opponent, end }, all.len())
    }

    fn tree(&self, root: usize) -> Result<ReachedTree> {
        let (root, limits) =
            (self.line_to(root), TreeLimits { depth: TreeLimits::MAX_DEPTH, lines: self.top, min_games: 0 });
        let moves_of = |position: &Position| {
            let Some(index) = self.repertoire.find(position) else { return Ok(Vec::new()) };
            let (is_ours, mut moves) = (position.turn() == self.side, Vec::new());
            // Where a line ends, the replies are gaps like any other, but nobody has left the repertoire by them.
            for next in
                self.chances.continuations[index].iter().filter(|_| !self.repertoire.entries[index].moves.is_empty())
            {
                let figures = self.selected_figures(index, next.played);
                let chance = rounded_chance(self.chances.of_position[index] * next.probability);
                let stats = ReachedMove { figures, in_repertoire: next.leads_to.is_some(), chance };
                moves.extend((figures.games > 0 || is_ours).then_some((next.played, figures.games, stats)));
            }
            Ok(moves)
        };
        let tree =
            if self.followed.games.is_empty() { Vec::new() } else { tree::grow(root.writer(0), limits, moves_of)? };
        Ok(ReachedTree { root, tree })
    }

    /// Whether someone who keeps to the repertoire never has an entry's position, since it follows a warning.
    pub(super) fn is_avoided(&self, index: usize) -> bool {
        self.followed.is_after_warning[index] && self.chances.of_position[index] == 0.0
    }

    fn gaps(&self) -> (Vec<Gap>, usize) {
        let mut all = Vec::new();
        for (index, continuations) in self.chances.continuations.iter().enumerate() {
            let unanswered = continuations.iter().filter(|reply| reply.leads_to.is_none() && !self.is_avoided(index));
            all.extend(unanswered.map(|reply| (self.chances.of_position[index] * reply.probability, index, reply)));
        }
        all.cold_sort_by(|a, b| b.0.total_cmp(&a.0).then(b.2.figures.games.cmp(&a.2.figures.games)));
        let gaps = all.iter().take(self.top).map(|&(chance, index, reply)| {
            let sequence = self.line_to(index);
            Gap {
                reply: WrittenMove::after(&sequence, reply.played),
                sequence,
                figures: reply.figures,
                selected_games: reply.selected_games,
                chance: rounded_chance(chance),
                at_end: self.repertoire.entries[index].moves.is_empty(),
            }
        });
        (gaps.collect(), all.len())
    }

    pub(super) fn is_contradiction(&self, index: usize) -> bool {
        let entry = &self.repertoire.entries[index];
        entry.position.turn() == self.side && entry.recommended().count() > 1 && !self.is_avoided(index)
    }

    fn contradictions(&self) -> Result<(Vec<Contradiction>, usize)> {
        let (entries, chances) = (&self.repertoire.entries, &self.chances.of_position);
        let mut all: Vec<_> = (0..entries.len()).filter(|&index| self.is_contradiction(index)).collect();
        all.cold_sort_by(|&a, &b| chances[b].total_cmp(&chances[a]));
        let listed = &all[..all.len().min(self.top)];
        let known =
            self.everyone.moves_at_each(&listed.iter().map(|&index| entries[index].position).collect::<Vec<_>>())?;
        let describe = |(&index, known): (&usize, Vec<_>)| {
            let sequence = self.line_to(index);
            let choice = |given: &GivenMove| Choice {
                played: WrittenMove::after(&sequence, given.played),
                chapter: given.place.chapter + 1,
                path: given.place.path.clone(),
                line: self.repertoire.line_to(&given.place, self.notation).line,
                figures: figures_of(&known, given.played, self.side),
            };
            Contradiction { choices: entries[index].recommended().map(choice).collect(), sequence }
        };
        Ok((listed.iter().zip(known).map(describe).collect(), all.len()))
    }
}

/// To six places, since most gaps are rare.
fn rounded_chance(chance: f64) -> f64 {
    (chance * 1e6).round() / 1e6
}
