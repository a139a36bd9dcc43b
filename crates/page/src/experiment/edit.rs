//! A change to one rule, which can be tried in the page and written to its source.

use pageglass_model::movement::Movement;
use serde::{Deserialize, Serialize, Serializer};

use super::{ClassChange, Suspect};

/// Properties with their values.
pub type Declarations = Vec<(String, String)>;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Edit {
    /// Its rule or style attribute is the one that is edited, or that a new rule follows.
    #[serde(serialize_with = "as_index")]
    pub suspect: Suspect,
    pub changes: Declarations,
    /// Each with the value that applies without it.
    pub removed: Declarations,
    pub important: bool,
    /// For a new rule that selects other elements.
    pub selector: Option<String>,
    /// For a new rule under this media query.
    pub only_at: Option<String>,
    /// The rule's own media query, and what it becomes. The other parts then say only what that amounts to.
    pub requery: Option<(String, String)>,
    /// The new rule comes after all others and is important, since the suspect's own must stay as it is.
    pub overrides: bool,
    /// For a style attribute: selects it and the others that get the same edit, so that one rule does for them all.
    pub twins: Option<String>,
    /// The elements that scroll once it is made, and that no key reaches. Each needs a `tabindex`.
    #[serde(skip)]
    pub scrollers: Vec<Tag>,
    /// What it and the fix's other edits of its element come to in utility classes, once that is worked out.
    #[serde(skip)]
    pub classes: Option<ClassChange>,
}

/// An element by its place among those of its kind.
#[derive(Debug, Clone, Deserialize)]
pub struct Tag {
    pub name: String,
    pub tag: String,
    pub ordinal: usize,
    pub total: usize,
    pub document: String,
}

/// What some edits did at one width.
#[derive(Deserialize)]
pub struct Compared {
    pub movement: Movement,
    pub scrollers: Vec<Tag>,
    /// False if all are under a media query that does not hold here.
    pub applies: bool,
}

fn as_index<S: Serializer>(suspect: &Suspect, serializer: S) -> Result<S::Ok, S::Error> {
    suspect.index.serialize(serializer)
}

impl Edit {
    /// `declarations` are written as in a rule.
    pub fn setting(suspect: &Suspect, declarations: &str) -> Self {
        let pairs = declarations.split(';').filter_map(|declaration| declaration.split_once(':'));
        let changes = pairs.map(|(property, value)| (property.trim().into(), value.trim().into())).collect();
        Self { suspect: suspect.clone(), changes, important: suspect.important, ..Self::default() }
    }

    /// Also takes the suspect's declaration away. `fallback` applies without it.
    pub fn removing(self, fallback: &str) -> Self {
        Self { removed: vec![(self.suspect.property.clone(), fallback.into())], ..self }
    }

    /// An edit of a utility class is one of the elements that have it, and leaves its rule alone.
    pub fn on_its_elements(self) -> Self {
        let Some(utility) = &self.suspect.utility else { return self };
        Self { selector: Some(utility.selector.clone()), overrides: true, ..self }
    }

    pub fn is_new_rule(&self) -> bool {
        self.requery.is_none() && (self.selector.is_some() || self.only_at.is_some() || self.overrides)
    }

    /// What a rule of its own must say.
    pub fn declarations(&self) -> impl Iterator<Item = &(String, String)> {
        self.removed.iter().chain(&self.changes)
    }

    /// In a few words, for a reader who has just been told the cause.
    pub fn summary(&self) -> String {
        if let Some(classes) = &self.classes {
            return classes.summary();
        }
        let listed = |declarations: &mut dyn Iterator<Item = &(String, String)>| {
            declarations
                .map(|(property, value)| format!("{property}: {value}"))
                .collect::<Vec<_>>()
                .join("; ")
        };
        let gone =
            self.removed.iter().map(|(property, _)| property.as_str()).collect::<Vec<_>>().join(" and ");
        match (&self.requery, &self.only_at) {
            (Some((_, query)), _) => format!("@media {query}"),
            (_, Some(query)) => format!("{} at {query}", listed(&mut self.declarations())),
            _ if gone.is_empty() || self.is_new_rule() => listed(&mut self.declarations()),
            _ if self.changes.is_empty() => format!("delete {gone}"),
            _ => format!("{} in place of {gone}", listed(&mut self.changes.iter())),
        }
    }
}
