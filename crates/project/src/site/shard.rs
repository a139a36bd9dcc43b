//! Which of a run's pages fall to one shard. Every machine must come to the same answer by itself.

use std::collections::BTreeMap;
use std::path::Path;

use pageglass_model::config::Config;
use pageglass_model::finding::stable_id;
use pageglass_model::policy::Endpoint;
use pageglass_model::redact::Redactor;
use pageglass_model::route::{route_of, without_port};
use pageglass_model::run::RunOptions;
use pageglass_model::shard::{Shard, Share};
use serde_json::json;

use super::{PageJob, Site};

impl Site<'_> {
    /// Leaves the other shards' pages out. The page limit is that of the whole run, so it comes first.
    pub(super) fn keep_share(&mut self, share: Share, max_pages: usize) {
        if self.page_jobs.len() > max_pages {
            self.page_jobs.truncate(max_pages);
            self.notes.push(super::page_limit_note(max_pages));
        }
        let all = std::mem::take(&mut self.page_jobs);
        let (total_pages, pages_digest) = (all.len(), pages_digest(&all, self.project.redactor()));
        let owners = deal(
            &all.iter().map(|job| lot_of(job, self.project.redactor())).collect::<Vec<_>>(),
            share.count,
        );
        for (place, (job, owner)) in (1..).zip(all.into_iter().zip(owners)) {
            match owner == share.index {
                true => self.page_jobs.push(PageJob { place: Some(place), ..job }),
                false => self.of_other_shards.extend(job.url),
            }
        }
        let options_digest = options_digest(self.options, &self.project.config);
        self.shard = Some(Shard {
            share,
            pages: self.page_jobs.len(),
            total_pages,
            pages_digest,
            options_digest,
            tree: None,
        });
    }
}

/// Pages with one route and state stay together, since the ids of one depend on those of the other.
fn lot_of(job: &PageJob, redactor: &Redactor) -> (String, String) {
    let unresolved = || Path::new(&job.name).file_name().unwrap_or_default().to_string_lossy().into_owned();
    (
        job.url.as_ref().map_or_else(|_| unresolved(), |url| route_of(url, redactor)),
        job.state_name().to_owned(),
    )
}

/// Each page's shard. The lots go in sorted order, each to the shard that has the fewest pages.
fn deal<Lot: Ord>(lots: &[Lot], count: usize) -> Vec<usize> {
    let mut places = BTreeMap::<&Lot, Vec<usize>>::new();
    for (place, lot) in lots.iter().enumerate() {
        places.entry(lot).or_default().push(place);
    }
    let (mut owners, mut loads) = (vec![0; lots.len()], vec![0; count]);
    for places in places.values() {
        let Some((index, load)) = (1..).zip(&mut loads).min_by_key(|(_, load)| **load) else { break };
        *load += places.len();
        places.iter().for_each(|&place| owners[place] = index);
    }
    owners
}

fn pages_digest(page_jobs: &[PageJob], redactor: &Redactor) -> String {
    let name = |job: &PageJob| {
        let endpoint = job.url.as_ref().ok().and_then(Endpoint::of);
        let site = match endpoint.filter(|endpoint| !endpoint.is_loopback()) {
            Some(endpoint) => endpoint.host.to_string(),
            None if job.baseline_key.starts_with('/') || Path::new(&job.baseline_key).is_absolute() => {
                String::new()
            }
            // A file, by its path in the checkout.
            None => job.baseline_key.clone(),
        };
        json!([site, lot_of(job, redactor)]).to_string()
    };
    let mut names: Vec<String> = page_jobs.iter().map(name).collect();
    names.sort();
    stable_id("pages", &[&names.join("\n")])
}

fn options_digest(options: &RunOptions, config: &Config) -> String {
    let mut portable = RunOptions {
        source: String::new(),
        directory: String::new(),
        config: None,
        base_url: None,
        allow_origin: options.allow_origin.iter().map(|origin| without_port(origin)).collect(),
        ..options.clone()
    };
    portable.widths.sort_unstable();
    portable.allow_origin.sort();
    let Config { viewports, locale, timezone, color_scheme, rules, thresholds, ignore, mask, .. } = config;
    let settings = (viewports, locale, timezone, color_scheme, rules, thresholds, ignore, mask);
    stable_id("options", &[env!("CARGO_PKG_VERSION"), &json!(portable).to_string(), &format!("{settings:?}")])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_are_dealt_evenly_whatever_their_order() {
        assert_eq!(deal(&["a", "b", "c", "d", "e"], 3), [1, 2, 3, 1, 2]);
        assert_eq!(deal(&["e", "c", "a", "d", "b"], 3), [2, 3, 1, 1, 2]);
    }

    #[test]
    fn pages_with_one_route_stay_together() {
        assert_eq!(deal(&["a", "b", "a", "c"], 2), [1, 2, 1, 2]);
    }
}
