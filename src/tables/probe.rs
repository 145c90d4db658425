//! Looking up positions and moves, under the draw by quiet moves.

use std::cmp::Reverse;

use anyhow::Result;

use super::{Entry, ExactResult, MAX_PIECES, Material, Tables};
use crate::game::{Game, Kind, Move, Position, Side};

impl Tables {
    /// The exact value of a position, or `None` if no table has it. Like every table it knows nothing
    /// of earlier positions.
    pub fn probe(&self, position: &Position) -> Result<Option<Entry>> {
        let material = Material::of(position);
        if position.rules().has_dice() {
            return Ok(None);
        }
        if position.outcome().is_some() || !material.has_table(position.rules()) {
            return Ok(without_table(position));
        }
        let Some(table) = self.table_of(position) else { return Ok(None) };
        let result = self.result(table, position)?;
        let distance = if result == ExactResult::Draw { 0 } else { self.distance(table, position)? };
        let is_in_time = distance <= position.plies_to_draw();
        Ok(Some(Entry::new(if is_in_time { result } else { ExactResult::Draw }, distance)))
    }

    /// Why [`Tables::probe`] has no answer for a position, or [`Tables::moves`] for a game that stands there.
    pub fn why_unknown(&self, position: &Position) -> String {
        let size = position.occupied().size();
        if let Err(error) = super::folder::refuse_dice(position.rules()) {
            return error.to_string();
        } else if size > MAX_PIECES {
            return format!("the position has {size} pieces, and a table has at most {MAX_PIECES}");
        } else if may_leap(position) {
            return "a Raja may still leap (raja_leap), and tables hold only positions where neither may"
                .into();
        }
        let reached = position.move_list().into_iter().map(|played| position.after(played));
        let missing =
            [*position].into_iter().chain(reached).find(|next| matches!(self.probe(next), Ok(None)));
        self.lack(Material::of(missing.as_ref().unwrap_or(position)), position.rules())
    }

    /// Every move with its exact value, best first, or `None` unless the tables know them all. A move
    /// that draws by repetition counts as a draw. A game that is over has no moves.
    pub fn moves(&self, game: &Game) -> Result<Option<Vec<(Move, Entry)>>> {
        if game.outcome().is_some() {
            return Ok(Some(Vec::new()));
        }
        let position = *game.position();
        if self.probe(&position)?.is_none() {
            return Ok(None);
        }
        let (mut game, mut moves) = (game.clone(), Vec::new());
        for played in position.move_list() {
            game.play_unchecked(played);
            let after = match game.outcome() {
                Some(outcome) => Some(Entry::new(ExactResult::of(outcome, !position.mover()), 0)),
                None => self.probe(game.position())?,
            };
            game.undo();
            let Some(after) = after else { return Ok(None) };
            let resets_count =
                position.is_capture(played) || position.kind_at(played.from()) == Some(Kind::Padati);
            let entry = Entry::new(after.result.flipped(), if resets_count { 1 } else { after.distance + 1 });
            moves.push((played, entry, after));
        }
        moves.sort_by_key(|&(_, entry, after)| (Reverse(entry.rank()), after.rank()));
        Ok(Some(moves.into_iter().map(|(played, entry, _)| (played, entry)).collect()))
    }

    /// For a search: the result just after a capture or Padati move, where no count and no repetition
    /// can matter. The game must not be over. [`Tables::ensure_sound`] reports any error.
    #[inline(always)]
    pub(crate) fn result_after_reset(&self, position: &Position) -> Option<ExactResult> {
        let is_small = position.army_size(Side::White) + position.army_size(Side::Black) <= self.max_pieces();
        if is_small && position.quiet_plies() == 0 { self.stored_result(position) } else { None }
    }

    #[inline(never)]
    fn stored_result(&self, position: &Position) -> Option<ExactResult> {
        self.result(self.table_of(position)?, position).inspect_err(|fault| self.remember(fault)).ok()
    }

    fn table_of(&self, position: &Position) -> Option<usize> {
        self.number(Material::of(position), position.rules()).filter(|_| !may_leap(position))
    }
}

fn may_leap(position: &Position) -> bool {
    Side::BOTH.into_iter().any(|side| position.may_leap(side))
}

/// The value of a position where the game is over, or a bared Raja has its last move.
pub(super) fn without_table(position: &Position) -> Option<Entry> {
    let result = |position: &Position| Some(ExactResult::of(position.outcome()?, position.mover()));
    let of_last_move = || {
        let results = position.move_list().into_iter().filter_map(|played| result(&position.after(played)));
        Some(Entry::new(results.min()?.flipped(), 1))
    };
    result(position).map(|result| Entry::new(result, 0)).or_else(of_last_move)
}
