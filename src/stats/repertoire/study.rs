//! A repertoire with all that is known of it written in, as games to study.

use foldhash::HashSet;

use super::comparison::Comparison;
use super::followed::Left;
use super::report::{RepertoireOptions, RepertoireReport, WhoseGames};
use super::{Place, Repertoire};
use crate::Result;
use crate::diagnostics::{Observer, check_cancelled};
use crate::game::{Edit, Game, GameId, NodePath, Outcome};
use crate::query::{Figures, Filter};
use crate::rules::{Move, Position};
use crate::stats::variations::scored;
use crate::store::Database;

/// A repertoire to study.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Study {
    /// The report that it is made from.
    pub report: RepertoireReport,
    /// The repertoire's chapters, with all their own notes. Each reply has its figures, the report's gaps are
    /// variations, and each line goes on with a model game.
    pub chapters: Vec<Game>,
}

impl Database {
    /// Makes a [report](Database::repertoire_report), and writes it into the repertoire.
    ///
    /// # Errors
    /// As for [`Database::search`].
    pub fn repertoire_study(
        &self,
        repertoire: &Repertoire,
        filter: &Filter,
        options: &RepertoireOptions,
        observer: &dyn Observer,
    ) -> Result<Study> {
        let comparison = Comparison::new(self, repertoire, filter, options, observer)?;
        let report = comparison.report()?;
        let is_everyone = options.reference.is_none() && comparison.followed.selected == comparison.everyone.count()?;
        let name = report.names.first().map_or("Selected", |name| &name.asked);
        let mut annotator = Annotator {
            comparison: &comparison,
            selected_name: (!is_everyone).then_some(name),
            chapters: repertoire.chapters.clone(),
            cited: HashSet::default(),
            observer,
        };
        annotator.comment_on_given_moves();
        annotator.continue_lines()?;
        annotator.add_gaps_and_exits(&report)?;
        let chapters = annotator.chapters;
        Ok(Study { report, chapters })
    }
}

/// It only extends lines and adds last variations, so the repertoire's places stay where they are.
struct Annotator<'a> {
    comparison: &'a Comparison<'a>,
    /// What to call the selected games, unless they are all the games.
    selected_name: Option<&'a str>,
    chapters: Vec<Game>,
    /// The chapter, the place and the text of each citation.
    cited: HashSet<(usize, NodePath, String)>,
    observer: &'a dyn Observer,
}

