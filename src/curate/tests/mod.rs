mod duplicates;
mod names;

use super::names::{Action, Proposal};
use super::{Finding, dedupe};
use crate::query::{Filter, Selection};
use crate::store::Id;
use crate::store::Plan;
use crate::testing::{Scratch, to_pgn};
use crate::{Database, Game, ImportOptions, Imported, Result};

fn game(text: &str) -> Game {
    crate::notation::pgn::read_game(text, false, &Default::default()).game.unwrap()
}

fn tagged(game: &Game, tags: &[(&str, &str)]) -> Game {
    let mut game = game.clone();
    tags.iter().for_each(|(tag, value)| game.tags.set(tag, value));
    game
}

fn stored(database: &Database) -> Vec<(Id, Game)> {
    let ids = Selection::new(database, &Filter::default(), &()).unwrap().ids().unwrap();
    ids.into_iter().map(|id| (id, database.game_at(id).unwrap())).collect()
}

fn import(scratch: &mut Scratch, games: &[Game], source: Option<&str>, skip_duplicates: bool) -> Imported {
    let input = crate::testing::text_input(&to_pgn(games), source);
    scratch.import([input], &ImportOptions { skip_duplicates, ..ImportOptions::default() }, &()).unwrap()
}

fn apply<T>(scratch: &Scratch, planned: Result<(Plan, T)>) -> Result<T> {
    let (plan, outcome) = planned?;
    Database::open(scratch.path())?.apply(plan, &())?;
    scratch.assert_sound();
    Ok(outcome)
}

/// Removes the duplicates, and returns the reasons given, those for doubt after a question mark.
fn remove_duplicates(scratch: &Scratch) -> Vec<String> {
    let mut reasons = Vec::new();
    let note = |finding: &Finding| {
        reasons.extend(finding.remove.iter().map(|copy| copy.reason.unwrap().to_owned()));
        reasons.extend(finding.doubtful.iter().map(|copy| format!("? {}", copy.reason.unwrap())));
        Ok(())
    };
    apply(scratch, dedupe(scratch, &Filter::default(), &(), note)).unwrap();
    reasons
}

fn rename(scratch: &Scratch, lines: &[(Action, &str, &str)]) -> Result<super::names::Renamed> {
    let proposal = |(line, &(action, spelling, name)): (u64, &(Action, &str, &str))| Proposal {
        action,
        spelling: spelling.to_owned(),
        name: name.to_owned(),
        evidence: String::new(),
        line,
    };
    let proposals = (1..).zip(lines).map(proposal).collect();
    apply(scratch, super::names::apply(scratch, proposals, "names.csv", &()))
}
