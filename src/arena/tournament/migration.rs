//! Resuming what was begun when `auto` meant MCTS under a node limit, openings were random by default,
//! or another model was shipped.
//!
//! The conditions of such an event may say `search auto`, where a newer one names the search that plays.
//! They stay as they are, since their checksum is the `Event` tag of its games.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::plan::{Plan, described, event_tag};
use crate::arena::limit::Limit;
use crate::arena::players::PlayerConfig;
use crate::arena::roster::PlayerTags;
use crate::game::readers::PgnReader;
use crate::game::{Rules, Side};
use crate::search::Algorithm;

impl Plan {
    /// Takes the players and openings as a tournament's stored conditions have them, if they are such an event's.
    pub fn migrate_tournament(&mut self, stored: &Value) {
        for (player, stored) in
            self.players.iter_mut().zip(stored["players"].as_array().into_iter().flatten())
        {
            let description =
                stored.as_str().and_then(|text| text.strip_prefix(&format!("{}: ", player.name)));
            player.stand_in_for_shipped(description.unwrap_or_default());
        }
        self.conditions["players"] = described(&self.players);
        self.openings.keep_random(|random| stored["openings"] == random);
        self.conditions["openings"] = self.openings.description().into();
        self.adopt_old_auto(|conditions| conditions["players"] == stored["players"]);
    }

    /// The same if a match's file holds games of such an event that would count. Those with IDs
    /// would only if both players are external, since ours are of another build.
    pub fn migrate_match(&mut self, pgn: &Path) {
        let (mut events, are_external) = (HashSet::new(), self.players.iter().all(PlayerConfig::is_external));
        // Resuming reports whatever cannot be read.
        if let Some(mut reader) = pgn.is_file().then(|| PgnReader::open(pgn).ok()).flatten() {
            while let Ok(Some(game)) = reader.next_game() {
                if are_external || game.tag(PlayerTags::of(Side::White).id).is_none() {
                    events.extend(game.tag("Event").map(str::to_owned));
                }
            }
        }
        let is_stored = |conditions: &Value| events.contains(&event_tag(conditions));
        if self.adopt_old_auto(is_stored) {
            return;
        }
        let earlier = self.with_old_auto();
        self.openings.keep_random(|random| {
            earlier.into_iter().any(|(_, mut conditions)| {
                conditions["openings"] = random.clone();
                is_stored(&conditions)
            })
        });
        self.conditions["openings"] = self.openings.description().into();
        self.adopt_old_auto(is_stored);
    }

    /// Says whether the stored conditions are such an event's.
    fn adopt_old_auto(&mut self, is_stored: impl Fn(&Value) -> bool) -> bool {
        let found = self.with_old_auto().into_iter().find(|(_, conditions)| is_stored(conditions));
        found.map(|earlier| (self.players, self.conditions) = earlier).is_some()
    }

    /// The players and conditions as they were. A player that now names its search may or may not have
    /// named it then.
    fn with_old_auto(&self) -> [(Vec<PlayerConfig>, Value); 2] {
        [false, true].map(|was_unnamed| {
            let (mut players, mut conditions) = (self.players.clone(), self.conditions.clone());
            for player in players.iter_mut().filter(|player| was_unnamed || !player.names_search) {
                restore_old_auto(player, &self.rules);
            }
            conditions["players"] = described(&players);
            (players, conditions)
        })
    }
}

/// It leaves a player alone who is asked for another search than `auto` stood for.
fn restore_old_auto(player: &mut PlayerConfig, rules: &Rules) {
    let Some(network) = player.network_player().map(|player| &player.network) else { return };
    let meant = if matches!(player.limit, Limit::Nodes(_)) { Algorithm::Mcts } else { Algorithm::Auto };
    let Ok(search) = meant.resolve(network, rules) else { return };
    if [Algorithm::Auto, search].contains(&player.asked_search) {
        if player.search() != Some(search) {
            player.notices.push(format!("it goes on with {search}, which played its stored games"));
        }
        player.set_search(search, Algorithm::Auto);
    }
}
