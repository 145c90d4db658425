//! The Rust side of the `evaluate` figure: `time-evaluate ROUNDS` evaluates the FENs on its input so
//! many times with the shipped model. It makes no array over the move space.

use std::hint::black_box;

use anyhow::{Context, Result};
use chaturanga::game::{Position, Rules};
use chaturanga::network::{Network, Query};

fn main() -> Result<()> {
    let rounds: u32 = std::env::args().nth(1).context("usage: time-evaluate ROUNDS <FENS")?.parse()?;
    let read = |fen: std::io::Result<String>| Ok(Position::from_fen(Rules::default(), &fen?)?);
    let positions: Vec<Position> = std::io::stdin().lines().map(read).collect::<Result<_>>()?;
    let mut evaluator = Network::shipped(&Rules::default())?.evaluator()?;
    for _ in 0..rounds {
        let moves: Vec<_> = positions.iter().map(Position::legal_moves).collect();
        let queries: Vec<Query<'_>> = positions.iter().zip(moves.iter().map(Vec::as_slice)).collect();
        black_box(evaluator.evaluate(&queries)?);
    }
    Ok(())
}
