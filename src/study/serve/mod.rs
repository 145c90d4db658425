//! The board in the browser: a small HTTP server that keeps no games.

mod analysis;
mod api;
mod game;
mod guard;
mod http;
mod slots;

use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::page::{BOARD_SCRIPTS, Page, with_board};
use crate::game::Rules;
use crate::network::Network;
use api::Api;
use http::{Connection, Refusal};
use slots::Slots;

const MAX_CONNECTIONS: usize = 64;

/// What a [`Server`] plays with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerOptions {
    /// The network for every rule set that it can play. Others, and all without it, get the
    /// shipped model.
    pub network: Option<Network>,
    /// The rules of the first game.
    pub rules: Rules,
    /// The longest that one request may search.
    pub search_time: Duration,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self { network: None, rules: Rules::default(), search_time: Duration::from_secs(10) }
    }
}

/// Serves the playing board. `docs/board.md` lists its limits and guards.
pub struct Server {
    listener: TcpListener,
    host: String,
    page: String,
    api: Api,
}

impl Server {
    /// Listens on a host's port; port 0 takes any that is free.
    pub fn bind(host: &str, port: u16, options: ServerOptions) -> Result<Self> {
        let api = Api::new(options)?;
        let addresses = (host.trim_matches(['[', ']']), port).to_socket_addrs();
        let listener = addresses.and_then(|found| TcpListener::bind(found.as_slice()));
        let listener = listener
            .with_context(|| format!("cannot listen on {host}, port {port} (see --host and --port)"))?;
        let own_scripts = [
            include_str!("../web/api.js"),
            include_str!("../web/analysis.js"),
            include_str!("../web/dialogs.js"),
            include_str!("../web/dice.js"),
            include_str!("../web/play.js"),
        ];
        let page = Page {
            title: "Chaturanga",
            subtitle: &api.opponent(),
            style: include_str!("../web/play.css"),
            body: &with_board(include_str!("../web/play.html")),
            scripts: &[&BOARD_SCRIPTS[..], &own_scripts].concat(),
        };
        Ok(Self { listener, host: host.to_owned(), page: page.html(), api })
    }

    /// Where it listens.
    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.listener.local_addr()?)
    }

    /// Answers requests until the program ends.
    pub fn run(&self) {
        let connections = Slots::new(MAX_CONNECTIONS);
        thread::scope(|scope| {
            for stream in self.listener.incoming() {
                match (stream, connections.take(Duration::MAX)) {
                    (Ok(stream), Some(slot)) => {
                        scope.spawn(move || {
                            self.answer(stream);
                            drop(slot);
                        });
                    }
                    // Such as too many open files, which passes.
                    _ => thread::sleep(Duration::from_millis(50)),
                }
            }
        });
    }

    fn answer(&self, stream: TcpStream) {
        let mut connection = Connection::new(stream);
        if let Err(refusal) = self.route(&mut connection) {
            connection.refuse(&refusal);
        }
    }

    fn route(&self, connection: &mut Connection) -> Result<(), Refusal> {
        let head = connection.read_head()?;
        guard::admit(&head, &self.host)?;
        match (head.method.as_str(), head.path.as_str(), head.path.strip_prefix("/api/")) {
            ("GET", "/", _) => Ok(connection.send("text/html; charset=utf-8", &self.page)?),
            ("POST", _, Some(name)) => {
                let body = connection.read_body(&head)?;
                self.api.answer(name, &body, connection)
            }
            _ => Err(Refusal::new(404, "there is only GET / and POST /api/NAME")),
        }
    }
}
