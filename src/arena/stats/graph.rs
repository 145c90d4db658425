//! Who can be compared with whom.

/// Arrows between numbered players.
pub(super) struct Graph {
    forward: Vec<Vec<usize>>,
    backward: Vec<Vec<usize>>,
}

impl Graph {
    pub fn new(size: usize, arrows: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut graph = Self { forward: vec![Vec::new(); size], backward: vec![Vec::new(); size] };
        for (from, to) in arrows {
            graph.forward[from].push(to);
            graph.backward[to].push(from);
        }
        graph
    }

    /// For each player, whether arrows lead from `start` to it, and whether they lead back.
    pub fn reach(&self, start: usize) -> Vec<[bool; 2]> {
        let mut reached = vec![[false; 2]; self.forward.len()];
        for (way, arrows) in [&self.forward, &self.backward].into_iter().enumerate() {
            let mut frontier = vec![start];
            while let Some(player) = frontier.pop() {
                if !std::mem::replace(&mut reached[player][way], true) {
                    frontier.extend(arrows[player].iter().filter(|&&next| !reached[next][way]));
                }
            }
        }
        reached
    }

    /// For each player, the first of those that it can both reach and be reached from.
    pub fn components(&self) -> Vec<usize> {
        let mut first: Vec<usize> = (0..self.forward.len()).collect();
        for player in 0..first.len() {
            if first[player] == player {
                let members = first.iter_mut().zip(self.reach(player));
                members.filter(|(_, ways)| *ways == [true; 2]).for_each(|(first, _)| *first = player);
            }
        }
        first
    }
}
