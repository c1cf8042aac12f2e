//! Splits a chain into groups of states that can all reach each other (Tarjan's algorithm).

use super::{Links, Rows};

/// The groups, each in rising order. A group comes after every group that it leads to.
pub(super) fn components(links: &Links) -> Rows<u32> {
    const UNSEEN: u32 = 0;
    const PLACED: u32 = u32::MAX;
    // The earliest visit that each state is known to reach. Visits count from 1.
    let mut earliest = vec![UNSEEN; links.len()];
    let (mut groups, mut waiting, mut visits) = (Rows::new(), Vec::new(), 0);
    // An explicit stack, because a corridor of a million states would overflow the real one.
    let mut path: Vec<(usize, usize, u32)> = Vec::new();
    for root in 0..links.len() {
        if earliest[root] == UNSEEN {
            path.push((root, 0, 0));
        }
        while let Some((state, link, visit)) = path.last_mut() {
            let state = *state;
            if earliest[state] == UNSEEN {
                visits += 1;
                (earliest[state], *visit) = (visits, visits);
                waiting.push(state as u32);
            }
            match links.row(state).get(*link).map(|link| link.0 as usize) {
                Some(next) if earliest[next] == UNSEEN => path.push((next, 0, 0)),
                Some(next) => {
                    earliest[state] = earliest[state].min(earliest[next]);
                    *link += 1;
                }
                None => {
                    if earliest[state] == *visit {
                        let first = waiting.iter().rposition(|&member| member as usize == state).unwrap_or(0);
                        waiting[first..].sort_unstable();
                        waiting[first..].iter().for_each(|&member| earliest[member as usize] = PLACED);
                        groups.items.extend(waiting.drain(first..));
                        groups.end_row();
                    }
                    path.pop();
                }
            }
        }
    }
    groups
}
