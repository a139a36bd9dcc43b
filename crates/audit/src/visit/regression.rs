//! Sets what a visit saw against the page's baselines.

mod site;

use pageglass_model::artifact::{Exchange, Request, ResourceKind, TrafficPair};
use pageglass_model::redact::Redactor;
use pageglass_model::run::PageResult;
use pageglass_model::visual::{Difference, View};
use pageglass_model::{Artifact, CaptureKey, Need, Viewport};
use pageglass_store::baseline::{BaselineSet, Label, har};
use pageglass_store::visual;
use pageglass_store::visual::Picture;

use crate::Purpose;
use crate::visit::Visit;
use crate::visit::result::VisitResult;

/// For each tile the browser paints the whole page, which takes seconds at this height.
const ENDLESS_HEIGHT: f64 = 100_000.0;

impl Visit<'_> {
    fn baseline_set(&self, key: &CaptureKey, result: &PageResult) -> Option<BaselineSet> {
        Some(BaselineSet::of(self.store, result.baseline_key.as_ref()?, &key.state))
    }

    fn label(&self) -> Label {
        Label::of(self.engine.name().name(), self.engine.version())
    }

    /// How far down the page is pictured, if it is: at least as far as its baseline.
    pub(crate) fn picture_height(
        &self,
        key: &CaptureKey,
        viewport: Viewport,
        page_height: f64,
        screen_height: f64,
    ) -> Option<u32> {
        let is_compared = self.plan.rules.reads(Need::Visual);
        // Which site it is of shows only in the picture.
        let baseline_sets = self.baselines_of_all_sites(key).into_iter().filter(|_| is_compared);
        let approved = baseline_sets
            .filter_map(|baseline_set| baseline_set.height_to_picture(viewport, &key.theme, &self.label()))
            .max();
        let usual = if page_height > ENDLESS_HEIGHT { visual::TILE_HEIGHT } else { self.plan.picture_height };
        let height = approved.max(matches!(self.plan.purpose, Purpose::Audit).then_some(usual));
        match self.plan.project.config.capturing.first_screen_only {
            true => height.and(Some(screen_height as u32)),
            false => height,
        }
    }

    pub(crate) async fn compare_picture(
        &self,
        key: &CaptureKey,
        view: &View,
        result: &mut PageResult,
    ) -> Artifact<Difference> {
        self.recognize(key, Some(view), result);
        let Some(baseline_set) =
            self.baseline_set(key, result).filter(|_| self.plan.rules.reads(Need::Visual))
        else {
            return Artifact::NotGathered;
        };
        let (label, folder, own) = (self.label(), self.draft.folder(), view.clone());
        let (tolerance, prefix) =
            (self.plan.settings.color_tolerance(), format!("page{}-{}px", self.number, view.viewport.width));
        let critical_percent = pageglass_rules::visual::critical_percent(&self.plan.settings);
        let work = move || {
            let Some(approved) = baseline_set.picture(own.viewport, &own.theme, &label)? else {
                return Ok(None);
            };
            let mismatch = approved.label.mismatch(&label);
            if approved.digest == visual::digest(&folder, &own)? {
                return Ok(Some((Difference::default(), None, None, approved.is_cut)));
            }
            let (before, after) = (approved.picture()?, Picture::of(&folder, &own)?);
            let (difference, comparison) =
                visual::compare(&before, &after, tolerance, &folder, &prefix, own.viewport.width)?;
            Ok::<_, String>(Some((difference, comparison, mismatch, approved.is_cut)))
        };
        match tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| Err(error.to_string())) {
            Err(cause) => Artifact::Failed(cause),
            Ok(None) => {
                let has_one = |baseline_set: BaselineSet| {
                    matches!(baseline_set.picture(view.viewport, &key.theme, &self.label()), Ok(Some(_)))
                };
                let doubt = self.doubt_about_site(key, result, has_one);
                doubt.map_or(Artifact::NotGathered, |reason| {
                    Artifact::Truncated(Difference::default(), reason)
                })
            }
            // Other fonts and other smoothing do not account for this much.
            Ok(Some((difference, _, Some(mismatch), _))) if difference.percent >= critical_percent => {
                Artifact::Truncated(Difference::default(), mismatch)
            }
            Ok(Some((difference, _, Some(mismatch), _))) if difference.pixels > 0 => {
                Artifact::Unsupported(mismatch)
            }
            Ok(Some((difference, comparison, _, was_cut))) => {
                result.compared.push(view.viewport.width);
                result.comparisons.extend(comparison);
                let cut = || {
                    format!(
                        "the page was compared down to {} px at most; `visual-diff`, then `approve`, goes to {}",
                        view.height,
                        visual::MAX_HEIGHT
                    )
                };
                Artifact::partial(difference, (was_cut || view.is_cut).then(cut))
            }
        }
    }

    /// Also keeps the requests with the run, for `approve`.
    pub(crate) fn compare_traffic(
        &self,
        key: &CaptureKey,
        requests: &[Request],
        redactor: &Redactor,
        VisitResult { page: result, carried, .. }: &mut VisitResult,
    ) -> pageglass_engine::Result<Artifact<TrafficPair>> {
        result.is_critical = self.job.is_some_and(|job| job.route.critical);
        self.recognize(key, None, result);
        self.refuse_stranger(result)?;
        let after =
            har::joined(har::exchanges(requests, &key.final_url, redactor), &self.plan.earlier.exchanges);
        // A baseline has the requests of all devices.
        if self.plan.has_successor {
            carried.exchanges = after;
            return Ok(Artifact::NotGathered);
        }
        let manner = format!(
            "{:?}{}",
            self.plan.options.widths,
            if self.plan.options.sweep { " and the sweep" } else { "" }
        );
        if matches!(self.plan.purpose, Purpose::Audit) {
            let file = format!("page{}.har", self.number);
            self.draft.write(&file, har::write(&after, &manner).as_bytes())?;
            result.har = Some(file);
        }
        let Some(baseline_set) = self.baseline_set(key, result) else { return Ok(Artifact::NotGathered) };
        let is_compared = self.plan.rules.reads(Need::Traffic);
        Ok(match baseline_set.traffic(key.engine, self.store.redactor()) {
            Err(cause) => Artifact::Failed(cause),
            Ok(None) if !is_compared => Artifact::NotGathered,
            Ok(None) => {
                let has_one = |baseline_set: BaselineSet| {
                    matches!(baseline_set.traffic(key.engine, self.store.redactor()), Ok(Some(_)))
                };
                let nothing = TrafficPair { before: Vec::new(), after: Vec::new() };
                let doubt = self.doubt_about_site(key, result, has_one);
                doubt.map_or(Artifact::NotGathered, |reason| Artifact::Truncated(nothing, reason))
            }
            Ok(Some((before, approved_manner))) => {
                let mut pair = TrafficPair { before, after };
                // Other widths load other pictures and fonts.
                let follows_width = |exchange: &Exchange| {
                    matches!(exchange.kind, ResourceKind::Image | ResourceKind::Font | ResourceKind::Media)
                };
                for side in [&mut pair.before, &mut pair.after] {
                    side.retain(|exchange| approved_manner == manner || !follows_width(exchange));
                }
                Artifact::Present(pair)
            }
        })
    }
}
