//! Caps: the fans that fill the loops which strips leave open where they meet.

/// The edges that strips leave open, between vertices of any type, each in its strip's winding direction.
pub(crate) struct OpenEdges<V> {
    pub edges: Vec<[V; 2]>,
    /// For each vertex, how many of its outgoing edges have been traversed. A vertex is indexed by its first outgoing
    /// edge.
    walked: Vec<usize>,
    /// For each vertex, its position in `path`.
    places: Vec<Option<usize>>,
    path: Vec<usize>,
    outline: Vec<V>,
}

impl<V> Default for OpenEdges<V> {
    fn default() -> Self {
        Self { edges: Vec::new(), walked: Vec::new(), places: Vec::new(), path: Vec::new(), outline: Vec::new() }
    }
}

impl<V: Copy + Ord> OpenEdges<V> {
    /// Calls `cap` with each loop, starting at its apex, and empties the list. The apex is the least vertex that
    /// `is_displaced`. Paths that do not close end at a hole, an open border or a culled patch, and are ignored.
    pub fn drain_loops(&mut self, is_displaced: impl Fn(&V) -> bool, mut cap: impl FnMut(&[V])) {
        self.cancel();
        let Self { edges, walked, places, path, outline } = self;
        edges.sort_unstable();
        walked.clear();
        walked.resize(edges.len(), 0);
        places.clear();
        places.resize(edges.len(), None);
        let find = |vertex: V| {
            Some(edges.partition_point(|edge| edge[0] < vertex))
                .filter(|&at| edges.get(at).is_some_and(|it| it[0] == vertex))
        };
        for start in (0..edges.len()).filter(|&index| index == 0 || edges[index - 1][0] != edges[index][0]) {
            places[start] = Some(0);
            path.push(start);
            while let Some(&here) = path.last() {
                let Some(&[_, next]) = edges.get(here + walked[here]).filter(|edge| edge[0] == edges[here][0]) else {
                    places[here] = None;
                    path.pop();
                    continue;
                };
                walked[here] += 1;
                let Some(next) = find(next) else { continue };
                let Some(earlier) = places[next] else {
                    places[next] = Some(path.len());
                    path.push(next);
                    continue;
                };
                outline.clear();
                outline.extend(path[earlier..].iter().map(|&vertex| edges[vertex][0]));
                let apex = (0..outline.len()).min_by_key(|&place| (!is_displaced(&outline[place]), outline[place]));
                outline.rotate_left(apex.unwrap_or(0));
                cap(outline);
                path.drain(earlier + 1..).for_each(|vertex| places[vertex] = None);
            }
        }
        edges.clear();
    }

    /// Removes pairs of edges that run opposite ways.
    fn cancel(&mut self) {
        self.edges.sort_unstable_by_key(|&[from, to]| (from.min(to), from.max(to)));
        let mut kept: usize = 0;
        for index in 0..self.edges.len() {
            let [from, to] = self.edges[index];
            if kept > 0 && self.edges[kept - 1] == [to, from] {
                kept -= 1;
            } else if from != to {
                self.edges[kept] = [from, to];
                kept += 1;
            }
        }
        self.edges.truncate(kept);
    }
}

/// The fan over a loop with `count` vertices. Its winding is opposite to the loop's.
pub(crate) fn cap_triangles(count: usize) -> impl Iterator<Item = [usize; 3]> {
    (2..count).map(|last| [0, last, last - 1])
}
