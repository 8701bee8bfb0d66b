//! The edits that add, move and remove moves.

use super::EditError;
use crate::game::path::Branch;
use crate::game::{Event, Game, Line, NodePath, Note, limits};
use crate::rules::{Move, Position};

impl Game {
    pub(super) fn add_moves(&mut self, at: NodePath, mut moves: &[Move]) -> Result<NodePath, EditError> {
        let mut at = at.outermost();
        while let Some(&m) = moves.first()
            && let Some(branches) = self.line_mut(&at)?.find_move(at.ply + 1, m)
        {
            at.ply = if branches.is_empty() { at.ply + 1 } else { 1 };
            at.branches.extend(branches);
            moves = &moves[1..];
        }
        let line = self.line_mut(&at)?;
        let extends = moves.is_empty() || at.ply == line.moves.len();
        if !extends {
            at.branches.push(Branch { ply: at.ply + 1, index: line.notes_at(at.ply + 1).variations().count() });
            at.ply = 0;
        }
        at.ply += moves.len();
        match at.branches.last() {
            _ if at.ply > limits::PLIES => return Err(EditError::TooLong),
            _ if at.depth() > limits::NESTING => return Err(EditError::TooDeep),
            Some(branch) if !extends => line.annotate(branch.ply, Note::Variation(Line::from_moves(moves.to_vec()))),
            _ => line.moves.extend(moves),
        }
        Ok(at)
    }

    pub(super) fn merge(&mut self, at: NodePath, line: &Line) -> Result<NodePath, EditError> {
        let mut events = line.events(at);
        while let Some(event) = events.next() {
            let note = match event {
                Event::Moves(moves) => {
                    *events.state() = self.add_moves(events.state().clone(), moves)?;
                    continue;
                }
                Event::StartVariation(_) | Event::EndVariation => continue,
                Event::Nag(nag) => Note::Nag(nag),
                Event::Comment(text) => Note::Comment(text.to_owned()),
            };
            let mut at = events.state().clone();
            if events.ply() == 0
                && !events.path().is_mainline()
                && let Some(&first) = events.line().moves.first()
            {
                // What introduces a variation stays just before its first move, wherever that is.
                at = self.add_moves(at, &[first])?;
                at.ply -= 1;
            }
            self.line_mut(&at)?.annotate_if_new(at.ply, &note);
        }
        Ok(events.state().clone())
    }

    pub(super) fn promote(&mut self, mut at: NodePath, times: usize) -> Result<NodePath, EditError> {
        self.line_mut(&at)?;
        let mut promoted = self.mainline.clone();
        for _ in 0..times.min(at.depth()) {
            if let Some(branch) = at.branches.pop()
                && let Some(line) = promoted.descendant_mut(&at.branches)
            {
                line.exchange(branch);
                at.ply += branch.ply - 1;
                if line.moves.len() > limits::PLIES {
                    return Err(EditError::TooLong);
                }
            }
        }
        if promoted.depth() > limits::NESTING {
            return Err(EditError::TooDeep);
        }
        self.mainline = promoted;
        Ok(at)
    }

    pub(super) fn delete(&mut self, mut at: NodePath) -> Result<NodePath, EditError> {
        let line = self.line_mut(&at)?;
        let first = Branch { ply: at.ply, index: 0 };
        at.ply = at.ply.saturating_sub(1);
        match line.descendant(&[first]) {
            None => return self.truncate(at),
            Some(variation) if at.ply + variation.moves.len() > limits::PLIES => return Err(EditError::TooLong),
            Some(_) => line.exchange(first),
        }
        line.remove_variation(first);
        Ok(at.outermost())
    }

    pub(super) fn truncate(&mut self, at: NodePath) -> Result<NodePath, EditError> {
        self.line_mut(&at)?.split_off(at.ply);
        // A variation has at least one move.
        if at.ply == 0
            && let Some((&branch, outer)) = at.branches.split_last()
            && let Some(line) = self.mainline.descendant_mut(outer)
        {
            line.remove_variation(branch);
        }
        Ok(at.outermost())
    }

    pub(super) fn replace_move(&mut self, at: NodePath, m: Move) -> Result<NodePath, EditError> {
        let node = self.node_at(&at)?;
        let (Some(_), before) = (node.played, node.previous) else { return Err(EditError::NoSuchNode(at)) };
        before.try_play(m).ok_or(EditError::IllegalMove(m))?;
        let mut line = self.line_mut(&at)?.clone();
        let mut old = line.split_off(at.ply - 1);
        let mut new = old.clone();
        new.moves[0] = m;
        if check_moves(&new, before).is_err() {
            keep_legal(&mut new, before);
            old.take_first_variations();
            new.annotate(1, Note::Variation(old));
        }
        line.append(new);
        if at.depth() + line.depth() > limits::NESTING {
            return Err(EditError::TooDeep);
        }
        *self.line_mut(&at)? = line;
        Ok(at)
    }
}

pub(super) fn check_moves(line: &Line, start: Position) -> Result<(), EditError> {
    let mut events = line.events(start);
    while let Some(event) = events.next() {
        let Event::Moves(moves) = event else { continue };
        for &m in moves {
            *events.state() = events.state().try_play(m).ok_or(EditError::IllegalMove(m))?;
        }
    }
    Ok(())
}

/// Cuts a line, and each of its variations, before its first illegal move.
fn keep_legal(line: &mut Line, start: Position) {
    let mut positions = vec![start];
    while let Some(next) = line.moves.get(positions.len() - 1).and_then(|&m| positions.last()?.try_play(m)) {
        positions.push(next);
    }
    line.split_off(positions.len() - 1);
    line.notes.retain_mut(|(ply, note)| {
        note.variation_mut().is_none_or(|variation| {
            keep_legal(variation, positions[*ply - 1]);
            !variation.moves.is_empty()
        })
    });
}