impl Annotator<'_> {
    /// The place after some moves, which are added if need be. Only a line at the limits of a game has no room.
    fn play(&mut self, from: &Place, moves: Vec<Move>) -> Option<Place> {
        let path = self.chapters[from.chapter].apply(Edit::AddMoves(from.path.clone(), moves)).ok()?;
        Some(Place { chapter: from.chapter, path })
    }

    fn comment(&mut self, place: &Place, sentences: impl IntoIterator<Item = Option<String>>) {
        let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(". ");
        // The place exists, and nothing else can go wrong.
        _ = self.chapters[place.chapter].apply(Edit::AddComment(place.path.clone(), text));
    }

    /// What the whole database and the selected games say of a move.
    fn figures(&self, index: usize, m: Move) -> [Option<String>; 2] {
        let Comparison { repertoire, chances, side, .. } = self.comparison;
        let text = |figures: Figures| (figures.games > 0).then(|| scored(&figures, *side));
        let (continuations, is_own) =
            (&chances.continuations[index], repertoire.entries[index].position.turn() == *side);
        let known = continuations.iter().find(|next| next.played == m).and_then(|next| text(next.figures));
        // Said once, where the games leave the line.
        let has_games = !is_own && continuations.iter().any(|next| next.figures.games > 0);
        let selected = self.selected_name.zip(text(self.comparison.selected_figures(index, m)));
        [known.or(has_games.then(|| "No games".to_owned())), selected.map(|(name, text)| format!("{name}: {text}"))]
    }

    fn comment_on_given_moves(&mut self) {
        let Comparison { repertoire, side, notation, .. } = self.comparison;
        for (chapter, game) in repertoire.chapters.iter().enumerate() {
            for node in game.walk() {
                let (Some(m), Some(index)) = (node.played, repertoire.find(&node.previous)) else { continue };
                let (entry, place) = (&repertoire.entries[index], Place { chapter, path: node.path });
                if entry.position.turn() != *side && entry.gives(m) {
                    self.comment(&place, self.figures(index, m));
                } else if self.comparison.is_contradiction(index) && entry.recommended().any(|given| given.played == m)
                {
                    let others = entry.recommended().filter(|given| given.played != m).map(|given| {
                        let text = repertoire.line_to(&given.place, *notation).writer(1).numbered(&[given.played]);
                        format!("{text} (chapter {})", given.place.chapter + 1)
                    });
                    let others = others.collect::<Vec<_>>().join(" and ");
                    self.comment(&place, [Some(format!("Contradiction: the repertoire also gives {others}"))]);
                }
            }
        }
    }

    fn continue_lines(&mut self) -> Result<()> {
        let comparison = self.comparison;
        let kept = comparison.repertoire.entries.iter().enumerate().filter(|(index, _)| !comparison.is_avoided(*index));
        for (_, entry) in kept.filter(|(_, entry)| entry.moves.is_empty() && !entry.is_root) {
            self.comment(&entry.place, [Some("End of the repertoire".to_owned())]);
            self.add_model_game(&entry.place, &entry.position)?;
        }
        Ok(())
    }

    fn add_gaps_and_exits(&mut self, report: &RepertoireReport) -> Result<()> {
        let (repertoire, mut explained) = (self.comparison.repertoire, HashSet::default());
        for gap in &report.gaps {
            let (before, m) = (gap.sequence.end(), gap.reply.played);
            let Some(index) = repertoire.find(&before) else { continue };
            let Some(place) = self.play(&repertoire.entries[index].place, vec![m]) else { continue };
            let chance = Some(format!("Gap, to be met in {:.1}% of games", 100.0 * gap.chance));
            self.comment(&place, [chance].into_iter().chain(self.figures(index, m)));
            self.add_model_game(&place, &before.after(m))?;
            explained.insert((index, m));
        }
        // What others played against an opponent, in place of the repertoire's move, is no preparation.
        let is_wanted =
            |left| report.subject.is_some_and(|subject| subject == WhoseGames::Player || left != Left::Player);
        for exit in report.exits.iter().filter(|exit| is_wanted(exit.left)) {
            let position = exit.sequence.end();
            let Some(index) = repertoire.find(&position) else { continue };
            let from = &repertoire.entries[index].place;
            if let Some(m) = exit.played.as_ref().map(|played| played.played)
                && explained.insert((index, m))
                && let Some(place) = self.play(from, vec![m])
            {
                let label = if exit.left == Left::Player { "Not the repertoire's move" } else { "Gap" };
                self.comment(&place, [Some(label.to_owned())].into_iter().chain(self.figures(index, m)));
            }
            for (id, game) in self.comparison.selection.database().whole_games(&exit.latest[..1])? {
                self.add_game(from, &position, "Latest game", id, &game);
            }
        }
        Ok(())
    }

    /// The strongest game from a position that the repertoire's side won, or failing that drew.
    fn add_model_game(&mut self, place: &Place, position: &Position) -> Result<()> {
        check_cancelled(self.observer)?;
        let Comparison { everyone, side, .. } = self.comparison;
        let games = everyone.database().whole_games(&everyone.strongest_at(position)?)?;
        let with =
            |result| games.iter().find(|(_, game)| game.result() == result && game.end().key() != position.key());
        if let Some((id, game)) = with(Outcome::from_winner(Some(*side))).or_else(|| with(Outcome::Draw)) {
            self.add_game(place, position, "Model game", *id, game);
        }
        Ok(())
    }

    /// Adds the moves of a game from its last visit to a position, and names it after them.
    fn add_game(&mut self, place: &Place, position: &Position, label: &str, id: GameId, game: &Game) {
        let visit = game.positions().enumerate().filter(|(_, other)| other.key() == position.key()).last();
        let Some(end) = visit.and_then(|(ply, _)| self.play(place, game.mainline().moves()[ply..].to_vec())) else {
            return;
        };
        let citation = format!("{} (id {id})", game.tags().citation().unwrap_or_default());
        if self.cited.insert((end.chapter, end.path.clone(), citation.clone())) {
            self.comment(&end, [Some(format!("{label}: {}", citation.trim_start()))]);
        }
    }
}
