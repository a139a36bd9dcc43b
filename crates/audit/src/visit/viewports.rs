//! The full look at each viewport, which the sweep does not repeat.

use pageglass_engine::{Result, locked};
use pageglass_model::artifact::Rendering;
use pageglass_model::identity::Identity;
use pageglass_model::redact::Redactor;
use pageglass_model::route::route_of;
use pageglass_model::visual::View;
use pageglass_model::{Artifact, Capture, Need, Scope, Viewport, tree};
use pageglass_page::Page;
use pageglass_page::frames::Scan;
use pageglass_rules::grading;

use super::Visit;
use super::collector::Collector;
use super::replicas::Digests;
use super::unseen::Unseen;
use crate::Plan;
use crate::sampler::Sampler;
use crate::visit::result::VisitResult;

#[derive(Default)]
pub struct AtViewports {
    /// Those that the page holds.
    pub secrets: Vec<String>,

    pub unseen: Option<Unseen>,
    /// No script had switched anything by the width when they were done.
    pub is_unswitched: bool,
}

/// Takes the page to the plan's viewport of this index, with its lazy content in. Tells what was still under way.
pub async fn arrive(sampler: &Sampler<'_>, index: usize) -> Result<(Scan, Vec<String>)> {
    let page = sampler.page;
    sampler.go_to(sampler.plan.viewports[index].width).await?;
    let notes = if index == 0 { page.loader().reveal().await? } else { page.loader().reveal_again().await? };
    let scan = page.frames().scan().await?;
    // For the frames that this look has found.
    page.write_guard().stop_writes().await?;
    Ok((scan, notes))
}

