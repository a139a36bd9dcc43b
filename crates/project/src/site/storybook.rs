//! The stories in a Storybook's index, each as a page.

use std::collections::HashSet;

use pageglass_model::Failure;
use pageglass_model::run::Story;
use pageglass_model::text::{matches_whole, plain, shorten};
use serde_json::Value;
use url::Url;

use super::{PageJob, Site};
use crate::fetch::Fetcher;
use crate::target::address_of;

const PREVIEW: &str = "iframe.html";
/// Of Storybook 7 and later, and of 6.
const INDEXES: [&str; 2] = ["index.json", "stories.json"];
const MAX_INDEX_BYTES: usize = 32 << 20;

impl Site<'_> {
    /// `named` is its address, or the folder of a static build.
    pub(super) async fn add_stories(&mut self, named: &str, patterns: &[String]) -> Result<(), Failure> {
        let preview = match address_of(named, &self.project.workspace)? {
            Some(url) => preview_beside(url).into(),
            None => {
                let folder = self.project.workspace.readable(named.as_ref())?;
                if !folder.join(PREVIEW).is_file() {
                    let hint =
                        "Give the folder that `storybook build` wrote, or a running Storybook's address.";
                    return Err(Failure::new(format!("{named} has no {PREVIEW}"), hint));
                }
                folder.join(PREVIEW).display().to_string()
            }
        };
        let preview = self.serve(&preview).await?;
        self.start_preview_for(std::slice::from_ref(&preview)).await?;
        let fetcher = Fetcher::new(self.policy_with(Some(&preview))?, &self.network).await?;
        for story in chosen(read_index(named, &preview, &fetcher).await?, patterns)? {
            let mut url = preview.clone();
            url.query_pairs_mut().append_pair("id", &story.id).append_pair("viewMode", "story");
            let job = self.job_for(url).await;
            self.page_jobs.push(job.of_story(story));
        }
        Ok(())
    }
}

impl PageJob {
    /// The config's login is the app's.
    pub(super) fn of_story(self, story: Story) -> Self {
        Self { story: Some(story), signs_in: self.route.login == Some(true) && self.signs_in, ..self }
    }
}

/// From any address of a Storybook, such as the one that its sidebar shows.
fn preview_beside(mut url: Url) -> Url {
    let path = url.path();
    let is_file = path.ends_with(".html") || path.ends_with(".json");
    let folder =
        if is_file { path.rsplit_once('/').unwrap_or_default().0 } else { path.trim_end_matches('/') };
    url.set_path(&format!("{folder}/{PREVIEW}"));
    url.set_query(None);
    url.set_fragment(None);
    url
}

async fn read_index(named: &str, preview: &Url, fetcher: &Fetcher) -> Result<Vec<Story>, Failure> {
    let mut answers = Vec::new();
    for (name, url) in INDEXES.iter().filter_map(|name| Some((name, preview.join(name).ok()?))) {
        let fetched = fetcher.get(&url, MAX_INDEX_BYTES).await?;
        let index = serde_json::from_slice(&fetched.body).ok().filter(|_| fetched.status < 300);
        match (index.as_ref().and_then(stories_in), fetched.status) {
            (Some(stories), _) => return Ok(stories),
            (None, ..300) => answers.push(format!("{name} is no index")),
            // The dev server says here which file it could not read.
            (None, status @ 500..) => {
                let said = shorten(&plain(&String::from_utf8_lossy(&fetched.body)), 200);
                let error = format!("{name} of {named} answered HTTP {status}: {said}");
                return Err(Failure::new(error, "Mend what Storybook names."));
            }
            (None, status) => answers.push(format!("{name} answered HTTP {status}")),
        }
    }
    Err(Failure::new(
        format!("{named} has no index of stories: {}", answers.join(", and ")),
        "Give Storybook's own address, such as localhost:6006. Storybook 6 needs `features.buildStoriesJson`.",
    ))
}

/// In the sidebar's order, less the docs. None if it is no index.
fn stories_in(index: &Value) -> Option<Vec<Story>> {
    let entries = index["entries"].as_object().or(index["stories"].as_object())?;
    let story = |(key, entry): (&String, &Value)| {
        let text = |names: &[&str]| names.iter().find_map(|name| entry[name].as_str());
        let path = |name| text(&[name]).map(|path| path.trim_start_matches("./").to_owned());
        let is_docs = entry["type"] == "docs" || entry["parameters"]["docsOnly"] == true;
        (entry.is_object() && !is_docs).then(|| Story {
            id: text(&["id"]).unwrap_or(key).into(),
            title: text(&["title", "kind"]).unwrap_or_default().into(),
            name: text(&["name", "story"]).unwrap_or(key).into(),
            component_path: path("componentPath"),
            import_path: path("importPath"),
        })
    };
    let mut seen = HashSet::new();
    Some(entries.iter().filter_map(story).filter(|story| seen.insert(story.id.clone())).collect())
}

/// A pattern stands for a story's id, its title, or both its title and its name.
fn chosen(mut stories: Vec<Story>, patterns: &[String]) -> Result<Vec<Story>, Failure> {
    if stories.is_empty() {
        return Err(Failure::new("the index lists no story", "Check `stories` in .storybook/main."));
    }
    let fits = |story: &Story, pattern: &String| {
        let names = [&story.id, &story.title, &format!("{}/{}", story.title, story.name), &story.to_string()];
        names.iter().any(|name| matches_whole(&name.to_lowercase(), &pattern.to_lowercase()))
    };
    if let Some(pattern) = patterns.iter().find(|pattern| !stories.iter().any(|story| fits(story, pattern))) {
        let ids: Vec<&str> = stories.iter().map(|story| story.id.as_str()).collect();
        let hint = format!("Give an id or a title. The ids are: {}.", shorten(&ids.join(", "), 300));
        return Err(Failure::new(format!("no story matches {pattern:?}"), hint));
    }
    stories.retain(|story| patterns.is_empty() || patterns.iter().any(|pattern| fits(story, pattern)));
    Ok(stories)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_address_of_a_storybook_leads_to_its_preview() {
        for path in ["/ui", "/ui/", "/ui/?path=/story/a--b", "/ui/index.html#a", "/ui/index.json"] {
            let url = preview_beside(format!("http://a.test{path}").parse().unwrap());
            assert_eq!(url.as_str(), "http://a.test/ui/iframe.html");
        }
    }

    #[test]
    fn old_and_new_indexes_give_their_stories_and_no_docs() {
        let new = json!({ "v": 5, "entries": {
            "a--docs": { "id": "a--docs", "type": "docs" },
            "a--b": { "id": "a--b", "type": "story", "title": "A", "name": "B", "componentPath": "./src/A.tsx" },
        }});
        let old = json!({ "v": 3, "stories": {
            "a--page": { "kind": "A", "parameters": { "docsOnly": true } },
            "a--b": { "kind": "A", "story": "B", "importPath": "./A.stories.js" },
            "junk": 7,
        }});
        let labels = |index| stories_in(&index).unwrap().iter().map(Story::label).collect::<Vec<_>>();
        assert_eq!(labels(new), ["story A: B (src/A.tsx)"]);
        assert_eq!(labels(old), ["story A: B (A.stories.js)"]);
        assert_eq!(stories_in(&json!([1])), None);
    }
}
