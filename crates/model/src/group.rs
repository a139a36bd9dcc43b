//! Findings as a reader meets them: repeats as one, in order of urgency.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use crate::finding::Standing;
use crate::text::listed;
use crate::{Category, EngineName, Finding};

/// Repeats of one fault. The first stands for all.
pub struct Group<'a>(pub Vec<&'a Finding>);

impl<'a> Group<'a> {
    pub fn lead(&self) -> &'a Finding {
        self.0[0]
    }

    /// "only in firefox", unless it occurs in all of the run's engines.
    pub fn engines(&self, all: &[EngineName]) -> Option<String> {
        let own: BTreeSet<_> = self.0.iter().flat_map(|finding| &finding.engines).collect();
        (1..all.len()).contains(&own.len()).then(|| format!("only in {}", listed(&Vec::from_iter(own))))
    }

    /// "also under rtl", if its other findings need conditions that the lead does not.
    pub fn other_conditions(&self) -> Option<String> {
        let all = self.0.iter().filter_map(|finding| finding.condition);
        let others: BTreeSet<_> = all.filter(|one| Some(*one) != self.lead().condition).collect();
        (!others.is_empty()).then(|| format!("also under {}", listed(&Vec::from_iter(others))))
    }

    /// "12 like this, on 3 pages", or nothing for a single finding.
    pub fn extent(&self) -> String {
        let pages = self.0.iter().map(|finding| &finding.url).collect::<HashSet<_>>().len();
        match (self.0.len(), pages) {
            (1, _) => String::new(),
            (count, 1) => format!("{count} like this"),
            (count, pages) => format!("{count} like this, on {pages} pages"),
        }
    }
}

pub fn is_old(finding: &Finding) -> bool {
    finding.past.status == Some(Standing::Persisting)
}

/// What a visitor meets first: what is broken for all, what keeps some out, and then advice.
fn distance_from_visitor(category: Category) -> u8 {
    use Category::*;
    match category {
        Runtime | Layout | Network | Content | Regression | Flow => 0,
        Accessibility | Style | Design => 1,
        Performance | Seo | Security => 2,
    }
}

/// By severity. Within one, what is new comes first, and then what is broken for a visitor. Among equals, every rule has
/// its turn before any has a second.
pub fn grouped<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Group<'a>> {
    let (mut groups, mut index_of) = (Vec::<Group>::new(), HashMap::new());
    let findings: Vec<&Finding> = findings.into_iter().collect();
    let is_diagnosed = |finding: &&&Finding| finding.cause.as_ref().is_some_and(|cause| cause.why.is_some());
    let of_one_cause: HashSet<&String> =
        findings.iter().filter(is_diagnosed).map(|finding| &finding.group).collect();
    for finding in findings {
        // One cause can have findings of several severities. Mere lookalikes are told apart by theirs.
        let severity = (!of_one_cause.contains(&finding.group)).then_some(finding.severity);
        let index = *index_of.entry((&finding.group, severity)).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.0.push(finding),
            None => groups.push(Group(vec![finding])),
        }
    }
    for group in &mut groups {
        group.0.sort_by_key(|finding| (Reverse(finding.severity), is_old(finding), finding.cause.is_none()));
    }
    groups.sort_by_key(|group| (is_old(group.lead()), Reverse(group.0.len())));
    let mut turns = HashMap::new();
    let mut ranked: Vec<_> = (groups.into_iter())
        .map(|group| {
            let lead = group.lead();
            let turn = turns.entry((&lead.rule, lead.severity)).and_modify(|turn| *turn += 1).or_insert(0);
            (
                (
                    Reverse(lead.severity),
                    is_old(lead),
                    distance_from_visitor(lead.category),
                    *turn,
                    lead.category,
                ),
                group,
            )
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, group)| group).collect()
}
