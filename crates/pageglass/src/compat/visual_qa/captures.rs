//! A run as captures: one for each route, scenario and viewport.

use std::fs::File;

use pageglass_model::config::Config;
use pageglass_model::finding::stable_id;
use pageglass_model::run::{DEFAULT_STATE, PageResult, Run};
use pageglass_model::text::{listed, shorten};
use pageglass_model::visual::View;
use pageglass_model::{Failure, Finding, Severity};
use pageglass_project::config::visual_qa::Evidence;
use pageglass_rules::visual::element_of;
use pageglass_store::Store;
use pageglass_store::visual::unpack_layout;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MAX_ARIA_CHARACTERS: usize = 20_000;

#[derive(Clone, Serialize)]
pub struct Capture {
    pub id: String,
    pub url: String,
    route: String,
    pub scenario: String,
    viewport: String,
    pub width: u32,
    pub screenshot: Option<String>,
    #[serde(skip)]
    route_name: Option<String>,
    #[serde(skip)]
    layout: String,
    #[serde(skip)]
    tree: String,
}

pub fn of(run: &Run, config: &Config) -> Vec<Capture> {
    let capture = |page: &PageResult, view: &View| {
        let (width, route) = (view.viewport.width, page.route.clone().unwrap_or(page.url.clone()));
        let scenario = page.state.clone().unwrap_or(DEFAULT_STATE.into());
        let viewport =
            config.viewports.iter().find(|own| own.width == width).and_then(|own| own.name.clone());
        Capture {
            id: stable_id("cap", &[&route, &scenario, &width.to_string()]),
            url: page.url.clone(),
            route_name: config.routes.iter().find(|own| own.path == route).and_then(|own| own.name.clone()),
            viewport: viewport.unwrap_or(width.to_string()),
            screenshot: view.tiles.first().cloned(),
            layout: view.layout.clone(),
            tree: view.tree_file(),
            route,
            scenario,
            width,
        }
    };
    run.pages.iter().flat_map(|page| page.views.iter().map(move |view| capture(page, view))).collect()
}

impl Capture {
    pub fn has(&self, finding: &Finding) -> bool {
        finding.url == self.url
            && finding.state == self.scenario
            && (finding.widths.is_empty() || finding.widths.contains(self.width))
    }

    /// None if the run has not kept it.
    pub fn aria(&self, run: &Run, store: &Store) -> Option<String> {
        let tree = std::fs::read_to_string(store.path(&run.run, &self.tree).ok()?).ok()?;
        let end = tree.char_indices().nth(MAX_ARIA_CHARACTERS);
        Some(end.map_or(tree.clone(), |(end, _)| format!("{}…", &tree[..end])))
    }

    /// With whether there are more.
    pub fn elements(&self, run: &Run, store: &Store, limits: &Evidence) -> Result<(Value, bool), Failure> {
        let packed = File::open(store.path(&run.run, &self.layout)?).map_err(|error| error.to_string());
        let layout = packed
            .and_then(unpack_layout)
            .map_err(|cause| Failure::new(format!("cannot read the capture: {cause}"), "Inspect again."))?;
        let element = |(index, part): (usize, &pageglass_model::visual::Part)| json!({ "selector": element_of(&layout, index).selector, "text": shorten(&part.text, limits.max_text_length), "box": part.bounds });
        let first = layout.parts.iter().enumerate().take(limits.max_elements);
        Ok((first.map(element).collect(), layout.parts.len() > limits.max_elements))
    }
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    /// [default: all]
    pub capture_ids: Vec<String>,
    /// Paths or names
    pub routes: Vec<String>,
    /// Names
    pub viewports: Vec<String>,
    /// Names
    pub scenarios: Vec<String>,
}

/// Keeps those that have one of the wanted names. A name that none has is a mistake.
fn keep<T>(
    all: &mut Vec<T>,
    kind: &str,
    wanted: &[String],
    names: impl Fn(&T) -> Vec<&String>,
) -> Result<(), Failure> {
    let mut known: Vec<&String> = all.iter().flat_map(&names).collect();
    known.sort();
    known.dedup();
    if let Some(name) = wanted.iter().find(|name| !known.contains(name)) {
        return Err(Failure::new(
            format!("there is no {kind} {name:?}"),
            format!("There are {}.", shorten(&listed(&known), 300)),
        ));
    }
    all.retain(|one| wanted.is_empty() || names(one).into_iter().any(|name| wanted.contains(name)));
    Ok(())
}

impl Filter {
    pub fn apply(&self, all: &[Capture]) -> Result<Vec<Capture>, Failure> {
        let mut kept = all.to_vec();
        keep(&mut kept, "capture", &self.capture_ids, |own| vec![&own.id])?;
        keep(&mut kept, "route", &self.routes, |own| {
            [&own.route].into_iter().chain(&own.route_name).collect()
        })?;
        keep(&mut kept, "viewport", &self.viewports, |own| vec![&own.viewport])?;
        keep(&mut kept, "scenario", &self.scenarios, |own| vec![&own.scenario])?;
        Ok(kept)
    }
}

/// A route is captured as it loads, whichever of its scenarios are wanted.
pub fn narrow(
    config: &mut Config,
    routes: &[String],
    viewports: &[String],
    scenarios: &[String],
) -> Result<(), Failure> {
    keep(&mut config.routes, "route", routes, |own| [&own.path].into_iter().chain(&own.name).collect())?;
    keep(&mut config.viewports, "viewport", viewports, |own| own.name.iter().collect())?;
    if !scenarios.is_empty() {
        let (wants_default, named): (Vec<_>, Vec<_>) =
            scenarios.iter().cloned().partition(|name| name == DEFAULT_STATE);
        let mut with_them = config.routes.clone();
        keep(&mut with_them, "scenario", &named, |own| own.states.iter().map(|state| &state.name).collect())?;
        if wants_default.is_empty() {
            config.routes = with_them;
        }
        config.routes.iter_mut().for_each(|route| route.states.retain(|state| named.contains(&state.name)));
    }
    Ok(())
}

pub fn severity_of(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => "high",
        Severity::Warning => "medium",
        Severity::Info => "low",
    }
}

/// One finding holds at several viewports, where the peer has one for each.
pub fn finding_row(finding: &Finding, captures: &[Capture], is_whole: bool) -> Value {
    let own: Vec<&Capture> = captures.iter().filter(|capture| capture.has(finding)).collect();
    let mut row = json!({
        "id": finding.id,
        "severity": severity_of(finding.severity),
        "category": finding.category,
        "rule": finding.rule,
        "route": own.first().map_or(&finding.url, |capture| &capture.route),
        "scenario": finding.state,
        "viewport": own.first().map(|capture| &capture.viewport),
        "viewports": own.iter().map(|capture| &capture.viewport).collect::<Vec<_>>(),
        "observation": finding.message,
        "selector": finding.selector,
        "confidence": finding.confidence,
        "origin": finding.origin,
    });
    let more = [
        ("expected", json!(finding.expected)),
        ("boundingBox", json!(finding.bounds)),
        ("suggestion", json!(finding.fix.as_ref().map(|fix| &fix.css))),
        ("evidence", json!({ "metric": finding.metric, "cause": finding.cause, "data": finding.data })),
        ("captureIds", own.iter().map(|capture| capture.id.as_str()).collect()),
    ];
    more.into_iter().filter(|_| is_whole).for_each(|(key, value)| row[key] = value);
    row
}
