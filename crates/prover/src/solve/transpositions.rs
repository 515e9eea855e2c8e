//! Positions that are proved although no job lay below them, because their moves lead to positions proved elsewhere.

use super::tree::{Event, Finding, Proved, Tree};
use crate::node::Node;
use foldhash::HashSet;

/// A walk over the positions below a root.
struct Walk<'a> {
    tree: &'a mut Tree,
    root: Node,
    /// The moves from the root.
    pits: Vec<u8>,
    seen: HashSet<Node>,
    events: Vec<Event>,
}

impl Walk<'_> {
    /// The finding of a leaf that the position in hand rests on, by the way through that position.
    fn leaf_below(&self, mut proved: Proved) -> Event {
        let mut pits = self.pits.clone();
        loop {
            if let Some(nodes) = proved.leaf {
                let finding = Finding::Proved { outcome: proved.proof.outcome(), pit: proved.pit, nodes };
                return Event { pits, finding };
            }
            let edge = proved.needed_moves().next().expect("an undecided position has a move");
            pits.push(edge.pit);
            proved = *self.tree.proved(&edge.node).expect("a proof rests on proved positions");
        }
    }

    fn visit(&mut self, node: &Node) {
        if !self.tree.items.get(node).is_some_and(|item| item.split) || !self.seen.insert(*node) {
            return;
        }
        for edge in node.edges() {
            self.pits.push(edge.pit);
            self.visit(&edge.node);
            self.pits.pop();
        }
        let item = self.tree.items[node];
        if let Some(proved) = item.proved.filter(|proved| proved.leaf.is_none() && !item.is_on_a_way) {
            let event = self.leaf_below(proved);
            self.tree.apply(&self.root, &event).expect("the finding is the tree's own");
            self.events.push(event);
        }
    }
}

impl Tree {
    /// Repeats leaves by other ways, until one leads through each proved position below `root`. With these, the
    /// findings that are proofs give all that is proved, and no forecast is needed.
    pub fn ways_through_transpositions(&mut self, root: &Node) -> Vec<Event> {
        let mut walk = Walk { tree: self, root: *root, pits: Vec::new(), seen: HashSet::default(), events: Vec::new() };
        walk.visit(root);
        walk.events
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use kauri_rules::{Outcome, Position};
    use std::collections::HashMap;

    /// Every way of this many plies, by the position that it leads to.
    fn ways(root: &Node, plies: usize) -> HashMap<Node, Vec<Vec<u8>>> {
        let mut ends = HashMap::from([(*root, vec![Vec::new()])]);
        for _ in 0..plies {
            let mut next: HashMap<Node, Vec<Vec<u8>>> = HashMap::new();
            for (node, ways) in &ends {
                for edge in node.edges() {
                    next.entry(edge.node).or_default().extend(ways.iter().map(|way| [&way[..], &[edge.pit]].concat()));
                }
            }
            ends = next;
        }
        ends
    }

    #[test]
    fn the_findings_that_are_proofs_give_all_that_is_proved() {
        let position: Position = "3:1,0:1,2:1,0:1,3:1,2:1/2:1,0:1,3:1,0:1,2:1,3:1 20-20 s".parse().unwrap();
        let root = Node::new(&position);
        let mut tree = Tree::default();
        let mut proofs = Vec::new();
        let mut ends: Vec<_> = ways(&root, 4).into_values().filter(|ways| ways.len() > 1).collect();
        ends.iter_mut().for_each(|ways| ways.sort());
        ends.sort();
        for ways in ends {
            for pits in &ways {
                tree.apply(&root, &Event { pits: pits.clone(), finding: Finding::Forecast(9.0, 9.0) }).unwrap();
            }
            let finding = Finding::Proved { outcome: Outcome::Loss, pit: None, nodes: 100 };
            let event = Event { pits: ways[0].clone(), finding };
            proofs.extend(tree.apply(&root, &event).is_ok().then_some(event));
        }
        tree.settle(&root);
        let proved = |tree: &Tree| tree.all_proved().filter(|proved| proved.leaf.is_none()).count();
        let proved_by = |events: &[Event]| {
            let mut tree = Tree::default();
            events.iter().for_each(|event| tree.apply(&root, event).unwrap());
            tree.settle(&root);
            proved(&tree)
        };
        assert!(proved_by(&proofs) < proved(&tree));
        let nodes = tree.nodes_for(&root);
        proofs.extend(tree.ways_through_transpositions(&root));
        assert_eq!(proved_by(&proofs), proved(&tree));
        assert_eq!(tree.nodes_for(&root), nodes);
        assert_eq!(tree.ways_through_transpositions(&root), []);
    }
}
