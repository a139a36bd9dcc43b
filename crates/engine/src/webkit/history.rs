//! A window's history, which WebKit does not tell. It is pieced together from the moves that we see.

/// As `performance.navigation.type` numbers them.
const RELOAD: u64 = 1;
const TRAVERSAL: u64 = 2;

#[derive(Default)]
pub struct History {
    pub urls: Vec<String>,
    pub current: usize,
    /// The entry that we asked for.
    pub bound_for: Option<usize>,
    /// The address of a document that has not said yet how it came.
    committed: Option<String>,
    /// What `history.length` last was.
    length: u64,
}

impl History {
    pub fn commit(&mut self, url: &str) {
        self.settle();
        self.committed = Some(url.to_owned());
    }

    /// A document without scripts never says.
    pub fn settle(&mut self) {
        self.arrive(if self.bound_for.is_some() { TRAVERSAL } else { 0 }, self.length + 1);
    }

    pub fn arrive(&mut self, navigation_type: u64, length: u64) {
        let Some(url) = self.committed.take() else { return };
        match navigation_type {
            RELOAD => self.moved("replace", url, length),
            TRAVERSAL => self.moved("traverse", url, length),
            _ => self.moved("load", url, length),
        }
    }

    /// A "pop" is a traversal or a jump to a fragment, and a "load" may or may not replace its entry.
    pub fn moved(&mut self, how: &str, url: String, length: u64) {
        let is_same_length = std::mem::replace(&mut self.length, length) == length;
        let entries = (0..self.urls.len()).filter(|index| self.urls[*index] == url);
        let nearest = entries.min_by_key(|index| index.abs_diff(self.current));
        let asked = self.bound_for.take().filter(|index| *index < self.urls.len());
        // A new entry that pushes out exactly one leaves the length as it was.
        let has_replaced = is_same_length && self.current + 2 != self.urls.len();
        let entry = match how {
            "traverse" => asked.or(nearest),
            "pop" => asked.or(nearest.filter(|_| is_same_length)).or(has_replaced.then_some(self.current)),
            "load" => has_replaced.then_some(self.current),
            "replace" => Some(self.current),
            _ => None,
        };
        match entry.filter(|index| *index < self.urls.len()) {
            Some(index) => (self.current, self.urls[index]) = (index, url),
            None => {
                self.urls.truncate(self.current + 1);
                self.urls.push(url);
                self.current = self.urls.len() - 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_added_replaced_and_returned_to() {
        let mut history = History::default();
        for (url, navigation_type, length) in [("a", 0, 1), ("login", 0, 2), ("b", 0, 2), ("b", RELOAD, 2)] {
            history.commit(url);
            history.arrive(navigation_type, length);
        }
        history.moved("pop", "b#end".into(), 3);
        history.moved("pop", "b".into(), 3);
        assert_eq!((history.urls.join(" "), history.current), ("a b b#end".into(), 1));
        history.moved("push", "c".into(), 3);
        history.bound_for = Some(0);
        history.commit("a");
        history.settle();
        assert_eq!((history.urls.join(" "), history.current), ("a b c".into(), 0));
    }
}
