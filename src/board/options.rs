//! What the board's server plays with.

use std::time::Duration;

use crate::game::Rules;
use crate::network::Network;
use crate::tables::Tables;

/// What a [`Server`](super::Server) plays with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerOptions {
    /// The network for every rule set that it can play. Others, and all without it, get the
    /// shipped model.
    pub network: Option<Network>,
    /// Endgame tables, for every rule set that they have.
    pub tables: Option<Tables>,
    /// The rules of the first game.
    pub rules: Rules,
    /// The longest that one request may search, unless it is the page's live analysis.
    pub search_time: Duration,
    /// The longest that the page's live analysis thinks about one position.
    pub analysis_time: Duration,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self {
            network: None,
            tables: None,
            rules: Rules::default(),
            search_time: Duration::from_secs(10),
            analysis_time: Duration::from_secs(600),
        }
    }
}
