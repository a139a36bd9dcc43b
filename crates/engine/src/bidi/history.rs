//! A window's history. The protocol does not list it, so it is pieced together from what each document tells.

use serde_json::Value;

use crate::engine::text_of;

#[derive(Clone, Default)]
struct Entry {
    url: String,
    title: String,
    /// The Navigation API's, by which an entry is known again.
    key: String,
}

pub struct History {
    entries: Vec<Entry>,
    index: usize,
    /// A document that has not said how it came. The browser's error pages never do.
    untold: Option<String>,
    /// Where we asked to go.
    pub sought: Option<usize>,
}

impl Default for History {
    fn default() -> Self {
        let blank = Entry { url: "about:blank".into(), ..Entry::default() };
        Self { entries: vec![blank], index: 0, untold: None, sought: None }
    }
}

impl History {
    pub fn commit(&mut self, url: &str) {
        self.settle();
        self.untold = Some(url.to_owned());
    }

    fn settle(&mut self) {
        let Some(url) = self.untold.take() else { return };
        let how = if self.sought.is_some() { "traverse" } else { "push" };
        self.arrive(how, Entry { url, ..Entry::default() });
    }

    pub fn hear(&mut self, told: &Value, is_top: bool) {
        let how = told["how"].as_str().unwrap_or_default();
        if is_top {
            self.untold = None;
            let [url, title, key] = ["url", "title", "key"].map(|name| text_of(&told[name]));
            self.arrive(how, Entry { url, title, key });
        } else if how == "push" || (how == "traverse" && self.sought.is_some()) {
            // A frame's move is an entry too, under the address of the page around it.
            let own = &self.entries[self.sought.filter(|_| how == "traverse").unwrap_or(self.index)];
            self.arrive(how, own.clone());
        }
    }

    fn arrive(&mut self, how: &str, entry: Entry) {
        let known = || {
            let is_same =
                |old: &Entry| if entry.key.is_empty() { old.url == entry.url } else { old.key == entry.key };
            let places = (0..self.entries.len()).filter(|&index| is_same(&self.entries[index]));
            places.min_by_key(|index| index.abs_diff(self.index))
        };
        match how {
            "traverse" => self.index = self.sought.or_else(known).unwrap_or(self.index),
            // The first page takes the blank one's place.
            "push" if self.entries.len() > 1 || self.entries[0].url != "about:blank" => {
                self.entries.truncate(self.index + 1);
                self.entries.push(Entry::default());
                self.index += 1;
            }
            _ => {}
        }
        self.sought = None;
        self.entries[self.index] = entry;
    }

    pub fn retitle(&mut self, title: String) {
        self.settle();
        self.entries[self.index].title = title;
    }

    /// How far it is to an entry, which counts as sought from now on.
    pub fn seek(&mut self, index: usize) -> i64 {
        self.settle();
        let index = *self.sought.insert(index.min(self.entries.len() - 1));
        index as i64 - self.index as i64
    }

    pub fn list(&mut self) -> (Vec<(String, String)>, usize) {
        self.settle();
        (self.entries.iter().map(|entry| (entry.url.clone(), entry.title.clone())).collect(), self.index)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn entries_are_pushed_replaced_and_gone_back_to() {
        let mut history = History::default();
        let moves =
            [("push", "a", 1), ("push", "b", 2), ("replace", "c", 2), ("push", "d", 3), ("traverse", "a", 1)];
        for (how, url, key) in moves {
            history.commit(url);
            history.hear(&json!({ "how": how, "url": url, "key": key.to_string() }), true);
        }
        let urls =
            |history: &mut History| history.list().0.into_iter().map(|(url, _)| url).collect::<String>();
        assert_eq!((urls(&mut history), history.list().1), ("acd".into(), 0));

        history.commit("e");
        assert_eq!((urls(&mut history), history.list().1), ("ae".into(), 1));
    }
}
