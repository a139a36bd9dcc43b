//! The steps that led to the page's present state, in a form that outlives its uids and holds no secret.

mod portable;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use pageglass_engine::engine::DialogPolicy;
use pageglass_model::step::Step;
use serde_json::{Map, Value};

use crate::vars::free_name;
use crate::writes::Write;

/// A longer history is no recipe for anything.
const MAX_STEPS: usize = 1000;

#[derive(Default)]
pub struct History {
    steps: Vec<Step>,
    /// Whether older steps were dropped, so that those left do not start at the beginning.
    pub is_cut: bool,
    /// The line of the verb that is running, which the verb may rewrite.
    pub line: Map<String, Value>,
    pub verdict: Option<String>,
    pub appeared: Option<(String, String)>,
    /// The running verb has pressed "Buy" or the like.
    pub has_pressed_deed: bool,
    /// The label of the control that the running verb has pressed.
    pub pressed: Option<String>,
    pub wrote: Option<Write>,
    /// The roles and names that the last action to add any to the page added.
    pub brought: Vec<(String, String)>,
    /// When the last step ended, and how many incidents its tab had had by then.
    pub last_end: Option<(Instant, u64)>,
    /// How many tabs had come and gone before the first step.
    pub earlier_tabs: u32,
    /// How dialogs were answered when the first tab opened, which a flag may have set and no step.
    pub first_dialogs: Option<DialogPolicy>,
    /// The runs that hold these steps. Their names mean our secrets; any other run's may mean another site's.
    pub runs: BTreeSet<String>,
    secrets: BTreeMap<String, String>,
    /// What only looked like a secret, and was kept out of stored steps all the same.
    withheld: BTreeMap<String, String>,
}

impl History {
    pub fn begin(&mut self, name: &str, arguments: Value) {
        let is_given = |value: &Value| {
            !matches!(value, Value::Null | Value::Bool(false)) && *value != Value::Array(vec![])
        };
        let given = arguments.as_object().into_iter().flatten().filter(|(_, value)| is_given(value));
        self.line = [("cmd".to_owned(), name.into())].into_iter().collect();
        self.line.extend(given.map(|(key, value)| (key.clone(), value.clone())));
        (self.verdict, self.appeared, self.wrote, self.pressed, self.has_pressed_deed) = Default::default();
    }

    pub fn commit(&mut self, url: String) {
        if self.steps.len() == MAX_STEPS {
            self.steps.remove(0);
            self.is_cut = true;
        }
        let line = std::mem::take(&mut self.line).into();
        let (verdict, appeared, wrote) = (self.verdict.take(), self.appeared.take(), self.wrote.take());
        let pressed = self.pressed.take().filter(|_| wrote.is_some());
        self.steps.push(Step { line, url, verdict, appeared, wrote, pressed });
    }

    /// Addresses and scripts in them may still hold tokens: mask them before they are stored.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn forget_steps(&mut self) {
        (self.steps, self.is_cut) = (Vec::new(), false);
    }

    /// By the names that stand for them in the steps. They are kept in memory only.
    pub fn secrets(&self) -> &BTreeMap<String, String> {
        &self.secrets
    }

    /// The `{{name}}` that stands for a secret. `key` is its field's or header's name.
    pub fn placeholder(&mut self, key: &str, secret: &str) -> String {
        let name = self.name_for(key, secret);
        self.secrets.insert(name.clone(), secret.to_owned());
        format!("{{{{{name}}}}}")
    }

    /// The value of every name that stored steps may hold.
    pub fn variables(&self) -> BTreeMap<String, String> {
        self.withheld.clone().into_iter().chain(self.secrets.clone()).collect()
    }

    fn name_for(&self, key: &str, secret: &str) -> String {
        let taken = self.variables();
        let known = taken.iter().find(|(_, value)| *value == secret).map(|(name, _)| name.clone());
        known.unwrap_or_else(|| free_name(key, "secret", |name| taken.contains_key(name)))
    }
}
