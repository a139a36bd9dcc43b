//! The steps to a hidden state, and its name.

use std::collections::{HashMap, HashSet};

use pageglass_model::Finding;
use pageglass_page::explorer::{Gesture, Opener};
use serde_json::{Value, json};

use crate::state_names::name_after;

#[derive(Clone)]
pub struct StatePath {
    pub state: String,
    /// Those that open what the last control is in.
    pub before: Vec<(Gesture, String)>,
    pub selector: String,
    /// None until it is known which opens it.
    pub gesture: Option<Gesture>,
    /// None for a path that was stored.
    pub opener: Option<Opener>,
}

impl StatePath {
    pub fn of(finding: &Finding) -> Option<Self> {
        let read = |step: &Value| {
            let gesture = if step["cmd"] == "hover" { Gesture::Hover } else { Gesture::Click };
            Some((gesture, step["selector"].as_str()?.to_owned()))
        };
        let mut before: Vec<_> = finding.steps.iter().map(read).collect::<Option<_>>()?;
        let (gesture, selector) = before.pop()?;
        Some(Self { state: finding.state.clone(), before, selector, gesture: Some(gesture), opener: None })
    }

    /// Equal for controls that look alike.
    pub fn kind(&self) -> Option<String> {
        self.opener.as_ref().map(|opener| opener.element.shape.clone())
    }

    pub fn is_guess(&self) -> bool {
        self.opener.as_ref().is_some_and(|opener| opener.is_guess)
    }

    pub fn steps(&self) -> Vec<(Gesture, String)> {
        self.before
            .iter()
            .cloned()
            .chain([(self.gesture.unwrap_or(Gesture::Click), self.selector.clone())])
            .collect()
    }

    pub fn lines(&self) -> Vec<Value> {
        let line = |(gesture, selector)| json!({ "cmd": if gesture == Gesture::Hover { "hover" } else { "click" }, "selector": selector });
        self.steps().into_iter().map(line).collect()
    }
}

/// One control's state has one name at every width.
#[derive(Default)]
pub struct Names(HashMap<String, String>);

impl Names {
    pub fn keep(&mut self, path: &StatePath) {
        self.0.insert(path.selector.clone(), path.state.clone());
    }

    pub fn knows(&self, opener: &Opener) -> bool {
        self.0.contains_key(&opener.element.selector)
    }

    /// Each kind of control has its turn before any has a second, since time may run out.
    pub fn paths_to(&mut self, openers: Vec<Opener>, before: &[(Gesture, String)]) -> Vec<StatePath> {
        let mut turns = HashMap::<String, usize>::new();
        let mut paths: Vec<(usize, StatePath)> = (openers.into_iter())
            .map(|opener| {
                let turn =
                    *turns.entry(opener.element.shape.clone()).and_modify(|turn| *turn += 1).or_default();
                let (state, selector) = (self.of(&opener), opener.element.selector.clone());
                (
                    turn,
                    StatePath {
                        state,
                        before: before.to_vec(),
                        selector,
                        gesture: None,
                        opener: Some(opener),
                    },
                )
            })
            .collect();
        paths.sort_by_key(|(turn, _)| *turn);
        paths.into_iter().map(|(_, path)| path).collect()
    }

    fn of(&mut self, opener: &Opener) -> String {
        let (taken, plain): (HashSet<String>, _) =
            (self.0.values().cloned().collect(), name_after("open", &opener.words));
        let mut spellings =
            [plain.clone()].into_iter().chain((2..).map(|number| format!("{plain}-{number}")));
        let unused = || spellings.find(|name| !taken.contains(name)).unwrap_or_default();
        self.0.entry(opener.element.selector.clone()).or_insert_with(unused).clone()
    }
}