impl Visit<'_> {
    /// With `digests`, it tells replicas what the page shows, and leaves axe-core to them.
    pub(crate) async fn check_viewports(
        &self,
        sampler: &mut Sampler<'_>,
        whole: &mut Capture,
        collector: &mut Collector<'_>,
        digests: Option<&Digests>,
    ) -> Result<AtViewports> {
        let (Plan { rules, settings, viewports, .. }, page) = (self.plan, sampler.page);
        let Collector {
            route,
            screenshots,
            visited: VisitResult { page: result, renderings, links, .. },
            ..
        } = collector;
        let AtViewports { mut secrets, mut unseen, .. } = AtViewports::default();
        let mut needs = rules.needs(&[Scope::Sweep, Scope::Viewport]);
        needs.retain(|need| *need != Need::Axe || digests.is_none());
        for (index, viewport) in viewports.iter().enumerate() {
            (self.progress)(
                0.1 + 0.3 * index as f64 / viewports.len() as f64,
                &format!("checking at {} px", viewport.width),
            );
            let (scan, mut notes) = arrive(sampler, index).await?;
            if let Some(digests) = digests {
                let digest = page.likeness().digest().await?;
                locked(digests).push(digest);
            }
            notes.extend(
                scan.has_modal
                    .then(|| "a modal is open: the layout and colours behind it were not judged".to_owned()),
            );
            result.add_notes(notes);
            secrets.extend(page.secrets().collect(&scan, self.store.redactor()).await?);
            if index == 0 {
                // Whether anything is painted is part of a page's identity, whichever rules run.
                let needs = [
                    rules.needs(&[Scope::Page]),
                    if rules.reads(Need::Paint) { vec![] } else { vec![Need::Paint] },
                ]
                .concat();
                page.gatherer().gather_in(&scan, &needs, settings, whole).await?;
                result.identity = Some(identity(page, whole, self.store.redactor()).await?);
                sampler.boundaries = page.resources().media_boundaries(&scan).await?;
                unseen = self.why_unseen(page, whole, result).await?;
            }
            if scan.has_modal && page.modals().hides_new() && !self.plan.options.as_is {
                unseen = Some(Unseen::Withheld("a modal that could not be put aside covers the page".into()));
            }
            // Before the probes, so that the picture is the same whichever rules run.
            let mut visual = Artifact::NotGathered;
            let (size, screen) = (page.screenshotter().page_size().await?, page.emulator().screen());
            result.add_notes((screen.width != f64::from(viewport.width)).then(|| {
                format!(
                    "at {} px a phone lays it out {} px wide and scales it to fit, as its viewport meta tag or the lack of one asks",
                    viewport.width, screen.width
                )
            }));
            if let Some(height) = self.picture_height(&sampler.key, *viewport, size.height, screen.height) {
                let capturing = &self.plan.project.config.capturing;
                if let Some((attempts, pause)) = capturing.stability
                    && !page.screenshotter().await_stillness(attempts, pause).await?
                {
                    result.add_notes([format!(
                        "at {} px it still changed after {attempts} pictures",
                        viewport.width
                    )]);
                }
                let redactor = self.store.redactor().knowing(secrets.clone());
                let mut view = screenshots.add_view(page, height, &redactor).await?;
                view.is_cut &= !capturing.first_screen_only;
                if capturing.keeps_trees {
                    self.keep_tree(page, &view).await?;
                }
                visual = self.compare_picture(&sampler.key, &view, result).await;
                result.views.push(view);
                let note =
                    "what scripts kept changing was left out of the comparison with the baseline".to_owned();
                result.add_notes((screenshots.saw_motion && visual.value().is_some()).then_some(note));
            }
            renderings.extend(self.rendering(page, route).await?);
            let capture = sampler.measure(viewport.width, &needs).await?;
            if let Some((design, found)) = settings.design.as_ref().zip(capture.counterparts.value()) {
                result.unmatched = design.unmatched(found);
            }
            sampler.captures.push(Capture { visual, ..capture });
        }
        if self.plan.crawl_depth.is_some() {
            *links = page.inspector().links().await?;
        }
        page.lap("viewports");
        Ok(AtViewports { secrets, unseen, is_unswitched: page.emulator().switches().await?.is_empty() })
    }

    async fn keep_tree(&self, page: &Page, view: &View) -> Result<()> {
        let tree = page.reader().snapshot(&page.locator().top_scope().frame).await?;
        let lines = tree.lines(&tree::View::default()).unwrap_or_default();
        // The numbers mean nothing once the page is closed.
        let unnumbered = |line: &String| {
            let words = line.trim_start();
            let rest = words
                .split_once(' ')
                .filter(|(first, _)| first.starts_with("uid="))
                .map_or(words, |(_, rest)| rest);
            format!("{}{rest}\n", &line[..line.len() - words.len()])
        };
        let text: String = lines.iter().map(unnumbered).collect();
        let redactor = self.store.redactor().knowing(page.secrets().known());
        Ok(self.draft.write(&view.tree_file(), redactor.text(&text).as_bytes())?)
    }

    /// The page's layout as it stands, if it is to be compared with another engine's.
    async fn rendering(&self, page: &Page, route: &str) -> Result<Option<(Viewport, Rendering)>> {
        let rule = self.plan.rules.rules().iter().find(|rule| rule.reads(Need::Renderings));
        let Some(rule) = rule.filter(|_| self.plan.options.engines().len() > 1) else { return Ok(None) };
        let ignores = grading::ignores_of(
            &[Some(rule.name), Some(rule.category.name())],
            &self.plan.project.config,
            route,
        );
        let skipped = ignores.into_iter().filter_map(|ignore| ignore.selector.clone());
        let layout = page
            .screenshotter()
            .placements(&skipped.filter(|own| !own.contains(">>>")).collect::<Vec<_>>())
            .await?;
        Ok(Some((page.viewport(), Rendering { engine: self.engine.name(), layout })))
    }
}

async fn identity(page: &Page, capture: &Capture, redactor: &Redactor) -> Result<Identity> {
    let url = url::Url::parse(&capture.key.final_url).ok();
    Ok(Identity {
        path: url
            .map(|url| route_of(&url, redactor).split('?').next().unwrap_or_default().to_owned())
            .unwrap_or_default(),
        blank: capture.paint.value().is_some_and(|paint| !paint.has_content || paint.overlay.is_some()),
        ..page.inspector().identity().await?
    })
}
