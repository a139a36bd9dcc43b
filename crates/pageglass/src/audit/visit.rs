//! One page: loaded once, measured at each viewport, then judged.

use pageglass_browser::engine::Engine;
use pageglass_browser::gather::gather;
use pageglass_browser::{Page, Result};
use pageglass_model::policy::Policy;
use pageglass_model::redact::Redactor;
use pageglass_model::run::PageResult;
use pageglass_model::{Capture, CaptureKey, Failure, Finding, Scope, Viewport};
use pageglass_rules::{Survey, conclude, not_checked};

use super::Plan;
use super::pictures::Album;
use super::target::Target;
use crate::store::Draft;

pub struct Visit<'a> {
    pub engine: &'a dyn Engine,
    pub target: &'a Target,
    pub plan: &'a Plan,
    pub policy: &'a Policy,
    pub draft: &'a Draft,
    /// The page's place in the run, from 1.
    pub number: usize,
    pub progress: &'a (dyn Fn(f64, &str) + Sync),
}

impl Visit<'_> {
    pub async fn audit(&self) -> Result<(PageResult, Vec<Finding>), Failure> {
        let Plan { rules, settings, viewports, .. } = self.plan;
        let first = viewports.first().copied().unwrap_or(Viewport::PHONE);
        (self.progress)(0.0, "loading");
        let page = Page::open(self.engine, self.policy.clone(), first).await?;
        let loaded = page.load(self.target.url.as_str()).await?;
        let key = CaptureKey {
            url: self.target.requested.clone(),
            final_url: loaded.final_url.clone(),
            state: "default".into(),
            viewport: first,
            theme: "light".into(),
            engine: self.engine.name().into(),
        };
        let mut result = PageResult {
            final_url: Some(loaded.final_url),
            notes: loaded.notes,
            ..PageResult::checked(key.url.clone())
        };
        let mut once = Capture::new(key.clone());
        self.gather(&page, &[Scope::Load], &mut once).await?;

        let (mut album, mut secrets, mut captures) =
            (Album::new(self.draft, self.number), Vec::new(), Vec::new());
        for (index, &viewport) in viewports.iter().enumerate() {
            (self.progress)(
                0.1 + 0.6 * index as f64 / viewports.len() as f64,
                &format!("checking at {} px", viewport.width),
            );
            page.resize(viewport).await?;
            for note in page.reveal().await? {
                if !result.notes.contains(&note) {
                    result.notes.push(note);
                }
            }
            let look = page.look().await?;
            secrets.extend(page.secrets(&look).await?);
            if index == 0 {
                gather(&page, &look, &rules.needs(&[Scope::Page]), settings, &mut once).await?;
            }
            let mut capture = Capture::new(CaptureKey { viewport, ..key.clone() });
            gather(&page, &look, &rules.needs(&[Scope::Sweep, Scope::Viewport]), settings, &mut capture)
                .await?;
            album.add_top(&page).await?;
            captures.push(capture);
        }
        if !rules.needs(&[Scope::Interaction]).is_empty() {
            (self.progress)(0.8, "using the keyboard");
            for capture in &mut captures[..viewports.len()] {
                page.resize(capture.key.viewport).await?;
                self.gather(&page, &[Scope::Interaction], capture).await?;
            }
        }
        self.gather(&page, &[Scope::Record], &mut once).await?;
        record_metrics(&once, &mut result);
        captures.push(once);

        (self.progress)(0.9, "judging");
        let survey = Survey { rules, settings, route: &self.target.route(), viewports, swept: false };
        let judged = conclude(&survey, &captures);
        let mut findings: Vec<Finding> = judged.into_iter().map(|judged| judged.finding).collect();
        album.add_unpictured(&page, &findings).await?;
        (result.not_checked, result.screenshots) = (not_checked(rules, &captures), album.shots);
        let redactor = Redactor::knowing(secrets);
        redactor.all(&mut result);
        findings.iter_mut().for_each(|finding| redactor.all(finding));
        Ok((result, findings))
    }

    async fn gather(&self, page: &Page, scopes: &[Scope], capture: &mut Capture) -> Result<()> {
        let needs = self.plan.rules.needs(scopes);
        if needs.is_empty() {
            return Ok(());
        }
        gather(page, &page.look().await?, &needs, &self.plan.settings, capture).await
    }
}

/// A metric that was not measured is absent, never 0.
fn record_metrics(capture: &Capture, result: &mut PageResult) {
    let Some(vitals) = capture.vitals.value() else { return };
    result.metrics.insert("ttfb_ms".into(), vitals.ttfb_ms.round());
    result.metrics.insert("cls".into(), (vitals.cls() * 1000.0).round() / 1000.0);
    result.metrics.extend(vitals.largest_paint.as_ref().map(|paint| ("lcp_ms".into(), paint.at_ms.round())));
}
